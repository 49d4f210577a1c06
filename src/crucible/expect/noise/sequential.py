"""When `repeat = {max = N}` looks at its claims, and how much of the error rate each look may spend."""

from math import sqrt

FIRST_LOOK = 5


def looks(maximum: int) -> list[int]:
    """Run counts that double from 5 and end at the maximum."""
    counts: list[int] = []
    runs = FIRST_LOOK
    # A look just short of the last would spend error rate and save few runs.
    while runs < maximum and (not counts or 3 * runs <= 2 * maximum):
        counts.append(runs)
        runs *= 2
    return [*counts, maximum]


def alpha_at(runs: int, maximum: int, alpha: float) -> float:
    """The error rate for the look after `runs` runs. The looks' rates add up to `alpha`.

    Early looks get less, because skew misleads most on few runs and a clear claim passes anyway.
    """
    counts = looks(maximum)
    look = next((count for count in counts if count >= runs), maximum)
    return alpha * (sqrt(look) / sum(map(sqrt, counts)))
