"""Any text, by a regular expression: each match is a row, and each named group a column."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import islice

from crucible.expect.data import Lacking, Node, Table
from crucible.readers import File, Options
from crucible.readers.cells import NoNumber, column_from, number_in
from crucible.readers.files import empty_file, text_in
from crucible.readers.joined import joined
from crucible.readers.values import absent, node_of

_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")
_EXAMPLE = r"such as 'took (?P<ms>[\d.]+) ms'"


def read(files: Sequence[File], options: Options) -> Node:
    if options.pattern is None:
        numbers = [number for file in files for number in _numbers(file)]
        return node_of(numbers[0] if len(numbers) == 1 else numbers, files[0].name)
    try:
        pattern = re.compile(options.pattern, re.MULTILINE)
    except (re.error, OverflowError, RecursionError) as error:
        raise Lacking("measurement", f"`pattern` is no regular expression: {error}. Mend it.") from None
    return joined([(file.name, _Matches(file, pattern)) for file in files])


def _plain_text(file: File) -> str:
    return _COLOUR.sub("", text_in(file)).replace("\r\n", "\n").replace("\r", "\n")


def _numbers(file: File) -> list[object]:
    """Without a pattern, the text is a number, or one a line."""
    text = _plain_text(file)
    if not text.strip():
        raise empty_file(file)
    numbers: list[object] = []
    for line, cell in enumerate(text.rstrip().split("\n"), 1):
        try:
            if numbers or cell.strip():
                numbers.append(number_in(cell))
        except NoNumber:
            problem = f"{file.name}, line {line} holds {cell.strip()[:60]!r}, which is not just a number."
            raise Lacking("measurement", f"{problem} Give the source a `pattern`, {_EXAMPLE}.") from None
    return numbers


class _Matches(Table):
    def __init__(self, file: File, pattern: re.Pattern[str]) -> None:
        self._name = file.name
        self._text = _plain_text(file)
        self._pattern = pattern
        self._built: dict[str, Node] = {}
        self._count: int | None = None

    def rows(self) -> int:
        if self._count is None:
            self._count = sum(1 for _ in self._pattern.finditer(self._text))
        return self._count

    def names(self) -> Sequence[str]:
        return list(self._pattern.groupindex)

    def child(self, key: str | int) -> Node:
        if not self.names():
            raise Lacking("measurement", f"`pattern` has no named group. Write one, {_EXAMPLE}.")
        if not isinstance(key, str) or key not in self.names():
            raise absent(key, "`pattern`", self.names())
        if key not in self._built:
            self._built[key] = column_from(partial(self._cells, key), self._place, self)
        return self._built[key]

    def written(self, name: str) -> list[str | None]:
        self.child(name)
        return [cell if cell.strip() else None for cell in self._cells(name)]

    def _cells(self, group: str) -> list[str]:
        cells = [match[group] or "" for match in self._pattern.finditer(self._text)]
        self._count = len(cells)
        return cells

    def _place(self, row: int) -> str:
        match = next(islice(self._pattern.finditer(self._text), row, None))
        line = self._text.count("\n", 0, match.start()) + 1
        return f"{self._name}, line {line}"
