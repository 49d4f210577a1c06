from typing import TYPE_CHECKING, Any

import click

from crucible.cli.common import json_option, show
from crucible.reports.text import one_line

if TYPE_CHECKING:
    from crucible.operations.peek import Offer, Peeked

_WIDEST = (60, 10, 10, 12, 14)
"""A longer cell pushes its own line to the right, and not the whole column."""


@click.command("peek")
@click.argument("file", type=click.Path())
@click.option("--format", metavar="NAME", help="The format, where the extension does not tell it.")
@click.option("--pattern", metavar="REGEX", help="Read free text: each named group is a column.")
@click.option("--name", default="s", metavar="NAME", show_default=True, help="What the source is called.")
@click.option(
    "--limit", type=click.IntRange(0), metavar="N", help="List about N lines; 0 lists all.  [default: 200]"
)
@json_option
def command(**given: Any) -> None:
    """List what a file or folder offers, as expressions for claims."""
    from crucible.operations.peek import peek

    result = peek(**{key: value for key, value in given.items() if value is not None})
    show(result, lambda: _text(result))


def _text(result: "Peeked") -> str:
    rows = [("expression", "kind", "unit", "n", "value", ""), *map(_cells, result.offers)]
    widths = [max(len(row[i]) for row in rows if len(row[i]) <= widest) for i, widest in enumerate(_WIDEST)]
    table = ["  ".join(map(str.ljust, row, [*widths, 0])).rstrip() for row in rows]
    lines = [one_line(f"File {result.file}, as {result.format}. {result.hint}".strip())]
    lines += table if result.offers else ["It offers nothing."]
    if result.left_out:
        lines += [one_line(f"Not listed: {part}") for part in result.left_out[-10:]]
        lines.append("--limit 0 lists everything.")
    return "\n".join(lines)


def _cells(offer: "Offer") -> tuple[str, ...]:
    if isinstance(offer.value, float):
        value = f"{offer.value:.6g}"
    else:
        value = "" if offer.value is None else repr(offer.value) if offer.kind == "text" else str(offer.value)
    n = "" if offer.n is None else f"{offer.n:,}"
    return tuple(map(one_line, (offer.expression, offer.kind, offer.unit, n, value, offer.note)))
