"""A set of claims."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from crucible.base.errors import InputError
from crucible.base.hashing import sha256, spelled, spelled_text
from crucible.model.claim import SHORT_ID, Claim, is_visible, normal
from crucible.model.source import Source

Disposition = Literal["publishable", "fenced"]


class Thesis(Struct, frozen=True, forbid_unknown_fields=True):
    """Build one with `make_thesis`."""

    id: str
    seal: str
    title: str
    name: str
    """Ties the revisions of a thesis into one line of history."""
    disposition: Disposition
    claims: tuple[Claim, ...]

    @property
    def sources(self) -> dict[str, Source]:
        """Those that some claim uses."""
        procedures = (claim.procedure for claim in self.claims if claim.procedure)
        return {name: source for procedure in procedures for name, source in procedure.sources.items()}


def make_thesis(
    title: str,
    claims: Iterable[Claim],
    *,
    id: str | None = None,
    name: str | None = None,
    disposition: Disposition = "publishable",
) -> Thesis:
    claims = tuple(claims)
    for key, value in (("title", title), ("id", id), ("name", name)):
        if value is not None and not is_visible(value):
            raise InputError(f"'{key}' is blank. Write one.")
    if not claims:
        raise InputError("'claims' is empty. State at least one claim.")
    if disposition not in ("publishable", "fenced"):
        raise InputError(f"'disposition' is {disposition!r}. Write 'publishable' or 'fenced'.")
    _refuse_repeats("the same claim", [claim.sha256 for claim in claims])
    _refuse_repeats("one id", [claim.id for claim in claims])
    # Without an id of its own, a claim is known to the gate by its text alone.
    if len({claim.text for claim in claims}) < len(claims):
        _refuse_repeats("one text and no id", [c.id * c.has_own_id + "\0" + c.text for c in claims])
    title = normal(title)
    seal = thesis_seal(title, disposition, claims)
    return Thesis(normal(id or seal[:SHORT_ID]), seal, title, normal(name or title), disposition, claims)


def thesis_seal(title: str, disposition: str, claims: Iterable[Claim]) -> str:
    # Each row has to be spelled to be ordered, so the list is joined from those spellings.
    rows = sorted(f'{{"id": {spelled_text(claim.id)}, "sha256": "{claim.sha256}"}}' for claim in claims)
    rest = spelled({"disposition": disposition, "title": title})
    return sha256(f'{{"claims": [{", ".join(rows)}], {rest[1:]}'.encode())


def _refuse_repeats(what: str, keys: list[str]) -> None:
    if len(set(keys)) == len(keys):
        return
    first: dict[str, int] = {}
    for index, key in enumerate(keys):
        if first.setdefault(key, index) != index:
            places = f"claims[{first[key]}] and claims[{index}]"
            raise InputError(f"{places} are duplicates: they have {what}. Remove one, or tell them apart.")
