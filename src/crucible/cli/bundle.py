from typing import TYPE_CHECKING, Any

import click

from crucible.cli.common import json_option, registry_argument, show, wants_json, write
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

    result = bundle(**given, announce=None if wants_json() else lambda files: write(_listing(files)))
    show(result, lambda: _summary(result))


def bundle_text(result: "Bundled") -> str:
    return f"{_listing(result.evidence)}\n" * bool(result.evidence) + _summary(result)


def _listing(evidence: "list[Included]") -> str:
    return "\n".join(
        [
            "including this evidence, which may hold host names, paths or prompts:",
            *(f"{file.size:>13,} B  {one_line(f'{file.source}: {file.name}')}" for file in evidence),
            "(`crucible bundle --without-evidence` leaves it out)",
        ]
    )


def _summary(result: "Bundled") -> str:
    lines = []
    if result.left_out:
        lines.append(f"left out {len(result.left_out):,} evidence file(s), so nobody can measure them again")
    if result.others:
        lines.append(
            f"left out {result.others:,} assessment(s) of this line that do not come before this one"
        )
    earlier = f" and {result.entries - 1:,} earlier entr{'y' if result.entries == 2 else 'ies'}"
    signed = "signed" if result.signed else "not signed"
    lines.append(f"wrote {result.out}: one assessment{earlier * (result.entries > 1)}, {signed}")
    return "\n".join([*map(one_line, lines), f"seal {result.entry.seal}"])
