"""A source as the evaluator sees it: where its names lead, and in which units."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import NamedTuple

from crucible.base.errors import nearest
from crucible.expect.data import Column, Figure, Lacking, Node, Summaries, Summary
from crucible.expect.syntax import Fact, Path
from crucible.expect.units import Unit, describe, parse_unit, reported_unit


class Found(NamedTuple):
    node: Node
    unit: Unit
    label: str
    """As a claim spells it."""
    origin: "Origin"
    parent: Node | None = None
    notes: tuple[str, ...] = ()

    def not_a_value(self) -> Lacking:
        parts = nearest("", self.node.names())
        return Lacking(
            "measurement", f"{self.label} is no number or column. Name a part of it. {parts}".strip()
        )


class Origin(ABC):
    def __init__(
        self,
        name: str,
        units: Mapping[str, str] | None = None,
        key: str | None = None,
        cluster: str | None = None,
    ) -> None:
        self.name = name
        self.units = units or {}
        self.key = key
        self.cluster = cluster
        self._found: dict[Path | Fact, Found | Lacking] = {}

    @abstractmethod
    def root(self) -> Node:
        """The content."""

    @abstractmethod
    def fact(self, function: str) -> Node:
        """The size, duration or exit code."""

    @abstractmethod
    def is_document(self) -> bool:
        """Whether lists that stand side by side may be the columns of one table, as in JSON."""

    def find(self, term: Path | Fact) -> Found:
        if (found := self._found.get(term)) is None:
            try:
                found = self._follow(term)
            except Lacking as lack:
                found = lack
            self._found[term] = found
        if isinstance(found, Lacking):
            raise found.with_traceback(None)
        return found

    def has_unit(self, path: Path) -> bool:
        """Whether the file or the source names one, if only `x`."""
        return bool(_own_unit(self.find(path).node) or self._declared(path, inherit=True))

    def _follow(self, term: Path | Fact) -> Found:
        if isinstance(term, Fact):
            node = self.fact(term.function)
            return Found(node, reported_unit(_own_unit(node)), str(term), self, None, (node.note,))
        parent, node = None, self.root()
        for key in term.keys:
            parent, node = node, node.child(key)
        return Found(node, self._unit(term, node), str(term), self, parent, (node.note,))

    def _unit(self, path: Path, node: Node) -> Unit:
        own = _own_unit(node)
        declared = self._declared(path, inherit=not own) if self.units else None
        if declared is None:
            if self.units and not own and len(path.keys) == 1:
                self._check_spelling(path)
            return reported_unit(own)
        if own and parse_unit(declared) != reported_unit(own):
            problem = f"the file gives {path} in {own}, but 'units' says {declared}. Take it out of 'units'."
            raise Lacking("value", problem)
        return parse_unit(declared)

    def _declared(self, path: Path, inherit: bool) -> str | None:
        """By the field's dotted path or its own name, or else by those of a field that holds it."""
        names = [key for key in path.keys if isinstance(key, str)]
        if not names:
            return next(iter(self.units.values())) if len(self.units) == 1 else self.units.get(self.name)
        for depth in range(len(names), 0 if inherit else len(names) - 1, -1):
            for name in (".".join(names[:depth]), names[depth - 1]):
                if name in self.units:
                    return self.units[name]
        return None

    def _check_spelling(self, path: Path) -> None:
        """A misspelt `{covr = "%"}` would leave 85 to pass as at least 90%."""
        from difflib import get_close_matches

        name = str(path.keys[0])
        declared = {other.lower(): other for other in self.units if "." not in other}
        for close in get_close_matches(name.lower(), declared, cutoff=0.8):
            # Asked last, because it can take a pass over the file.
            if declared[close] in self.root().names():
                continue
            raise Lacking(
                "value",
                f"'units' names {declared[close]!r}, which {self.name} does not have. Did you mean {name!r}? "
                "If that is a bare number, give it the unit 'x'.",
            )


def _own_unit(node: Node) -> str:
    return node.unit if isinstance(node, Figure | Column | Summary | Summaries) else ""


def unlike_units(left: str, left_unit: str, right: str, right_unit: str) -> Lacking:
    kinds = f"{left} is {describe(left_unit)}, but {right} is {describe(right_unit)}"
    return Lacking("value", f"{kinds}. Write units that fit, or give the source its 'units'.")
