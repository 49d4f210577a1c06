"""What collecting a source produced. Records hold these; the raw bytes are kept apart, by digest."""

from typing import Annotated

from msgspec import Meta, Struct

Digest = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]


class Platform(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The kind of machine, and nothing that names the machine itself."""

    system: str
    machine: str
    python: str = ""
    cpu: str = ""
    cores: int = 0


class EvidenceFile(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    """Relative to the thesis's folder, with forward slashes; or "{out}", "{out}/..." or "stdout"."""
    sha256: Digest
    size: int


class Run(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """One run of a command, or the one reading of a plain `file` source."""

    files: tuple[EvidenceFile, ...] = ()
    """Kept whatever the exit code; measuring decides whether that code allows reading them."""
    exit_code: int | None = None
    """None for a plain file, and for a command that was not found, was killed or timed out."""
    duration: float | None = None
    problem: str = ""
    """Why there are no files to read, and what to do. Never error output or an absolute path."""


class Evidence(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    runs: tuple[Run, ...] = ()
    inputs: tuple[EvidenceFile, ...] = ()
    """Sealed by digest only."""
    problem: str = ""
    """Why nothing of this source may be used, such as a missing input or a part that was not handed in."""
    platform: Platform | None = None
