"""Keeping every path inside the folder that the server was given, links included."""

import os
from collections.abc import Iterator
from pathlib import Path

from crucible.base.errors import InputError
from crucible.base.files import StrPath
from crucible.inputs.thesis_file import Located, load_thesis
from crucible.model.baseline import DEFAULT_BASELINE
from crucible.registry.layout import DEFAULT_REGISTRY
from crucible.sources.files import FileProblem, find
from crucible.sources.git import inside


class Confinement:
    """The server works in its folder, so relative paths start there."""

    def __init__(self, root: StrPath, *, allow_run: bool) -> None:
        self.root = os.path.realpath(root)
        self.allow_run = allow_run

    def path(self, given: str) -> str:
        place = None if "\0" in given else inside(self.root, given)
        if place is None:
            raise InputError(f"{given!r} leads outside the server's folder. Name a path inside it.")
        if ".git" in place.lower().split("/"):
            raise InputError(f"{given!r} is inside .git, which is git's own. Name another path.")
        return given

    def files(self, folder: str, pattern: str, format: str | None = None) -> None:
        """A path, a folder or a glob, and all that it finds."""
        self.path(os.path.join(folder, pattern))
        try:
            found = find(Path(folder), pattern, format)
        except FileProblem:
            raise InputError(f"{pattern!r} names something that cannot be read as files. Mend it.") from None
        if any(inside(self.root, file.path) is None for file in found):
            raise InputError(
                f"{pattern!r} leads outside the server's folder through a link. Copy the file in."
            )
        for file in found:
            self.path(os.fspath(file.path))

    def registry(self, given: str | None, located: Located | None = None) -> str:
        registry = self.path(given or (located.beside(DEFAULT_REGISTRY) if located else DEFAULT_REGISTRY))
        for link in _links_in(registry):
            self.path(link)
        return registry

    def thesis(self, given: str) -> Located:
        return load_thesis(self.path(given))

    def measurable(self, located: Located) -> None:
        """All that checking this thesis would read or run."""
        self.path(located.beside(DEFAULT_BASELINE))
        for claim in located.thesis.claims:
            if claim.quoted_in is not None:
                self.path(located.beside(claim.quoted_in))
        for name, source in located.sources.items():
            if (source.run or source.python or source.judge) and not self.allow_run:
                raise InputError(
                    f"the source {name!r} runs a command, Python or a judge, and this server runs none. "
                    "Ask its owner to start it with --allow-run."
                )
            if source.file:
                self.files(located.folder, source.file, source.format)
            for pattern in source.inputs:
                self.files(located.folder, pattern)

    def new_file(self, given: str, extensions: tuple[str, ...]) -> str:
        """Nothing is written over, and nothing that could pass for a baseline is made."""
        if not self.path(given).lower().endswith(extensions):
            raise InputError(f"{given!r} must end in {' or '.join(extensions)}.")
        if os.path.lexists(given):
            raise InputError(
                f"{given!r} is there already, and this server overwrites nothing. Name a new file."
            )
        return given


def _links_in(folder: str) -> Iterator[str]:
    if os.path.isdir(folder):
        with os.scandir(folder) as listing:
            for item in listing:
                if item.is_symlink():
                    yield item.path
                    # A link may stay inside and still lead to one that does not.
                    if item.is_dir():
                        raise InputError(
                            f"{item.path!r} is a link inside a registry. Replace it with the folder."
                        )
                # Entries are never opened through a link, and listing them would cost more with each run.
                elif item.is_dir() and not (
                    item.name == "history" and os.path.dirname(folder).endswith("lines")
                ):
                    yield from _links_in(item.path)
