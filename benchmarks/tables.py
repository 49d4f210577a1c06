"""Large tables and test reports through `crucible check`, beside a script that computes the same.

Usage: python benchmarks/tables.py [ROWS [ROUNDS]]
"""

import json
import random
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
from harness import CRUCIBLE, Timing, in_process, side_by_side, timed

from crucible.readers import File, Options, reader_for

THESIS = """title = "Evaluation"
[sources.r]
file = "{file}"
units = {{latency = "ms"}}
[[claims]]
text = "It is mostly right"
expect = "rate(r.pred == r.label) >= 80%"
[[claims]]
text = "It answers quickly"
expect = "p95(r.latency) < 60 ms"
"""
SCRIPT = """
import json, sys
import numpy as np, pandas as pd
from scipy import stats
name = sys.argv[1]
if name.endswith("jsonl"):
    rows = pd.read_json(name, lines=True)
else:
    rows = pd.read_csv(name, usecols=["pred", "label", "latency"])
n = len(rows)
right = int((rows.pred == rows.label).sum())
interval = stats.binomtest(right, n).proportion_ci()
ordered = np.sort(rows.latency.to_numpy())
low, high = ordered[stats.binom.ppf([0.025, 0.975], n, 0.95).astype(int)]
print(json.dumps([right / n, np.quantile(ordered, 0.95) / 1000]))
"""
REPORT_THESIS = """title = "Tests"
[sources.t]
file = "report.xml"
format = "junit"
[[claims]]
text = "Few tests fail"
expect = "t.failed / t.total < 2%"
"""


def write_rows(path: Path, count: int) -> None:
    draw = random.Random(count)
    with path.open("w") as file:
        for index in range(count):
            label = draw.choice(["positive", "negative", "neutral"])
            row = {
                "id": f"s{index:07}",
                "task": draw.choice(["mathematics", "code", "reading"]),
                "label": label,
                "pred": label if draw.random() < 0.9 else "unsure",
                "latency": draw.lognormvariate(3, 0.5),
                "n": draw.randrange(1000),
            }
            file.write(json.dumps(row) + "\n")


def write_report(path: Path, count: int) -> None:
    failure = '<failure message="assert 1 == 2">trace</failure>'
    cases = (
        f'<testcase classname="tests.test_{i // 200}" name="test_it[{i}]" time="0.001">'
        f"{failure * (i % 100 == 0)}</testcase>"
        for i in range(count)
    )
    path.write_text(f'<testsuites><testsuite name="pytest">{"".join(cases)}</testsuite></testsuites>')


def check(folder: Path, thesis: str) -> Timing:
    """Into a new registry each time, so that keeping the evidence is timed too."""
    with tempfile.TemporaryDirectory() as registry:
        return timed([CRUCIBLE, "check", thesis, "--registry", registry], folder)


def confirm_same(folder: Path, file: str, script: list[str]) -> None:
    ours = json.loads(subprocess.check_output([CRUCIBLE, "check", f"{file}.toml", "--json"], cwd=folder))
    theirs = json.loads(subprocess.check_output(script, cwd=folder))
    for verdict, expected in zip(ours["verdicts"], theirs, strict=True):
        if abs(verdict["observed"] / expected - 1) > 1e-9:
            raise SystemExit(f"{file}: crucible gives {verdict['observed']}, the script {expected}")


def tables(folder: Path, rows: int, rounds: int) -> None:
    write_rows(folder / "tenth.jsonl", rows // 10)
    write_rows(folder / "rows.jsonl", rows)
    frame = pl.read_ndjson(folder / "rows.jsonl")
    frame.write_csv(folder / "rows.csv")
    frame.write_parquet(folder / "rows.parquet")
    print("file                 rows    MB  check s  peak MB  pandas s  peak MB  speed-up")
    for file in ("tenth.jsonl", "rows.jsonl", "rows.csv", "rows.parquet"):
        (folder / f"{file}.toml").write_text(THESIS.format(file=file))
        # pandas reads Parquet only through a further library, so that file is checked against the CSV.
        script = [sys.executable, "-c", SCRIPT, file.replace(".parquet", ".csv")]
        confirm_same(folder, file, script)
        work = {"check": partial(check, folder, f"{file}.toml")}
        if file != "rows.parquet":
            work["pandas"] = partial(timed, script, folder)
        ours, *others = side_by_side(work, rounds).values()
        count, size = rows // 10 if "tenth" in file else rows, (folder / file).stat().st_size
        line = f"{file:14}{count:11,}{size / 1e6:6.0f}"
        line += f"{ours.seconds:9.2f}{ours.megabytes:9.0f}"
        print(
            line
            + "".join(f"{t.seconds:10.2f}{t.megabytes:9.0f}{t.seconds / ours.seconds:9.1f}x" for t in others)
        )


def reports(folder: Path, cases: int, rounds: int) -> None:
    path = folder / "report.xml"
    (folder / "report.toml").write_text(REPORT_THESIS)
    bare = [sys.executable, "-c", "import xml.etree.ElementTree as E; E.parse('report.xml')"]
    print("\nJUnit cases     reader s  parse s   ratio   check s  process s   ratio")
    for count in (cases // 10, cases):
        write_report(path, count)
        files = [File(path.name, str(path))]
        work = {
            "reader": partial(in_process, lambda f=files: reader_for("junit")(f, Options()).child("failed")),
            "parse": partial(in_process, partial(ElementTree.parse, path)),
            "check": partial(check, folder, "report.toml"),
            "process": partial(timed, bare, folder),
        }
        reader, parse, whole, process = (timing.seconds for timing in side_by_side(work, rounds).values())
        inside = f"{count:<14,}{reader:10.2f}{parse:9.2f}{reader / parse:7.1f}x"
        print(f"{inside}{whole:10.2f}{process:11.2f}{whole / process:7.1f}x")


def main(rows: int = 1_000_000, rounds: int = 7) -> None:
    with tempfile.TemporaryDirectory() as name:
        tables(Path(name), rows, rounds)
        reports(Path(name), rows // 5, rounds)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
