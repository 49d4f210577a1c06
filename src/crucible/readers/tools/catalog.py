"""Finding a benchmark by name: exactly first, then by a short form, and never one of two."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from crucible.base.errors import nearest
from crucible.expect.data import Lacking, Node
from crucible.readers import File
from crucible.readers.files import no_collection


class Entry(Struct, gc=False):
    """One named result in a tool's file. Each reader has its own kind."""

    def exact_names(self) -> Sequence[str]:
        """The name that the tool prints, then any longer ones that tell namesakes apart."""
        raise NotImplementedError

    def short_names(self) -> Iterable[str]:
        return ()

    def node(self) -> Node:
        """Called on first use, so that a failed benchmark harms only the claims that name it."""
        raise NotImplementedError


class Catalog(Node):
    """The entries of several files, read together."""

    def __init__(self, files: Iterable[tuple[str, Sequence[Entry]]], noun: str = "benchmark") -> None:
        self._noun = noun
        self._entries: list[Entry] = []
        self._files: list[str] = []
        for name, entries in files:
            self._entries += entries
            self._files += [name] * len(entries)
        self._exact = _Index(entry.exact_names() for entry in self._entries)
        self._built: dict[int, Node] = {}

    @cached_property
    def _short(self) -> "_Index":
        return _Index(set(entry.short_names()) for entry in self._entries)

    def names(self) -> Sequence[str]:
        return list(dict.fromkeys(map(self._own_name, range(len(self._entries)))))

    def child(self, key: str | int) -> Node:
        if not isinstance(key, str):
            raise Lacking("measurement", f"a {self._noun} is picked by name. {nearest('', self.names())}")
        fits = self._exact.find(key) or self._short.find(key)
        if not fits:
            raise Lacking("measurement", f"there is no {self._noun} {key!r}. {nearest(key, self.names())}")
        if len(fits) > 1:
            raise self._ambiguous(key, fits)
        if fits[0] not in self._built:
            self._built[fits[0]] = self._entries[fits[0]].node()
        return self._built[fits[0]]

    def _own_name(self, at: int) -> str:
        """The first name that fits this entry alone, where it has one."""
        names = self._entries[at].exact_names()
        return next((name for name in names if name not in self._exact.shared), names[0])

    def _ambiguous(self, key: str, fits: list[int]) -> Lacking:
        names = [name for name in map(self._own_name, fits) if name not in self._exact.shared]
        files = list(dict.fromkeys(self._files[at] for at in fits))
        if names:
            advice = f"Use one of {_some(list(map(repr, names)))}."
        elif len(files) > 1:
            advice = f"They are in {_some(files)}: give each file its own source."
        else:
            advice = f"Give each its own name, or its own file in place of {files[0]}."
        return Lacking("measurement", f"{key!r} is ambiguous: it fits {len(fits)} {self._noun}s. {advice}")


class _Index:
    """The positions of the entries that go by each name."""

    def __init__(self, names: Iterable[Iterable[str]]) -> None:
        self._first: dict[str, int] = {}
        self.shared: dict[str, list[int]] = {}
        for at, spellings in enumerate(names):
            for name in spellings:
                if (first := self._first.setdefault(name, at)) != at:
                    self.shared.setdefault(name, [first]).append(at)

    def find(self, name: str) -> list[int]:
        return self.shared.get(name) or ([self._first[name]] if name in self._first else [])


def _some(words: Sequence[str]) -> str:
    return ", ".join(words[:6]) + (", ..." if len(words) > 6 else "")


def catalog_of(
    files: Sequence[File], entries: Callable[[File], Sequence[Entry]], noun: str = "benchmark"
) -> Catalog:
    with no_collection():
        found = [(file.name, entries(file)) for file in files]
        catalog = Catalog(found, noun)
    if not any(listed for _, listed in found):
        where = _some([file.name for file in files]) or "the source"
        raise Lacking("measurement", f"there is no {noun} in {where}. Check that the tool ran any.")
    return catalog


def suffixes(name: str, separator: str) -> Iterator[str]:
    """For a.b.c: itself, b.c and c."""
    parts = name.split(separator, 100)
    return (separator.join(parts[start:]) for start in range(len(parts)))


def failed(name: str, how: str) -> Lacking:
    return Lacking("measurement", f"{name!r} {how}, so it gave no usable result. Mend it and run it again.")
