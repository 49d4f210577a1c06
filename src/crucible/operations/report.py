"""`report`: the latest results as a document. It is made only from a record that verifies."""

import os
from collections.abc import Sequence
from typing import Any, Literal, get_args

from msgspec import Struct

from crucible.base.errors import InputError, nearest
from crucible.base.files import StrPath, refuse_input_as_output, write_output
from crucible.model.claim import normal
from crucible.operations.auditing import Audit
from crucible.registry.layout import DEFAULT_REGISTRY
from crucible.reports.history import LineHistory, histories_of

Format = Literal["markdown", "html", "junit", "badge"]
_BY_EXTENSION: dict[str, Format] = {".html": "html", ".htm": "html", ".xml": "junit", ".svg": "badge"}


class Report(Struct, frozen=True):
    format: Format
    text: str
    seals: list[str]
    """Of the assessments that it shows."""
    out: str | None = None

    def as_json(self) -> dict[str, Any]:
        return {
            "format": self.format,
            "seals": self.seals,
            "out": self.out,
            "text": None if self.out else self.text,
        }


def report(
    registry: StrPath = DEFAULT_REGISTRY,
    *,
    format: Format | None = None,
    out: StrPath | None = None,
    line: str | Sequence[str] | None = None,
) -> Report:
    """The format follows from the extension of `out` unless it is named, and is Markdown otherwise."""
    refuse_input_as_output(out)
    format = format or _BY_EXTENSION.get(os.path.splitext(out or "")[1].lower(), "markdown")
    if format not in get_args(Format):
        raise InputError(f"unknown report format {format!r}. {nearest(format, get_args(Format))}")
    histories = histories_of(Audit(registry).entries())
    wanted = [normal(name) for name in ([line] if isinstance(line, str) else line or sorted(histories))]
    if unknown := next((name for name in wanted if name not in histories), None):
        raise InputError(f"{os.fspath(registry)} has no line {unknown!r}. {nearest(unknown, histories)}")
    lines = [histories[name] for name in dict.fromkeys(wanted) if histories[name].latest]
    if not lines:
        raise InputError(
            f"{os.fspath(registry)} holds no assessment to report on. Make one with `crucible run`."
        )
    text = _render(format, lines)
    if out is not None:
        write_output(out, text.encode())
    seals = [entry.seal for history in lines for entry in history.latest]
    return Report(format, text, seals, None if out is None else os.fspath(out))


def _render(format: Format, lines: list[LineHistory]) -> str:
    entries = [entry for line in lines for entry in line.latest]
    if format == "html":
        from crucible.reports.html import html_report

        return html_report(lines)
    if format == "junit":
        from crucible.reports.junit import junit_report

        return junit_report(entries)
    if format == "badge":
        from crucible.reports.badge import badge

        return badge(entries)
    from crucible.reports.markdown import markdown_report

    totals = {entry.seal: line.attempts[entry.header.subject] for line in lines for entry in line.latest}
    return markdown_report(entries, totals)
