"""What a file offers, as expressions ready to paste into a claim."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from crucible.base.errors import InputError
from crucible.base.numbers import approximate, exact, rounded, spell
from crucible.expect.data import Column, Figure, Lacking, Node, Summary, Table
from crucible.readers import BUILT_IN, File, Options, format_by_extension, reader_for
from crucible.readers.layout import is_number
from crucible.readers.recognise import advice, looks_like
from crucible.sources.files import FileProblem, find

if TYPE_CHECKING:
    from numpy.typing import NDArray

DEFAULT_LIMIT = 200
MAX_DEPTH = 50
_SHOWN_TEXTS = 5
_NAME = re.compile(r"[^\W\d]\w*")


class Offer(msgspec.Struct, frozen=True):
    expression: str
    kind: str
    """figure, text, rows, numbers, booleans, texts, summary; or unusable, and then `note` says why."""
    unit: str = ""
    n: int | None = None
    value: int | float | str | None = None
    """What the expression gives, in `unit`; for text, the commonest values."""
    note: str = ""


class Peeked(msgspec.Struct, frozen=True):
    file: str
    format: str
    offers: tuple[Offer, ...]
    left_out: tuple[str, ...]
    """What the list was too short for."""
    hint: str = ""
    """Names a format that would make more of this file."""

    def as_json(self) -> dict[str, Any]:
        # Text in JSON files can hold half a surrogate pair, which no encoder takes.
        def valid(value: Any) -> Any:
            return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value

        offers = [{k: valid(v) for k, v in msgspec.structs.asdict(offer).items()} for offer in self.offers]
        left_out = list(map(valid, self.left_out))
        return msgspec.structs.asdict(self) | {
            "file": valid(self.file),
            "offers": offers,
            "left_out": left_out,
        }


def peek(
    file: str | os.PathLike[str],
    *,
    format: str | None = None,
    pattern: str | None = None,
    name: str = "s",
    limit: int = DEFAULT_LIMIT,
) -> Peeked:
    """List what a file, folder or glob offers to a source called `name`. A `limit` of 0 lists everything."""
    file = os.fspath(file)
    if not _NAME.fullmatch(name):
        raise InputError(f"{name!r} cannot name a source. Use letters, digits and _.")
    if pattern is not None and format not in (None, "text"):
        raise InputError(f"a pattern reads the format 'text', not {format!r}. Leave one of them out.")
    try:
        files = [File(found.name, str(found.path)) for found in find(Path(), file, format)]
        if not files:
            raise InputError(f"no file matches {file}. Check the path.")
        chosen = format or ("text" if pattern is not None else _format_of(file, files))
        root = reader_for(chosen)(files, Options(pattern))
        if isinstance(root, Table):
            root.rows()
    except (FileProblem, Lacking) as problem:
        raise InputError(str(problem)) from None
    walk = _Walk(limit)
    offers = tuple(walk.offers(root, name, 0))
    kind = looks_like(files[0]) if chosen == "json" else None
    hint = advice(kind) if kind in BUILT_IN and kind != "json" else ""
    return Peeked(file, chosen, offers, tuple(walk.left_out), hint)


def _format_of(given: str, files: Sequence[File]) -> str:
    formats = {format_by_extension(file.name) for file in files}
    if len(formats) == 1 and (format := formats.pop()):
        return format
    criterion = any(file.name.endswith("new/estimates.json") for file in files)
    kind = "criterion" if criterion else looks_like(files[0])
    if kind in BUILT_IN:
        mend = f"It looks like {kind}: add --format {kind}."
    elif kind:
        mend = advice(kind)
    else:
        mend = f"Give --pattern for free text, or --format with one of: {', '.join(BUILT_IN)}."
    raise InputError(f"the format of {given} does not follow from an extension. {mend}")


class _Walk:
    def __init__(self, limit: int) -> None:
        self._room = limit or float("inf")
        self._everything = not limit
        self.left_out: list[str] = []

    def offers(self, node: Node, path: str, depth: int) -> Iterator[Offer]:
        try:
            for offer in _own_offers(node, path):
                self._room -= 1
                yield offer
            keys = self._keys(node, path)
        except Lacking as lacking:
            yield self._unusable(path, lacking)
            return
        for index, key in enumerate(keys):
            if self._room <= 0 or depth >= MAX_DEPTH:
                self.left_out.append(f"{len(keys) - index:,} more under {path}, from {_step(path, key)}")
                break
            try:
                child = node.child(key)
            except Lacking as lacking:
                yield self._unusable(_step(path, key), lacking)
            else:
                yield from self.offers(child, _step(path, key), depth + 1)

    def _keys(self, node: Node, path: str) -> Sequence[str | int]:
        names = list(node.names())
        if isinstance(node, Table):
            node.prepare(names if self._everything else names[: max(0, int(self._room))])
        # A list's items are alike as a rule, so the first stands for all.
        items = node.items() if hasattr(node, "items") and not isinstance(node, Column) else 0
        if items > 1 and not self._everything:
            self.left_out.append(f"the items {path}[1] to {path}[{items - 1}]")
        return [*names, *range(items if self._everything else min(items, 1))]

    def _unusable(self, path: str, lacking: Lacking) -> Offer:
        self._room -= 1
        return Offer(path, "unusable", note=lacking.problem)


def _step(path: str, key: str | int) -> str:
    if isinstance(key, int):
        return f"{path}[{key}]"
    if _NAME.fullmatch(key) and key not in ("and", "or", "not"):
        return f"{path}.{key}"
    escaped = re.sub(r"""'|\\(?=['"\\]|\Z)""", r"\\\g<0>", key)
    return f"{path}['{escaped}']"


def _own_offers(node: Node, path: str) -> Iterator[Offer]:
    if isinstance(node, Figure):
        if node.value is None:
            yield Offer(path, "unusable", note="null, NaN or infinite")
        elif isinstance(node.value, str):
            yield Offer(path, "text", value=node.value[:200], note=node.note)
        else:
            yield Offer(path, "figure", node.unit, value=_number(node.value), note=node.note)
    elif isinstance(node, Column):
        yield _column_offer(node, path)
    elif isinstance(node, Summary):
        for statistic, reported in node.statistics.items():
            yield Offer(
                f"{statistic}({path})", "summary", node.unit, node.n, approximate(reported.value), node.note
            )
    elif isinstance(node, Table):
        yield Offer(f"count({path})", "rows", n=node.rows(), value=node.rows(), note=node.note)


def _column_offer(column: Column, path: str) -> Offer:
    n = len(column.values)
    values = column.values if column.empty is None else column.values[~column.empty]
    if not n:
        return Offer(f"count({path})", "rows", n=0, value=0, note=column.note)
    if not len(values):
        offer = Offer(path, "unusable")
    elif isinstance(values[0], str):
        offer = _texts(values.tolist(), path, column.odd)
    else:
        offer = _numbers(values, path, column.unit)
    gaps = f"{n - len(values):,} empty" if len(values) < n else ""
    # A figure over the other rows is not what the expression gives, and would flatter.
    value = None if gaps and offer.kind != "texts" else offer.value
    note = "; ".join(filter(None, (offer.note, gaps, column.note)))
    return msgspec.structs.replace(offer, unit=column.unit, n=n, value=value, note=note)


def _texts(texts: list[str], path: str, odd: str) -> Offer:
    counts = Counter(texts)
    shown = ", ".join(repr(text[:40]) for text, _ in counts.most_common(_SHOWN_TEXTS))
    # Text among numbers is likely a slip, and worth pointing at.
    if odd and any(map(is_number, islice(counts, 100))):
        return Offer(path, "texts", value=shown, note=odd)
    return Offer(path, "texts", value=shown, note=f"{len(counts):,} distinct" * (len(counts) > _SHOWN_TEXTS))


def _numbers(values: "NDArray[Any]", path: str, unit: str) -> Offer:
    import numpy as np

    n = len(values)
    if values.dtype == bool:
        return Offer(f"rate({path})", "booleans", value=_number(values.mean()), note=f"{values.sum():,} true")
    picked = [exact(value) for value in np.sort(values)[[0, (n - 1) // 2, n // 2, -1]].tolist()]
    if None in picked:
        return Offer(path, "unusable", note="holds an infinite value")
    low, below, above, high = (value or Fraction() for value in picked)
    if not unit and low == 0 and high == 1 and np.isin(values, (0, 1)).all():
        note = f"0 or 1; {int(values.sum()):,} are 1"
        return Offer(f"mean({path})", "numbers", value=_number(values.mean()), note=note)
    note = f"from {spell(low, 6)} to {spell(high, 6)}"
    return Offer(f"median({path})", "numbers", value=_number((below + above) / 2), note=note)


def _number(value: Fraction | float) -> int | float | None:
    if isinstance(value, Fraction):
        return int(value) if value.denominator == 1 and abs(value) < 2**63 else approximate(value)
    return rounded(float(value))
