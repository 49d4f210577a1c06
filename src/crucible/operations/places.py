"""Where a thesis's records go, and on what occasion they are made."""

import os

from crucible.base.errors import InputError
from crucible.base.files import StrPath
from crucible.inputs.thesis_file import Located, load_thesis
from crucible.registry.layout import DEFAULT_REGISTRY
from crucible.registry.reading import Registry
from crucible.registry.writing import Occasion, timestamp
from crucible.sources import git
from crucible.sources.machine import this_platform


def registry_for(located: Located, registry: StrPath | None) -> Registry:
    return Registry(located.beside(DEFAULT_REGISTRY) if registry is None else registry)


def thesis_or_id(given: StrPath, registry: StrPath | None) -> Located:
    """A thesis file, or else the thesis that the registry holds under that id."""
    if registry is not None and not os.path.exists(given):
        thesis = Registry(registry).thesis_with_id(os.fspath(given))
        if thesis and thesis.sources:
            raise InputError(
                f"the thesis {thesis.id!r} has sources, and none is run from a record. Name its file."
            )
        if thesis:
            return Located(thesis)
    return load_thesis(given)


def occasion_for(located: Located, registry: Registry) -> tuple[Occasion, git.Tracked | None]:
    started_at = timestamp()
    top = git.work_tree(located.folder or os.curdir)
    tracked = git.Tracked(top, registry.root) if top else None
    path = located.path and (git.inside(top or os.getcwd(), located.path) or os.path.basename(located.path))
    # A file name need not be UTF-8, but a record is.
    path = path and path.encode(errors="replace").decode()
    return Occasion(started_at, tracked.code if tracked else None, this_platform(), path), tracked
