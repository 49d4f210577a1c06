"""Judging the latest entries against a baseline file, here or at a git ref."""

import os
from typing import Any

from msgspec import Struct

from crucible.base.errors import InputError
from crucible.base.files import StrPath, read_input
from crucible.model.baseline import Baseline, baseline_document, decode_baseline, require_match
from crucible.model.gate import Latest, Row, excuse, gate_rows
from crucible.sources.git import baseline_at


class Gated(Struct, frozen=True):
    rows: list[Row]
    baseline: str | None = None
    """What the rows were held against, if anything."""
    written: str | None = None
    """The baseline that was written, if one was."""

    @property
    def passed(self) -> bool:
        return all(row.passed for row in self.rows)

    def as_json(self) -> dict[str, Any]:
        rows = [row.as_json() for row in self.rows]
        return {"passed": self.passed, "baseline": self.baseline, "written": self.written, "rows": rows}


def parse_baseline(data: bytes, name: str, registry: StrPath) -> Baseline:
    document = baseline_document(data, name)
    if "cells" in document:
        from crucible.operations.import_baseline import converted_baseline

        return require_match(converted_baseline(document, name, registry), name)
    return require_match(decode_baseline(document, name), name)


class Gate:
    """Reads its baselines at once, so that a bad one shows before anything is measured."""

    def __init__(
        self,
        path: StrPath,
        registry: StrPath,
        *,
        required: bool = False,
        against: str | None = None,
        allow_accepted: bool = False,
        partial: bool = False,
    ) -> None:
        if allow_accepted and against is None:
            raise InputError("--allow-accepted goes with --against REF. Add that, or leave it out.")
        path = os.fspath(path)
        self.partial, self.allow_accepted = partial, allow_accepted
        present = os.path.lexists(path) or (required and against is None)
        self.own = parse_baseline(read_input(path), path, registry) if present else None
        self.name, self.baseline = path, self.own
        if against is not None:
            data = baseline_at(against, path)
            self.name = f"{path} at {against}"
            self.baseline = None if data is None else parse_baseline(data, self.name, registry)
            if required and self.baseline is self.own is None:
                raise InputError(f"{path} is neither here nor at {against}. Check the path.")

    def judge(self, latest: Latest, content: str | None = None) -> Gated:
        rows = gate_rows(latest, self.baseline, content=content, partial=self.partial)
        if self.own and self.own is not self.baseline:
            earlier = self.baseline.accepted if self.baseline else []
            own_rows = gate_rows(latest, self.own, content=content, partial=self.partial)
            rows = excuse(
                rows, own_rows, [one for one in self.own.accepted if one not in earlier], self.allow_accepted
            )
        return Gated(rows, self.name if self.baseline else None)
