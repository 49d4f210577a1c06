"""Which sentences make a claim that a measurement could refute."""

import re

from crucible.prose.figures import Figure, figures
from crucible.prose.sentences import Sentence

_BETTER = (
    r"faster|quicker|slower|smaller|lighter|cheaper|(?:more|less) (?:[\w-]+[ -])?(?:accurate|efficient"
    r"|compact|performant|memory|ram|cpu|overhead)|(?:better|higher|lower) (?:\w+ )?(?:performance|accuracy"
    r"|throughput|latency|overhead|compression|memory|recall|precision)"
)
_COMPARISON = re.compile(
    rf"\b(?:{_BETTER})\b(?:(?! rather| other)[^.;:]){{0,60}} (?:than|compared (?:to|with))\b"
    r"(?! (?:[\d.]+|you|ever|expected|necessary|needed)\b)"
    r"|\bout-?perform(?:s|ing|ed)?\b|\bas (?:fast|accurate|quick) as (?!possible|you|it can)"
    rf"|\b(?:magnitude|times) (?:{_BETTER})\b"
)
_SIZED = re.compile(r"\b(?:smaller|lighter)\b")
_ARTIFACT = re.compile(
    r"\b(?:wheel|package|binary|binaries|bundle|library|model|image|footprint|install|download|output|index"
    r"|size|memory|disk|build)"
)
# A time, size or share in such a sentence is a setting or an instruction.
_SETTING = re.compile(
    r"\b(?:defaults?|time-? ?outs?|times out|configur\w+|set(?:s|ting)?(?! of)|options?|parameters?"
    r"|arguments?|flags?|intervals?|limit(?:s|ed)?|expir\w+|retr(?:y|ies|ied)|wait\w*"
    r"|sleep\w*|thresholds?|allow\w*"
    r"|for example|for instance|e\.g|suppose|recommend\w*|please|you(?:'ll| will| can| may| must| need)"
    r"|must be|assuming|this measures|accepts?|specif(?:y|ies|ied))\b|^(?:if|once|when|use"
    r"|try|note that|see)\b"
)
_RESULT = re.compile(
    r"\b(?:takes?|took|taking|finish\w*|complet\w+|starts?|start-?up|boots?|loads?|runs?|latency|overhead"
    r"|respon\w+|uses?|using|consum\w+|requires?|needs?|weigh\w*|size[sd]?|footprint"
    r"|memory|ram|disk|only|just"
    r"|tiny|small\w*|light\w*|fast\w*|gzip\w*|minified|drops?|reduc\w+|wheel|binary|bundle|install)\b"
)
_QUALITY = re.compile(
    r"accura|cover|pass|correct|precision|recall|score|\bf1\b|\brates?\b|error|succe|uptime|availab|annotated"
    r"|typed|performance|quality|speed|memory|\bcpu|conform|detect|solv|\bwins?\b|\btests?\b|\bsize|retain"
)


def promises(text: str) -> list[Figure]:
    """The figures of a sentence, its inline code aside."""
    return figures(_without_code(text))


def is_checkable(sentence: Sentence) -> bool:
    text = _without_code(sentence.text)
    lower = text.lower()
    if text.endswith("?") or len(re.findall(r"[^\W\d_]{2,}", text)) < (1 if sentence.stands_alone else 3):
        return False
    return compares(lower) or any(_is_result(figure, lower) for figure in figures(text))


def compares(lower: str) -> bool:
    """Whether the sentence ranks one thing against another in a way that can be measured."""
    found = _COMPARISON.search(lower)
    return bool(found and (not _SIZED.match(found[0]) or _ARTIFACT.search(lower) or "faster" in lower))


def _is_result(figure: Figure, lower: str) -> bool:
    if figure.kind in ("factor", "points"):
        return True
    if figure.kind == "count":
        return figure.high == 0 and figure.noun in ("failures", "errors", "allocations", "warnings")
    if figure.kind == "share":
        is_score = re.search(r"accura|coverage|\bpass(?:es|ed|ing)?\b(?! (?:a|an|the|in|code)\b)", lower)
        is_part = figure.noun == "of" and figure.low < 1 and "%" in figure.text and figure.is_limit
        return bool(is_score or ((is_part or _QUALITY.search(lower)) and not _SETTING.search(lower)))
    if _SETTING.search(lower):
        return False
    is_duration = figure.kind == "time" and figure.side == "most"
    is_labelled = bool(re.fullmatch(rf"[^:]+: ~?{re.escape(figure.text.lower())}\.?", lower))
    return (
        is_labelled or figure.kind == "rate" or figure.is_limit or is_duration or bool(_RESULT.search(lower))
    )


def _without_code(text: str) -> str:
    return re.sub(r"`[^`]*`|https?://\S+", "code", text)
