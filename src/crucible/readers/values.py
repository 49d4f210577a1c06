"""Plain decoded values as nodes: a dict is a group, a list of scalars a column, a list of dicts a table."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

from crucible.base.errors import nearest
from crucible.base.numbers import exact, is_number
from crucible.expect.data import Column, Figure, Group, Lacking, Node, Table
from crucible.readers.columns import Place, column_of, text_of


def node_of(value: Any, name: str) -> Node:
    """`name` is what messages call the value, such as the name of its file."""
    if isinstance(value, dict):
        return _Fields(value, name)
    if isinstance(value, list | tuple):
        nested = any(issubclass(kind, dict | list | tuple) for kind in set(map(type, value)))
        return Records(value, name) if nested else _Scalars(value, name)
    if isinstance(value, bool):
        return Figure(Fraction(value))
    return Figure(exact(value) if value is None or is_number(value) else text_of(value))


def table_of(
    columns: Mapping[str, Sequence[Any]], units: Mapping[str, str] | None = None, name: str = "the table"
) -> Table:
    """A table of equally long columns, in which None is an empty cell."""
    if len(set(map(len, columns.values()))) > 1:
        raise ValueError("the columns of a table must be equally long")
    return _Columns(columns, units or {}, name)


def absent(key: str | int, name: str, known: Sequence[str]) -> Lacking:
    return Lacking("measurement", f"{name} has no {key!r}. {nearest(str(key), known)}".strip())


def cells_node(cells: Sequence[Any], table: Table, name: str, place: Place, unit: str = "") -> Node:
    """The column of one value per row, or the way further in where those values are objects or lists."""
    kinds = set(map(type, cells))
    if any(issubclass(kind, dict | list | tuple) for kind in kinds):
        return Nested(cells, table, name, place)
    return column_of(cells, place, kinds=kinds, table=table, unit=unit)


class Nested(Node):
    """An object or list in each row. Its parts are columns of the same table."""

    def __init__(self, cells: Sequence[Any], table: Table, name: str, place: Place) -> None:
        self._cells = cells
        self._table = table
        self._name = name
        self._place = place
        self._built: dict[str | int, Node] = {}

    def names(self) -> Sequence[str]:
        keys = {key: None for cell in self._cells if isinstance(cell, dict) for key in cell}
        return [key for key in keys if isinstance(key, str)]

    def items(self) -> int:
        """The length of the longest list."""
        return max((len(cell) for cell in self._cells if isinstance(cell, list | tuple)), default=0)

    def child(self, key: str | int) -> Node:
        if key not in self._built:
            self._built[key] = cells_node(self._pick(key), self._table, f"{self._name}[{key!r}]", self._place)
        return self._built[key]

    def _pick(self, key: str | int) -> list[Any]:
        holder = dict if isinstance(key, str) else (list, tuple)
        picked: list[Any] = [None] * len(self._cells)
        found = False
        for row, cell in enumerate(self._cells):
            if isinstance(cell, holder):
                try:
                    picked[row] = cell[key]  # type: ignore[index]
                    found = True
                except LookupError:
                    pass
            elif cell is not None:
                shape = "an object" if holder is dict else "a list"
                problem = f"{self._place(row)} is not {shape} there, so it has no {key!r}."
                raise Lacking("value", f"{problem} Give every row the same shape.")
        if not found:
            raise absent(key, self._name, self.names())
        return picked


class Items(Node):
    """A list, from which `[0]` picks an item."""

    def __init__(self, items: Sequence[Any], name: str) -> None:
        self._items = items
        self._name = name
        self._built: dict[int, Node] = {}

    def items(self) -> int:
        return len(self._items)

    def child(self, key: str | int) -> Node:
        count = len(self._items)
        if isinstance(key, str):
            raise Lacking("measurement", f"{self._name} is a list, so it has no {key!r}. Pick an item: [0].")
        if not -count <= key < count:
            problem = f"{self._name} is a list of {count}, so it has no [{key}]. The first item is [0]."
            raise Lacking("measurement", problem)
        if key not in self._built:
            self._built[key] = node_of(self._items[key], f"{self._name}[{key}]")
        return self._built[key]

    def _item_place(self, row: int) -> str:
        return f"{self._name}[{row}]"


class Records(Items, Table):
    """A list of objects, one a row."""

    def __init__(self, items: Sequence[Any], name: str, place: Place | None = None) -> None:
        super().__init__(items, name)
        self._fields = Nested(items, self, name, place or self._item_place)

    def rows(self) -> int:
        return len(self._items)

    def names(self) -> Sequence[str]:
        return self._fields.names()

    def child(self, key: str | int) -> Node:
        return self._fields.child(key) if isinstance(key, str) else super().child(key)


class _Scalars(Items, Column):
    """Makes its array on first use, so that picking one item loads no NumPy."""

    def __init__(self, items: Sequence[Any], name: str) -> None:
        Items.__init__(self, items, name)

    @cached_property
    def _column(self) -> Column:
        return column_of(self._items, self._item_place)

    def names(self) -> Sequence[str]:
        return ()

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        return getattr(self._column, attribute)


class _Fields(Group):
    def __init__(self, fields: Mapping[Any, Any], name: str) -> None:
        parts: dict[str, Callable[[], Node]] = {}
        for key, value in fields.items():
            # YAML keys may be numbers or booleans.
            text = text_of(key)
            twice = text in parts
            parts[text] = (
                partial(_twice, text, name) if twice else partial(node_of, value, f"{name}[{text!r}]")
            )
        super().__init__(parts)
        self._name = name

    def child(self, key: str | int) -> Node:
        if str(key) not in self._parts:
            raise absent(key, self._name, self.names())
        return super().child(str(key))


def _twice(key: str, name: str) -> Node:
    raise Lacking("measurement", f"{name} has two keys spelled {key!r}. Rename one.")


class _Columns(Table):
    def __init__(self, columns: Mapping[str, Sequence[Any]], units: Mapping[str, str], name: str) -> None:
        self._columns = columns
        self._units = units
        self._name = name
        self._built: dict[str, Node] = {}

    def rows(self) -> int:
        return max(map(len, self._columns.values()), default=0)

    def names(self) -> Sequence[str]:
        return list(self._columns)

    def child(self, key: str | int) -> Node:
        if not isinstance(key, str) or key not in self._columns:
            raise absent(key, self._name, self.names())
        if key not in self._built:
            self._built[key] = cells_node(
                self._columns[key], self, f"{self._name}[{key!r}]", self._place, self._units.get(key, "")
            )
        return self._built[key]

    def _place(self, row: int) -> str:
        return f"{self._name}, row {row + 1}"
