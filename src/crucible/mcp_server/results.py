"""The types of the tools' results: the documents that `--json` prints."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from crucible.model.gate import Movement
from crucible.model.verdict import Lacks, Status


class _Open(BaseModel):
    """Keys that are not named here pass through."""

    model_config = ConfigDict(extra="allow")


class Offer(_Open):
    expression: str
    kind: str
    unit: str
    n: int | None


class Peeked(_Open):
    format: str
    offers: list[Offer]
    left_out: list[str]


class Drafted(_Open):
    written: bool
    text: str
    claims: list[dict[str, Any]]


class Refutation(_Open):
    claim_id: str
    kind: str
    challenge: str


class Steelman(_Open):
    passed: bool
    refutations: list[Refutation]


class Entry(_Open):
    seal: str
    kind: Literal["registration", "assessment"]
    line: str
    thesis_id: str
    thesis_seal: str
    attempt: int
    started_at: str
    counts: dict[Status, int]


class Registered(_Open):
    registrations: list[Entry]


class Verdict(_Open):
    claim_id: str
    text: str
    status: Status
    lacks: Lacks | None
    margin: float | None
    grounds: str
    observed: float | None = None
    low: float | None = None
    high: float | None = None
    n: int | None = None


class Row(_Open):
    claim_id: str
    movement: Movement
    passed: bool
    next_step: str


class Checked(_Open):
    passed: bool
    assessments: list[Entry]
    verdicts: list[Verdict]
    rows: list[Row]
    errors: dict[str, str]


class Verified(_Open):
    ok: bool
    assessments: int
    problems: list[str]


class Log(_Open):
    entries: list[Entry]


class Move(_Open):
    claim_id: str
    movement: Movement | Literal["moved"]
    before: Verdict | None
    after: Verdict | None


class Drift(_Open):
    rows: list[Move]


class Report(_Open):
    format: str
    seals: list[str]
    out: str | None
    text: str | None
