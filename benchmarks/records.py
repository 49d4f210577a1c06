"""Whole processes beside crucible-bench, with durable writes on. `--json FILE` keeps the figures."""

import argparse
import itertools
import json
import os
import random
import shutil
import subprocess
import tempfile
from pathlib import Path
from unittest import mock

from harness import RIVAL, ROOT, Timing, installed, side_by_side, timed

import crucible

HISTORY, LONG_HISTORY, CLAIMS, LARGE = 2_000, 20_000, 50, 10_000

# Its command's entry point in one process, on a log that is emptied each time and put together at the end:
# started 2,000 times on a growing log, it would take a quarter of an hour.
_RIVAL_HISTORY = """
import contextlib, importlib.metadata, io, pathlib, sys
(main,) = importlib.metadata.entry_points(group="console_scripts", name="crucible")
log, rows = pathlib.Path(sys.argv[2], "assessments.jsonl"), []
for path in sys.argv[3:]:
    with contextlib.redirect_stdout(io.StringIO()):
        assert not main.load()(["assess", sys.argv[1], "--measurements", path, "--registry", sys.argv[2]])
    rows.append(log.read_bytes())
    log.unlink()
log.write_bytes(b"".join(rows))
"""


def write_thesis(path: Path, claims: int) -> Path:
    """Every other claim leaves its tolerance to be pinned, which is the dearer case."""
    rows = [
        {"id": f"c{i}", "text": f"endpoint {i} answers in time", "falsification": f"endpoint {i} is too slow"}
        | ({"tolerance": 0.5} if i % 2 else {})
        for i in range(claims)
    ]
    path.write_text(json.dumps({"title": f"Service with {claims} endpoints", "claims": rows}))
    return path


def measurements(claims: int, seed: int) -> dict[str, object]:
    draw = random.Random(seed)
    rows = [
        {"claim": f"c{i}", "deviation": draw.uniform(0, 0.6 if seed else 0.5), "tolerance": 0.5}
        | {"method": "probe", "evidence": [f"{draw.randrange(10**6)} requests"]}
        for i in range(claims)
    ]
    return {"measurements": rows}


def write_measurements(path: Path, claims: int, seed: int = 0) -> Path:
    path.write_text(json.dumps(measurements(claims, seed)))
    return path


def grow(thesis: Path, registry: Path, claims: int, seeds: range) -> None:
    """Only setting up, so it does not wait for the disk."""
    with mock.patch("os.fsync", int):
        for seed in seeds:
            crucible.run(thesis, measurements=measurements(claims, seed), registry=registry)
    os.sync()


def measure_all(folder: Path, tools: dict[str, str]) -> dict[str, dict[str, Timing]]:
    fresh = (folder / f"fresh-{number}" for number in itertools.count())
    results = {}
    for name, claims, rounds in (("run_small", 3, 41), ("run_large", LARGE, 3)):
        thesis, given = write_thesis(folder / "t.json", claims), write_measurements(folder / "m.json", claims)
        words = ["run", thesis, "--measurements", given, "--registry"]
        work = {tool: lambda c=c, w=words: timed([c, *w, next(fresh)], folder) for tool, c in tools.items()}
        results[name] = side_by_side(work, rounds)

    thesis, given = write_thesis(folder / "t.json", CLAIMS), write_measurements(folder / "m.json", CLAIMS)
    seeds = range(HISTORY - 1, -1, -1)
    grow(thesis, folder / "ours", CLAIMS, seeds)
    files = [write_measurements(folder / f"m{seed}.json", CLAIMS, seed) for seed in seeds]
    python = Path(tools["rival"]).with_name("python")
    subprocess.run([python, "-c", _RIVAL_HISTORY, thesis, folder / "rival", *files], check=True)
    shutil.copytree(folder / "ours", folder / "long")
    grow(thesis, folder / "long", CLAIMS, range(LONG_HISTORY - HISTORY - 1, -1, -1))

    recheck = {
        "ours": lambda: timed([tools["ours"], "verify", "ours"], folder),
        "rival": lambda: timed([tools["rival"], "verdicts", "rival", "--verify"], folder),
        "long": lambda: timed([tools["ours"], "verify", "long"], folder),
        "import": lambda: timed([tools["ours"], "import", "rival", "--registry", next(fresh)], folder),
    }
    results["verify"] = side_by_side(recheck, 3)
    results["import"] = {"ours": results["verify"].pop("import"), "rival": results["verify"]["rival"]}
    tools = tools | {"long": tools["ours"]}
    for tool, command in tools.items():
        timed([command, "ci", tool, "--write-baseline", f"{tool}.json"], folder)
    gate = {
        t: lambda t=t, c=c: timed([c, "ci", t, "--baseline", f"{t}.json"], folder) for t, c in tools.items()
    }
    results["ci"] = side_by_side(gate, 15)
    words = ["run", thesis, "--measurements", given, "--registry"]
    results["run_again"] = side_by_side(
        {t: lambda t=t, c=c: timed([c, *words, t], folder) for t, c in tools.items()}, 15
    )
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        tools = {"ours": installed(folder / "a", ROOT), "rival": installed(folder / "b", RIVAL)}
        results = measure_all(folder, tools)
    figures = {}
    print(f"{'work':10} {'crucible':>18} {'crucible-bench':>18} {'ratio':>7} {'10x the history':>18}")
    for work, timings in results.items():
        ratio = timings["rival"].seconds / timings["ours"].seconds
        cells = [f"{t.seconds:8.3f} s {t.megabytes:4.0f} MB" for t in timings.values()]
        print(f"{work:10} {cells[0]} {cells[1]} {ratio:6.2f}x {''.join(cells[2:])}")
        figures[work] = {"ratio": ratio} | {tool: timing._asdict() for tool, timing in timings.items()}
    if arguments.json:
        arguments.json.write_text(json.dumps(figures))


if __name__ == "__main__":
    main()
