"""Replies that gave a score, kept so that an interrupted run does not pay for them twice."""

import os
import re
import shlex
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from crucible.base.errors import InputError
from crucible.base.hashing import identity, sha256_of_file
from crucible.model.evidence import EvidenceFile
from crucible.model.judge import Judge, Member, Reply
from crucible.sources.context import Context
from crucible.sources.judge.questions import Question, instructions_for


class Cache:
    """One judge's replies, in a folder named for everything but the question that decides them."""

    def __init__(
        self, member: Member, judge: Judge, inputs: Iterable[EvidenceFile], context: Context
    ) -> None:
        who = [getattr(member, key) for key in Member.__struct_fields__]
        code = [] if member.model else [os.path.realpath(context.folder), _digests(member, context.folder)]
        decisive = [who, code, instructions_for(judge), [(file.name, file.sha256) for file in inputs]]
        root = context.cache / "judge"
        self._folder = root / identity(ascii([_birthmark(root), decisive]))[:32]

    def get(self, key: str) -> Reply | None:
        try:
            return msgspec.json.decode((self._folder / key).read_bytes(), type=Reply)
        except (OSError, ValueError):
            return None

    def put(self, key: str, reply: Reply) -> None:
        partial = self._folder / f".{os.urandom(8).hex()}"
        with _writing(self._folder.parent):
            self._folder.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(msgspec.json.encode(reply))
            os.replace(partial, self._folder / key)

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)


def key_of(question: Question) -> str:
    # The prompt spells 1 and "1" alike, and a program can tell them apart.
    return identity([question.prompt, question.given])


def _birthmark(root: Path) -> tuple[int, int]:
    """What no copy of the folder shares, so that replies planted in a commit or archive are never used."""
    marker = root / ".gitignore"
    with _writing(root):
        root.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError), open(marker, "x") as file:
            file.write("*\n")
        status = marker.lstat()
    return status.st_ino, status.st_ctime_ns


@contextmanager
def _writing(root: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot keep the judge's replies in {root}: {error.strerror}. "
            "Check that the folder is writable and that the disk has room."
        ) from None


def _digests(member: Member, folder: Path) -> list[tuple[str, str]]:
    digests = []
    for path in sorted(set(_code(member, folder))):
        with suppress(OSError):
            digests.append((str(path), sha256_of_file(str(path))))
    return digests


def _code(member: Member, folder: Path) -> Iterator[Path]:
    """The files and modules that a program's definition names, and their neighbours of the same kind."""
    for word in _words(member):
        top = word.partition(".")[0]
        for path in (folder / word, folder / f"{top}.py", Path(shutil.which(word) or "")):
            if os.path.isfile(path):
                yield path
                if path.suffix and path.is_relative_to(folder):
                    yield from filter(os.path.isfile, path.parent.glob(f"*{path.suffix}"))
        for package in (folder / top, folder / "src" / top) if top.isidentifier() else ():
            if os.path.isdir(package):
                yield from filter(os.path.isfile, package.rglob("*.py"))


def _words(member: Member) -> list[str]:
    if member.python:
        return [member.python.partition(":")[0]]
    if not isinstance(member.run, str):
        return list(member.run or ())
    words = re.findall(r"""[^\s"'|;&<>()=]+""", member.run)
    with suppress(ValueError):
        words += shlex.split(member.run)
    return words
