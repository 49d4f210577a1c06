"""How often each interval gives a false MATCH, and how often it confirms a claim that is clearly true.

    python benchmarks/calibration.py [--trials N] [--only WORDS]

Prints the table of docs/noise.md. Each cell is "false MATCH / power" in percent, each for the worse of the
two directions. False MATCH has the truth exactly on the bound. Power has the bound 4 standard deviations
of the estimate away from the truth. Exits 1 if a cell that is promised goes above 5%.
"""

import argparse
import zlib
from collections.abc import Callable, Iterator
from math import exp, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr, ndtri

from crucible.expect.data import Lacking, Reported, Summary
from crucible.expect.noise.interval import Interval
from crucible.expect.noise.intervals import difference, ratio, single
from crucible.expect.noise.sample import Floats, Sample, Statistic
from crucible.expect.noise.sequential import alpha_at, looks
from crucible.expect.noise.summaries import Summarised

ALPHA = 0.05
SIZES = (10, 30, 200)
CLEAR = 4

Random = np.random.Generator


class Data(NamedTuple):
    """Values as a rising function of standard normal draws, so that any of them can be made dependent."""

    shape: Callable[[Floats], Floats]
    mean: float
    binary: bool = False

    def truth(self, q: float | None) -> float:
        return self.mean if q is None else float(self.shape(ndtri(q)))

    def other(self) -> "Data":
        """What it is compared with. Steadier, because between equals the skew would cancel."""
        if self.binary:
            return passes(0.9 * self.mean)
        return Data(lambda z: (self.shape(z) + 2 * self.mean) / 6, self.mean / 2)


def passes(rate: float) -> Data:
    return Data(lambda z: (z > ndtri(1 - rate)).astype(float), rate, binary=True)


def log_normal(sigma: float) -> Data:
    return Data(lambda z: np.exp(sigma * z), exp(sigma**2 / 2))


PROMISED = {
    "normal": [Data(lambda z: 5 + z, 5)],
    "exponential": [Data(lambda z: -log_ndtr(-z), 1)],
    "log-normal 0.5": [log_normal(0.5)],
    "0/1": [passes(0.85), passes(0.5), passes(0.98)],
}
HEAVY = {"log-normal 1": [log_normal(1)], "log-normal 2": [log_normal(2)]}

Trial = tuple[float, list[Interval]]
"""The truth, and the interval at each look."""


class Case(NamedTuple):
    name: str
    q: float | None = None
    compare: str = ""
    """"difference" or "ratio"; empty for one statistic."""
    paired: bool = False
    rows: str = "independent"
    """Or "clusters", "serial", "drift", "sequential" or "summary"."""

    @property
    def promised(self) -> bool:
        return self.rows != "drift"

    def fits(self, data: Data) -> bool:
        return not data.binary or (self.q is None and self.rows not in ("serial", "drift"))

    def trial(self, random: Random, data: Data, n: int) -> Trial:
        # Cluster sizes run from 1 to about 20, and half of the variance lies between clusters.
        clusters = np.repeat(np.arange(n), random.geometric(0.2, n)) if self.rows == "clusters" else None
        first, second = (self._normals(random, n, clusters) for _ in range(2))
        if self.paired:
            second = 0.8 * first + 0.6 * second
        other = data.other()
        a, b = data.shape(first), other.shape(second)
        one, two = data.truth(self.q), other.truth(self.q)
        truth = {"": one, "difference": one - two, "ratio": one / two}[self.compare]
        if self.rows == "sequential":
            steps = [(runs, alpha_at(runs, n, ALPHA)) for runs in looks(n)]
        else:
            steps = [(len(a), ALPHA)]
        return truth, [self._interval(a[:rows], b[:rows], clusters, alpha) for rows, alpha in steps]

    def _normals(self, random: Random, n: int, clusters: Floats | None) -> Floats:
        if clusters is not None:
            return (random.normal(size=n)[clusters] + random.normal(size=len(clusters))) / sqrt(2)
        draws = random.normal(size=n)
        if self.rows in ("serial", "drift"):
            # The correlation falls to 1/e over a hundredth of the run, or over a tenth for drift.
            keep = exp(-(100 if self.rows == "serial" else 10) / n)
            for row in range(1, n):
                draws[row] = keep * draws[row - 1] + sqrt(1 - keep**2) * draws[row]
        return draws

    def _interval(self, a: Floats, b: Floats, clusters: Floats | None, alpha: float) -> Interval:
        if self.rows == "summary":
            mean = Reported(float(a.mean()), float(a.std(ddof=1)) / sqrt(len(a)))
            return single(
                Summarised(Summary({"mean": mean}, n=len(a), binary=Sample(a).binary), "mean"), alpha
            )
        serial = self.rows in ("serial", "drift")
        one, other = (Statistic(Sample(values, clusters, serial), self.q) for values in (a, b))
        if not self.compare:
            return single(one, alpha)
        try:
            return (ratio if self.compare == "ratio" else difference)(one, other, alpha, paired=self.paired)
        except Lacking:
            return Interval(np.nan)


CASES = [
    Case("mean, rate"),
    Case("median", 0.5),
    Case("p95", 0.95),
    Case("tool's summary", rows="summary"),
    Case("difference of means", compare="difference"),
    Case("ratio of means", compare="ratio"),
    Case("difference of medians", 0.5, "difference"),
    Case("ratio of medians", 0.5, "ratio"),
    Case("paired difference of means", None, "difference", paired=True),
    Case("paired ratio of means", None, "ratio", paired=True),
    Case("paired difference of medians", 0.5, "difference", paired=True),
    Case("paired ratio of medians", 0.5, "ratio", paired=True),
    Case("paired difference of p95", 0.95, "difference", paired=True),
    Case("clustered mean", rows="clusters"),
    Case("clustered median", 0.5, rows="clusters"),
    Case("clustered p95", 0.95, rows="clusters"),
    Case("clustered paired difference", None, "difference", paired=True, rows="clusters"),
    Case("clustered paired ratio", None, "ratio", paired=True, rows="clusters"),
    Case("clustered paired medians", 0.5, "difference", paired=True, rows="clusters"),
    Case("serial mean", rows="serial"),
    Case("serial median", 0.5, rows="serial"),
    Case("serial p95", 0.95, rows="serial"),
    Case("sequential mean", rows="sequential"),
    Case("sequential median", 0.5, rows="sequential"),
    Case("sequential ratio of means", None, "ratio", rows="sequential"),
    Case("serial mean, slow drift", rows="drift"),
]


def rates(case: Case, data: Data, n: int, trials: int) -> tuple[float, float]:
    """False MATCH and power, each in its worse direction."""
    random = np.random.default_rng(zlib.crc32(f"{case.name} {data.mean:.6f} {n}".encode()))
    estimates, ends = [], []
    for _ in range(trials):
        truth, intervals = case.trial(random, data, n)
        estimates.append(intervals[-1].estimate)
        ends.append([(each.low, each.high) for each in intervals])
    low, high = np.moveaxis(np.array(ends), 2, 0)

    def shown(bound: float, side: int) -> float:
        """How often the first look that decides puts the truth on this side of the bound."""
        sides = (low > bound).astype(int) - (high < bound)
        return float(np.mean(sides[np.arange(trials), (sides != 0).argmax(axis=1)] == side))

    clear = CLEAR * float(np.nanstd(estimates))
    return max(shown(truth, 1), shown(truth, -1)), min(shown(truth - clear, 1), shown(truth + clear, -1))


def cells(
    case: Case, n: int, trials: int, columns: dict[str, list[Data]]
) -> Iterator[tuple[float, float] | None]:
    """Of several kinds of data in a column: the worst false MATCH, and the power on the first."""
    for kinds in columns.values():
        found = [rates(case, data, n, trials) for data in kinds if case.fits(data)]
        yield (max(false for false, _ in found), found[0][1]) if found else None


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--trials", type=int, default=4000)
    parser.add_argument("--only", default="", help="only the methods whose name holds these words")
    options = parser.parse_args()
    columns = PROMISED | HEAVY
    print("| Method | n |", " | ".join(columns), "|\n| --- | --: |" + " --: |" * len(columns))
    worst = 0.0
    for case in (case for case in CASES if options.only in case.name):
        for n in SIZES:
            row = list(cells(case, n, options.trials, columns))
            if case.promised:
                worst = max(worst, *(cell[0] for cell in row[: len(PROMISED)] if cell))
            print(
                f"| {case.name if n == SIZES[0] else ''} | {n} |",
                " | ".join(map(_spelled, row)),
                "|",
                flush=True,
            )
    print(f"\nWorst false MATCH where 5% is promised: {worst:.1%}, over {options.trials} trials a cell.")
    return int(worst > ALPHA)


def _spelled(cell: tuple[float, float] | None) -> str:
    if cell is None:
        return ""
    false = f"{100 * cell[0]:.1f}"
    return f"{f'**{false}**' if cell[0] > ALPHA else false} / {100 * cell[1]:.0f}"


if __name__ == "__main__":
    raise SystemExit(main())
