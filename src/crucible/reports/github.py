"""GitHub Actions workflow commands that put each failure on its claim's line of the thesis."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from crucible.model.gate import Row
from crucible.reports import facts
from crucible.reports.text import one_line

MAX_ANNOTATIONS = 50
"""GitHub shows no more for one job."""
_TEXT_KEY = re.compile(r"""(?:^[ \t-]*|[{,][ \t]*)["']?text["']?[ \t]*[:=]""", re.MULTILINE)


def annotations(rows: Sequence[Row], read_thesis: Callable[[str], str]) -> Iterator[str]:
    read_thesis = cache(read_thesis)
    for row in [row for row in rows if not row.passed][:MAX_ANNOTATIONS]:
        properties = {"title": f"crucible: {row.claim.id} {row.movement}"}
        if row.entry and (path := row.entry.header.path):
            properties = {"file": path, "line": str(_line_of(row, read_thesis(path)))} | properties
        found = (
            " ".join((row.verdict.status, facts.numbers(row.verdict))).strip()
            if row.verdict
            else row.movement
        )
        message = _data(f"{row.claim.text[:400]} -- {found}. {facts.advice(row)}")
        escaped = (f"{k}={_data(v).replace(':', '%3A').replace(',', '%2C')}" for k, v in properties.items())
        yield f"::error {','.join(escaped)}::{message}"


def _data(text: str) -> str:
    return one_line(text).replace("%", "%25")


def _line_of(row: Row, file: str) -> int:
    """Decoders keep no positions, but in all three formats each claim has one `text` key, in order."""
    claims = row.entry.thesis.claims if row.entry else ()
    keys = [key.end() for key in _TEXT_KEY.finditer(file)]
    if len(keys) == len(claims) and row.claim in claims:
        position = keys[claims.index(row.claim)]
    else:
        position = max(0, file.find(row.claim.text[:40]))
    return file.count("\n", 0, position) + 1
