"""Where a thesis's records go, and on what occasion they are made."""

import os

from crucible.base.files import StrPath
from crucible.inputs.thesis_file import Located
from crucible.registry.layout import DEFAULT_REGISTRY
from crucible.registry.reading import Registry
from crucible.registry.writing import Occasion, timestamp
from crucible.sources import git
from crucible.sources.machine import this_platform


def registry_for(located: Located, registry: StrPath | None) -> Registry:
    return Registry(located.beside(DEFAULT_REGISTRY) if registry is None else registry)


def occasion_for(located: Located, registry: Registry) -> tuple[Occasion, git.Tracked | None]:
    started_at = timestamp()
    top = git.work_tree(located.folder or os.curdir)
    tracked = git.Tracked(top, registry.root) if top else None
    path = located.path and (git.inside(top or os.getcwd(), located.path) or os.path.basename(located.path))
    # A file name need not be UTF-8, but a record is.
    path = path and path.encode(errors="replace").decode()
    return Occasion(started_at, tracked.code if tracked else None, this_platform(), path), tracked
