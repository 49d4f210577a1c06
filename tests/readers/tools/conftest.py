import json
import shutil
from pathlib import Path

import pytest

import crucible
from crucible.readers import File, Options, reader_for

FIXTURES = Path(__file__).parent / "fixtures"


class Judged:
    def __init__(self, verdict):
        self.outcome = verdict["lacks"] or verdict["status"]
        self.observed, self.n, self.grounds = verdict["observed"], verdict["n"], verdict["grounds"]
        self.low, self.high = verdict["low"], verdict["high"]

    def __repr__(self):
        return repr(vars(self))


class Tools:
    """A project that holds a copy of each fixture that a test names."""

    fixtures = FIXTURES

    def __init__(self, project):
        self.project = project

    def document(self, name):
        return json.loads((FIXTURES / name).read_bytes())

    def text(self, name):
        return (FIXTURES / name).read_text("utf-8")

    def write(self, name, content):
        self.project.write(name, content)
        return name

    def place(self, name):
        path = self.project.folder / name
        if not path.exists() and (FIXTURES / name).exists():
            (shutil.copytree if (FIXTURES / name).is_dir() else shutil.copy)(FIXTURES / name, path)
        return name

    def read(self, format, *names):
        files = [File(name, str(self.project.folder / self.place(name))) for name in names]
        return reader_for(format)(files, Options())

    def judge(self, format, name, expect, **claim):
        sources = {"s": {"file": self.place(name), "format": format}}
        return self.judge_all(sources, [{"expect": expect, **claim}])[0]

    def judge_all(self, sources, claims):
        thesis = self.project.measured(sources, {f"c{at}": claim for at, claim in enumerate(claims)})
        return [Judged(verdict) for verdict in crucible.run(thesis).as_json()["verdicts"]]


@pytest.fixture
def tools(project):
    return Tools(project)
