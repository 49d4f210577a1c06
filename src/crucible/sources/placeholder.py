"""`{out}` in a command: the place where it is to write its evidence."""

import re
import shlex
import sys
from pathlib import Path

OUT = "{out}"
_PLACEHOLDER = re.compile(r"(?<!\$)\{out\}")  # ${out} is the shell's own variable

# Some tools choose what to write by the extension. Those that take a folder get none.
_EXTENSIONS = {
    **{name: f".{name}" for name in ("csv", "tsv", "json", "jsonl", "parquet", "xlsx", "toml", "yaml")},
    **dict.fromkeys(("junit", "cobertura"), ".xml"),
    **dict.fromkeys(("text", "go-bench", "cargo-bench"), ".txt"),
    **dict.fromkeys(("coverage-json", "pytest-benchmark", "hyperfine", "pyperf"), ".json"),
    **dict.fromkeys(("google-benchmark", "jmh", "k6", "promptfoo"), ".json"),
    "lcov": ".info",
}

Command = str | tuple[str, ...]


def out_name(format: str | None) -> str:
    return "out" + _EXTENSIONS.get(format or "", "")


def has_out(command: Command) -> bool:
    return any(map(_PLACEHOLDER.search, [command] if isinstance(command, str) else command))


def fill_out(command: Command, out: Path) -> Command:
    path = out.as_posix()
    if isinstance(command, str):
        return _PLACEHOLDER.sub(lambda match: _quoted(path, command[: match.start()]), command)
    return tuple(_PLACEHOLDER.sub(lambda _: path, word) for word in command)


def _quoted(path: str, before: str) -> str:
    """The path as the shell must see it after the text `before`, which may have opened a quotation."""
    if shlex.quote(path) == path:
        return path
    if sys.platform == "win32":
        return path if before.count('"') % 2 else f'"{path}"'
    else:
        quote = _open_quote(before)
        return quote + shlex.quote(path) + quote


def _open_quote(text: str) -> str:
    # One entry for each $( or ( that is open, since quoting starts afresh inside those.
    quotes = [""]
    for token in re.findall(r"""\\[^']|(?<!\S)#[^\n]*\n|\\'|\$\(|['"()]""", text):
        quote = quotes[-1]
        if quote == "'":
            quotes[-1] = "" if token.endswith("'") else quote
        elif token == "$(" or (token == "(" and not quote):
            quotes.append("")
        elif token == ")" and not quote and len(quotes) > 1:
            quotes.pop()
        elif token in ("'", '"') and quote in ("", token):
            quotes[-1] = "" if quote else token
    return quotes[-1]
