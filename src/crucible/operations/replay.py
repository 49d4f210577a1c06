"""`replay`: run a record's sources again and compare. It is the one command that runs what a record holds."""

import os
import tempfile
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from crucible.base.errors import InputError
from crucible.base.files import StrPath
from crucible.inputs.thesis_file import Located
from crucible.model.entry import Entry
from crucible.model.evidence import Evidence, EvidenceFile
from crucible.model.replaying import Comparison, Replay, Replayed, input_changes, sources_in_order
from crucible.model.source import Source
from crucible.model.verdict import verdict_for
from crucible.operations.records import is_bundle, opened
from crucible.operations.verify import check_latest
from crucible.registry.layout import DEFAULT_REGISTRY, Store
from crucible.reports.replay import plan


def replay(
    record: StrPath = DEFAULT_REGISTRY,
    *,
    yes: bool = False,
    confirm: Callable[[str], bool] | None = None,
    line: str | None = None,
    seal: str | None = None,
    progress: Callable[[str], None] | None = None,
) -> Replayed:
    """Runs in the current folder, and records nothing.

    Nothing is run or read without `yes`, or unless `confirm` agrees to the plan that it is shown.
    """
    with opened(record, seal) as audited:
        check_latest(audited)
        chosen = audited.chosen(line)
    entries = [entry for entry in chosen if entry.is_assessment and entry.thesis.sources]
    if not entries:
        raise InputError(
            "there is nothing to replay. A stated claim cannot be replayed, as its measurement was "
            "supplied, and a registration has no results. `crucible verify` checks the record itself."
        )
    if not (yes or (confirm and confirm(plan(entries)))):
        shown = "" if confirm else f"{plan(entries)}\n"
        raise InputError(f"{shown}Nothing was run. If you trust these commands, pass --yes.")
    replayed = Replayed([], [entry for entry in chosen if entry not in entries], {})
    for entry in entries:
        one, errors = _replay(entry, None if is_bundle(record) else record, progress)
        replayed.replays.append(one)
        prefix = f"{entry.thesis.name}: " * (len(entries) > 1)
        replayed.errors.update({prefix + source: output for source, output in errors.items()})
    return replayed


def _replay(
    entry: Entry, registry: StrPath | None, progress: Callable[[str], None] | None
) -> tuple[Replay, dict[str, str]]:
    from crucible.operations.gathering import gather
    from crucible.operations.run import Collecting
    from crucible.sources.git import code_of

    code, sources = code_of(os.curdir, registry), sources_in_order(entry)
    # A store of its own also starts with no cached replies, so a judge is really asked again.
    with tempfile.TemporaryDirectory(prefix="crucible-") as scratch:
        collection, measured = gather(
            Located(entry.thesis, declared=tuple(sources)),
            Store(scratch),
            code,
            Collecting(progress=progress),
        )
    comparisons = []
    for recorded in entry.verdicts:
        if recorded.claim.procedure:
            # Whether the prose is backed is a finding on the thesis, which running it again cannot change.
            unbound = recorded.measurement.unbound if recorded.measurement else ""
            again = replace(measured[recorded.claim.sha256], unbound=unbound)
            comparisons.append(Comparison(recorded, verdict_for(recorded.claim, again)))
    evidence = {name: _with_inputs(sources[name], found) for name, found in collection.evidence.items()}
    return Replay(entry, comparisons, list(input_changes(entry, evidence)), code), collection.errors


def _with_inputs(source: Source, evidence: Evidence) -> Evidence:
    """A source that lacks one input gives no digest for the others, which would all look missing."""
    from pathlib import Path

    from crucible.sources.files import FileProblem, digest_inputs

    if not evidence.problem:
        return evidence
    found: list[EvidenceFile] = []
    plain = [source.file] if source.file and not (source.run or source.python) else []
    for pattern in (*source.inputs, *plain):
        with suppress(FileProblem):
            found += digest_inputs(Path.cwd(), [pattern])
    return replace(evidence, inputs=tuple(found))
