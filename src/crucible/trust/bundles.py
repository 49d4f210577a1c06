"""A bundle: a manifest, a report, and under `record/` a registry that ends in one entry."""

import os
import re
import shutil
import stat
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress

from msgspec import Struct

from crucible.base.errors import DamageError, InputError
from crucible.base.files import make_folder, sync_file, sync_folder, write_failed
from crucible.base.hashing import sha256
from crucible.registry.endorsements import digest_in

MANIFEST, REPORT, RECORD = "SHA256SUMS", "report.md", "record"
MEND = "Ask its sender for a fresh copy."
MAX_FILES = 500_000
MAX_TEXT_BYTES = 2**27
"""Of the manifest and of the report, which are read whole."""
# For a bundle that is committed to git. Copying often drops dot files, so it may be absent.
GIT_RULES = ".gitattributes", b"* -text -ident -filter\n"
_LISTED = re.compile(rf"([0-9a-f]{{64}})  (report\.md|{RECORD}(?:/[a-z0-9-]{{1,64}}){{1,3}}/\1(?:\.[a-z]+)?)")

Content = bytes | str
"""A file's bytes, or the path to copy them from."""


class Opened(Struct, frozen=True):
    record: str
    """The folder of its registry."""
    files: set[str]
    """By their paths in that registry."""
    report: bytes
    ignored: list[str]


def damage(bundle: str, fault: str) -> DamageError:
    return DamageError(f"{bundle}: {fault}. {MEND}")


def is_litter(path: str) -> bool:
    """What file managers leave behind. Any other file, hidden or not, counts as added."""
    name = path.rpartition("/")[2]
    return name in (".DS_Store", "Thumbs.db", "desktop.ini") or name.startswith("._")


def read_manifest(bundle: str, manifest: bytes, present: Collection[str]) -> dict[str, str]:
    """The digest of each file, once the manifest is shown to list exactly the files that are present."""
    rows = [_LISTED.fullmatch(line) for line in manifest.decode("latin-1").split("\n", MAX_FILES)[:-1]]
    digests = {row[2]: row[1] for row in rows if row}
    if _manifest_of(digests) != manifest or REPORT not in digests:
        raise damage(bundle, f"{MANIFEST} was changed")
    if missing := digests.keys() - present:
        raise damage(bundle, f"{min(missing)} is missing")
    if added := set(present) - digests.keys() - {MANIFEST, GIT_RULES[0]}:
        raise damage(bundle, f"{min(added)} was added")
    return digests


def _manifest_of(digests: Mapping[str, str]) -> bytes:
    return "".join(f"{digests[path]}  {path}\n" for path in sorted(digests)).encode()


@contextmanager
def opening(bundle: str) -> Iterator[Opened]:
    """Checks the manifest and the report. The other files are named by digest, and an audit hashes them."""
    if os.path.isdir(bundle):
        yield _open_folder(bundle, bundle, [])
        return
    from crucible.trust.archives import unpack

    with tempfile.TemporaryDirectory(prefix="crucible-") as folder:
        yield _open_folder(bundle, folder, unpack(bundle, folder))


def _open_folder(bundle: str, folder: str, ignored: list[str]) -> Opened:
    sizes = _sizes(bundle, folder)
    present = {path for path in sizes if not is_litter(path)}

    def read(name: str) -> bytes:
        if name not in present or sizes[name] > MAX_TEXT_BYTES:
            raise damage(bundle, f"{name} is {'too large' if name in present else 'missing'}")
        with open(os.path.join(folder, name), "rb") as file:
            return file.read()

    digests, report = read_manifest(bundle, read(MANIFEST), present), read(REPORT)
    if sha256(report) != digests.pop(REPORT):
        raise damage(bundle, f"{REPORT} was changed")
    if GIT_RULES[0] in present and read(GIT_RULES[0]) != GIT_RULES[1]:
        raise damage(bundle, f"{GIT_RULES[0]} was changed")
    files = {path.removeprefix(f"{RECORD}/") for path in digests}
    return Opened(
        f"{folder.rstrip('/')}/{RECORD}", files, report, sorted([*ignored, *sizes.keys() - present])
    )


def _sizes(bundle: str, folder: str) -> dict[str, int]:
    sizes, pending = {}, [""]
    while pending:
        inside = pending.pop()
        for name in os.listdir(os.path.join(folder, inside)):
            status = os.lstat(os.path.join(folder, inside, name))
            if stat.S_ISDIR(status.st_mode):
                pending.append(f"{inside}{name}/")
            elif stat.S_ISREG(status.st_mode):
                sizes[inside + name] = status.st_size
            else:
                raise damage(bundle, f"{inside}{name} is a link or a device")
    return sizes


def refuse_taken(out: str) -> None:
    if not out:
        raise InputError("the bundle's path is empty. Name a folder or a .zip.")
    empty_folder = not _is_zip(out) and not os.path.islink(out) and os.path.isdir(out) and not os.listdir(out)
    if os.path.lexists(out) and not empty_folder:
        raise InputError(
            f"{out} already exists, and a bundle replaces nothing. Remove it, or name another path."
        )


def _is_zip(out: str) -> bool:
    return out.lower().endswith(".zip")


def write(out: str, record: Mapping[str, Content], report: bytes) -> None:
    """All or nothing: the bundle is built beside its place, and renamed into it."""
    files = {f"{RECORD}/{path}": content for path, content in record.items()}
    manifest = _manifest_of({path: digest_in(path) for path in files} | {REPORT: sha256(report)})
    if len(files) + 3 > MAX_FILES or len(report) > MAX_TEXT_BYTES:
        raise InputError(
            f"a bundle holds at most {MAX_FILES:,} files and a report of {MAX_TEXT_BYTES >> 20} MiB. "
            "Leave the evidence out, or split the thesis."
        )
    files = {MANIFEST: manifest, REPORT: report, GIT_RULES[0]: GIT_RULES[1], **dict(sorted(files.items()))}
    target = os.path.abspath(out)
    temporary = os.path.join(os.path.dirname(target), f".tmp-{os.urandom(8).hex()}")
    try:
        make_folder(os.path.dirname(target))
        if _is_zip(out):
            from crucible.trust.archives import pack

            pack(temporary, files)
            sync_file(temporary)
        else:
            _write_folder(temporary, files)
        refuse_taken(out)
        if os.path.isdir(target):
            os.rmdir(target)
        os.rename(temporary, target)
        sync_folder(os.path.dirname(target))
    except OSError as error:
        raise write_failed(out, error) from None
    finally:
        shutil.rmtree(temporary, ignore_errors=True)
        with suppress(OSError):
            os.unlink(temporary)


def _write_folder(folder: str, files: Mapping[str, Content]) -> None:
    for name, content in files.items():
        path = os.path.join(folder, name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        if isinstance(content, str):
            shutil.copyfile(content, path)
        else:
            with open(path, "xb") as file:
                file.write(content)
