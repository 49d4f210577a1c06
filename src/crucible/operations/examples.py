"""`examples`: write the packaged examples to a folder."""

import os
from typing import Any

from msgspec import Struct

from crucible.base.errors import InputError
from crucible.base.files import StrPath, read_input, write_durably

_PACKAGED = os.path.join(os.path.dirname(os.path.dirname(__file__)), "examples")


class Examples(Struct, frozen=True):
    folder: str
    files: list[str]

    def as_json(self) -> dict[str, Any]:
        return {"folder": self.folder, "files": self.files}


def examples(out: StrPath = "crucible-examples") -> Examples:
    """Safe to repeat: where a file is there and differs, nothing at all is written."""
    contents = {}
    for folder, subfolders, names in os.walk(_PACKAGED):
        subfolders[:] = [name for name in subfolders if not name.startswith((".", "__"))]
        for path in (os.path.join(folder, name) for name in names):
            contents[os.path.join(out, os.path.relpath(path, _PACKAGED))] = read_input(path)
    for path, data in contents.items():
        if os.path.lexists(path) and read_input(path) != data:
            raise InputError(
                f"{path} is there and differs, so nothing was written. Name another folder with --out."
            )
    for path, data in contents.items():
        if not os.path.lexists(path):
            write_durably(path, data)
    return Examples(os.fspath(out), sorted(contents))
