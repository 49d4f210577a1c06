"""Results for a terminal: coloured and wrapped there, and one plain line per claim in a pipe."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from msgspec import Struct

from crucible.model.challenge import Challenge
from crucible.model.entry import Entry
from crucible.model.gate import Row
from crucible.model.verdict import Verdict
from crucible.reports import facts
from crucible.reports.text import one_line

_RED, _GREEN, _YELLOW, _DIM = "1;31", "32", "33", "2"
_COLOURS = {
    "MATCH": _GREEN,
    "improved": _GREEN,
    "UNVERIFIABLE": _YELLOW,
    "accepted": _YELLOW,
    "warning": _YELLOW,
}
_COLOURS |= dict.fromkeys(("DRIFT", "FAIL", "regressed", "weakened", "dropped", "vacuous", "mismatch"), _RED)
_MAX_ID, _MAX_NUMBERS, _MOST_NAMED = 16, 44, 8

Item = tuple[str, str, str, str, str]
"""A word such as the status, a claim's id, numbers, the claim's text, and a remark."""


class Screen(Struct, frozen=True):
    width: int | None = None
    """None in a pipe."""
    colour: bool = False

    def paint(self, text: str, code: str | None) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self.colour and code and text else text

    def wrap(self, text: str, indent: int = 0) -> list[str]:
        if self.width is None:
            return [one_line(text)]
        from textwrap import wrap

        return wrap(one_line(text), max(20, self.width - indent), break_on_hyphens=False) or [""]

    def table(self, items: Iterable[Item]) -> Iterator[str]:
        rows = list(items)
        if not rows:
            return iter(())
        word_width, id_width, numbers_width, *_ = (max(map(len, cells)) for cells in zip(*rows, strict=True))
        id_width, numbers_width = min(id_width, _MAX_ID), min(numbers_width, _MAX_NUMBERS)
        columns = f"%-{word_width}s  " + f"%-{id_width}s" + "  " * bool(id_width) + f"%-{numbers_width}s"
        columns += "  " * bool(numbers_width) + "%s"
        if self.width is None:
            return (one_line(columns % row[:4] + f"  -> {row[4]}" * bool(row[4])) for row in rows)
        fits = all(len(columns % row[:4]) <= self.width for row in rows)
        return (line for row in rows for line in self._lines(row, columns if fits else None, word_width))

    def _lines(self, item: Item, columns: str | None, word_width: int) -> Iterator[str]:
        word, claim_id, numbers, text, remark = item
        indent = word_width + 2
        if columns:
            lines = [one_line(columns % item[:4])[indent:]]
        else:
            lines = self.wrap(f"{claim_id}: {text}" if claim_id else text, indent)
            lines += self.wrap(numbers, indent) if numbers else []
        lines += [self.paint(line, _DIM) for line in self.wrap(remark, indent)] if remark else []
        yield self.paint(word, _COLOURS.get(word)) + " " * (indent - len(word)) + lines[0]
        yield from (" " * indent + line for line in lines[1:])


def ran(screen: Screen, entries: Sequence[Entry]) -> Iterator[str]:
    for entry in entries:
        yield f"ran thesis {one_line(entry.thesis.id)}: {len(entry.verdicts)} claim(s)"
        yield f"  steelman refutations: {len({challenge.claim_id for challenge in entry.challenges})}"
        yield f"  {facts.counts(entry.verdicts)}"
        yield from _verdicts(screen, entry)
        yield f"sealed {entry.seal}" + _attempt(entry, "\n" if screen.width else "  ")


def checked(screen: Screen, entries: Sequence[Entry], rows: Sequence[Row]) -> Iterator[str]:
    for entry in entries:
        if len(entries) > 1:
            yield one_line(f"Thesis: {entry.thesis.title}")
        yield from _verdicts(screen, entry)
    # With no baseline, a failure says nothing that its verdict has not said.
    if moved := [row for row in rows if row.accepted or not (row.passed or row.movement == "new")]:
        yield ""
        yield from screen.table(_advising_once(map(_gate_item, moved)))
        yield ""
    totals = facts.counts([verdict for entry in entries for verdict in entry.verdicts])
    seals = ", ".join(entry.seal[:8] + _attempt(entry, " ") for entry in entries)
    summary, outcome = f"{totals}   sealed {seals}", _outcome(screen, rows)
    fits = screen.width is None or len(f"{summary}   {_outcome(Screen(), rows)}") <= screen.width
    yield f"{summary}   {outcome}" if fits else f"{summary}\n{outcome}"


def gated(screen: Screen, rows: Sequence[Row], baseline: str | None, written: str | None) -> Iterator[str]:
    shown = [row for row in rows if row.movement != "held"]
    yield from screen.table(_advising_once(map(_gate_item, sorted(shown, key=lambda row: row.passed))))
    held = len(rows) - len(shown)
    against = f"{held} held against {baseline}" if baseline else "no baseline"
    yield from screen.wrap(f"{len(rows)} claim(s), {against}")
    yield one_line(f"wrote {written}") if written else _outcome(screen, rows)


def challenged(screen: Screen, challenges: Sequence[Challenge]) -> Iterator[str]:
    return screen.table((one.kind, one.claim_id, "", one.challenge, "") for one in challenges)


def logged(screen: Screen, summaries: Sequence[dict[str, Any]]) -> Iterator[str]:
    yield screen.paint("SEAL          WHEN (UTC)        MATCH DRIFT UNVER.  TRY  COMMIT    LINE", _DIM)
    for entry in summaries:
        match, drift, unverifiable = entry["counts"].values()
        result = (
            f"{match:5} {drift:5} {unverifiable:6}  {entry['attempt']:3}"
            if entry["attempt"]
            else "registered"
        )
        code = entry["code"] or {"commit": None, "clean": True}
        commit = (code["commit"] or "-")[:7] + "+" * (not code["clean"])
        moment = entry["started_at"][:16].replace("T", " ")
        yield one_line(f"{entry['seal'][:12]}  {moment}  {result:23}  {commit:8}  {entry['line']}")


def verdict_item(verdict: Verdict) -> Item:
    claim = verdict.claim
    return (
        verdict.status,
        claim.id * claim.has_own_id,
        facts.numbers(verdict),
        claim.text,
        facts.remark(verdict),
    )


def _verdicts(screen: Screen, entry: Entry) -> Iterator[str]:
    yield from screen.table(map(verdict_item, entry.verdicts))
    yield from screen.table(("warning", "", "", warning, "") for warning in facts.machine_warnings(entry))


def _gate_item(row: Row) -> Item:
    statuses = " -> ".join(one.status for one in (row.before, row.verdict) if one)
    found = facts.numbers(row.verdict) if row.verdict else ""
    details = ", ".join(filter(None, (f"{row.movement}: {statuses}" if statuses else row.movement, found)))
    word = "FAIL" if not row.passed else "accepted" if row.accepted else "pass"
    if word == "pass" and row.verdict and row.verdict.status != "MATCH":
        word = "known"
    return word, row.claim.id * row.claim.has_own_id, details, row.claim.text, facts.advice(row)


def _advising_once(items: Iterable[Item]) -> Iterator[Item]:
    """Advice that is the same for several claims in a row stands under the last of them."""
    for _, alike in groupby(items, lambda item: item[4]):
        *others, last = alike
        yield from ((*item[:4], "") for item in others)
        yield last


def _attempt(entry: Entry, gap: str) -> str:
    return f"{gap}(attempt {entry.header.attempt})" * (entry.header.attempt > 1)


def _outcome(screen: Screen, rows: Sequence[Row]) -> str:
    failing = [row.claim.id for row in rows if not row.passed]
    if not failing:
        return screen.paint("gate passed", _GREEN)
    more = f" and {len(failing) - _MOST_NAMED} more" * (len(failing) > _MOST_NAMED)
    lines = screen.wrap(f"gate failed: {', '.join(failing[:_MOST_NAMED])}{more}")
    return screen.paint("\n".join(lines), _RED)
