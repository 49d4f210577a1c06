"""What `verify` showed, and what it did not, in a few plain lines."""

from collections.abc import Iterator

from crucible.model.chain import Past, Step
from crucible.model.verification import Checked, Signature, Stamp, Verification, proven_time
from crucible.reports import facts
from crucible.reports.terminal import Screen, verdict_item
from crucible.reports.text import one_line

_LABEL = 13
_MOST_LISTED = 5

Fact = tuple[str, str]


def verified(screen: Screen, result: Verification) -> Iterator[str]:
    if not result.intact:
        yield screen.paint(f"NOT VERIFIED: the {result.kind} is damaged or was changed", "1;31")
        return
    if result.ok:
        yield f"{screen.paint('intact', '32')}: {_totals(result)}"
    else:
        yield screen.paint(
            f"NOT VERIFIED: the {result.kind} is whole, but fails what you asked of it", "1;31"
        )
    for checked in result.latest:
        yield ""
        yield from _labelled(screen, _facts(checked, result))
        yield from screen.table(map(verdict_item, checked.entry.verdicts))
    yield ""
    yield from _labelled(screen, _limits(result))


def _labelled(screen: Screen, rows: Iterator[Fact]) -> Iterator[str]:
    for label, text in rows:
        # A seal is there to be copied, so it is never wrapped.
        lines = [one_line(text)] if label == "seal" else screen.wrap(text, _LABEL)
        yield from (f"{'' if index else label:{_LABEL}}{line}" for index, line in enumerate(lines))


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _totals(result: Verification) -> str:
    registrations = f" and {_count(result.registrations, 'registration')}" * bool(result.registrations)
    return (
        f"a {result.kind} of {_count(result.assessments, 'assessment')}{registrations}; "
        f"{_count(result.verdicts, 'verdict')} and {_count(result.derived, 'measurement')} derived again"
    )


def _facts(checked: Checked, result: Verification) -> Iterator[Fact]:
    entry = checked.entry
    tips = sum(other.entry.thesis.name == entry.thesis.name for other in result.latest)
    yield "thesis", entry.thesis.title + f" (one of {tips} latest entries: the line is forked)" * (tips > 1)
    yield "seal", entry.seal
    if entry.is_assessment:
        yield "code", facts.code_line(entry) + ", clean" * bool(entry.header.code and entry.header.code.clean)
        yield "evidence", _evidence(checked)
    if entry.header.origin:
        yield "imported", "from another tool's record, whose order and times are that tool's word"
    yield from (("signed", _signature(one, result)) for one in checked.signatures)
    if not checked.signatures:
        yield "signed", "no"
    if checked.stamps:
        yield "timestamp", _stamps(checked.stamps)
    yield "registered", _registration(checked)
    yield from _attempts(checked.past, entry.is_assessment)


def _evidence(checked: Checked) -> str:
    stated = sum(claim.procedure is None for claim in checked.entry.thesis.claims)
    parts = {
        "{} derived again from evidence": checked.derived,
        "{} NOT derived again, as the evidence or its reader is not here": checked.underived,
        "{} stated, on the author's word": stated,
    }
    return "; ".join(text.format(_count(number, "claim")) for text, number in parts.items() if number)


def _signature(signature: Signature, result: Verification) -> str:
    if signature.key is None:
        return f"there is a signature, NOT checked: {signature.problem}"
    if signature.trusted:
        dated = f" as of its timestamp, {signature.valid_at}" * bool(signature.valid_at)
        who = f"by {signature.signer} ({signature.key}), trusted{dated}"
    else:
        who = f"by {signature.key}, NOT trusted: {signature.problem}"
    covered = "It covers this entry, its thesis, its evidence's digests and all earlier entries"
    if result.kind == "bundle":
        covered += ", and report.md" if signature.covers_report else ", but NOT report.md"
    return f"{who}. {covered}"


def _stamps(stamps: list[Stamp]) -> str:
    if time := proven_time(stamps):
        return f"it existed by {time}, by a trusted timestamp"
    return f"its timestamp is NOT trusted: {stamps[0].problem}"


def _registration(checked: Checked) -> str:
    entry, past = checked.entry, checked.past
    if not past.registrations:
        late = "only after it had been measured, or apart from that"
        return late if past.registered_late else "no: nothing shows that the bounds came before the results"
    measured = entry.is_assessment or past.same or past.other_code
    parts = ["before it was measured" if measured else "yes, and not yet measured"]
    stamps = checked.registration_stamps
    parts.append(_stamps(stamps) if stamps else "no timestamp vouches for that")
    time = proven_time(stamps)
    if entry.is_assessment and time and time[:19] > entry.header.started_at[:19]:
        parts[-1] += ", which is AFTER the time that the assessment gives"
    if past.other_revisions:
        parts.append("other revisions had been measured")
    claims = entry.thesis.claims
    if loose := sum(c.procedure is None and c.tolerance is None and c.is_falsifiable for c in claims):
        parts.append(f"it fixes no tolerance for {_count(loose, 'claim')}")
    return "; ".join(parts)


def _attempts(past: Past, measured: bool) -> Iterator[Fact]:
    same, other_code = (past.same, past.other_code) if measured else ([], past.same + past.other_code)
    if same:
        others = f"{_count(len(same), 'other attempt')} gave {_outcomes(same)}"
        yield "attempt", f"{len(same) + 1:,} on this thesis and code; {others}"
    elif measured:
        yield "attempt", "1, the only one recorded on this thesis and code"
    for steps, what in (
        (other_code, "this thesis" + " on other code" * measured),
        (past.other_revisions, "other revisions"),
    ):
        if steps:
            yield "history", f"{_count(len(steps), 'assessment')} of {what} gave {_outcomes(steps)}"


def _outcomes(steps: list[Step]) -> str:
    if len(steps) <= _MOST_LISTED:
        tallies = (", ".join(f"{status} {n}" for status, n in step.counts.items() if n) for step in steps)
        return ", then ".join(f"({tally})" for tally in tallies)
    drifted = sum(step.counts["DRIFT"] > 0 for step in steps)
    undecided = sum(step.counts["UNVERIFIABLE"] > 0 and not step.counts["DRIFT"] for step in steps)
    return (
        f"a DRIFT {_count(drifted, 'time')}, no DRIFT but an UNVERIFIABLE {_count(undecided, 'time')}, "
        f"and all MATCH {_count(len(steps) - drifted - undecided, 'time')}"
    )


def _limits(result: Verification) -> Iterator[Fact]:
    for seal, latest in result.expected.items():
        yield (
            "expected",
            f"{seal[:12]} is here"
            + ", but later entries follow it, which it does not vouch for" * (not latest),
        )
    if result.uncovered:
        more = f" and {len(result.uncovered) - _MOST_LISTED:,} more" * (len(result.uncovered) > _MOST_LISTED)
        yield "not covered", f"{', '.join(result.uncovered[:_MOST_LISTED])}{more}: no part of the record"
    unshown = ["that the evidence is honest, or that no run was left out"]
    trusted = [[one for one in checked.signatures if one.trusted] for checked in result.latest]
    pinned = [result.expected.get(checked.entry.seal) for checked in result.latest]
    if not all(signed or known for signed, known in zip(trusted, pinned, strict=True)):
        unshown.append(
            "who made this record, or that it was not rewritten whole (see --signers and --expect)"
        )
    if result.kind == "bundle" and not any(one.covers_report for one in trusted[0]):
        unshown.append("that report.md is true: rely on the verdicts above")
    yield "not shown", "; ".join(unshown)
