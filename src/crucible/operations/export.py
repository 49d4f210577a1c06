"""`export`: a thesis or an assessment as one JSON document for other tools."""

import os
from collections import Counter
from typing import Any, Literal, get_args

import msgspec
from msgspec import Struct, to_builtins

from crucible.base.documents import EXTENSIONS
from crucible.base.errors import InputError, nearest
from crucible.base.files import StrPath, write_output
from crucible.inputs.thesis_file import GivenThesis, load_thesis
from crucible.model.chain import past_of
from crucible.model.entry import Entry
from crucible.model.thesis import Thesis
from crucible.operations.bundle import evidence_of, refuse_fenced_line
from crucible.operations.places import registry_for
from crucible.operations.records import Record, opened
from crucible.operations.verify import check_latest
from crucible.registry.layout import DEFAULT_REGISTRY

Format = Literal["json", "in-toto"]
PREDICATE_TYPE = "urn:crucible-claims:assessment:v1"


class Exported(Struct, frozen=True):
    document: dict[str, Any]
    out: str | None = None

    @property
    def data(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self.document), indent=2) + b"\n"

    def as_json(self) -> dict[str, Any]:
        return self.document


def export(
    source: GivenThesis = DEFAULT_REGISTRY,
    *,
    format: Format = "json",
    out: StrPath | None = None,
    line: str | None = None,
    seal: str | None = None,
    registry: StrPath | None = None,
) -> Exported:
    """`source` is a thesis, a registry or a bundle. `registry` is where a thesis's own records are."""
    if format not in get_args(Format):
        raise InputError(f"unknown export format {format!r}. {nearest(format, get_args(Format))}")
    if isinstance(source, str | os.PathLike) and (
        os.path.isdir(source) or os.path.splitext(source)[1].lower() not in EXTENSIONS
    ):
        if registry is not None:
            raise InputError("--registry goes with a thesis file. Leave it out, or name the thesis.")
        document = _of_record(source, format, line, seal)
    else:
        if line is not None or seal is not None:
            raise InputError(
                "--line and --seal choose within a registry. Leave them out, or name the registry."
            )
        document = _of_thesis(source, format, registry)
    exported = Exported(document, None if out is None else os.fspath(out))
    if out is not None:
        write_output(out, exported.data)
    return exported


def _of_thesis(given: GivenThesis, format: Format, registry: StrPath | None) -> dict[str, Any]:
    located = load_thesis(given)
    refuse_fenced_line(located, registry)
    if format == "json":
        return _thesis_json(located.thesis)
    statement = _of_record(registry_for(located, registry).root, format, located.thesis.name, None)
    if statement["predicate"]["seal"] != located.thesis.seal:
        raise InputError(
            "the thesis has changed since its latest assessment. Run it, or export the registry."
        )
    return statement


def _of_record(path: StrPath, format: Format, line: str | None, seal: str | None) -> dict[str, Any]:
    with opened(path, seal) as record:
        entry = record.one(line) if format == "json" else record.assessment(line)
        record.refuse_fenced(entry)
        check_latest(record)
        document = _entry_json(record, entry)
    if format == "json":
        return document
    return {
        "_type": "https://in-toto.io/Statement/v1",
        "subject": _subjects(entry),
        "predicateType": PREDICATE_TYPE,
        "predicate": document,
    }


def _thesis_json(thesis: Thesis) -> dict[str, Any]:
    document: dict[str, Any] = to_builtins(thesis)
    return document | {
        "claims": [{**to_builtins(c), "falsification": c.falsification} for c in thesis.claims]
    }


def _entry_json(record: Record, entry: Entry) -> dict[str, Any]:
    past = past_of(record.chain, entry.seal)
    history = {"attempts": len(past.same) + 1, "registered_first": bool(past.registrations)}
    return _thesis_json(entry.thesis) | {
        "assessment": entry.as_json() | history if entry.is_assessment else None,
        "verdicts": entry.verdicts_json(),
        "evidence": to_builtins(entry.findings.evidence),
    }


def _subjects(entry: Entry) -> list[dict[str, Any]]:
    """A statement needs a subject, so an assessment that has no evidence is its own."""
    files = evidence_of(entry)
    uses = Counter(file.name for file in files)
    named = {
        file.name if uses[file.name] == 1 else f"{file.source}/{file.name}@{file.sha256[:12]}": file.sha256
        for file in files
    } or {f"{entry.seal}.jsonl": entry.seal}
    return [{"name": name, "digest": {"sha256": digest}} for name, digest in named.items()]
