from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from crucible.cli.common import json_option, line_option, registry_argument, screen, show
from crucible.reports.text import one_line

if TYPE_CHECKING:
    from crucible.operations.drift import Drift, Move
    from crucible.reports.terminal import Item


@click.command("drift")
@registry_argument
@line_option
@click.option(
    "--from", "start", metavar="SEAL", help="The earlier assessment.  [default: the one before --to]"
)
@click.option("--to", "end", metavar="SEAL", help="The later assessment.  [default: the latest]")
@json_option
def command(**given: Any) -> None:
    """Show how each verdict and margin moved between two runs."""
    from crucible.operations.drift import drift

    result = drift(**given)
    show(result, lambda: "\n".join(_lines(result)))


def _lines(result: "Drift") -> Iterator[str]:
    for one in result.comparisons:
        yield one_line(f"from {one.before.seal[:12]} to {one.after.seal[:12]}: {one.after.thesis.name}")
        yield from screen().table(map(_item, one.moves))


def _item(move: "Move") -> "Item":
    verdicts = [verdict for verdict in (move.before, move.after) if verdict]
    statuses = " -> ".join(dict.fromkeys(verdict.status for verdict in verdicts))
    margins = " -> ".join(dict.fromkeys("none" if v.margin is None else f"{v.margin:+.4g}" for v in verdicts))
    claim = move.verdict.claim
    return move.movement, claim.id * claim.has_own_id, f"{statuses}, margin {margins}", claim.text, ""
