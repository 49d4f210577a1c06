"""OpenSSH signatures, made and checked by `ssh-keygen -Y` as git does."""

import base64
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from crucible.base.documents import decode_text
from crucible.base.errors import InputError
from crucible.base.files import StrPath, read_input

NAMESPACE = "crucible"
_BINARY_REVOCATIONS = b"SSHKRL\n\0"
_ARMOUR = re.compile(rb"-----BEGIN SSH SIGNATURE-----\n([A-Za-z0-9+/=\n]+)-----END SSH SIGNATURE-----\n")


def installed_at() -> str | None:
    """Never in the current folder, where Windows looks first and which may be a stranger's checkout."""
    name = "ssh-keygen.exe" if os.name == "nt" else "ssh-keygen"
    places = (os.path.join(folder, name) for folder in os.get_exec_path() if os.path.isabs(folder))
    return next(filter(shutil.which, places), None)


def sign(key: StrPath, messages: Sequence[bytes]) -> list[bytes]:
    """`key` is a private key, or a public one that the agent holds. A passphrase is asked for once."""
    key = os.path.expanduser(key)
    if not os.path.exists(key):
        raise InputError(f"there is no key at {key}. Name a private key, or the .pub of one in your agent.")
    with tempfile.TemporaryDirectory(prefix="crucible-") as folder:
        paths = [Path(folder, str(index)) for index in range(len(messages))]
        for path, message in zip(paths, messages, strict=True):
            path.write_bytes(message)
        done = _keygen(["-q", "-Y", "sign", "-f", key, "-n", NAMESPACE, *map(str, paths)], None)
        if done.returncode:
            raise InputError(
                f"ssh-keygen could not sign with {key}: {_complaint(done)}. "
                "Name a private key that only you can read, or the .pub of one that `ssh-add -l` lists."
            )
        return [path.with_suffix(".sig").read_bytes().replace(b"\r\n", b"\n") for path in paths]


def key_of(signature: bytes, message: bytes) -> str | None:
    """The type and fingerprint of the key that signed the message; None for a signature that is false."""
    if not _ARMOUR.fullmatch(signature):
        return None
    done = _with_files(["check-novalidate", "-n", NAMESPACE], {"-s": signature}, message)
    found = re.search(rb"with (\S+) key (SHA256:\S+)", done.stdout)
    return b" ".join(found.groups()).decode() if found and not done.returncode else None


class Signers:
    """An allowed-signers file, and optionally the keys that are revoked."""

    def __init__(self, allowed: StrPath, revoked: StrPath | None = None) -> None:
        self.name = os.fspath(allowed)
        self._lines = _lines_of(read_input(allowed), self.name)
        if not self._lines:
            raise InputError(
                f"{self.name} lists no signer. Write a line of the form: NAME ssh-ed25519 AAAA..."
            )
        if not any(re.search(r"\S\s+\S+\s+AAAA", line) for line in self._lines):
            raise InputError(
                f"{self.name} is not an allowed-signers file. Put the signer's name before the public key: "
                "NAME ssh-ed25519 AAAA..."
            )
        self._revoked = {} if revoked is None else _revocations(revoked)
        _keygen_path()

    def signer(self, signature: bytes, message: bytes, at: datetime | None = None) -> str | None:
        """Who may have made this signature, now or at a proven time. Revocation holds at any time."""
        # Local time, as git passes it: older releases of OpenSSH read no other.
        moment = [f"-Overify-time={at.astimezone():%Y%m%d%H%M%S}"] if at else []
        # A line at a time, as find-principals stops at a key's first line even if that is for git alone.
        for line in self._lines_for(signature):
            files = {"-s": signature, "-f": line.encode() + b"\n"}
            found = _with_files(["find-principals", *moment], files, b"")
            for name in [] if found.returncode else os.fsdecode(found.stdout).splitlines():
                words = ["verify", "-n", NAMESPACE, "-I", name, *moment]
                if not _with_files(words, files | self._revoked, message).returncode:
                    return name
        return None

    def objection(self, signature: bytes, message: bytes) -> str:
        """Why `signer` found nobody."""
        lines = self._lines_for(signature)
        if not lines:
            return f"it is not in {self.name}"
        if self._revoked and _is_revoked(_public_key(signature), self._revoked):
            return "it is revoked"
        said = _with_files(["find-principals"], {"-s": signature, "-f": lines[0].encode() + b"\n"}, message)
        if b"expired" in said.stderr or b"not yet valid" in said.stderr:
            return (
                "it is outside its validity dates, and no trusted timestamp shows that it signed within them"
            )
        return f"{self.name} does not allow it for the namespace {NAMESPACE!r}"

    def _lines_for(self, signature: bytes) -> list[str]:
        kind, key = _public_key(signature).split()
        return [
            line for line in self._lines if key in line or ("-cert-" in kind and "cert-auth" in line.lower())
        ]


def _public_key(signature: bytes) -> str:
    """Of a signature that `key_of` accepted. It follows six bytes of magic and four of version."""
    armour = _ARMOUR.fullmatch(signature)
    assert armour
    key = _ssh_string(base64.b64decode(armour[1])[10:])
    return f"{_ssh_string(key).decode()} {base64.b64encode(key).decode()}"


def _ssh_string(data: bytes) -> bytes:
    return data[4 : 4 + int.from_bytes(data[:4])]


def _lines_of(data: bytes, name: str) -> list[str]:
    lines = (line.strip() for line in decode_text(data, name).split("\n"))
    return [line for line in lines if line and not line.startswith("#")]


def _revocations(path: StrPath) -> dict[str, bytes]:
    """The option that ssh-keygen takes, with a list that it is sure to read whole."""
    data, name = read_input(path), os.fspath(path)
    if data.startswith(_BINARY_REVOCATIONS):
        if _with_files(["-Q", "-l"], {"-f": data}, b"").returncode:
            raise InputError(f"{name} is a damaged revocation list. Make it again with `ssh-keygen -k`.")
        return {"-r": data}
    lines = _lines_of(data, name)
    for line in lines:
        if not re.match(r"\S+\s+AAAA", line) or _with_files(["-l"], {"-f": line.encode()}, b"").returncode:
            raise InputError(
                f"{name}: {line[:40]!r} is not a public key. List one revoked key a line, as in a .pub file, "
                "or make the file with `ssh-keygen -k`."
            )
    return {"-r": "".join(f"{line}\n" for line in lines).encode()} if lines else {}


def _is_revoked(key: str, revoked: dict[str, bytes]) -> bool:
    if not revoked["-r"].startswith(_BINARY_REVOCATIONS):
        return key.split()[1].encode() in revoked["-r"]
    return b"REVOKED" in _with_files(["-Q"], {"-f": revoked["-r"], "--": key.encode()}, b"").stdout


def _with_files(
    words: list[str], files: dict[str, bytes], given: bytes
) -> subprocess.CompletedProcess[bytes]:
    """Each option names a private copy, so that ssh-keygen reads the very bytes that were checked."""
    with tempfile.TemporaryDirectory(prefix="crucible-") as folder:
        command = words[:] if words[0].startswith("-") else ["-Y", *words]
        for index, (option, content) in enumerate(files.items()):
            Path(folder, str(index)).write_bytes(content)
            command += [option, os.path.join(folder, str(index))]
        return _keygen(command, given)


def _keygen(words: list[str], given: bytes | None) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([_keygen_path(), *words], input=given, capture_output=True)


def _keygen_path() -> str:
    if (path := installed_at()) is None:
        raise InputError("signatures need ssh-keygen. Install OpenSSH 8.9 or newer.")
    return path


def _complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    lines = os.fsdecode(done.stderr).strip().splitlines()
    return " ".join(line.strip() for line in lines[-2:]).rstrip(".") or f"exit code {done.returncode}"
