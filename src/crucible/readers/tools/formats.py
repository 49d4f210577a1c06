"""Opening a tool's file, and the message for a file that the tool did not write."""

import json
import re
from collections.abc import Sequence
from posixpath import basename
from typing import Annotated, TypeVar

import msgspec

from crucible.base.documents import unique_keys
from crucible.expect.data import Lacking
from crucible.readers import File
from crucible.readers.files import bytes_in, empty_file, no_collection, text_in, unreadable

Shape = TypeVar("Shape")
Count = Annotated[int, msgspec.Meta(ge=0, le=2**53)]

_WANTED = {
    "pytest-benchmark": "the file that `pytest --benchmark-json=FILE` writes",
    "hyperfine": "the file that `hyperfine --export-json FILE` writes",
    "pyperf": "the uncompressed file that pyperf's `-o FILE` writes",
    "google-benchmark": "the JSON that `--benchmark_out=FILE` writes",
    "go-bench": "what `go test -bench .` prints, without -json",
    "cargo-bench": "what `cargo bench` prints for #[bench] functions",
    "criterion": "Criterion's output folder, which holds a new/ folder per benchmark, or what it prints",
    "jmh": "the file that JMH's `-rf json -rff FILE` writes",
    "k6": "the file that `k6 run --summary-export FILE` writes, or the data of handleSummary as JSON",
    "inspect": "a .eval or .json log that `inspect eval` wrote",
    "lm-eval": 'the results_*.json that lm_eval writes; its samples_*.jsonl files have format "jsonl"',
    "promptfoo": "the file that `promptfoo eval -o FILE.json` writes",
}

_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|\x1b\(B")


def wrong_format(file: File, format: str, reason: str) -> Lacking:
    advice = f"Check `format`, or give the source {_WANTED[format]}."
    problem = f"{file.name} is not in the format {format!r}: {reason}. {advice}"
    from crucible.readers.recognise import looks_like

    # JSON of no known tool is more likely this tool's, damaged or written with the wrong option.
    return (
        Lacking("measurement", problem)
        if looks_like(file) in ("json", "jsonl")
        else unreadable(file, format, problem)
    )


def without_companions(files: Sequence[File], pattern: str) -> Sequence[File]:
    """Leaves out what a tool writes beside its results, so that a source can name the whole folder."""
    return [file for file in files if not re.fullmatch(pattern, basename(file.name))] or files


def load_json(file: File, format: str, shape: type[Shape], *, keyed: bool = False) -> Shape:
    """`keyed` is for files whose keys are the names of results: a key given twice is then refused."""
    data = bytes_in(file)
    if not data or data.isspace():
        raise empty_file(file)
    return parse_json(data, file, format, shape, keyed=keyed)


def parse_json(data: bytes, file: File, format: str, shape: type[Shape], *, keyed: bool = False) -> Shape:
    """Through `json`, because these tools write NaN as a bare token, which msgspec refuses.

    Their numbers are floats to begin with, so nothing is lost by reading them as floats.
    """
    try:
        with no_collection():
            return msgspec.convert(json.loads(data, object_pairs_hook=unique_keys if keyed else None), shape)
    except msgspec.ValidationError as error:
        reason = f"its layout differs ({str(error)[:200]})"
    except json.JSONDecodeError as error:
        reason = f"it is not whole, valid JSON (line {error.lineno}, column {error.colno})"
    except UnicodeError:
        reason = "it is not UTF-8 text"
    except RecursionError:
        reason = "its values are nested too deeply"
    except ValueError as error:
        reason = str(error)[:200]
    raise wrong_format(file, format, reason)


def load_console(file: File, format: str) -> str:
    """Printed text without its colours, and with plain line ends."""
    text = text_in(file, format)
    if "\x1b" in text:
        text = _COLOURS.sub("", text)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
