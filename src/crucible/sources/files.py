"""Finding the files that a path, glob or folder names, and telling whether they changed."""

import glob
import os
import stat
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from crucible.base.hashing import sha256_of_file
from crucible.model.evidence import Evidence, EvidenceFile, Run
from crucible.model.source import Source
from crucible.sources.context import Context
from crucible.sources.machine import this_platform

MAX_FILES = 100_000


class FileProblem(Exception):
    """Why a source's files cannot be used. The message is sealed, so it names files as the user did."""


class Stamp(NamedTuple):
    """What writing a file changes. The status-change time is left out, since chmod alters it too."""

    modified: int
    size: int
    inode: int


class Found(NamedTuple):
    name: str
    path: Path
    stamp: Stamp


def find(folder: Path, pattern: str, format: str | None = None, *, shown_as: str = "") -> list[Found]:
    """The regular files that a pattern names, each once, ordered by name. `shown_as` replaces the pattern."""
    found: dict[str, Found] = {}
    with _reading(shown_as or pattern):
        for relative in _expand(folder, pattern, format):
            name = Path(shown_as + relative.removeprefix(pattern) if shown_as else relative).as_posix()
            name = name.encode(errors="backslashreplace").decode()
            with _reading(name):
                status = os.stat(folder / relative)
            if not stat.S_ISREG(status.st_mode):
                raise FileProblem(f"{name} is a pipe, socket or device. Save the data to a regular file.")
            found[name] = Found(name, folder / relative, _stamp(status))
            if len(found) > MAX_FILES:
                raise FileProblem(f"{shown_as or pattern} names more than {MAX_FILES:,} files. Narrow it.")
    # A link such as latest.json must not count its target's samples twice.
    once: dict[str, Found] = {}
    for name in sorted(found):
        once.setdefault(os.path.realpath(found[name].path), found[name])
    return list(once.values())


def _expand(folder: Path, pattern: str, format: str | None) -> Iterator[str]:
    literal = os.path.lexists(folder / pattern)
    walked: set[str] = set()
    for match in [pattern] if literal else sorted(glob.iglob(pattern, root_dir=folder, recursive=True)):
        if not (folder / match).is_dir():
            yield match
            continue
        for inner in _walk(folder, match, walked):
            # The rest of Criterion's folder is plots and older runs, which it does not write each time.
            if format != "criterion" or Path(inner).parent.name == "new":
                yield inner


def _walk(folder: Path, relative: str, walked: set[str]) -> Iterator[str]:
    if (real := os.path.realpath(folder / relative)) in walked:
        return
    walked.add(real)
    for name in sorted(os.listdir(real)):
        if name.startswith(".") or name == "__pycache__":
            continue
        inner = os.path.join(relative, name)
        if (folder / inner).is_dir():
            yield from _walk(folder, inner, walked)
        else:
            yield inner


def _stamp(status: os.stat_result) -> Stamp:
    return Stamp(status.st_mtime_ns, status.st_size, status.st_ino)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise FileProblem(f"{name} cannot be read ({reason}). Check the path and its permissions.") from None


def keep(found: Iterable[Found], context: Context) -> tuple[EvidenceFile, ...]:
    kept = []
    for name, path, stamp in found:
        with _reading(name):
            kept.append(context.keep_file(name, path))
            if _stamp(path.stat()) != stamp:
                raise FileProblem(f"{name} changed while it was read. Let what writes it finish first.")
    return tuple(kept)


def read_plain(source: Source, context: Context) -> Evidence:
    """The evidence of a source that has a `file` and runs nothing."""
    assert source.file
    try:
        inputs = digest_inputs(context.folder, source.inputs)
    except FileProblem as problem:
        return Evidence(problem=str(problem), platform=this_platform())
    try:
        if not (found := find(context.folder, source.file, source.format)):
            raise FileProblem(f"no file matches {source.file}. Make it, or mend the path. {_RELATIVE}")
        run = Run(keep(found, context))
    except FileProblem as problem:
        run = Run(problem=str(problem))
    return Evidence((run,), inputs, platform=this_platform())


_RELATIVE = "Paths are relative to the thesis's folder."


def stamps_before_run(folder: Path, pattern: str, format: str | None) -> dict[str, Stamp]:
    """Also waits out the file system's clock tick, within which a rewrite would leave no trace."""
    stamps = {os.path.realpath(file.path): file.stamp for file in find(folder, pattern, format)}
    time.sleep(max(map(_rest_of_tick, stamps.values()), default=0))
    return stamps


def _rest_of_tick(stamp: Stamp) -> float:
    tick = 0.02 if stamp.modified % 10**9 else 2.0
    age = (time.time_ns() - stamp.modified) / 1e9
    return tick - age if -tick < age < tick else 0


def written_anew(folder: Path, pattern: str, format: str | None, before: Mapping[str, Stamp]) -> list[Found]:
    """All or nothing: reading only the fresh files would let old failures drop out unseen."""
    if not (found := find(folder, pattern, format)):
        raise FileProblem(f"the command wrote no file that matches {pattern}. Mend either one. {_RELATIVE}")
    if stale := [file.name for file in found if before.get(os.path.realpath(file.path)) == file.stamp]:
        others = f" (and {len(stale) - 1} more)" if len(stale) > 1 else ""
        raise FileProblem(
            f"{stale[0]}{others} is stale: the command did not write it anew. "
            "Have the command write it, or delete it first."
        )
    return found


def digest_inputs(folder: Path, patterns: Iterable[str]) -> tuple[EvidenceFile, ...]:
    inputs = {}
    for pattern in patterns:
        if not (found := find(folder, pattern)):
            raise FileProblem(f"no file matches the input {pattern}. Make it, or mend the path. {_RELATIVE}")
        for name, path, stamp in found:
            with _reading(name):
                if _rest_of_tick(stamp):
                    digest = sha256_of_file(str(path))
                else:
                    digest = _settled_digest(str(path), stamp, path.stat().st_ctime_ns)
            inputs[name] = EvidenceFile(name, digest, stamp.size)
    return tuple(inputs[name] for name in sorted(inputs))


@lru_cache(maxsize=MAX_FILES)
def _settled_digest(path: str, stamp: Stamp, status_changed: int) -> str:
    """Inputs are checked around every run, and a model's weights should be hashed once."""
    return sha256_of_file(path)


def changed_inputs(before: Iterable[EvidenceFile], after: Iterable[EvidenceFile]) -> str:
    """The problem, if there is one."""
    if changed := sorted(file.name for file in set(before) ^ set(after)):
        return f"the input {changed[0]} changed while the source ran. Leave inputs alone during a run."
    return ""
