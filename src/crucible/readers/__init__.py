"""Evidence files to the shapes of `crucible.expect.data`, one module a format.

A reader is a function `read(files, options) -> Node`. It reads nothing but those files. It raises
`Lacking` for what it cannot use, as late as it can, so that only the claims concerned are affected.
"""

from collections.abc import Callable, Sequence
from importlib import import_module
from posixpath import splitext
from typing import cast

from msgspec import Struct

from crucible.base.errors import InputError, nearest
from crucible.expect.data import Node


class File(Struct, frozen=True):
    name: str
    """For messages, and for formats that come as a folder."""
    path: str
    """Where the bytes are. It has no extension, and never appears in a message."""

    def read(self) -> bytes:
        with open(self.path, "rb") as file:
            return file.read()


class Options(Struct, frozen=True):
    pattern: str | None = None


Reader = Callable[[Sequence[File], Options], Node]

# Listed here rather than looked up as entry points, because importlib.metadata is slow to load.
BUILT_IN = {
    "csv": "delimited:read_csv",
    "tsv": "delimited:read_tsv",
    "json": "documents:read_json",
    "toml": "documents:read_toml",
    "yaml": "documents:read_yaml",
    "jsonl": "jsonl:read",
    "parquet": "parquet:read",
    "xlsx": "xlsx:read",
    "text": "text:read",
    "junit": "junit:read",
    "cobertura": "cobertura:read",
    "lcov": "lcov:read",
    "coverage-json": "coverage_json:read",
    "pytest-benchmark": "tools.pytest_benchmark:read",
    "hyperfine": "tools.hyperfine:read",
    "pyperf": "tools.pyperf:read",
    "google-benchmark": "tools.google_benchmark:read",
    "go-bench": "tools.go_bench:read",
    "cargo-bench": "tools.cargo_bench:read",
    "criterion": "tools.criterion:read",
    "jmh": "tools.jmh:read",
    "k6": "tools.k6:read",
    "inspect": "tools.inspect_log:read",
    "lm-eval": "tools.lm_eval:read",
    "promptfoo": "tools.promptfoo:read",
    "judge": "judge:read",
}
EXTENSIONS = {f".{name}": name for name in ("csv", "tsv", "json", "jsonl", "parquet", "xlsx", "toml", "yaml")}
EXTENSIONS |= {".yml": "yaml", ".ndjson": "jsonl"}


def format_by_extension(name: str) -> str | None:
    return EXTENSIONS.get(splitext(name)[1].lower())


def reader_for(format: str) -> Reader:
    """A built-in reader, or one that an installed package offers under `crucible.readers`."""
    if format in BUILT_IN:
        module, function = BUILT_IN[format].split(":")
        return cast(Reader, getattr(import_module(f"{__name__}.{module}"), function))
    from importlib.metadata import entry_points

    offered = entry_points(group="crucible.readers")
    if format not in offered.names:
        raise InputError(f"unknown format {format!r}. {nearest(format, [*BUILT_IN, *offered.names])}")
    return cast(Reader, offered[format].load())
