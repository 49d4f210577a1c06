"""`batch`: run each job of a manifest, as crucible-bench has them."""

import os
from typing import Annotated, Any

from msgspec import Meta, Struct

from crucible.base.files import StrPath, write_output
from crucible.inputs.schema import convert, load_document
from crucible.inputs.supplied import load_supplied
from crucible.model.entry import Entry
from crucible.model.verdict import tally
from crucible.operations.places import thesis_or_id
from crucible.operations.run import run
from crucible.registry.layout import plain_name
from crucible.reports.markdown import markdown_report


class _Job(Struct, forbid_unknown_fields=True):
    thesis: str
    id: str | None = None
    measurements: str | None = None
    substrate: str | None = None


class _Manifest(Struct, forbid_unknown_fields=True):
    jobs: Annotated[list[_Job], Meta(min_length=1)]


class Batch(Struct, frozen=True):
    jobs: list[tuple[str, Entry, str | None]]
    """Each job's id, its assessment and its report's path."""

    def as_json(self) -> dict[str, Any]:
        jobs = [
            {"id": job, "thesis_id": entry.thesis.id, "assessment_seal": entry.seal, "report": report}
            | {status.lower(): count for status, count in tally(entry.verdicts).items()}
            for job, entry, report in self.jobs
        ]
        return {"ok": True, "jobs": jobs}


def batch(manifest: StrPath, *, registry: StrPath, reports: StrPath | None = None) -> Batch:
    """Paths are relative to the manifest. Every job's input is checked before the first one runs."""
    document, name = load_document(manifest, "manifest")

    def beside(path: str | None) -> Any:
        return path and os.path.join(os.path.dirname(name), path)

    jobs = convert(document, _Manifest, name).jobs
    theses = [thesis_or_id(beside(j.thesis) if "." in j.thesis else j.thesis, registry) for j in jobs]
    for job, located in zip(jobs, theses, strict=True):
        load_supplied([located.thesis], beside(job.measurements), beside(job.substrate))
    done = Batch([])
    for number, (job, located) in enumerate(zip(jobs, theses, strict=True), 1):
        ran = run(
            located, measurements=beside(job.measurements), substrate=beside(job.substrate), registry=registry
        )
        job_id, report = job.id or f"job-{number}", None
        if reports is not None:
            report = os.path.join(reports, f"{number:04}-{plain_name(job_id)}.md")
            write_output(report, markdown_report(ran.assessments).encode())
        done.jobs.append((job_id, ran.assessments[0], report))
    return done
