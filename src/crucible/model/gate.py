"""How each claim moved against the baseline, and whether that passes."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, Literal

import msgspec
from msgspec import Struct

from crucible.model.baseline import Acceptance, Baseline, Standing, standing_of
from crucible.model.claim import Claim
from crucible.model.entry import Entry
from crucible.model.verdict import SEVERITY, Verdict
from crucible.model.weakening import weakening

Movement = Literal["dropped", "stale", "new", "weakened", "improved", "held", "regressed"]
_WORST_FIRST = ("dropped", "stale", "weakened", "regressed", "new", "held", "improved")

Latest = Mapping[str, Sequence[Entry]]
"""By line: the entries that nothing follows."""


class Row(Struct, frozen=True, gc=False):
    line: str
    claim: Claim
    movement: Movement
    passed: bool
    why: str = ""
    """What changed, where the movement alone does not say."""
    verdict: Verdict | None = None
    entry: Entry | None = None
    before: Standing | None = None
    accepted: str | None = None
    """The reason that was given for a failing movement."""

    @property
    def awaits_approval(self) -> bool:
        return self.accepted is not None and not self.passed

    @property
    def next_step(self) -> str:
        """Empty for a row that passes."""
        if self.passed:
            return ""
        if self.movement == "stale":
            return "Measure it again with `crucible run`."
        accept = "accept it with `crucible ci --write-baseline FILE --accept REASON`"
        if self.awaits_approval:
            return "A reviewer can pass that with --allow-accepted."
        if self.movement == "dropped" and self.entry is None:
            return f"Measure it too, leave it out with --partial, or {accept}."
        if self.movement == "dropped":
            return f"Put the claim back, or {accept}."
        if self.movement == "weakened":
            return f"Undo that, or {accept}."
        if self.verdict and self.verdict.lacks:
            return self.verdict.grounds
        return f"Make the claim hold, or {accept if self.before else 'correct it'}."

    def as_json(self) -> dict[str, Any]:
        return {
            "line": self.line,
            "thesis_id": self.entry.thesis.id if self.entry else None,
            "claim_id": self.claim.id,
            "text": self.claim.text,
            "movement": self.movement,
            "passed": self.passed,
            "status": self.verdict.status if self.verdict else None,
            "lacks": self.verdict.lacks if self.verdict else None,
            "baseline_status": self.before.status if self.before else None,
            "why": self.why,
            "next_step": self.next_step,
            "accepted": self.accepted,
        }


def gate_rows(
    latest: Latest, baseline: Baseline | None, *, content: str | None = None, partial: bool = False
) -> list[Row]:
    """`content` is the digest of the work tree that results must come from, where there is one."""
    standings = baseline.lines if baseline else {}
    rows: list[Row] = []
    for line, tips in active_lines(latest, baseline.accepted if baseline else []).items():
        worst: dict[tuple[bool, str], Row] = {}
        run = {tip.header.thesis_file for tip in tips if tip.is_assessment}
        for tip in tips:
            if tip.is_assessment or tip.header.thesis_file not in run:
                for row in _rows_of(line, tip, standings.get(line, []), content):
                    key = row.before is None, (row.before.claim if row.before else row.claim).id
                    if key not in worst or _badness(row) < _badness(worst[key]):
                        worst[key] = row
        rows += worst.values()
    for line, claims in standings.items():
        if line not in latest and not partial:
            why = f"the line {line!r} was not measured"
            rows += [Row(line, before.claim, "dropped", False, why, before=before) for before in claims]
    return rows


def active_lines(latest: Latest, accepted: Sequence[Acceptance]) -> Latest:
    retired = {seal for acceptance in accepted for seals in acceptance.retired.values() for seal in seals}
    return {line: tips for line, tips in latest.items() if any(tip.seal not in retired for tip in tips)}


def _badness(row: Row) -> tuple[bool, int, int]:
    status = SEVERITY[row.verdict.status] if row.verdict else 0
    return row.passed, _WORST_FIRST.index(row.movement), status


def _rows_of(line: str, tip: Entry, standings: Sequence[Standing], content: str | None) -> Iterator[Row]:
    claims = tip.thesis.claims
    matched = match_claims([standing.claim for standing in standings], claims)
    kept = set(matched)
    for index, gone in enumerate(standings):
        if index not in kept:
            yield Row(
                line, gone.claim, "dropped", False, "the thesis no longer has it", entry=tip, before=gone
            )
    stale = ""
    if not tip.is_assessment:
        stale = "this revision is registered and not yet run"
    elif content not in (None, tip.header.subject[1]):
        stale = "it was measured on other tracked content than this work tree has"
    for index, (claim, match) in enumerate(zip(claims, matched, strict=True)):
        before = None if match is None else standings[match]
        verdict = tip.verdicts[index] if tip.verdicts else None
        if stale or verdict is None:
            yield Row(line, claim, "stale", False, stale, verdict, tip, before)
        else:
            yield Row(line, claim, *movement_of(before, verdict), verdict, tip, before)


def movement_of(before: Standing | None, now: Verdict) -> tuple[Movement, bool, str]:
    if before is None:
        return "new", now.status == "MATCH" or not now.claim.is_falsifiable, ""
    if change := weakening(before, now):
        return "weakened", False, change
    if now.status == "MATCH" != before.status:
        return "improved", True, ""
    # A result near its bound moves between DRIFT and lacking samples by chance alone.
    was, is_now = ("DRIFT" if one.lacks == "samples" else one.status for one in (before, now))
    if was == is_now:
        return "held", True, ""
    return "regressed", False, ""


def match_claims(old: Sequence[Claim], new: Sequence[Claim]) -> list[int | None]:
    """For each new claim, the index of the old one: by id, or by text where either has no id of its own."""
    by_id = {claim.id: index for index, claim in enumerate(old)}
    matched = [by_id.pop(claim.id, None) for claim in new]
    by_text: dict[str, list[int]] = {}
    for index in by_id.values():
        by_text.setdefault(old[index].text, []).append(index)
    for position, claim in enumerate(new):
        if matched[position] is None and (alike := by_text.get(claim.text)):
            match = next((i for i in alike if not (claim.has_own_id and old[i].has_own_id)), None)
            if match is not None:
                alike.remove(match)
                matched[position] = match
    return matched


def excuse(
    rows: Sequence[Row], own_rows: Sequence[Row], accepted: Sequence[Acceptance], allowed: bool
) -> list[Row]:
    """Mark the failures that a change accepted and that hold against its own baseline."""
    failing = {(row.line, row.claim.id) for row in own_rows if not row.passed}
    excused = []
    for row in rows:
        reasons = [
            a.reason for a in accepted if row.claim.id in a.changes.get(row.line, ()) or row.line in a.retired
        ]
        if reasons and not row.passed and (row.line, row.claim.id) not in failing:
            row = msgspec.structs.replace(row, passed=allowed, accepted=reasons[-1])
        excused.append(row)
    return excused


def standings_of(latest: Latest, old: Baseline | None, retire: Collection[str]) -> dict[str, list[Standing]]:
    """What a new baseline holds. A line with no current results keeps what the old one had."""
    lines = {}
    for line, tips in sorted(active_lines(latest, old.accepted if old else []).items()):
        if line in retire:
            continue
        if run := [tip for tip in tips if tip.is_assessment]:
            lines[line] = [standing_of(row.verdict) for row in gate_rows({line: run}, None) if row.verdict]
        elif old and line in old.lines:
            lines[line] = old.lines[line]
    return lines
