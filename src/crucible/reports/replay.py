"""What `replay` is about to do, and how it came out."""

import json
import posixpath
from collections.abc import Iterator, Sequence

from crucible.model.entry import Entry
from crucible.model.grounds import figures
from crucible.model.judge import Member
from crucible.model.replaying import Comparison, Replay, Replayed, sources_in_order
from crucible.model.source import Source
from crucible.reports import facts
from crucible.reports.text import one_line


def plan(entries: Sequence[Entry]) -> str:
    lines = []
    for entry in entries:
        lines.append(
            f"To replay {entry.seal[:12]} ({entry.thesis.name}) in the current folder, crucible will:"
        )
        for name, source in sources_in_order(entry).items():
            lines += [f"  {_literal(name)}: {action}" for action in _actions(source)]
        if folder := posixpath.dirname(entry.header.path or ""):
            lines.append(f"  (The thesis lay in {folder}/ of its work tree, and its paths start there.)")
    return "\n".join(map(one_line, lines))


def _actions(source: Source) -> Iterator[str]:
    most = source.repeat if isinstance(source.repeat, int) else source.repeat.max
    if source.judge:
        yield from map(_asking, source.judge.members.values())
    if source.run or source.python:
        yield _program(source) + f" (up to {most:,} times)" * (most > 1)
    if source.file:
        yield f"read {_literal(source.file)}"
    yield from (f"hash {_literal(pattern)}" for pattern in source.inputs)


def _asking(member: Member) -> str:
    if member.model:
        return (
            f"send the rows to the model {_literal(member.model)} at {member.endpoint}, "
            "with any key that your environment holds for that address"
        )
    return f"{_program(member)} for each row"


def _program(holder: Source | Member) -> str:
    steps = []
    if holder.run:
        steps.append(f"run {_literal(holder.run) if isinstance(holder.run, str) else json.dumps(holder.run)}")
    if holder.python:
        steps.append(f"import and call {_literal(holder.python)}")
    return ", ".join(steps)


def _literal(text: str) -> str:
    """A line break changes what a shell does, so it is shown as one and never as a space."""
    return text if text.isprintable() else json.dumps(text)


def outcome(replayed: Replayed) -> str:
    lines = [line for one in replayed.replays for line in _replay(one)]
    for entry in replayed.skipped:
        why = "its claims are all stated" if entry.is_assessment else "it is registered and not yet run"
        lines.append(f"not replayed: {entry.thesis.name}, as {why}")
    comparisons = [comparison for one in replayed.replays for comparison in one.comparisons]
    differing = sum(not comparison.same_verdict for comparison in comparisons)
    if differing:
        lines.append(f"replay failed: {differing} of {len(comparisons)} verdict(s) differ")
    else:
        lines.append(f"replay passed: {len(comparisons)} verdict(s) came out as recorded")
    return "\n".join(map(one_line, lines))


def _replay(one: Replay) -> Iterator[str]:
    yield f"replayed {one.entry.seal[:12]} ({one.entry.thesis.name})"
    if one.same_code is False:
        yield f"  the tracked files here are not those that were measured ({facts.code_line(one.entry)})"
    yield from (f"  {file.change} input: {file.name} (source {file.source})" for file in one.inputs)
    width = min(16, max(len(comparison.recorded.claim.id) for comparison in one.comparisons))
    yield from (_comparison(comparison, width) for comparison in one.comparisons)
    if one.stated:
        yield f"  stated, so they cannot be replayed: {', '.join(one.stated)}"


def _comparison(comparison: Comparison, width: int) -> str:
    before, after = comparison.recorded, comparison.replayed
    was, (now, bound) = figures(before)[0] or "no value", figures(after)
    values = was if comparison.same_values else f"{was} -> {now or 'no value'}"
    if comparison.same_verdict:
        return f"  same     {before.claim.id:{width}}  {before.status}  {values}, needs {bound}"
    step = f"  ({after.grounds})" if after.lacks else ""
    change = f"{before.status} -> {after.status}"
    return f"  DIFFERS  {before.claim.id:{width}}  {change}  {values}, needs {bound}{step}"
