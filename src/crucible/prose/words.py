"""The English around a figure, as patterns over lower-case text.

A pattern that ends in `$` is for the words before a figure. One that starts with a space is for those after.
They are left as text, so that a check pays to compile only the few that its claims reach.
"""

import re

_FIGURE_STEMS = (
    "all every each twice doubl tripl quadrupl hal magnitude third quarter fifth tenth hundred thousand "
    "million times fold cent second minute hour byte zero whole entire fail than least most "
    "under factor points"
)


def may_hold_figure(text: str) -> bool:
    """A quick look, which spares most claims the cost of compiling the pattern for amounts."""
    lower = text.lower()
    has_stem = any(stem in lower for stem in (*_FIGURE_STEMS.split(), "out of"))
    return has_stem or bool(re.search(r"(?<!\w)[0-9]", text))


CLAUSE_END = r"[,;.!?] |\b(?:and|but|while|whereas|yet) "

# Limits
ROUGHLY = (
    r"(?:\b(?:about|around|approx\.?|approximately|roughly|nearly|almost|like|close to|circa|some) |[~≈] ?)$"
)
LIMIT = (
    r"(?:(?P<least>\b(?:at least|(?:more|greater|higher|larger|bigger|longer) than|over|above|upwards of"
    r"|exceed(?:s|ing)?|in excess of|(?:a )?minimum(?: of)?) |(?:>=?|≥) ?)"
    r"|\b(?:at most|(?:less|fewer|lower|smaller|shorter) than|under|below|within"
    r"|(?:a )?max(?:imum)?(?: of)?) |(?:<=?|≤) ?|\bsub-)(?:an? )?$"
)
STRICTLY = r"(?:\b(?:than|over|above|under|below) |[<>] ?)$"
TRAILING_LIMIT = (
    r" (?:(?P<least>or (?:more|higher|greater|above|longer)|at least)"
    r"|or (?:less|fewer|lower|below|under)|at most)\b(?! [0-9])"
)
SPEED_LIMIT = r"\b(?:(?P<least>slower|worse)|faster|quicker) than $"
DENIED_GAP = r"(?:\b(?:never|not)|n't)\b"
DENIAL = r"(?:\b(?:never|not|cannot)|n't|^no(?:ne|thing)?)(?: [\w-]+){0,4} $|\bno $"
NEGATION = r"\b(?:no|none|not|never|without|rarely|seldom|few|fewer)\b|n't|% of"

# Figures that describe the setting, not the result
BASELINE = (
    r"(?:\b(?:from|vs\.?|versus|instead of|rather than|compared (?:to|with)|(?:^"
    r"|(?<=\())was|previously|formerly"
    r"|used to \w+|against|plus or minus)(?: [\w-]+'s)? |(?:±|\+/?-) ?)$"
)
RANGES_FROM = r"\b(?:rang(?:e|es|ing)|var(?:y|ies)|anywhere) from $"
_OF_SOME = (
    r"(?:-| | of )(?:(?!(?:per|for|on|in|to|at|with|and|or|when|of|a|the|each|after|before)\b)[\w-]+ )?"
)
INPUT = {
    "time": (
        rf"{_OF_SOME}(?:audio|video|clips?|data|time-?outs?|windows?|intervals?|warm-?ups?"
        r"|deadlines?|ago)\b"
    ),
    "size": (
        rf"{_OF_SOME}(?:files?|inputs?|documents?|payloads?|corpus|data ?sets?|data|json|csv|xml|text|logs?"
        r"|messages?|chunks?|blocks?|buffers?|machines?|laptops?|strings?|arrays?|records?|keys?|pages?)"
        r"\b(?! size)"
    ),
    "rate": rf"{_OF_SOME}(?:links?|load|networks?|connections?|disks?)\b",
}
SPENT = r"\b(?:in|(?:latency|start-?up)(?: is| of|:)?|weighs) $"
SUBJECT = r"\b([a-z]+) (?:is|are|of|stays) $"
_GIVEN = r"\b(?:every|each|per|after|(?:time-?out|window|interval|deadline|load)s? (?:of|is)) $"
_HANDLES = r"\b(?:on|for|given|(?:pars|process|read|handl|load|sort|compress|scan|hash|encod|decod)\w*)"
_OF_INPUTS = (
    rf"(?:^|{_HANDLES} (?:\w+ )?)(?:files|inputs?|documents|payloads|data ?sets"
    r"|messages)(?: of| up to| of up to)? $"
)
INPUT_BEFORE = {
    "time": _GIVEN,
    "size": rf"{_GIVEN}|{_HANDLES}(?: an?| up to)? $|{_OF_INPUTS}",
    "rate": rf"{_GIVEN}|\b(?:at|under) a $",
    "count": r"\b(?:on|for|given|across|python|version|node|go|rust|java) $",
}
NO_SHARE = (
    r"[ -](?:confidence|credible|ci\b|intervals?|percentile|quantile|significance|sample|load|split)"
    r"| (?:pure|python|rust|go|javascript|typescript|free|open|local|offline|private|sure)\b"
    r"(?! [a-z]*(?:test|cover))"
)
NO_SHARE_BEFORE = r"\b(?:confidence(?: level)?(?: of|:)?|top|bottom|first|last|slowest|fastest) $"

# Factors and changes
MEASURE = (
    r"\b(?:speed|throughput|performance|memory|ram|time|runtime|size|latency|costs?|space|footprint|rate"
    r"|bandwidth|cpu|accuracy|capacity|allocations|tokens|errors|usage|storage|price)\b"
)
_UP = (
    "faster|quicker|more|higher|larger|bigger|longer|greater|better|heavier|speed-? ?ups?|improvements?"
    "|increases?|gains?|boosts?|overhead|growth"
)
_DOWN = (
    "slower|less|fewer|lower|smaller|shorter|cheaper|lighter|leaner|worse|reductions?|decreases?|savings?"
    "|drops?|slow-?downs?|regressions?"
)
_GOES_DOWN = r"(?:reduc|cut|sav|shr[iau]nk|lower|decreas|drop|fall|fell|slow|trim)"
_OF_WHAT = r"(?: (?!(?:of|and|or|on|in|with|for|at|but|is)\b)[\w-]+)?"
SCALED_THING = rf"(?: [\w'-]+){{0,2}} {MEASURE}"
COMPARED = (
    rf"{_OF_WHAT} (?:{_UP}|{_DOWN})\b| (?:as|the|that of|what|compression|wins?|advantage"
    rf"|lead)\b|{_OF_WHAT} {MEASURE}"
)
BY_FACTOR = rf"\b(?:by(?: up to)?|(?:{_UP}|{_DOWN}|ratio)(?: of| is|:)?|outperforms \w+) $"
FACTOR_IN_FRONT = r"(?<!\w)[x×](?!86|64)([0-9.]+)(?= (?:faster|quicker|smaller|less|speed-?up)\b)"
FACTOR_OF = r"\b(?:factor|speed-?up) of $"
CAPPED = r"\b(?:within|at most|no more than|less than|under) a factor of $"
CHANGE = rf"{_OF_WHAT} (?:{_UP}|{_DOWN})\b"
CHANGE_BEFORE = (
    rf"\b(?:by|(?:{_UP}|{_DOWN})(?: of| is| stays| remains|:)?|saves?|saving|adds?|cuts?)"
    r"(?: \w+ly| just| up to)? $"
    r"|\b(?:cuts?|cutting)\b.* in $"
)
DOWN = rf"{_OF_WHAT} (?:{_DOWN})\b"
DOWN_BEFORE = rf"\b(?:{_GOES_DOWN}|(?:{_DOWN})\b)"
COST = (
    rf"{_OF_WHAT} (?:slower|larger|bigger|longer|heavier|worse|overhead|slow-?down|increase|growth)\b"
    r"| as (?:long|slow|large|big|much|many)\b"
    r"|(?: more| the| higher)? (?:memory|ram|time|size|space|cost|latency|cpu)\b(?! (?:red|sav|impr|eff))"
)
GAIN = r" (?:less|fewer|lower|smaller|faster|cheaper|more [\w]+[ -]efficient)\b"
COST_BEFORE = r"\b(?:overhead|slow-?down|slower|slows?|adds?|costs|grows|increases|takes|uses|needs)\b"
PART_OF_MEASURE = rf" as |(?: of)?(?: [\w'-]+){{0,2}} {MEASURE}"
PART_OF_WHOLE = r" (?:of|the|all)\b|(?: [a-z]+)? [a-z]+s\b"

# Shares
ALL_PASS = (
    r"(?: [\w,-]+){0,4} (?:tests?|suite|cases?|checks?|examples?|specs?|vectors?|proofs?|doctests?)"
    r"(?: (?:in|of|from)(?: [\w-]+){1,4})?(?: still| now| must| should)? "
    r"(?:pass(?:es|ed|ing)?|succeeds?|(?:is|are) (?:green|passing))\b"
)
NONE_FAIL = r" (?:\w+ )?tests? fail(?:s|ed)?\b| (?:failing|failed) tests\b"
PASSES = r"\bpass(?:es|ed|ing) $"
EXCEPT = r" (?:but|except|save|other than|apart from|arguments|options)\b"
_SCORES = r"(?:accuracy|precision|recall|f1|auc|score|coverage|rate|agreement|kappa)"
SCORE = rf" {_SCORES}\b"
SCORE_OF = rf"\b{_SCORES}s?(?: of| is| stays|:| =)? $"
CONDITION = (
    r" (?:the |of the |as many |more )?(?:sparsity|cores|threads|workers|machines|gpus"
    r"|data|input|noise|dropout"
    r"|utili[sz]ation|occupancy|capacity|zoom|resolution|(?:packet|message) loss|traffic|training)\b"
)
LARGER_INPUT = (
    r" (?:the|as many|as much) (?:history|rows|data|input|load|files|records|users|work)"
    r" (?:do|does|is|are|takes?|costs?|needs?|uses?|slows?|makes?|adds?)\b"
)
GOOD_SHARE = (
    r"accura|pass|cover|correct|succe|score|recall|precis|uptime|availab|\bhit|right|agree|solve|compatib"
    r"|\bwins?\b|complian|conform"
)
BAD_SHARE = r"\b(?:err|fail|false|wrong|miss|los[st]|flak|crash|incorrect|hallucinat|refus|time-?out|uses)"
CATCHES = r"catch|detect|find|prevent|recover|fix|block|flag|eliminat|remov|free|without"
