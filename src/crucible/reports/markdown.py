"""Markdown: the report on assessments, and the gate's summary for a pull request."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from crucible.model.entry import Entry
from crucible.model.gate import Row
from crucible.model.grounds import figures
from crucible.reports import facts
from crucible.reports.text import one_line

MAX_SUMMARY_BYTES = 60_000
"""A GitHub comment holds 65,536 characters, and a step summary 1 MiB."""
_MAX_SUMMARY_CELL = 400
_MARKUP = re.compile(r"[\\`*\[|~$#]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|:(?=//|[\w+-]+:)|(?<=www)\.")


def escaped(text: str) -> str:
    """Text that renders as itself in a table cell or after other words on a line."""
    text = _MARKUP.sub(r"\\\g<0>", one_line(text))
    # The word joiner keeps GitHub from notifying whoever has that name.
    return re.sub(r"@(?=\w)", "@&#8288;", re.sub(r"<(?![ =])", "&lt;", text))


def markdown_report(entries: Sequence[Entry], attempts: Mapping[str, int] | None = None) -> str:
    """`attempts` gives, by seal, the true total from the chain where that is known."""
    return "\n".join(
        line for entry in entries for line in _assessment(entry, (attempts or {}).get(entry.seal))
    )


def _assessment(entry: Entry, total: int | None) -> Iterator[str]:
    attempt = f"Attempt {total} in all" if total else f"Attempt {entry.header.attempt} in a row"
    yield f"# Claims: {escaped(entry.thesis.title)}\n"
    yield f"**{facts.counts(entry.verdicts).replace('  ', ', ')}**\n"
    yield from (f"> **Warning.** {escaped(warning)}\n" for warning in facts.machine_warnings(entry))
    yield from _head("Verdict", "Claim", "Observed", "Needs", "Notes")
    for verdict in facts.worst_first(entry.verdicts):
        yield _row(verdict.status, verdict.claim.text, *figures(verdict), facts.remark(verdict))
    yield "\n## Steelman\n"
    yield from _head("Claim", "Kind", "Challenge")
    yield from (_row(one.claim_id, one.kind, one.challenge) for one in entry.challenges)
    if files := list(facts.evidence_files(entry)):
        yield "\n## Evidence\n"
        yield from _head("Source", "File", "Bytes", "SHA-256")
        yield from (_row(source, file.name, f"{file.size:,}", file.sha256) for source, file in files)
    yield "\n## Record\n"
    yield f"- Measured {escaped(facts.when(entry))} on {escaped(facts.machine_line(entry.header.platform))}."
    yield f"- Code: {escaped(facts.code_line(entry))}."
    yield f"- {attempt} on this thesis and code."
    yield f"- Thesis: {escaped(entry.thesis.id)}."
    yield f"- Seal: `{entry.seal}`\n"


def gate_summary(rows: Sequence[Row], baseline: str | None) -> str:
    """Failures first. Rows that do not fit are counted, not shown."""
    failing = sum(not row.passed for row in rows)
    movements = ", ".join(
        f"{n:,} {movement}" for movement, n in Counter(row.movement for row in rows).items()
    )
    against = f"Against {escaped(baseline[:_MAX_SUMMARY_CELL])}" if baseline else "With no baseline"
    lines = [
        f"## crucible: gate failed on {failing:,} of {len(rows):,} claim(s)\n"
        if failing
        else f"## crucible: gate passed, {len(rows):,} claim(s)\n",
        f"{against}: {movements or 'no claims'}.\n",
    ]
    entries = {row.entry.seal: row.entry for row in rows if row.entry}
    warnings = [warning for entry in entries.values() for warning in facts.machine_warnings(entry)]
    lines += [f"> **Warning.** {escaped(warning[: 2 * _MAX_SUMMARY_CELL])}\n" for warning in warnings[:5]]
    lines += _head(
        "Gate", "Claim", "Verdict", "Observed", "Needs", "Baseline", "Attempt", "Next step or note"
    )
    room = MAX_SUMMARY_BYTES - sum(len(line.encode(errors="replace")) + 1 for line in lines)
    several_lines = len({row.line for row in rows}) > 1
    ordered = sorted(rows, key=lambda row: (row.passed, not row.accepted, row.movement == "held"))
    for shown, row in enumerate(ordered):
        line = _row(*(_clipped(cell) for cell in _gate_cells(row, several_lines)))
        if (room := room - len(line.encode(errors="replace")) - 1) < 0:
            hidden = f"{len(rows) - shown:,} more claim(s), {max(0, failing - shown):,} of them failing"
            lines.append(f"\nNot shown: {hidden}. `--json` lists them all.")
            break
        lines.append(line)
    return "\n".join(lines) + "\n"


def _gate_cells(row: Row, name_the_line: bool) -> tuple[str, ...]:
    label = f"{row.claim.id}: " if row.claim.has_own_id else ""
    before = ", ".join(filter(None, (row.before.status, row.before.value))) if row.before else ""
    return (
        f"{'pass' if row.passed else 'FAIL'}: {row.movement}",
        f"{row.line} / " * name_the_line + label + row.claim.text,
        row.verdict.status if row.verdict else "",
        *(figures(row.verdict) if row.verdict else ("", "")),
        before,
        str(row.entry.header.attempt) if row.entry and row.verdict else "",
        facts.advice(row) or (facts.remark(row.verdict) if row.verdict else ""),
    )


def _clipped(text: str) -> str:
    return text if len(text) <= _MAX_SUMMARY_CELL else text[:_MAX_SUMMARY_CELL] + "..."


def _head(*names: str) -> list[str]:
    return [_row(*names), _row(*["---"] * len(names))]


def _row(*cells: str) -> str:
    return f"| {' | '.join(map(escaped, cells))} |"
