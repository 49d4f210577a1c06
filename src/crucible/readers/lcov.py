"""lcov tracefiles. Lines and branches are counted from their own entries."""

from collections.abc import Hashable, Iterator, Sequence

from crucible.expect.data import Lacking, Node
from crucible.readers import File, Options
from crucible.readers.coverage import Coverage, Covered, Tally, reports_name, tally_of
from crucible.readers.files import empty_file, text_in, wrong_format


def read(files: Sequence[File], options: Options) -> Node:
    covered = [record for file in files for record in _records(file)]
    return Coverage(covered, reports_name([file.name for file in files]))


class _Record:
    def __init__(self, path: str) -> None:
        self.path = path
        self.lines: dict[Hashable, bool] = {}
        self.branches: dict[Hashable, bool] = {}
        self.stated: dict[str, int] = {}

    def add(self, tag: str, rest: str) -> None:
        if tag == "DA":
            number, hits = rest.split(",")[:2]
            line = int(number)
            self.lines[line] = float(hits) > 0 or self.lines.get(line, False)
        elif tag == "BRDA":
            # A branch may be named by an expression, which can hold commas.
            branch, taken = rest.rsplit(",", 1)
            self.branches[branch] = (taken != "-" and float(taken) > 0) or self.branches.get(branch, False)
        elif tag in ("LF", "LH", "BRF", "BRH"):
            self.stated[tag] = int(rest)

    def covered(self) -> Covered:
        return Covered(
            self.path, self._tally(self.lines, "LH", "LF"), self._tally(self.branches, "BRH", "BRF")
        )

    def _tally(self, entries: dict[Hashable, bool], hit: str, found: str) -> Tally:
        if not entries and self.stated.get(found):
            return Tally(self.stated.get(hit, 0), self.stated[found])
        return tally_of({key for key, taken in entries.items() if taken}, entries.keys())


def _records(file: File) -> Iterator[Covered]:
    text = text_in(file, "lcov")
    if not text.strip():
        raise empty_file(file)
    if "SF:" not in text:
        raise wrong_format(file, "lcov", "it has no SF: line")
    record = None
    for number, line in enumerate(text.splitlines(), 1):
        tag, _, rest = line.strip().partition(":")
        if record is None:
            if tag in ("DA", "BRDA"):
                raise _damaged(file, number, "it belongs to no SF: line")
            record = _Record(rest) if tag == "SF" else None
        elif tag == "end_of_record":
            yield record.covered()
            record = None
        elif tag == "SF":
            raise _damaged(file, number, "the record before it has no end_of_record")
        else:
            try:
                record.add(tag, rest)
            except ValueError:
                raise _damaged(file, number, f"{line[:60]!r} is malformed") from None
    if record is not None:
        raise _damaged(file, number, "the file ends without end_of_record, so it was cut short")


def _damaged(file: File, line: int, problem: str) -> Lacking:
    return Lacking("measurement", f"{file.name}, line {line}: {problem}. Write the report anew.")
