"""`registry list|search|stats|prune`: what a registry holds."""

import os
import shutil
import time
from collections import Counter
from typing import Any

from crucible.base.errors import InputError
from crucible.base.files import StrPath
from crucible.model.entry import Entry
from crucible.model.verdict import tally
from crucible.operations.auditing import Audit
from crucible.registry.evidence import digests_of
from crucible.registry.layout import FOLDERS
from crucible.reports.history import histories_of

LEFTOVER_SECONDS = 24 * 3600
"""A younger temporary file may belong to a run that is still going."""


def newest_by_thesis(registry: StrPath) -> tuple[dict[str, Entry], int]:
    """Each thesis's newest assessment, or its registration; and the count of all assessments."""
    newest: dict[str, Entry] = {}
    assessments = 0
    for entry in Audit(registry).entries():
        assessments += entry.is_assessment
        if not newest.setdefault(entry.thesis.id, entry).is_assessment and entry.is_assessment:
            newest[entry.thesis.id] = entry
    return newest, assessments


def search(
    registry: StrPath, query: str | None = None, *, disposition: str | None = None, verdict: str | None = None
) -> list[dict[str, Any]]:
    found = []
    for entry in newest_by_thesis(registry)[0].values():
        thesis, statuses = entry.thesis, sorted({one.status for one in entry.verdicts})
        words = [
            thesis.id,
            thesis.title,
            *(text for c in thesis.claims for text in (c.id, c.text, c.falsification)),
        ]
        fits = (query or "").casefold() in "\n".join(words).casefold()
        if fits and disposition in (None, thesis.disposition) and verdict in (None, *statuses):
            keys = {key: getattr(thesis, key) for key in ("id", "title", "disposition", "seal")}
            found.append(keys | {"claims": len(thesis.claims), "latest_verdicts": statuses})
    return found


def stats(registry: StrPath) -> dict[str, Any]:
    newest, assessments = newest_by_thesis(registry)
    claims = [claim.sha256 for entry in newest.values() for claim in entry.thesis.claims]
    verdicts = [verdict for entry in newest.values() for verdict in entry.verdicts]
    matches = [
        verdict.measurement for verdict in verdicts if verdict.status == "MATCH" and verdict.measurement
    ]
    witnessed = sum(bool(measurement.readings or measurement.recheck) for measurement in matches)
    return {
        "theses": len(newest),
        "claims": len(claims),
        "unique_claims": len(set(claims)),
        "assessments": assessments,
        "latest_assessments": sum(entry.is_assessment for entry in newest.values()),
        "dispositions": dict(Counter(entry.thesis.disposition for entry in newest.values())),
        "verdicts": tally(verdicts),
        "match_provenance": {"witnessed": witnessed, "asserted": len(matches) - witnessed},
    }


def prune(registry: StrPath, *, apply: bool = False) -> dict[str, Any]:
    """Raw evidence that no latest assessment uses, and what crashed runs left. Never a record."""
    audit = Audit(registry)
    store = audit.registry
    latest = [entry for line in histories_of(audit.entries()).values() for entry in line.latest]
    used = {digest for entry in latest for digest in digests_of(entry.findings.evidence)}
    orphans = [store.path(f"evidence/{digest}") for digest in store.names("evidence") if digest not in used]
    for folder, subfolders, files in os.walk(store.root):
        temporary = [os.path.join(folder, name) for name in (*subfolders, *files) if name.startswith(".tmp-")]
        orphans += [path for path in temporary if os.lstat(path).st_mtime < time.time() - LEFTOVER_SECONDS]
        subfolders[:] = [
            name for name in subfolders if name in FOLDERS or (folder != store.root and name[0] != ".")
        ]
    if os.path.islink(store.path("evidence")):
        raise InputError(
            f"{store.path('evidence')} is a link, so other registries may share it. Prune it by hand."
        )
    for path in orphans if apply else ():
        (shutil.rmtree if os.path.isdir(path) and not os.path.islink(path) else os.unlink)(path)
    return {"dry_run": not apply, "orphans": orphans, "deleted": orphans if apply else []}
