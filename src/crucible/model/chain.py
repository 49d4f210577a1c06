"""What the order of entries shows: every attempt, and whether a thesis was registered first."""

from collections.abc import Mapping

from msgspec import Struct

from crucible.model.entry import Entry, Header
from crucible.model.verdict import Status, tally


class Step(Struct, frozen=True, gc=False):
    """An entry without its claims and results, so that a long history fits in memory."""

    seal: str
    line: str
    header: Header
    fenced: bool
    counts: dict[Status, int]

    @property
    def is_assessment(self) -> bool:
        return self.header.kind == "assessment"


Chain = Mapping[str, Step]
"""By seal. Each step comes before its parents."""


class Past(Struct, frozen=True):
    """The other assessments that bear on an entry, oldest first."""

    same: list[Step]
    """Of this thesis on this code, in any line."""
    other_code: list[Step]
    """Of this thesis on other code."""
    other_revisions: list[Step]
    registrations: list[str]
    """Registrations of this thesis that every one of its assessments follows."""
    registered_late: bool
    """The thesis has a registration, but none that came first."""


def step_of(entry: Entry) -> Step:
    thesis = entry.thesis
    return Step(entry.seal, thesis.name, entry.header, thesis.disposition == "fenced", tally(entry.verdicts))


def lineage(chain: Chain, seal: str) -> list[Step]:
    """An entry and all that came before it."""
    wanted, found = {seal}, []
    for step in chain.values():
        if step.seal in wanted:
            wanted.update(step.header.parents)
            found.append(step)
    return found


def past_of(chain: Chain, seal: str) -> Past:
    own = chain[seal]
    thesis = own.header.thesis_seal
    # A line's name is not part of the thesis's seal, so renaming the line must not hide an attempt.
    steps = [
        s for s in reversed(list(chain.values())) if s.line == own.line or s.header.thesis_seal == thesis
    ]
    others = [step for step in steps if step.is_assessment and step.seal != seal]
    registered = any(not step.is_assessment and step.header.thesis_seal == thesis for step in steps)
    first = _first_registrations(steps, own) if registered else []
    return Past(
        [step for step in others if step.header.subject == own.header.subject],
        [s for s in others if s.header.thesis_seal == thesis and s.header.subject != own.header.subject],
        [step for step in others if step.header.thesis_seal != thesis],
        first,
        registered and not first,
    )


def _first_registrations(oldest_first: list[Step], own: Step) -> list[str]:
    """By ancestry, since neither a height nor a clock orders the two sides of a fork."""
    nothing: frozenset[str] = frozenset()
    behind: dict[str, frozenset[str]] = {}
    common: frozenset[str] | None = None
    for step in oldest_first:
        inherited = [behind.get(parent, nothing) for parent in step.header.parents]
        seen = inherited[0] if len(inherited) == 1 else nothing.union(*inherited)
        if step.header.thesis_seal == own.header.thesis_seal:
            if step.is_assessment:
                common = seen = seen if common is None else common & seen
            elif common is None:
                seen |= {step.seal}
        behind[step.seal] = seen
    first = behind[own.seal] if common is None else common & behind[own.seal]
    return [step.seal for step in oldest_first if step.seal in first]
