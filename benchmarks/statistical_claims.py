"""1,000 statistical claims over one table, beside importing the libraries and reading that table.

python benchmarks/statistical_claims.py [--rounds 5]
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from harness import CRUCIBLE, side_by_side, timed

CLAIMS = 1000
KINDS = (
    "mean(t.old) < {bound}",
    "quantile(t.old, {share}) < {bound}",
    "rate(t.ok == 1) > {share}",
    "mean(t.old) / mean(t.new) > {bound}",
    "median(t.old) - median(t.new) > {share}",
)
READ = "import numpy, polars, scipy.special; polars.read_csv('table.csv')"


def prepare(folder: Path, rows: int) -> None:
    random = np.random.default_rng(0)
    old = random.lognormal(size=rows)
    columns = {"old": old, "new": old * random.uniform(0.8, 1, rows), "ok": (old < 3).astype(int)}
    pl.DataFrame(columns).write_csv(folder / "table.csv", float_precision=6)
    shares = [(number + 1) / (CLAIMS + 24) for number in range(CLAIMS)]
    claims = [
        {"text": f"claim {number}", "expect": KINDS[number % len(KINDS)].format(share=share, bound=1 + share)}
        for number, share in enumerate(shares)
    ]
    thesis = {"title": "Many claims", "sources": {"t": {"file": "table.csv"}}, "claims": claims}
    (folder / "thesis.json").write_text(json.dumps(thesis))


def compare(rows: int, rounds: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        prepare(Path(folder), rows)
        work = {
            "read": lambda: timed([sys.executable, "-c", READ], folder),
            "run": lambda: timed([CRUCIBLE, "run", "thesis.json"], folder),
        }
        read, run = (timing.seconds for timing in side_by_side(work, rounds).values())
    return f"| {rows:,} | {read:.2f} s | {run:.2f} s | {run / read:.1f}x |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    print("| Rows | Import and read | crucible run | Ratio |\n| --: | --: | --: | --: |")
    for count in 2_000, 100_000, 1_000_000:
        print(compare(count, options.rounds), flush=True)
