"""1,000 statistical claims over one table, against reading that table and importing the libraries.

Usage: python benchmarks/many_claims.py [ROWS...]
"""

import json
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from harness import CRUCIBLE, side_by_side, timed

CLAIMS = 1000
TASKS = 50
READ = "import numpy, polars, scipy.special; polars.read_csv('rows.csv')"


def write_table(folder: Path, rows: int) -> None:
    draw = np.random.default_rng(rows)
    columns = {
        "id": np.arange(rows),
        "task": np.char.add("task", draw.integers(0, TASKS, rows).astype(str)),
        "old": draw.lognormal(4, 0.5, rows).round(3),
        "new": draw.lognormal(3.9, 0.5, rows).round(3),
        "ok": (draw.random(rows) < 0.9).astype(int),
        "score": draw.random(rows),
    }
    pl.DataFrame(columns).write_csv(folder / "rows.csv")


def many_bounds() -> list[str]:
    """Ten quantities, each against a hundred bounds."""
    quantities = ["rate(r.ok)", "mean(r.score)", "rate(r.new < r.old)", "mean(r.old) - mean(r.new)"]
    quantities += [f"{name}(r.{column})" for name in ("mean", "median", "p95") for column in ("old", "new")]
    return [f"{quantities[i % 10]} >= {(i + 1) / 1001:.4f}" for i in range(CLAIMS)]


def many_quantities() -> list[str]:
    """No two alike: twenty statistics of each of fifty tasks."""
    calls = [
        f"{name}(r.{column}"
        for name in ("mean", "median", "p75", "p90", "p95")
        for column in ("old", "new", "score")
    ]
    calls += ["rate(r.ok", "rate(r.new < r.old", "rate(r.new < 100", "rate(r.old < 100", "mean(r.old - r.new"]
    return [f"{call}, where=r.task == 'task{task}') >= 0.5" for task in range(TASKS) for call in calls]


def write_thesis(path: Path, expectations: list[str]) -> None:
    claims = [{"id": f"c{i}", "text": f"claim c{i}", "expect": text} for i, text in enumerate(expectations)]
    path.write_text(
        json.dumps({"title": path.stem, "sources": {"r": {"file": "rows.csv"}}, "claims": claims})
    )


def main(sizes: list[int]) -> None:
    print(f"{'rows':>10}  {'work':<24}{'seconds':>8}{'MB':>6}{'to Polars':>11}{'to 1 claim':>12}")
    for rows in sizes:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            write_table(folder, rows)
            work = {"imports, Polars reads": partial(timed, [sys.executable, "-c", READ], folder)}
            theses = {
                "1 claim, all columns": ["rate(r.task != 'a' and r.old > r.new and r.ok > r.score) > 0.1"],
                "1,000 on 10 quantities": many_bounds(),
                "1,000, all different": many_quantities(),
            }
            for index, (title, expectations) in enumerate(theses.items()):
                write_thesis(folder / f"t{index}.json", expectations)
                work[title] = partial(timed, [CRUCIBLE, "run", f"t{index}.json"], folder)
            timings = side_by_side(work, rounds=3)
            for title, timing in timings.items():
                bare, one = (timing.seconds / base.seconds for base in list(timings.values())[:2])
                figures = f"{timing.seconds:>8.2f}{timing.megabytes:>6.0f}{bare:>10.2f}x{one:>11.2f}x"
                print(f"{rows:>10,}  {title:<24}{figures}")


if __name__ == "__main__":
    main([int(word) for word in sys.argv[1:]] or [10_000, 1_000_000])
