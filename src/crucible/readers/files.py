"""The first step of every reader: a file's text or document, or the reason why there is none."""

import gc
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from crucible.base.documents import decode_document, decode_text
from crucible.base.errors import InputError
from crucible.expect.data import Lacking
from crucible.readers import File

MAX_WHOLE_BYTES = 1 << 30
"""For formats that are held in memory whole."""


def bytes_in(file: File) -> bytes:
    if os.path.getsize(file.path) > MAX_WHOLE_BYTES:
        problem = f"{file.name} is larger than {MAX_WHOLE_BYTES >> 30} GiB."
        raise Lacking("measurement", f"{problem} Split it, or write its rows as JSON Lines, CSV or Parquet.")
    return file.read()


def text_in(file: File, format: str = "text") -> str:
    try:
        return decode_text(bytes_in(file), file.name)
    except InputError as error:
        raise unreadable(file, format, str(error)) from None


def document_in(file: File, format: str) -> Any:
    data = bytes_in(file)
    if not data.strip():
        raise empty_file(file)
    try:
        with no_collection():
            return decode_document(data, format, file.name)
    except InputError as error:
        raise unreadable(file, format, str(error)) from None


def encoding_of(file: File) -> str:
    """As `decode_text` takes it, for files that are read a piece at a time."""
    with open(file.path, "rb") as stream:
        return json.detect_encoding(stream.read(4))


def empty_file(file: File) -> Lacking:
    return Lacking("measurement", f"{file.name} is empty. Check the command that writes it.")


def wrong_format(file: File, format: str, detail: str) -> Lacking:
    """`detail` says what is amiss, such as "it has no <testsuite>"."""
    return unreadable(file, format, f"{file.name} is not in the format {format!r}: {detail}. Check `format`.")


def unreadable(file: File, format: str, problem: str) -> Lacking:
    """The problem as it stands, unless the cause is that the file has another format."""
    from crucible.readers.recognise import advice, looks_like

    kind = looks_like(file)
    if kind not in (None, format) and (format, kind) not in _MAY_LOOK_LIKE and not _is_json(format, kind):
        problem = f"{file.name} is not in the format {format!r}. {advice(str(kind))}"
    return Lacking("measurement", problem)


_MAY_LOOK_LIKE = {("xlsx", "zip"), ("jsonl", "json"), ("junit", "xml"), ("cobertura", "xml")}


def _is_json(format: str, kind: str | None) -> bool:
    """Whether a file that was taken for JSON is some tool's JSON, which is no mistake."""
    others = ("jsonl", "junit", "cobertura", "xml", "lcov", "parquet", "xlsx", "zip", "gzip", "xls", "binary")
    return format == "json" and kind not in (*others, "go-bench", "cargo-bench", "criterion")


@contextmanager
def no_collection() -> Iterator[None]:
    """Parsers make many objects and no cycles, and looking for cycles can double their time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
