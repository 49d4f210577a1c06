"""Records to hand over, and what a forger does to a bundle."""

import shutil

from forging import digest

import crucible


def measure(project, value=1, **thesis):
    """Seal one measured claim, which holds for a value under 2, and one more source beside it."""
    project.write("d.json", {"v": value})
    project.write("e.json", {"w": 7})
    sources = {"s": {"file": "d.json"}, "t": {"file": "e.json"}}
    return crucible.run(
        project.measured(sources, {"low": "s.v < 2", "other": "t.w > 0"}, **thesis)
    ).assessments[0]


def remake_manifest(bundle):
    paths = sorted(path.relative_to(bundle).as_posix() for path in bundle.rglob("*") if path.is_file())
    listed = [path for path in paths if path not in ("SHA256SUMS", ".gitattributes")]
    rows = (f"{digest((bundle / path).read_bytes())}  {path}\n" for path in listed)
    (bundle / "SHA256SUMS").write_bytes("".join(rows).encode())


def fork(registry, left, right):
    """Do two things from the same start, and join their files as a git merge would."""
    start, side = registry.with_name("start"), registry.with_name("side")
    shutil.copytree(registry, start)
    first = left()
    registry.rename(side)
    start.rename(registry)
    second = right()
    shutil.copytree(side, registry, dirs_exist_ok=True)
    shutil.rmtree(side)
    return first, second


def told(result):
    """What the command prints for a verification."""
    from crucible.reports.terminal import Screen
    from crucible.reports.verification import verified

    return "\n".join(verified(Screen(), result))
