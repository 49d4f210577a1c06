"""A drafted thesis as TOML. Advice starts with "##", and a line to uncomment with "#"."""

import re
from collections.abc import Mapping, Sequence

import msgspec
from msgspec import Struct

from crucible.model.source import Source

_HEADER = """\
## Nothing here passes until it is measured. For each claim, either delete it, or:
##   1. uncomment its `expect` and the source that it uses;
##   2. put in your own commands and names (`crucible peek FILE` lists what a report offers);
##   3. give each further figure in its text an expectation too, in a list;
##   4. run `crucible check`.
## A claim's text must stay on its `quoted_in` page, so reword the two together."""
_ADVICE = {
    "bench": "Put the names of your own benchmarks in each `expect` that uses this.",
    "tests": "`failed == 0` lets a skipped test by. `tests.passed == tests.total` does not.",
    "evals": "A row for each case, with a column `correct` that holds 1 or 0.",
    "results": "Figures that you work out, as one JSON object. Add `run` to make the file anew each time.",
}
_FILLER = "an|and|are|as|at|be|by|can|for|has|have|in|is|it|its|of|on|than|that|the|this|to|we|which|with"


class DraftedClaim(Struct, frozen=True):
    id: str
    text: str
    falsification: str
    quoted_in: str
    line: int
    """Where its paragraph starts."""
    expect: str
    """Only suggested: the file has it commented out."""
    from_model: bool


def skeleton(title: str, sources: Mapping[str, Source], claims: Sequence[DraftedClaim]) -> str:
    lines = [_HEADER, "", f"title = {_toml(title)}"]
    for name, source in sources.items():
        lines += ["", f"## {_ADVICE[name]}"] if name in _ADVICE else [""]
        lines.append(f"# [sources.{name}]")
        lines += [f"# {key} = {_toml(value)}" for key, value in msgspec.to_builtins(source).items()]
    for claim in claims:
        lines += [
            "",
            f"## From line {claim.line}{', proposed by the model' * claim.from_model}.",
            "[[claims]]",
        ]
        lines += [
            f"{key} = {_toml(getattr(claim, key))}" for key in ("id", "text", "falsification", "quoted_in")
        ]
        lines.append(f"# expect = {_toml(claim.expect)}")
    return "\n".join(lines) + "\n"


def slug(text: str, start: int) -> str:
    """A few words for an id, from about `start`. It has no figures, so it outlives a change to them."""
    words = list(re.finditer(rf"(?<![\w'’])(?!(?:{_FILLER})\b)[a-z]{{2,20}}\b", text.lower()))
    first = max(0, min(sum(word.start() < start for word in words) - 1, len(words) - 3))
    return "-".join(word[0] for word in words[first : first + 3]) or "claim"


def _toml(value: str | int | dict[str, str | int]) -> str:
    if isinstance(value, int):
        return str(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_toml(item)}" for key, item in value.items()) + "}"
    # A draft may be printed, and a CI runner takes "##[" anywhere in a line for a command.
    return '"' + "".join(map(_escaped, value)).replace("##", r"#\u0023") + '"'


def _escaped(character: str) -> str:
    if character in '"\\':
        return "\\" + character
    return character if character.isprintable() else f"\\U{ord(character):08X}"
