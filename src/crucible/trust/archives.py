"""A bundle as a zip. Nothing is unpacked until every member is shown to be harmless and listed."""

import os
import re
import shutil
import stat
import struct
import zipfile
import zlib
from collections.abc import Mapping
from typing import BinaryIO

from crucible.base.errors import InputError
from crucible.trust import bundles
from crucible.trust.bundles import MANIFEST, Content, damage

FREE_BYTES, MAX_RATIO = 2**26, 100
"""A zip may unpack to the first, or to so many times its own size. `pack` keeps within that."""
_MALFORMED = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    NotImplementedError,
    OverflowError,
    ValueError,
)
_LOCAL_HEADER = struct.Struct("<26xHH")
_LONGEST_DESCRIPTOR = 24
_UNICODE_PATH = 0x7075


def pack(path: str, files: Mapping[str, Content]) -> None:
    """The same files give the same zip: it holds no time, owner or mode of this machine."""
    for method in (zipfile.ZIP_DEFLATED, zipfile.ZIP_STORED):
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in files.items():
                member = zipfile.ZipInfo(name)
                member.compress_type, member.create_system = method, 3
                member.external_attr = (stat.S_IFREG | 0o644) << 16
                if isinstance(content, bytes):
                    archive.writestr(member, content)
                    continue
                member.file_size = os.path.getsize(content)
                with open(content, "rb") as original, archive.open(member, "w") as copy:
                    shutil.copyfileobj(original, copy, 2**20)
        if not _is_bomb(archive.infolist(), os.path.getsize(path)):
            return


def _is_bomb(members: list[zipfile.ZipInfo], size: int) -> bool:
    return sum(member.file_size for member in members) > max(FREE_BYTES, MAX_RATIO * size)


def unpack(bundle: str, folder: str) -> list[str]:
    """Gives the names of the litter that it left out."""
    with open(bundle, "rb") as file:
        if file.read(2) != b"PK" and not bundle.lower().endswith(".zip"):
            raise InputError(f"{bundle} is not a bundle. Name a registry, or a bundle's folder or .zip.")
        try:
            with zipfile.ZipFile(file) as archive:
                members = _members(bundle, archive, file)
                litter = [name for name in members if bundles.is_litter(name)]
                _extract(
                    bundle, archive, {n: m for n, m in members.items() if not bundles.is_litter(n)}, folder
                )
                return litter
        except _MALFORMED as error:
            raise damage(bundle, f"the zip is damaged ({error})") from None


def _members(bundle: str, archive: zipfile.ZipFile, file: BinaryIO) -> dict[str, zipfile.ZipInfo]:
    listing = sorted(archive.infolist(), key=lambda member: member.header_offset)
    if sum(not member.filename.endswith("/") for member in listing) > bundles.MAX_FILES:
        raise damage(bundle, f"the zip holds too many files: over {bundles.MAX_FILES:,}")
    if _is_bomb(listing, os.fstat(file.fileno()).st_size):
        raise damage(bundle, f"the zip would unpack to over {MAX_RATIO} times its size")
    members, seen, end = {}, set(), 0
    for member in listing:
        # Windows PowerShell writes backslashes, and some tools start each name with "./".
        name = member.orig_filename.replace("\\", "/").removeprefix("./")
        if fault := _fault(member, name):
            raise damage(bundle, f"the member {name!r} {fault}")
        # Tools differ in which of two members they unpack, and some file systems ignore case.
        if name.casefold() in seen:
            raise damage(bundle, f"the member {name!r} appears twice")
        seen.add(name.casefold())
        end = _end_of(member, end, file)
        # Opening compares the name that a streaming tool would read with the one checked here.
        archive.open(member).close()
        if name and not name.endswith("/"):
            members[name] = member
    _check_gap(end, archive.start_dir)
    return members


def _fault(member: zipfile.ZipInfo, name: str) -> str:
    if re.search(r"^/|^[A-Za-z]:|(^|/)\.\.(/|$)|\0", name):
        return "would be written outside the bundle"
    if not member.filename:
        return "has no name"
    if stat.S_IFMT(member.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
        return "is a link or a device"
    if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "is encrypted, or packed by another method than deflate"
    extra = member.extra
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        other = extra[9 : 4 + size].decode(errors="replace").replace("\\", "/")
        if kind == _UNICODE_PATH and _ascii_of(other) != _ascii_of(name):
            return "has a second name"
        extra = extra[4 + size :]
    return ""


def _ascii_of(name: str) -> str:
    """The two names may spell other letters in different encodings."""
    return re.sub(r"[^ -~]+", "?", name)


def _end_of(member: zipfile.ZipInfo, previous_end: int, file: BinaryIO) -> int:
    _check_gap(previous_end, member.header_offset)
    file.seek(member.header_offset)
    lengths: tuple[int, int] = _LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size))
    return file.tell() + sum(lengths) + member.compress_size


def _check_gap(end: int, start: int) -> None:
    """A member that the zip's index leaves out would still be unpacked by a streaming tool."""
    if not 0 <= start - end <= _LONGEST_DESCRIPTOR:
        raise zipfile.BadZipFile("its members overlap, or it holds data that its index does not list")


def _extract(bundle: str, archive: zipfile.ZipFile, members: dict[str, zipfile.ZipInfo], folder: str) -> None:
    manifests = [name for name in members if name.rpartition("/")[2] == MANIFEST]
    if not manifests:
        raise damage(bundle, f"{MANIFEST} is missing, so this is no bundle or not a whole one")
    # A zip that was made again from the unpacked bundle has that folder on top.
    top = min(manifests, key=len).removesuffix(MANIFEST)
    if outside := [name for name in members if not name.startswith(top)]:
        raise damage(bundle, f"{outside[0]} was added")
    members = {name.removeprefix(top): member for name, member in members.items()}
    if members[MANIFEST].file_size > bundles.MAX_TEXT_BYTES:
        raise damage(bundle, f"{MANIFEST} is too large")
    with archive.open(members[MANIFEST]) as manifest:
        bundles.read_manifest(bundle, manifest.read(members[MANIFEST].file_size), members)
    if sum(member.file_size for member in members.values()) > shutil.disk_usage(folder).free:
        raise InputError(f"there is no room to unpack {bundle}. Set TMPDIR to a larger disk.")
    for name, member in members.items():
        path = os.path.join(folder, name)
        try:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with archive.open(member) as original, open(path, "xb") as copy:
                shutil.copyfileobj(original, copy, 2**20)
        except (FileExistsError, NotADirectoryError):
            raise damage(bundle, f"{name} is both a file and a folder") from None
