"""Reading users' files, and writing so that a crash leaves the old file or the new one, whole."""

import os
import stat
from contextlib import suppress

from crucible.base.errors import InputError

StrPath = str | os.PathLike[str]

MAX_INPUT_BYTES = 256 * 2**20
_INPUT_EXTENSIONS = (".toml", ".json", ".jsonl", ".yaml", ".yml", ".csv", ".tsv", ".py")


def read_input(path: StrPath) -> bytes:
    try:
        with open(path, "rb") as file:
            too_large = os.fstat(file.fileno()).st_size > MAX_INPUT_BYTES
            data = b"" if too_large else file.read(MAX_INPUT_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {os.fspath(path)}: {cause}. Check the path.") from None
    if too_large or len(data) > MAX_INPUT_BYTES:
        raise InputError(f"{os.fspath(path)} is over the limit of {MAX_INPUT_BYTES >> 20} MiB. Split it.")
    return data


def write_durably(path: StrPath, data: bytes) -> None:
    """Once this returns, the file survives a power cut. Folders are made as needed."""
    folder = os.path.dirname(os.path.abspath(path))
    temporary = os.path.join(folder, f".tmp-{os.urandom(8).hex()}")
    try:
        make_folder(folder)
        with open(temporary, "xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, path)
        sync_folder(folder)
    except OSError as error:
        raise write_failed(path, error) from None
    finally:
        with suppress(OSError):
            os.unlink(temporary)


def write_output(path: StrPath, data: bytes) -> None:
    """Write a file that the user named, which may be a link or a device such as /dev/stdout."""
    try:
        if os.path.exists(path) and not stat.S_ISREG(os.stat(path).st_mode):
            with open(path, "wb") as file:
                file.write(data)
            return
    except OSError as error:
        raise write_failed(path, error) from None
    write_durably(os.path.realpath(path) if os.path.islink(path) else path, data)


def refuse_input_as_output(path: StrPath | None) -> None:
    """`run --report thesis.json` is an easy slip, and would cost the thesis."""
    if path is not None and os.fspath(path).lower().endswith(_INPUT_EXTENSIONS) and os.path.isfile(path):
        raise InputError(
            f"{os.fspath(path)} looks like an input, so no report replaces it. Name a .md or .html file."
        )


def write_failed(path: StrPath, error: OSError) -> InputError:
    return InputError(
        f"cannot write {os.fspath(path)}: {error.strerror or error}. "
        "Check that the place can be written to and has room, then try again."
    )


def make_folder(path: str) -> None:
    if not os.path.isdir(path):
        parent = os.path.dirname(os.path.abspath(path))
        if parent != path:
            make_folder(parent)
        os.makedirs(path, exist_ok=True)
        sync_folder(parent)


def sync_folder(path: str) -> None:
    # Windows cannot open a folder, and journals its renames anyway.
    if os.name != "nt":
        sync_file(path)


def sync_file(path: str) -> None:
    descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
