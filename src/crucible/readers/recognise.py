"""What a file looks like, from its first bytes. For messages alone: no reader is ever picked this way."""

import json
import re

from crucible.readers import File

_HEAD = 1 << 16
_MAGIC = {b"PAR1": "parquet", b"PK\x03\x04": "zip", b"\x1f\x8b": "gzip", b"\xd0\xcf\x11\xe0": "xls"}
_XML = r"\A\s*<[?!A-Za-z]"
_JSON = r'\A\s*(\{\s*["}]|\[\s*[\[{"\]]|\[[-\d\s.,e]+\]\s*\Z)'
# The first entry whose patterns are all found wins.
_SIGNS = (
    ("junit", _XML, r"<testsuites?\b"),
    ("cobertura", _XML, r"<coverage\b[^>]*\bline-rate"),
    ("xml", _XML, r"</|/>"),
    ("jsonl", r"\A\s*\{.*\}\s*\n\{"),
    ("coverage-json", _JSON, r'"branch_coverage"'),
    ("pytest-benchmark", _JSON, r'"machine_info"'),
    ("hyperfine", _JSON, r'"results"', r'"command"', r'"stddev"'),
    ("google-benchmark", _JSON, r'"benchmarks"', r'"cpu_time"'),
    ("pyperf", _JSON, r'"benchmarks"', r'"runs"'),
    ("jmh", _JSON, r'"primaryMetric"'),
    ("k6", _JSON, r'"metrics"', r'"(root_group|iteration_duration)"'),
    ("inspect", _JSON, r'"eval"', r'"task_id"'),
    ("lm-eval", _JSON, r'"results"', r'_stderr,[^"]*"'),
    ("promptfoo", _JSON, r'"(evalId|tokenUsage)"'),
    ("json", _JSON),
    ("lcov", r"(?m)^SF:", r"(?m)^(DA:\d|end_of_record)"),
    ("go-bench", r"(?m)^Benchmark\S*\s+\d+\s+[\d.]+ ns/op"),
    ("cargo-bench", r"(?m)^test .* bench:"),
    ("criterion", r"\btime:\s+\[[\d.]+ \S+ [\d.]+ "),
)
_UNREAD = {
    "xml": "It looks like XML; only the formats 'junit' and 'cobertura' read that.",
    "zip": "It looks like a zip archive. Unpack it.",
    "gzip": "It is compressed. Unpack it.",
    "xls": "It looks like an old or encrypted Excel workbook. Save it as .xlsx or CSV.",
    "binary": "It does not hold text.",
}


def looks_like(file: File) -> str | None:
    """A format's name, or a kind of file that no format reads."""
    with open(file.path, "rb") as stream:
        head = stream.read(_HEAD)
    for magic, kind in _MAGIC.items():
        if head.startswith(magic):
            if kind == "zip" and (b"xl/" in head or b"[Content_Types].xml" in head):
                return "xlsx"
            return "inspect" if kind == "zip" and b"_journal/" in head else kind
    text = head.decode(json.detect_encoding(head), "replace")
    if "\0" in text.partition("\n")[0] or ("\0" in text and "\ufffd" in text):
        return "binary"
    return next((format for format, *signs in _SIGNS if all(re.search(sign, text) for sign in signs)), None)


def advice(kind: str) -> str:
    return _UNREAD.get(kind, f'It looks like {kind}: set format = "{kind}".')
