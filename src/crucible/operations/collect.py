"""`collect`: gather evidence in one job, for `check --from` to judge in another."""

import os
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from crucible.base.errors import InputError, nearest
from crucible.base.files import StrPath, make_folder, write_failed
from crucible.inputs.thesis_file import DEFAULT_THESIS, GivenThesis, Located, load_thesis
from crucible.model.claim import sources_in_use
from crucible.model.evidence import Evidence
from crucible.model.source import Source
from crucible.operations.gathering import undecided
from crucible.operations.places import registry_for
from crucible.sources.collect import collect as collect_sources
from crucible.sources.context import Context
from crucible.sources.git import code_of
from crucible.sources.parts import write_parts


class Collected(Struct, frozen=True):
    out: str
    evidence: dict[str, Evidence]
    errors: dict[str, str]
    """The end of each failing source's error output. It is in no part."""

    def as_json(self) -> dict[str, Any]:
        return {"out": self.out, "evidence": msgspec.to_builtins(self.evidence)}


def collect(
    thesis: GivenThesis = DEFAULT_THESIS,
    *,
    out: StrPath,
    only: str | Sequence[str] = (),
    registry: StrPath | None = None,
    jobs: int = 1,
    dask: str | None = None,
    progress: Callable[[str], None] | None = None,
) -> Collected:
    """Write a part for each source, failed or not. `registry` is left out of the code, and gets no record."""
    located = load_thesis(thesis)
    sources = _chosen(located, [only] if isinstance(only, str) else only)
    folder, root = Path(located.folder).absolute(), Path(registry_for(located, registry).root).absolute()
    code = code_of(folder, root)
    measured = [(claim, claim.procedure.sources.keys()) for claim in located.thesis.claims if claim.procedure]
    whole = [claim for claim, names in measured if names <= sources.keys()]
    # Nobody here can tell when a claim with a source in another job is decided.
    unknowable = {name for _, names in measured if not names <= sources.keys() for name in names}
    try:
        make_folder(os.fspath(out))
        scratch = tempfile.TemporaryDirectory(prefix=".tmp-", dir=out, ignore_cleanup_errors=True)
    except OSError as error:
        raise write_failed(out, error) from None
    with scratch:
        staging = Path(scratch.name).absolute()
        context = Context(folder, staging, (root if root.is_dir() else staging) / ".cache", progress, root)
        collection = collect_sources(
            sources,
            context,
            jobs=jobs,
            dask=dask,
            undecided=lambda so_far: unknowable | undecided(whole, so_far, lambda sha: str(staging / sha)),
        )
        write_parts(Path(out), sources, collection, code, context)
    return Collected(os.fspath(out), collection.evidence, collection.errors)


def _chosen(located: Located, only: Sequence[str]) -> dict[str, Source]:
    sources, where = located.sources, located.path or "the thesis"
    if not sources:
        raise InputError(f"{where}: no claim uses a source, so there is nothing to collect. Add an 'expect'.")
    for name in only:
        if name not in sources:
            raise InputError(f"{where}: no claim uses a source named {name!r}. {nearest(name, sources)}")
    wanted = sources_in_use(list(only or sources), sources)
    return {name: source for name, source in sources.items() if name in wanted}
