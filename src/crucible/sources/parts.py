"""Evidence collected in one job, to be judged in another.

A folder of parts holds `<sha256>.part.json` for each source, named by its own bytes, and
`evidence/<sha256>`. So folders from several jobs can be copied over each other and lose nothing.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from crucible.base.errors import DamageError, InputError
from crucible.base.files import StrPath, read_input, write_durably, write_failed
from crucible.base.hashing import sha256
from crucible.model.entry import Code
from crucible.model.evidence import Evidence, EvidenceFile
from crucible.model.source import Source
from crucible.registry.evidence import digests_of
from crucible.sources.collect import Collection
from crucible.sources.context import Context
from crucible.sources.git import inside, work_tree

SUFFIX = ".part.json"
EVIDENCE = "evidence"
_AGAIN = "Collect it again with `crucible collect`."


class Part(Struct, frozen=True, forbid_unknown_fields=True):
    version: Literal[1]
    name: str
    source: Source
    folder: str
    """The thesis's folder within its work tree, since one command in two folders is two sources."""
    code: Code | None
    evidence: Evidence


def write_parts(
    out: Path, sources: Mapping[str, Source], collection: Collection, code: Code | None, context: Context
) -> None:
    """Staging must lie on the file system of `out`. Earlier parts there for these sources are replaced."""
    folder = _place(context)
    earlier = [path for path, part in _parts_in(out, "") if part.name in sources and part.folder == folder]
    try:
        (out / EVIDENCE).mkdir(parents=True, exist_ok=True)
        for digest in digests_of(collection.evidence):
            os.replace(context.staging / digest, out / EVIDENCE / digest)
        written = set()
        for name, source in sources.items():
            part = Part(1, name, source, folder, code, collection.evidence[name])
            data = msgspec.json.encode(part)
            written.add(path := out / (sha256(data) + SUFFIX))
            write_durably(path, data)
        for path in set(earlier) - written:
            path.unlink()
    except OSError as error:
        raise write_failed(out, error) from None


def load_parts(
    folders: Iterable[StrPath], sources: Mapping[str, Source], code: Code | None, context: Context
) -> Collection:
    """Runs nothing. Looks in subfolders too. Parts for sources that are not asked for are passed over."""
    place = _place(context)
    found: dict[str, tuple[Path, Part]] = {}
    for folder in map(Path, folders):
        if not (parts := list(_parts_in(folder, "**/"))):
            raise InputError(f"{folder} holds no parts. Give a folder that `crucible collect --out` wrote.")
        for path, part in parts:
            if part.name in sources and part.folder == place:
                _refuse_misfit(folder, part, sources[part.name], code)
                other_folder, other = found.setdefault(part.name, (folder, part))
                if other.evidence != part.evidence:
                    where = folder if other_folder == folder else f"{other_folder} and {folder}"
                    raise InputError(
                        f"there are two differing parts for the source {part.name!r} in {where}. "
                        "Hand in one, or give each machine a source of its own."
                    )
                context.say(f"reading {part.name}")
                for run in part.evidence.runs:
                    for file in run.files:
                        _stage(path.parent / EVIDENCE / file.sha256, file, context)
    return Collection({name: found[name][1].evidence if name in found else _absent(name) for name in sources})


def _place(context: Context) -> str:
    top = work_tree(context.folder)
    return (top and inside(top, context.folder)) or "."


def _parts_in(folder: Path, depth: str) -> Iterator[tuple[Path, Part]]:
    for path in sorted(folder.glob(f"{depth}[!.]*{SUFFIX}")):
        data = read_input(path) if path.is_file() else b""
        if sha256(data) + SUFFIX != path.name:
            raise DamageError(f"{path} was changed: its SHA-256 is not its name. Delete it. {_AGAIN}")
        try:
            yield path, msgspec.json.decode(data, type=Part)
        except (ValueError, RecursionError, msgspec.DecodeError) as error:
            raise InputError(f"{path} is no part that this version can read ({error}). {_AGAIN}") from None


def _refuse_misfit(folder: Path, part: Part, source: Source, code: Code | None) -> None:
    what = f"the part for {part.name!r} in {folder}"
    if part.source != source:
        keys = [key for key in source.__struct_fields__ if getattr(source, key) != getattr(part.source, key)]
        raise InputError(f"{what} is from another definition of that source: {keys[0]!r} differs. {_AGAIN}")
    if (part.code and part.code.content) != (code and code.content):
        raise InputError(
            f"{what} is from other code: {_described(part.code)}, and this is {_described(code)}. "
            "Check out the same commit in every job, and collect it again."
        )


def _described(code: Code | None) -> str:
    if code is None:
        return "a folder outside git"
    return f"commit {(code.commit or 'none')[:12]}{'' if code.clean else ' with changes'}"


def _stage(path: Path, file: EvidenceFile, context: Context) -> None:
    try:
        intact = path.is_file() and context.keep_file(file.name, path) == file
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}. Check its permissions.") from None
    if not intact:
        raise DamageError(f"{path}, the evidence {file.name!r}, was changed or is gone. {_AGAIN}")


def _absent(name: str) -> Evidence:
    return Evidence(
        problem=f"no part holds it. Run `crucible collect --only {name}` on this thesis, and add --from."
    )
