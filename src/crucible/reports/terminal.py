"""Results for a terminal."""

from collections.abc import Sequence

from crucible.model.entry import Entry
from crucible.model.gate import Row
from crucible.model.grounds import figures
from crucible.model.verdict import Verdict, tally
from crucible.reports.text import one_line


def counts(verdicts: list[Verdict]) -> str:
    return "  ".join(f"{status} {count}" for status, count in tally(verdicts).items())


def verdict_line(verdict: Verdict) -> str:
    value, bound = figures(verdict)
    numbers = f"{value}, needs {bound}" if value else ""
    step = f"  -> {verdict.grounds}" if verdict.lacks else ""
    return one_line(f"{verdict.status:12}  {verdict.claim.id}  {numbers}  {verdict.claim.text}{step}")


def ran(entry: Entry) -> str:
    return "\n".join(
        [
            f"ran thesis {one_line(entry.thesis.id)}: {len(entry.verdicts)} claim(s)",
            f"  steelman refutations: {len({challenge.claim_id for challenge in entry.challenges})}",
            f"  {counts(entry.verdicts)}",
            *map(verdict_line, entry.verdicts),
            f"sealed {entry.seal}",
        ]
    )


def gate(rows: Sequence[Row]) -> str:
    shown = [row for row in rows if not row.passed or row.accepted]
    lines = [one_line(f"{r.movement}  {r.claim.id}  {r.why}  {r.accepted or r.next_step}") for r in shown]
    return "\n".join([*lines, "gate passed" if all(row.passed for row in rows) else "gate failed"])
