"""`ci`: gate on the latest assessment of every line, or write a baseline from them."""

import os
from collections.abc import Sequence

from msgspec.structs import replace

from crucible.base.errors import InputError, nearest
from crucible.base.files import StrPath, write_output
from crucible.model.baseline import DEFAULT_BASELINE, Acceptance, Baseline, encode_baseline, require_match
from crucible.model.claim import is_visible, normal
from crucible.model.gate import Latest, active_lines, standings_of
from crucible.operations.auditing import Audit
from crucible.operations.baselines import Gate, Gated
from crucible.registry.layout import DEFAULT_REGISTRY
from crucible.registry.writing import timestamp
from crucible.sources.git import code_of


def ci(
    registry: StrPath = DEFAULT_REGISTRY,
    *,
    baseline: StrPath | None = None,
    write_baseline: StrPath | None = None,
    accept: str | None = None,
    retire: Sequence[str] = (),
    against: str | None = None,
    allow_accepted: bool = False,
    partial: bool = False,
) -> Gated:
    """With no baseline named, `crucible-baseline.json` beside the registry serves where it exists.

    A baseline that the gate fails against is written over only with `accept`. Otherwise it stays, and
    the result has not `passed`.
    """
    if write_baseline is None and (accept is not None or retire):
        raise InputError("--accept and --retire go with --write-baseline FILE. Add that.")
    if write_baseline is not None and (baseline is not None or against is not None):
        raise InputError("--write-baseline goes with neither --baseline nor --against. Run them in turn.")
    if (retire or accept is not None) and not is_visible(accept or ""):
        raise InputError("lowering a baseline needs a reason. Give one with --accept REASON.")
    latest = Audit(registry).latest()
    beside = os.path.join(os.path.dirname(os.path.normpath(registry)), DEFAULT_BASELINE)
    path = next(os.fspath(path) for path in (write_baseline, baseline, beside) if path is not None)
    gate = Gate(
        path,
        registry,
        required=baseline is not None,
        against=against,
        allow_accepted=allow_accepted,
        partial=partial,
    )
    code = code_of(registry, registry)
    gated = gate.judge(latest, code.content if code else None)
    if write_baseline is None:
        return gated
    if gate.own and not gated.passed and accept is None:
        return gated
    return _write(path, latest, gate, gated, accept, [normal(line) for line in retire])


def _write(
    path: str, latest: Latest, gate: Gate, gated: Gated, accept: str | None, retire: list[str]
) -> Gated:
    old = gate.own or Baseline({})
    known = sorted({*active_lines(latest, old.accepted), *old.lines})
    if unknown := next((line for line in retire if line not in known), None):
        raise InputError(f"there is no line {unknown!r} to retire. {nearest(unknown, known)}")
    lines = standings_of(latest, old, retire)
    if gate.partial:
        lines |= {
            line: claims for line, claims in old.lines.items() if line not in latest and line not in retire
        }
    changes: dict[str, dict[str, str]] = {}
    for row in gated.rows:
        if not row.passed:
            changes.setdefault(row.line, {})[row.claim.id] = row.movement
    accepted = list(old.accepted)
    if accept is not None:
        retired = {line: [tip.seal for tip in latest.get(line, ())] for line in retire}
        accepted.append(
            Acceptance(normal(accept).encode(errors="replace").decode(), timestamp(), changes, retired)
        )
    write_output(path, encode_baseline(require_match(Baseline(dict(sorted(lines.items())), accepted), path)))
    rows = [row if row.passed else replace(row, passed=True, accepted=accept) for row in gated.rows]
    return Gated(rows, gated.baseline, written=path)
