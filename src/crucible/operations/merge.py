"""`merge`: unite registries, such as those of a CI matrix."""

import os
import shutil
from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from crucible.base.errors import InputError
from crucible.base.files import StrPath, write_durably
from crucible.model.entry import Header
from crucible.model.thesis import Thesis
from crucible.operations.auditing import Audit
from crucible.registry.evidence import keeping, staging
from crucible.registry.layout import DEFAULT_REGISTRY, Store, line_folder
from crucible.registry.reading import Registry
from crucible.registry.writing import admit, commit, prepare


class Merged(Struct, frozen=True):
    registry: str
    added: int
    already_there: int
    forks: list[str]
    """Lines that now have several latest entries. The worst counts until the next run joins them."""

    def as_json(self) -> dict[str, Any]:
        return {
            "registry": self.registry,
            "added": self.added,
            "already_there": self.already_there,
            "forks": self.forks,
        }


def merge(sources: StrPath | Sequence[StrPath], *, registry: StrPath = DEFAULT_REGISTRY) -> Merged:
    """Add to `registry` all that the sources hold. Each is verified first, and none is changed."""
    target = Registry(registry)
    audits = [Audit(source) for source in ([sources] if isinstance(sources, str | os.PathLike) else sources)]
    known = {entry.seal for entry in Audit(registry).entries()} if target.has_any("lines") else set()
    held = len(known)
    theses: dict[str, Thesis] = {}
    new: list[tuple[Registry, str, str, Header]] = []
    seen = 0
    for audit in audits:
        for entry in audit.entries():
            seen += 1
            if theses.setdefault(entry.thesis.id, entry.thesis).seal != entry.thesis.seal:
                raise InputError(
                    f"two of these registries give the id {entry.thesis.id!r} to different theses."
                )
            if entry.seal not in known:
                known.add(entry.seal)
                new.append((audit.registry, line_folder(entry.thesis.name), entry.seal, entry.header))
    for thesis in theses.values():
        admit(target, thesis)

    prepare(target)
    for audit in audits:
        _copy(audit.registry, target, ("theses", "steelman", "pins"))
        _copy_evidence(audit.registry, target)
    # Parents first, so that a crash leaves a registry that verifies and a merge that can be repeated.
    for source, line, seal, header in sorted(new, key=lambda item: item[3].height):
        commit(target, line, source.entry_bytes(line, seal), header.parents)
    for audit in audits:
        _copy(audit.registry, target, ("signatures", "timestamps"))
    forks = [tips[0].thesis.name for tips in map(target.latest, target.lines()) if len(tips) > 1]
    return Merged(target.root, len(known) - held, seen - len(new), forks)


def _copy(source: Store, target: Store, folders: Sequence[str]) -> None:
    # A signed report goes before its signature, which would be damage without it.
    for inside in sorted(source.files_under(folders), key=lambda path: not path.endswith(".md")):
        if target.read(inside) is None and (data := source.read(inside)) is not None:
            write_durably(target.path(inside), data)


def _copy_evidence(source: Store, target: Store) -> None:
    digests = set(source.names("evidence")) - set(target.names("evidence"))
    if digests:
        with staging(target) as folder:
            for digest in digests:
                shutil.copyfile(source.path(f"evidence/{digest}"), os.path.join(folder, digest))
            with keeping(target, folder, digests):
                pass
