"""A claim, with everything that decides it."""

import unicodedata
from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from crucible.base.errors import InputError
from crucible.base.hashing import identity, sha256, spelled, spelled_text
from crucible.base.numbers import Number, approximate, is_number, stored
from crucible.model.source import Source

if TYPE_CHECKING:
    from crucible.expect.syntax import Expectation

DEFAULT_CONFIDENCE = 0.95
SHORT_ID = 16
# Letters and symbols by Unicode category that still draw nothing.
_BLANKS = frozenset("\u115f\u1160\u2800\u3164\uffa0")


class Procedure(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """How a measured claim is tested."""

    expect: tuple[str, ...]
    sources: dict[str, Source]
    """Those in use: by the expectations, by the control, and by a judge for its rows."""
    confidence: float = DEFAULT_CONFIDENCE
    exact: bool = False
    missing: Number | None = None
    """The word drop, or the number that fills an empty cell."""
    control: dict[str, str] = {}

    @property
    def expectations(self) -> "list[Expectation]":
        from crucible.expect.parser import parse

        return [parse(text) for text in self.expect]

    def vacuity(self, expectation: "Expectation") -> str:
        """Why one of its expectations cannot fail; empty where it can."""
        from crucible.expect.vacuity import cannot_fail

        return cannot_fail(expectation, {name: source.format for name, source in self.sources.items()})


class Claim(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """Build one with `make_claim`."""

    id: str
    sha256: str
    text: str
    falsification: str = ""
    tolerance: Number | None = None
    procedure: Procedure | None = None
    """None for a stated claim."""
    quoted_in: str | None = None

    @property
    def has_own_id(self) -> bool:
        return self.id != self.sha256[:SHORT_ID]

    @property
    def is_falsifiable(self) -> bool:
        return self.procedure is not None or is_visible(self.falsification)


def make_claim(
    text: str,
    falsification: str = "",
    *,
    tolerance: int | float | Decimal | Fraction | None = None,
    id: str | None = None,
    procedure: Procedure | None = None,
    quoted_in: str | None = None,
) -> Claim:
    """A claim with its hash, and with an id from that hash unless one is given."""
    text, falsification = normal(text), normal(falsification)
    if not is_visible(text):
        raise InputError("'text' is blank. Write what is claimed.")
    if id is not None and not is_visible(id := normal(id)):
        raise InputError("'id' is blank. Name the claim, or leave the key out.")
    if tolerance is not None and not is_number(tolerance):
        raise InputError(f"'tolerance' is {tolerance!r:.40}. Write a number, without quotes.")
    sealed = None if tolerance is None else stored(tolerance)
    digest = claim_hash(text, falsification, sealed, procedure, quoted_in)
    return Claim(id or digest[:SHORT_ID], digest, text, falsification, sealed, procedure, quoted_in)


def claim_hash(
    text: str,
    falsification: str,
    tolerance: Number | None,
    procedure: Procedure | None,
    quoted_in: str | None,
) -> str:
    if procedure is not None:
        page = {} if quoted_in is None else {"quoted_in": quoted_in}
        return identity(
            {"falsification": falsification, "text": text, **page, **msgspec.to_builtins(procedure)}
        )
    keys = f'"falsification": {spelled_text(falsification)}, "text": {spelled_text(text)}'
    if tolerance is not None:
        near = approximate(tolerance)
        keys += f', "tolerance": {spelled(tolerance) if near is None else repr(near)}'
    return sha256(f"{{{keys}}}".encode())


def sources_in_use(names: Sequence[str], defined: Mapping[str, Source]) -> dict[str, Source]:
    """The named sources and those that they need."""
    used: dict[str, Source] = {}
    pending = list(names)
    while pending:
        if (name := pending.pop()) not in used:
            used[name] = defined[name]
            pending += defined[name].needs
    return dict(sorted(used.items()))


def normal(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def is_visible(text: str) -> bool:
    if "!" <= text < "\x7f":
        return True
    return any(unicodedata.category(c)[0] in "LNPS" and c not in _BLANKS for c in text)
