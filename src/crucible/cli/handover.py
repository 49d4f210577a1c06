"""Options that the commands which hand a record over share."""

import click

from crucible.cli.common import line_option, options

record_argument = click.argument("record", default=".crucible", type=click.Path())
choice_options = options(
    line_option, click.option("--seal", metavar="SEAL", help="This entry, by the start of its seal.")
)
tsa_root_option = click.option(
    "--tsa-root", type=click.Path(), metavar="FILE", help="The root certificate of the timestamp authority."
)
timestamp_options = options(
    click.option("--tsa", metavar="URL", help="Ask this RFC 3161 authority for a timestamp."), tsa_root_option
)
