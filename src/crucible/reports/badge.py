"""An SVG badge. It holds counts alone, and none of the user's text."""

from collections.abc import Sequence

from crucible.model.entry import Entry
from crucible.model.verdict import tally

_LABEL, _LABEL_WIDTH = "claims", 48


def badge(entries: Sequence[Entry]) -> str:
    found = tally([verdict for entry in entries for verdict in entry.verdicts])
    message = ", ".join(f"{count} {status.lower()}" for status, count in found.items() if count)
    colour = "#c62828" if found["DRIFT"] else "#8a6100" if found["UNVERIFIABLE"] else "#1b7a3d"
    text_width = round(6.2 * len(message))
    width = _LABEL_WIDTH + text_width + 12
    return f"""\
<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="20" role="img">
  <title>{_LABEL}: {message}</title>
  <clipPath id="round"><rect width="{width}" height="20" rx="3"/></clipPath>
  <g clip-path="url(#round)">
    <rect width="{width}" height="20" fill="{colour}"/>
    <rect width="{_LABEL_WIDTH}" height="20" fill="#444"/>
  </g>
  <g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">
    <text x="6" y="14" textLength="{_LABEL_WIDTH - 12}">{_LABEL}</text>
    <text x="{_LABEL_WIDTH + 6}" y="14" textLength="{text_width}">{message}</text>
  </g>
</svg>
"""
