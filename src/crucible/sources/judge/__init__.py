"""The `judge` source: a model, a command or a Python callable rules on the rows of another source."""

from crucible.sources.judge.collect import collect_judge

__all__ = ["collect_judge"]
