"""`verify`: recheck a record."""

from typing import Any

from msgspec import Struct

from crucible.base.errors import DamageError
from crucible.base.files import StrPath
from crucible.operations.auditing import Audit
from crucible.registry.layout import DEFAULT_REGISTRY


class Verification(Struct, frozen=True):
    ok: bool
    problem: str = ""
    assessments: int = 0
    verdicts: int = 0

    def __bool__(self) -> bool:
        return self.ok

    def as_json(self) -> dict[str, Any]:
        return {"ok": self.ok, "problem": self.problem, "assessments": self.assessments}


def verify(record: StrPath = DEFAULT_REGISTRY) -> Verification:
    """A record that does not verify gives a false result that says why; finding none raises InputError."""
    assessments = verdicts = 0
    try:
        for entry in Audit(record).entries():
            assessments += entry.is_assessment
            verdicts += len(entry.verdicts)
    except DamageError as error:
        return Verification(False, str(error))
    return Verification(True, "", assessments, verdicts)
