"""A thesis as users write it: TOML, JSON or YAML, with one schema."""

import os
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, field

from crucible.base.errors import InputError
from crucible.base.files import StrPath
from crucible.inputs.schema import Written, convert, load_document
from crucible.model.claim import make_claim
from crucible.model.source import Source
from crucible.model.thesis import Disposition, Thesis, make_thesis

DEFAULT_THESIS = "crucible.toml"

Confidence = Annotated[float, Meta(ge=0.5, lt=1, description="Of the intervals. The default is 0.95.")]


class ClaimKeys(Struct, forbid_unknown_fields=True, gc=False):
    """A claim. It is measured where it has an `expect`; otherwise its measurement is supplied."""

    text: str
    id: str | None = None
    falsification: str | None = None
    tolerance: Written = None
    expect: str | Annotated[list[str], Meta(min_length=1)] | None = None
    confidence: Confidence | None = None
    exact: bool | None = None
    missing: Annotated[Any, Meta(extra_json_schema={"anyOf": [{"type": "number"}, {"const": "drop"}]})] = None
    control: dict[str, str] | None = None
    quoted_in: str | None = None


class ThesisKeys(Struct, forbid_unknown_fields=True):
    """A set of claims, and the sources that measure them."""

    title: str
    claims: list[ClaimKeys]
    id: str | None = None
    name: str | None = None
    disposition: Disposition = "publishable"
    sources: dict[str, Any] | None = None
    """Each is checked on its own, so that an error names it."""
    confidence: Confidence | None = None
    schema: str | None = field(default=None, name="$schema")


class Located(Struct, frozen=True):
    """A thesis, and where its paths and commands start from."""

    thesis: Thesis
    folder: str = ""
    path: str | None = None
    declared: tuple[str, ...] = ()
    """The names of its sources, in the file's order."""

    @property
    def sources(self) -> dict[str, Source]:
        """Those in use, in the order in which they are to run."""
        used = self.thesis.sources
        return {name: used[name] for name in (*self.declared, *used) if name in used}

    @property
    def unused(self) -> list[str]:
        return sorted(set(self.declared) - self.thesis.sources.keys()) if self.declared else []

    def beside(self, name: str) -> str:
        return os.path.join(self.folder, name)


GivenThesis = StrPath | Mapping[str, Any] | Thesis | Located
GivenTheses = GivenThesis | Sequence[GivenThesis]


def load_theses(given: GivenTheses) -> list[Located]:
    if isinstance(given, list | tuple):
        return [load_thesis(one) for one in given or [DEFAULT_THESIS]]
    return [load_thesis(given)]  # type: ignore[arg-type]


def load_thesis(given: GivenThesis) -> Located:
    if isinstance(given, Located):
        return given
    if isinstance(given, Thesis):
        return Located(given)
    if given == DEFAULT_THESIS and not os.path.exists(DEFAULT_THESIS):
        raise InputError(
            f"there is no {DEFAULT_THESIS} here. Name a thesis file, or start one with "
            "`crucible draft README.md` or `crucible examples`."
        )
    document, name = load_document(given, "thesis")
    keys = convert(document, ThesisKeys, name)
    path = None if isinstance(given, Mapping) else name
    return Located(thesis_of(keys, name), os.path.dirname(path or ""), path, tuple(keys.sources or ()))


def thesis_of(keys: ThesisKeys, name: str) -> Thesis:
    procedures = None
    if keys.sources or any(claim.expect is not None for claim in keys.claims):
        from crucible.inputs.procedures import Procedures

        procedures = Procedures(keys.sources or {}, keys.confidence, name)
    claims = []
    for index, row in enumerate(keys.claims):
        try:
            if row.expect is None and not row.confidence is row.exact is row.missing is row.control is None:
                raise InputError("'confidence', 'exact', 'missing' and 'control' need an 'expect'. Add one.")
            claims.append(
                make_claim(
                    row.text,
                    row.falsification or "",
                    tolerance=row.tolerance,
                    id=row.id,
                    procedure=procedures.of(row) if procedures and row.expect is not None else None,
                    quoted_in=row.quoted_in,
                )
            )
        except InputError as error:
            raise InputError(f"{name}, claims[{index}] ({row.id or row.text[:40]!r}): {error}") from None
    try:
        return make_thesis(keys.title, claims, id=keys.id, name=keys.name, disposition=keys.disposition)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def thesis_schema() -> dict[str, Any]:
    """The JSON Schema, generated from the very types that files are checked against."""
    (thesis, source), parts = msgspec.json.schema_components([ThesisKeys, Source])
    parts["ThesisKeys"]["properties"]["sources"] = {"type": "object", "additionalProperties": source}
    root = parts.pop(thesis["$ref"].rpartition("/")[2]) | {"title": "crucible thesis"}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **root, "$defs": parts}
