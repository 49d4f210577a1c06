"""One self-contained page. It has no script and fetches nothing."""

import os
from collections.abc import Iterator, Sequence
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from crucible.model.challenge import Challenge
from crucible.model.entry import Entry
from crucible.model.grounds import figures
from crucible.model.verdict import tally
from crucible.reports import facts
from crucible.reports.drawings import gauge_of, trend_of
from crucible.reports.history import LineHistory
from crucible.reports.text import one_line


def html_report(lines: Sequence[LineHistory]) -> str:
    templates = Environment(
        loader=FileSystemLoader(os.path.join(os.path.dirname(__file__), "templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: one_line(value) if type(value) is str else value,
    )
    entries = [entry for line in lines for entry in line.latest]
    shown = [(line, entry) for line in lines for entry in line.latest]
    return templates.get_template("report.html").render(
        title=entries[0].thesis.title if len(lines) == 1 else f"{len(lines)} theses",
        counts=tally([verdict for entry in entries for verdict in entry.verdicts]),
        sections=[_section(line, entry, f"s{index}") for index, (line, entry) in enumerate(shown)],
    )


def _section(line: LineHistory, entry: Entry, anchor: str) -> dict[str, Any]:
    warnings = list(facts.machine_warnings(entry))
    if line.awaits_run:
        warnings.append("A newer revision of this thesis is registered and not yet run.")
    if len(line.latest) > 1:
        warnings.append("This line has a fork, and each of its ends is shown. The next run joins them.")
    return {
        "entry": entry,
        "anchor": anchor,
        "when": facts.when(entry),
        "code": facts.code_line(entry),
        "machine": facts.machine_line(entry.header.platform),
        "attempts": line.attempts[entry.header.subject],
        "assessments": line.assessments,
        "warnings": warnings,
        "claims": _claims(line, entry),
        "sources": _sources(entry),
    }


def _claims(line: LineHistory, entry: Entry) -> Iterator[dict[str, Any]]:
    challenges: dict[str, list[Challenge]] = {}
    for challenge in entry.challenges:
        challenges.setdefault(challenge.claim_id, []).append(challenge)
    tracks = {claim.id: track for claim, track in zip(entry.thesis.claims, line.tracks(entry), strict=True)}
    for verdict in facts.worst_first(entry.verdicts):
        value, bound = figures(verdict)
        yield {
            "verdict": verdict,
            "value": value,
            "bound": bound,
            "remark": facts.remark(verdict),
            "gauge": gauge_of(verdict),
            "trend": trend_of(tracks[verdict.claim.id]) if line.assessments > 1 else None,
            "challenges": challenges.get(verdict.claim.id, []),
        }


def _sources(entry: Entry) -> dict[str, dict[str, Any]]:
    sources: dict[str, dict[str, Any]] = {}
    for name, source in entry.thesis.sources.items():
        evidence = entry.findings.evidence[name]
        command = source.run if isinstance(source.run, str | None) else " ".join(source.run)
        sources[name] = {
            "number": len(sources),
            "definition": command or source.python or source.file or "a judge",
            "runs": [run for run in evidence.runs if run.duration is not None],
            "machine": facts.machine_line(evidence.platform),
            "problem": evidence.problem or next((run.problem for run in evidence.runs if run.problem), ""),
            "files": [],
        }
    for name, file in facts.evidence_files(entry):
        sources[name]["files"].append(file)
    return sources
