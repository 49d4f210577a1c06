import os

import msgspec
import pytest

from crucible.expect.data import Node
from crucible.model.source import Source
from crucible.readers import File, Options, reader_for
from crucible.readers.values import node_of
from crucible.sources.context import Context
from crucible.sources.judge import collect_judge


@pytest.fixture(autouse=True)
def no_real_keys(monkeypatch):
    for name in list(os.environ):
        if name.startswith("OPENAI_") or name == "CRUCIBLE_API_KEYS":
            monkeypatch.delenv(name)


class Bench:
    """Collects a judge over plain rows, and reads its transcript back."""

    def __init__(self, folder):
        self.folder = folder / "thesis"
        self.folder.mkdir()
        self.said = []
        self.errors = []
        self.context = Context(self.folder, folder / "staging", folder / "cache", self.said.append)

    def collect(self, rows, source=None, **judge):
        judge = {"rows": "answers", "rubric": "Is it right?", **judge}
        if "compare" not in judge:
            judge = {"show": ["answer"], "scale": [1, 5], **judge}
        source = msgspec.convert({"judge": judge, **(source or {})}, Source)
        rows = rows if isinstance(rows, Node) else node_of(rows, "answers")
        return collect_judge("j", source, rows, self.context, self.errors.append)

    def read(self, run):
        assert not run.problem
        return reader_for("judge")([File(f.name, str(self.context.path_of(f))) for f in run.files], Options())

    def columns(self, rows, source=None, **judge):
        table = self.read(self.collect(rows, source, **judge))
        return {name: self.cells(table.child(name)) for name in table.names()}

    @staticmethod
    def cells(column):
        empty = column.empty if column.empty is not None else [False] * len(column.values)
        return [None if gap else value for value, gap in zip(column.values.tolist(), empty, strict=True)]


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)
