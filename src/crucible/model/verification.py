"""What checking a record showed."""

from typing import Any, Literal

from msgspec import Struct, to_builtins

from crucible.model.chain import Past, Step
from crucible.model.entry import Entry


class Stamp(Struct, frozen=True):
    """An RFC 3161 timestamp. Its time is known only once it is checked against a root."""

    time: str | None = None
    problem: str = ""


class Signature(Struct, frozen=True):
    key: str | None
    """Its type and fingerprint. None where there is no ssh-keygen to check the signature with."""
    signer: str | None = None
    """As the allowed signers name it. None where the key is not trusted."""
    problem: str = ""
    """Why it is not trusted."""
    valid_at: str | None = None
    """Set where only a timestamp shows that it was made while the key was valid."""
    covers_report: bool = False

    @property
    def trusted(self) -> bool:
        return self.signer is not None


class Checked(Struct, frozen=True):
    """A latest entry, and what the record shows about it."""

    entry: Entry
    past: Past
    derived: int
    underived: int
    signatures: list[Signature]
    stamps: list[Stamp]
    registration_stamps: list[Stamp]

    def as_json(self) -> dict[str, Any]:
        past = self.past
        return self.entry.as_json() | {
            "attempts": len(past.same) + 1 if self.entry.is_assessment else 0,
            "other_attempts": _outcomes(past.same),
            "on_other_code": _outcomes(past.other_code),
            "on_other_revisions": _outcomes(past.other_revisions),
            "registered_first": bool(past.registrations),
            "measurements_derived": self.derived,
            "measurements_not_derived": self.underived,
            "signatures": [to_builtins(one) | {"trusted": one.trusted} for one in self.signatures],
            "timestamps": to_builtins(self.stamps),
            "registration_timestamps": to_builtins(self.registration_stamps),
        }


class Verification(Struct, frozen=True):
    """True only where the record is intact and meets all that was asked of it."""

    kind: Literal["registry", "bundle"]
    intact: bool
    problems: list[str]
    assessments: int = 0
    registrations: int = 0
    verdicts: int = 0
    derived: int = 0
    underived: int = 0
    latest: list[Checked] = []
    expected: dict[str, bool] = {}
    """The seals that were asked for and found, and whether each is a latest entry."""
    uncovered: list[str] = []
    """Files that lie with the record and are no part of it."""

    @property
    def ok(self) -> bool:
        return self.intact and not self.problems

    @property
    def problem(self) -> str:
        return " ".join(self.problems)

    def __bool__(self) -> bool:
        return self.ok

    def as_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "intact": self.intact,
            "kind": self.kind,
            "problems": [problem.encode(errors="backslashreplace").decode() for problem in self.problems],
            "assessments": self.assessments,
            "registrations": self.registrations,
            "verdicts_derived": self.verdicts,
            "measurements_derived": self.derived,
            "measurements_not_derived": self.underived,
            "expected": [{"seal": seal, "latest": latest} for seal, latest in self.expected.items()],
            "uncovered": [name.encode(errors="backslashreplace").decode() for name in self.uncovered],
            "latest": [checked.as_json() for checked in self.latest],
            "verdicts": [verdict for checked in self.latest for verdict in checked.entry.verdicts_json()],
        }


def proven_time(stamps: list[Stamp]) -> str | None:
    return min((stamp.time for stamp in stamps if stamp.time), default=None)


def _outcomes(steps: list[Step]) -> list[dict[str, Any]]:
    return [{"seal": s.seal, "started_at": s.header.started_at, "counts": s.counts} for s in steps]
