from typing import TYPE_CHECKING, Any

import click

from crucible.cli.common import json_option, note, registry_argument, show
from crucible.cli.handover import choice_options
from crucible.reports.text import one_line

if TYPE_CHECKING:
    from crucible.operations.bundle import Bundled, Included


@click.command("bundle")
@registry_argument
@click.option("--out", required=True, type=click.Path(), metavar="PATH", help="A new folder, or a .zip.")
@choice_options
@click.option("--without-evidence", is_flag=True, help="Leave the raw evidence out.")
@json_option
def command(**given: Any) -> None:
    """Pack the latest assessment for someone else to verify."""
    from crucible.operations.bundle import bundle

    result = bundle(**given, announce=_announce)
    show(result, lambda: bundle_text(result))


def _announce(evidence: "list[Included]") -> None:
    size = sum({file.sha256: file.size for file in evidence}.values())
    note(f"including {len(evidence):,} evidence file(s), {size:,} bytes")


def bundle_text(result: "Bundled") -> str:
    lines = []
    if result.evidence:
        lines.append("evidence in the bundle, which may hold host names, paths or prompts:")
        lines += [f"{file.size:>13,} B  {file.source}: {file.name}" for file in result.evidence]
        lines.append("`crucible bundle --without-evidence` leaves it out.")
    elif result.left_out:
        lines.append(
            f"left out {len(result.left_out):,} evidence file(s): a reviewer cannot measure them again"
        )
    if result.others:
        lines.append(
            f"left out {result.others:,} assessment(s) of this line that do not come before this one"
        )
    earlier = f" and {result.entries - 1:,} earlier entr{'y' if result.entries == 2 else 'ies'}"
    signed = "signed" if result.signed else "not signed"
    lines.append(f"wrote {result.out}: one assessment{earlier * (result.entries > 1)}, {signed}")
    return "\n".join([*map(one_line, lines), f"seal {result.entry.seal}"])
