"""What git says of the work tree."""

import os
from collections.abc import Collection

from crucible.base.errors import InputError
from crucible.base.files import StrPath
from crucible.base.hashing import sha256
from crucible.model.entry import Code
from crucible.registry.layout import DEFAULT_REGISTRY, DOT_FILES, FOLDERS

# A hook or a parent git may have set these for another repository, or to change what patterns mean.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_LITERAL_PATHSPECS")
_BASELINES = "**/*baseline*.json"


def work_tree(folder: StrPath) -> str | None:
    """The top of the work tree that holds the folder, or else the current one."""
    for start in (folder, os.curdir):
        here = os.path.realpath(start)
        while not os.path.exists(os.path.join(here, ".git")) and here != os.path.dirname(here):
            here = os.path.dirname(here)
        if os.path.exists(os.path.join(here, ".git")):
            return here
    return None


def inside(top: str, path: StrPath) -> str | None:
    """The path from the top of a work tree, as git spells it; None where it lies outside."""
    real = os.path.realpath(path)
    if os.path.normcase(real + os.sep).startswith(os.path.normcase(os.path.join(top, ""))):
        return os.path.relpath(real, top).replace(os.sep, "/")
    return None


def git(top: str, *words: str, given: bytes = b"") -> bytes:
    import subprocess

    environment = {key: value for key, value in os.environ.items() if key not in _INHERITED}
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *words]
    try:
        done = subprocess.run(command, cwd=top, input=given, capture_output=True, env=environment)
    except OSError as error:
        raise InputError(f"{top} is in git, but git cannot be run: {error.strerror}. Install it.") from None
    if done.returncode:
        raise InputError(f"git {words[0]} failed in {top}: {os.fsdecode(done.stderr).strip()}")
    return done.stdout


class Tracked:
    """The tracked files as they stand, registries and baselines aside. Committing changes nothing."""

    def __init__(self, top: str, registry: StrPath | None) -> None:
        self.top = top
        paths = ["--", f":(exclude,glob){_BASELINES}", f":(exclude,glob)**/{DEFAULT_REGISTRY}/**"]
        if registry is not None and (home := inside(top, registry)):
            # Only what crucible writes there, in case the registry shares its folder with code.
            own = FOLDERS if home == "." else (*FOLDERS, *DOT_FILES)
            paths += [f":(exclude,literal){home}/{name}" for name in own]
        self.blobs: dict[bytes, bytes] = {}
        unsure = set()
        for row in git(top, "ls-files", "--stage", "-v", "-z", *paths).split(b"\0")[:-1]:
            facts, _, path = row.partition(b"\t")
            tag, _, self.blobs[path], _ = facts.split()
            # Git does not look at a file marked assume-unchanged or skip-worktree.
            if tag != b"H" and (tag != b"S" or os.path.lexists(self._path(path))):
                unsure.add(path)
        indexed = dict(self.blobs)
        options = (
            "--porcelain=v2",
            "--branch",
            "--no-ahead-behind",
            "--untracked-files=no",
            "--no-renames",
            "-z",
        )
        rows = git(top, "status", *options, *paths).split(b"\0")
        changed = {
            row.split(b" ", 8 if row[:1] == b"1" else 10)[-1] for row in rows if row[:1] in (b"1", b"u")
        }
        self._rehash((unsure | changed) & self.blobs.keys())
        head = next(row.split()[2].decode() for row in rows if row.startswith(b"# branch.oid"))
        self.commit = None if head == "(initial)" else head
        self.clean = not changed and indexed == self.blobs

    @property
    def code(self) -> Code:
        listing = b"".join(b"%s %s\0" % (blob, path) for path, blob in sorted(self.blobs.items()))
        return Code(self.commit, sha256(listing), self.clean)

    def differences(self, other: "Tracked") -> set[str]:
        return {self._path(path) for path, _ in self.blobs.items() ^ other.blobs.items()}

    def _path(self, path: bytes) -> str:
        return os.path.normpath(os.path.join(self.top, os.fsdecode(path)))

    def _rehash(self, paths: Collection[bytes]) -> None:
        files = []
        for path in paths:
            here = self._path(path)
            if os.path.islink(here):
                target = os.fsencode(os.readlink(here))
                self.blobs[path] = git(self.top, "hash-object", "--stdin", given=target).strip()
            elif os.path.isfile(here):
                files.append(path)
            elif os.path.exists(os.path.join(here, ".git")):
                submodule = Tracked(here, None).code
                self.blobs[path] = ((submodule.clean and submodule.commit) or submodule.content).encode()
            else:
                del self.blobs[path]
        if files:
            listing = b"".join(b'"%s"\n' % b"".join(b"\\%03o" % byte for byte in path) for path in files)
            hashes = git(self.top, "hash-object", "--stdin-paths", given=listing).split()
            self.blobs.update(zip(files, hashes, strict=True))


def code_of(folder: StrPath, registry: StrPath | None) -> Code | None:
    """None outside a git work tree."""
    top = work_tree(folder)
    return Tracked(top, registry).code if top else None


def baseline_at(ref: str, path: StrPath) -> bytes | None:
    """A baseline as a git ref has it. None where that ref has none yet."""
    top = work_tree(os.path.dirname(os.path.abspath(path)))
    # The last part is not resolved, or a change could point a link at another baseline of the ref.
    folder = inside(top, os.path.dirname(os.path.abspath(path))) if top else None
    if top is None or folder is None:
        raise InputError(f"--against needs git, and {os.fspath(path)} is not in a git work tree.")
    try:
        commit = git(top, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}").decode().strip()
    except InputError:
        shallow = git(top, "rev-parse", "--is-shallow-repository").strip() == b"true"
        branch = ref.removeprefix("origin/")
        raise InputError(
            f"{ref!r} is not in this {'shallow clone' if shallow else 'repository'}. Fetch it with "
            f"`git fetch {'--depth=1 ' * shallow}origin {branch}:refs/remotes/origin/{branch}`, "
            f"then pass --against origin/{branch}."
        ) from None
    name = f"{folder}/{os.path.basename(path)}".removeprefix("./")
    if git(top, "ls-tree", commit, "--", f":(literal){name}"):
        return git(top, "cat-file", "blob", f"{commit}:{name}")
    moved = git(
        top, "diff", "--name-only", "--no-renames", "--diff-filter=DT", commit, "--", f":(glob){_BASELINES}"
    )
    if moved:
        raise InputError(
            f"{ref} has no {name}, but has {os.fsdecode(moved.splitlines()[0])}, which this change removes. "
            "Name that file with --baseline, so that moving a baseline escapes nothing."
        )
    return None
