"""Every command through each interface: small, then with ten times the claims, or ten times the history.

Usage: python benchmarks/commands.py [CLAIMS RUNS]
"""

import asyncio
import itertools
import json
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path
from statistics import median

from harness import CRUCIBLE, in_process, timed
from mcp import Client, StdioServerParameters
from records import grow, write_measurements, write_thesis

import crucible

TRIES = 3
_NUMBERS = itertools.count()


def fresh(suffix=""):
    return f"out-{next(_NUMBERS)}{suffix}"


# For each command: its argument, and its options. A function among the values gives a new path each time.
COMMANDS = {
    "draft": (["README.md"], {"out": lambda: fresh(".toml")}),
    "peek": ("rows.json", {}),
    "steelman": ("t.json", {}),
    "register": ("t.json", {}),
    "run": ("t.json", {"measurements": "m.json"}),
    "check": ("t.json", {"measurements": "m.json"}),
    "ci": (".crucible", {}),
    "refine": (".crucible", {}),
    "drift": (".crucible", {}),
    "log": (".crucible", {"limit": 20}),
    "verify": (".crucible", {}),
    "report": (".crucible", {"out": lambda: fresh(".html")}),
    "export": (".crucible", {"out": lambda: fresh(".json")}),
    "sign": (".crucible", {"key": "key"}),
    "bundle": (".crucible", {"out": lambda: fresh(".zip")}),
    "merge": (".crucible", {"registry": fresh}),
    "collect": ("measured.json", {"out": fresh}),
    "replay": ("measured", {"yes": True}),
}
MCP_ARGUMENT = {"draft": "documents", "peek": "file", "verify": "record"}
MCP_ARGUMENT |= dict.fromkeys(("steelman", "register", "check"), "thesis")
MCP_ARGUMENT |= dict.fromkeys(("drift", "log", "report"), "registry")


def options_of(name):
    return {key: value() if callable(value) else value for key, value in COMMANDS[name][1].items()}


def by_command(name):
    argument = COMMANDS[name][0]
    words = [f"--{key}" + f"={value}" * (value is not True) for key, value in options_of(name).items()]
    return timed([CRUCIBLE, name, *([argument] if isinstance(argument, str) else argument), *words])


def by_python(name):
    return in_process(lambda: getattr(crucible, name)(COMMANDS[name][0], **options_of(name))).seconds


async def by_mcp():
    seconds = {name: [] for name in MCP_ARGUMENT}
    async with Client(StdioServerParameters(command=CRUCIBLE, args=["mcp"], cwd=Path.cwd())) as client:
        for name in [*MCP_ARGUMENT] * TRIES:
            start = time.perf_counter()
            result = await client.call_tool(name, {MCP_ARGUMENT[name]: COMMANDS[name][0], **options_of(name)})
            seconds[name].append(time.perf_counter() - start)
            assert not result.is_error, result
    return {name: median(found) for name, found in seconds.items()}


def prepare(claims, runs):
    write_measurements(Path("m.json"), claims)
    grow(write_thesis(Path("t.json"), claims), Path(".crucible"), claims, range(runs - 1, -1, -1))
    Path("README.md").write_text("".join(f"Part {i} starts in under {i + 1} ms.\n\n" for i in range(claims)))
    Path("rows.json").write_text(json.dumps({f"v{i}": i for i in range(claims)}))
    measured = [{"text": f"v{i} is small", "expect": f"s.v{i} <= {i}"} for i in range(claims)]
    thesis = {"title": "Measured", "sources": {"s": {"file": "rows.json"}}, "claims": measured}
    Path("measured.json").write_text(json.dumps(thesis))
    crucible.run("measured.json", registry="measured")
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "key"], check=True)


def table(claims, runs):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        prepare(claims, runs)
        served = asyncio.run(by_mcp())
        print(f"\n{claims:,} claims, {runs:,} runs\n{'':10}{'command':>9}{'MB':>5}{'Python':>9}{'MCP':>9}")
        for name in COMMANDS:
            seconds, megabytes = map(median, zip(*(by_command(name) for _ in range(TRIES)), strict=True))
            python = median(by_python(name) for _ in range(TRIES))
            mcp = f"{served[name]:9.3f}" if name in served else ""
            print(f"{name:10}{seconds:9.3f}{megabytes:5.0f}{python:9.3f}{mcp}", flush=True)
        print(f"the HTML page: {max(path.stat().st_size for path in Path().glob('*.html')) / 1e6:.2f} MB")


if __name__ == "__main__":
    for size in (
        [tuple(map(int, sys.argv[1:]))] if sys.argv[1:] else [(3, 20), (100, 200), (1000, 200), (100, 2000)]
    ):
        table(*size)
