"""Where things lie in a registry. Every file is named after the SHA-256 of its bytes."""

import os
import re
import stat
from collections.abc import Iterable, Iterator

from crucible.base.errors import DamageError, InputError
from crucible.base.files import StrPath
from crucible.base.hashing import sha256

DEFAULT_REGISTRY = ".crucible"
FOLDERS = ("lines", "theses", "steelman", "pins", "signatures", "timestamps", "evidence")
DOT_FILES = {
    ".gitignore": "/evidence/\n/.cache/\n.tmp-*\n",
    # Seals are over bytes, so git must not touch line ends.
    ".gitattributes": "".join(f"/{folder}/** -text -ident -filter\n" for folder in FOLDERS),
}
MAX_RECORD_BYTES = 2**30
_READ_FLAGS = os.O_RDONLY | sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


def plain_name(name: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", name.lower()))[:24].strip("-")


def slug(name: str) -> str:
    """A folder name that is safe everywhere, and distinct even where the file system ignores case."""
    return f"{plain_name(name)}-{sha256(name.encode())[:12]}".lstrip("-")


def line_folder(name: str) -> str:
    return f"lines/{slug(name)}"


def thesis_path(thesis_id: str, digest: str) -> str:
    return f"theses/{slug(thesis_id)}/{digest}.json"


class Store:
    """A registry's files, by their paths inside it."""

    def __init__(self, root: StrPath) -> None:
        self.root = os.fspath(root)
        if not self.root:
            raise InputError("the registry's path is empty. Name a folder.")
        if os.path.exists(self.path("theses.jsonl")) or os.path.exists(self.path("assessments.jsonl")):
            raise InputError(
                f"{self.root} is a crucible-bench registry, and was left untouched. "
                f"Bring it over with `crucible import {self.root} --registry NEW_FOLDER`."
            )
        if os.path.isdir(self.path("record/lines")) and os.path.exists(self.path("SHA256SUMS")):
            raise InputError(
                f"{self.root} is a bundle, not a registry. Use `verify`, `replay` or `export` on it."
            )

    def path(self, inside: str) -> str:
        return f"{self.root}/{inside}"

    def names(self, folder: str) -> list[str]:
        """What a folder holds, dot files aside. Git keeps no empty folders, so an absent one is empty."""
        try:
            return sorted(name for name in os.listdir(self.path(folder)) if not name.startswith("."))
        except FileNotFoundError:
            return []
        except NotADirectoryError:
            if os.path.isdir(self.root):
                raise self.damage(folder, "is a file where a folder belongs") from None
            raise InputError(f"{self.root} is a file. Name a registry's folder.") from None
        except OSError as error:
            raise InputError(
                f"cannot read {self.path(folder)}: {error.strerror}. Check its permissions."
            ) from None

    def files_under(self, folders: Iterable[str]) -> Iterator[str]:
        """What lies in these folders, or one level down."""
        for folder in folders:
            for inside in (f"{folder}/{name}" for name in self.names(folder)):
                if os.path.isdir(self.path(inside)) and not os.path.islink(self.path(inside)):
                    yield from (f"{inside}/{name}" for name in self.names(inside))
                else:
                    yield inside

    def has_any(self, folder: str) -> bool:
        """As `names`, at a cost that does not grow with the folder."""
        if not os.path.isdir(self.path(folder)):
            return False
        with os.scandir(self.path(folder)) as listing:
            return any(not item.name.startswith(".") for item in listing)

    def read(self, inside: str) -> bytes | None:
        """A file's bytes, checked against its name. None where it is absent."""
        try:
            descriptor = os.open(self.path(inside), _READ_FLAGS)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            if os.path.islink(self.path(inside)):
                raise self.damage(inside, "is a link") from None
            raise InputError(
                f"cannot read {self.path(inside)}: {error.strerror}. Check its permissions."
            ) from None
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_RECORD_BYTES:
                raise self.damage(inside, "is not a record")
            data = os.read(descriptor, status.st_size + 1)
        finally:
            os.close(descriptor)
        if sha256(data) != inside.rpartition("/")[2].partition(".")[0]:
            raise self.damage(inside, "was changed: its SHA-256 is not its name")
        return data

    def damage(self, inside: str, fault: object) -> DamageError:
        return DamageError(
            f"{self.path(inside)} {fault}. Restore the registry from version control or a copy."
        )
