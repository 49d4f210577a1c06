"""What `go test -bench` prints. Each line of results is a sample, so `-count` sets how many there are."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial

from crucible.expect.data import Lacking, Node
from crucible.readers import File, Options
from crucible.readers.tools.catalog import Entry, catalog_of, failed, suffixes
from crucible.readers.tools.formats import load_console, wrong_format
from crucible.readers.tools.samples import Metrics, samples_of

_NAME = re.compile(r"Benchmark(?![a-z])")
_PROCESSORS = re.compile(r"-[0-9]+$")
_RESULT = re.compile(r"(?<!\S)[0-9]+((?:\s+(?:[-+]?[0-9][0-9.e+-]*|NaN|[-+]Inf)\s+[^\s0-9]\S*)+)\s*$")
_SETTING = re.compile(r"([a-z][^\sA-Z:]*):(?:\s+(.*))?")
_PACKAGE_END = re.compile(r"(?:ok|FAIL)\s+(\S+)")
_FAILURE = re.compile(r"--- FAIL: (Benchmark\S*)")


class _Benchmark(Entry):
    name: str
    package: str
    processes: list[list[str]]
    """For each process, what follows the name on each line. It is parsed only if a claim asks."""
    failed: bool = False

    def exact_names(self) -> Sequence[str]:
        return (self.name, f"{self.package}.{self.name}") if self.package else (self.name,)

    def short_names(self) -> Iterable[str]:
        for name in (self.name, _PROCESSORS.sub("", self.name)):
            yield name
            yield from (f"{package}.{name}" for package in suffixes(self.package, "/"))

    def node(self) -> Node:
        if self.failed:
            raise failed(self.name, "failed")
        result = _result(self.processes[0][0])
        if not result:
            raise failed(self.name, "did not finish")
        units = result[1].split()[1::2]
        others = {unit: partial(self._metric, unit) for unit in units}
        return self._metric("ns/op" if "ns/op" in units else units[0], others)

    def _metric(self, unit: str, others: Metrics | None = None) -> Node:
        try:
            values = [
                [fields[fields.index(unit, 2) - 1] for fields in map(str.split, lines)]
                for lines in self.processes
            ]
        except ValueError:
            problem = f"a run of {self.name!r} did not finish, or reported no {unit}. Run it again."
            raise Lacking("measurement", problem) from None
        return samples_of(self.name, values, unit, others)


def _result(text: str) -> re.Match[str] | None:
    # The end is enough, and a long line of a benchmark's own output would be slow to search.
    return _RESULT.search(text[-2000:])


class _Transcript:
    """Gathers lines into benchmarks. Lines with other settings, such as pkg or cpu, are other benchmarks."""

    def __init__(self) -> None:
        self.benchmarks: dict[tuple[str, frozenset[tuple[str, str]]], _Benchmark] = {}
        self._settings: dict[str, str] = {}
        self._blocks: list[tuple[dict[str, str], dict[str, list[str]]]] = []
        self._failures: set[str] = set()
        self._lines: dict[str, list[str]] = defaultdict(list)
        self._announced = ""

    def read(self, text: str) -> None:
        lines, last = self._lines, [""]
        for line in text.split("\n"):
            if line.startswith("Benchmark") and "--- FAIL" not in line:
                try:
                    name, rest = line.split(None, 1)
                except ValueError:
                    if "\t" not in line:
                        self._announced = line.strip()
                        continue
                    name, rest = line.strip(), ""
                last = lines[name]
                last.append(rest)
            elif line[:1] in " 0123456789" and "\t" in line and _result(line) and not _result(last[-1]):
                # What the benchmark printed has pushed its result off the line that names it.
                last[-1] = line
            else:
                self._other_line(line)
                lines = self._lines
        self._end_process("")

    def _other_line(self, line: str) -> None:
        if failure := _FAILURE.search(line):
            self._failures.add(failure[1])
        elif line.startswith(("panic:", "fatal error:", "signal:")):
            # Only -v announces a benchmark before it starts. Without it, the unfinished line shows the crash.
            self._failures.add(self._announced)
        elif end := _PACKAGE_END.match(line):
            self._end_process(end[1])
        elif setting := _SETTING.fullmatch(line):
            key, value = setting[1], (setting[2] or "").strip()
            if key in ("goos", "pkg") and (self._lines or self._blocks or self._failures):
                self._end_process("")
            if self._settings.get(key) != value:
                self._end_block()
                self._settings[key] = value

    def _end_block(self) -> None:
        if self._lines:
            self._blocks.append((dict(self._settings), self._lines))
            self._lines = defaultdict(list)

    def _end_process(self, package: str) -> None:
        """`package` is from the closing line, which is all that names it in old versions of Go."""
        self._end_block()
        unexplained = set(self._failures)
        for settings, block in self._blocks:
            for name, lines in block.items():
                benchmark = self._benchmark(name, settings, package)
                benchmark.processes.append(lines)
                spellings = {name, _PROCESSORS.sub("", name)}
                benchmark.failed |= bool(spellings & self._failures)
                unexplained -= spellings
        for name in sorted(unexplained):
            self._benchmark(name, self._settings, package).failed = True
        self._blocks, self._failures, self._announced = [], set(), ""
        if package:
            self._settings.pop("pkg", None)

    def _benchmark(self, name: str, settings: dict[str, str], package: str) -> _Benchmark:
        settings = {"pkg": package, **settings}
        new = _Benchmark(name, settings["pkg"], [])
        return self.benchmarks.setdefault((name, frozenset(settings.items())), new)

    def finished(self) -> list[_Benchmark]:
        benchmarks = [each for each in self.benchmarks.values() if _NAME.match(each.name)]
        # A failure before the first result is printed without the -8 suffix, so it may belong to
        # a benchmark that another process did time.
        broken = {(each.package, each.name) for each in benchmarks if not each.processes}
        for each in benchmarks:
            each.failed |= (each.package, _PROCESSORS.sub("", each.name)) in broken
        return benchmarks


def _benchmarks(file: File) -> list[_Benchmark]:
    transcript = _Transcript()
    transcript.read(load_console(file, "go-bench"))
    if benchmarks := transcript.finished():
        return benchmarks
    raise wrong_format(file, "go-bench", "no line holds a benchmark's result")


def read(files: Sequence[File], options: Options) -> Node:
    return catalog_of(files, _benchmarks)
