"""Checking sources and expectations, so that every mistake shows before anything runs."""

import re
from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING, Any

from crucible.base.errors import InputError, nearest
from crucible.base.numbers import Number, exact, is_number, stored
from crucible.expect.parser import parse
from crucible.expect.units import parse_unit
from crucible.inputs.schema import convert
from crucible.model.claim import DEFAULT_CONFIDENCE, Procedure, normal, sources_in_use
from crucible.model.source import Source
from crucible.readers import BUILT_IN, format_by_extension, reader_for

if TYPE_CHECKING:
    from crucible.inputs.thesis_file import ClaimKeys


class Procedures:
    """Makes the procedure of each measured claim of one thesis."""

    def __init__(self, sources: Mapping[str, Any], confidence: float | None, file_name: str) -> None:
        self.sources = {
            name: convert(keys, Source, file_name, f"sources.{name}") for name, keys in sources.items()
        }
        self.names = frozenset(self.sources)
        self.confidence = confidence or DEFAULT_CONFIDENCE
        for name, source in self.sources.items():
            try:
                if not name.isidentifier():
                    raise InputError("an expectation could not name it. Use letters, digits and _ alone.")
                self._check_source(source)
            except InputError as error:
                raise InputError(f"{file_name}, sources.{name}: {error}") from None
        try:
            TopologicalSorter({name: source.needs for name, source in self.sources.items()}).prepare()
        except CycleError as error:
            circle = " -> ".join(error.args[1])
            raise InputError(
                f"{file_name}: judges take their rows in a circle ({circle}). Break it."
            ) from None

    def of(self, claim: "ClaimKeys") -> Procedure:
        if claim.tolerance is not None:
            raise InputError("'tolerance' does not go with 'expect'. Write it there, as in `x == 5 +- 0.1`.")
        texts = tuple(map(normal, [claim.expect] if isinstance(claim.expect, str) else claim.expect or ()))
        expectations = [parse(text, self.names) for text in texts]
        used = [name for expectation in expectations for name in expectation.sources]
        control = claim.control or {}
        for good, bad in control.items():
            if good not in used:
                raise InputError(
                    f"'control' replaces {good!r}, which 'expect' does not use. {nearest(good, used)}"
                )
            if bad == good:
                raise InputError(f"'control' replaces {good!r} with itself. Name a source known to be bad.")
            self._require(bad)
        for name in {name for expectation in expectations for name in expectation.content_sources}:
            self._require_format(name)
            self._require_format(control.get(name, name))
        return Procedure(
            expect=texts,
            sources=sources_in_use([*used, *control.values()], self.sources),
            confidence=claim.confidence or self.confidence,
            exact=bool(claim.exact),
            missing=_missing(claim.missing),
            control=dict(sorted(control.items())),
        )

    def _require(self, name: str) -> None:
        if name not in self.sources:
            raise InputError(f"unknown source {name!r}. {nearest(name, self.sources)}")

    def _require_format(self, name: str) -> None:
        source = self.sources[name]
        by_extension = source.file and (format_by_extension(source.file) or source.file[-1] in "*?]/")
        if not (source.format or source.python or source.judge or by_extension):
            raise InputError(
                f"it reads the source {name!r}, whose format is not known. Give that source a 'format': "
                f"{', '.join(format for format in BUILT_IN if format != 'judge')}."
            )

    def _check_source(self, source: Source) -> None:
        kinds = [key for key in ("run", "python", "judge") if getattr(source, key) is not None]
        if len(kinds) > 1 or (source.file and kinds not in ([], ["run"])) or not (kinds or source.file):
            raise InputError(
                "give it one of 'file', 'run', 'python' and 'judge'; only 'run' goes with 'file'."
            )
        if source.repeat != 1 and not (source.run or source.python):
            raise InputError("'repeat' needs a 'run' or a 'python': anything else gives the same rows again.")
        words = [source.run or ""] if isinstance(source.run, str | None) else source.run
        if any("\0" in text for text in (*words, source.file or "", *source.inputs)):
            raise InputError("a path or command holds a NUL character. Remove it.")
        if source.run is not None and not words[0].strip():
            raise InputError("'run' is blank, and would always succeed. Write the command.")
        if source.python and not re.fullmatch(r"[\w.]+:[\w.]+", source.python):
            raise InputError(f"'python' is {source.python!r}. Write module:function.")
        if source.format and source.format not in BUILT_IN:
            reader_for(source.format)
        if source.pattern is not None:
            if source.format in (None, *BUILT_IN) and source.format != "text":
                raise InputError("'pattern' goes with format = \"text\". Set that, or remove the pattern.")
            _check_pattern(source.pattern)
        for unit in source.units.values():
            parse_unit(unit)
        for needed in source.needs:
            self._require(needed)
            self._require_format(needed)


def _check_pattern(pattern: str) -> None:
    try:
        re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise InputError(f"'pattern' is not a regular expression: {error}. Mend it.") from None


def _missing(value: Any) -> Number | None:
    if value is None or value == "drop":
        return value  # type: ignore[no-any-return]
    if not is_number(value) or exact(value) is None:
        raise InputError(f"'missing' is {value!r:.40}. Write \"drop\" or a finite number.")
    return stored(value)
