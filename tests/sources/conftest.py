import subprocess
import time

import msgspec
import psutil
import pytest

from crucible.model.source import Source
from crucible.sources.collect import collect
from crucible.sources.context import Context


class Site:
    """A thesis's folder, and collections made in it."""

    def __init__(self, root):
        self.folder = root / "project"
        self.folder.mkdir(parents=True)
        self.context = Context(self.folder, root / "staging", root / "cache")

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def read(self, name):
        return (self.folder / name).read_text()

    def sources(self, definitions):
        return msgspec.convert(definitions, dict[str, Source])

    def collect(self, definitions, **options):
        return collect(self.sources(definitions), self.context, **options)

    def evidence(self, **definition):
        return self.collect({"s": definition}).evidence["s"]

    def run(self, **definition):
        (run,) = self.evidence(**definition).runs
        return run

    def texts(self, run):
        return {file.name: self.context.path_of(file).read_text() for file in run.files}

    def git(self, *words):
        settings = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", *settings, *words], cwd=self.folder, check=True, capture_output=True)

    def commit(self):
        self.git("init")
        self.git("add", ".")
        self.git("commit", "-m", "Change")

    def until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    def pid_in(self, name):
        self.until(lambda: (self.folder / name).exists() and self.read(name).endswith("\n"))
        return int(self.read(name))

    def assert_ends(self, pid):
        def ended():
            try:
                return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
            except psutil.NoSuchProcess:
                return True

        self.until(ended)


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)
