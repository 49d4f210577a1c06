from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from crucible.cli.common import json_option, registry_option, screen, show

if TYPE_CHECKING:
    from crucible.operations.refine import Refined


@click.command("refine")
@click.argument("given", metavar="[THESIS | REGISTRY | ROUNDS]", required=False, type=click.Path())
@click.option("--thesis", metavar="FILE", help="The claims, for recorded rounds that have none of their own.")
@registry_option
@json_option
def command(**given: Any) -> None:
    """Rank claims by margin, and say what would settle the weakest.

    It reads the latest results and measures nothing. With a file of recorded rounds, it exits 1 unless a
    round reaches the targets.
    """
    from crucible.operations.refine import refine

    refined = refine(**given)
    show(refined, lambda: "\n".join(_lines(refined)), code=int(refined.reached is False))


def _lines(refined: "Refined") -> Iterator[str]:
    from crucible.operations.refine import next_step
    from crucible.reports.terminal import verdict_item

    items = []
    for verdict in refined.verdicts:
        status, claim_id, numbers, text, _ = verdict_item(verdict)
        margin = "no margin" if verdict.margin is None else f"margin {verdict.margin:+.3g}"
        items.append((status, claim_id, ", ".join(filter(None, (margin, numbers))), text, ""))
    yield from screen().table(items)
    if refined.reached is not None:
        outcome = "reached the targets" if refined.reached else "did not reach the targets"
        yield from screen().wrap(
            f"cohesion by round: {', '.join(f'{c:.3g}' for c in refined.cohesions)}; {outcome}"
        )
    if not refined.reached:
        yield from screen().wrap(f"weakest: {refined.weakest.claim.id}. {next_step(refined.weakest)}")
