"""Where a sentence spells an amount, in digits or in words, and what that amount is in base units."""

import re
from collections.abc import Iterator
from fractions import Fraction

from msgspec import Struct

from crucible.expect.units import SIZES, TIMES

_SMALL = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven")
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_NUMBERS = {word: value for value, word in enumerate(_SMALL)} | {"twelve": 12, "fifteen": 15}
_NUMBERS |= {word: 10 * value for value, word in enumerate(_TENS, 2)}
_SCALES = {"hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9, "k": 1000, "m": 10**6}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10, "hundredth": 100}
_MULTIPLES = {"twice": 2, "doubl": 2, "tripl": 3, "quadrupl": 4, "halv": 2}

_SECONDS = TIMES | {"µs": TIMES["us"], "μs": TIMES["us"]}
_SECONDS |= {
    word + plural: TIMES[name]
    for name, words in {
        "ns": ("nanosecond", "nsec"),
        "us": ("microsecond", "usec"),
        "ms": ("millisecond", "msec"),
        "s": ("second", "sec"),
        "min": ("minute", "min"),
        "h": ("hour", "hr"),
    }.items()
    for word in words
    for plural in ("", "s")
}
_BYTES = {name.lower(): scale for name, scale in SIZES.items()}
_BYTES |= {
    f"{prefix}byte{plural}": Fraction(1000**power)
    for power, prefix in enumerate(("", "kilo", "mega", "giga", "tera"))
    for plural in ("", "s")
}
_PER_SECOND = ("rps", "qps", "tps", "fps", "iops")

# A pattern that ignores case takes these for ASCII letters, and `lower` does not.
_LOOK_ALIKES = str.maketrans("İıſ", "Iis")
_DIGITS = r"(?:[0-9]{1,3}(?:[, _][0-9]{3}){1,6}(?:\.[0-9]{1,30})?|[0-9]{0,30}[.,]?[0-9]{1,30})(?![0-9])"
_SPELLED = rf"(?:(?:{'|'.join(_TENS)})[- ](?:{'|'.join(_SMALL[1:10])})|{'|'.join(_NUMBERS)})(?=fold|\b)"
_NUMBER = rf"(?:{_DIGITS}(?:e[-+]?[0-9]{{1,2}}\b)?|{_SPELLED})"
_SCALE = r"(?:[ ](?:hundred|thousand|million|billion)|k|(?-i:M))(?=x?\b|fold)"
_AMOUNT = rf"""(?ix) (?<![\w.,/^$€£\#@]) (?:
      (?P<all> all|every|each|whole|entire|no ) \b
    | (?P<multiple> twice | (?:doubl|tripl|quadrupl|halv)(?:e[sd]?|ing) ) \b
    | (?: (?P<orders> an|{_NUMBER} ) [ ] )? (?P<magnitude> orders?[ -]of[ -]magnitude )
    | (?P<parts> (?:a|{_NUMBER})[ -] )? (?P<part> {"|".join(_PARTS)} ) s? \b (?![ ](?:of[ ])?an?[ ])
    | (?P<some> [0-9]{{1,9}}(?:\.[0-9]{{1,9}})?|{_SPELLED} )
      (?:[ ]out[ ]of[ ]|[ ]in[ ]|/) (?P<of> {_NUMBER}(?:{_SCALE})? ) \b
    | (?: (?P<one> sub-?|half[ ]an?[ ]|an?[ ] ) (?=[a-z]*(?:second|minute|hour|byte)\b)
        | (?P<low> {_NUMBER}(?:{_SCALE})? | (?:a[ ])?(?:hundred|thousand|million)(?=fold|\b)
                 | (?:hundred|thousand)s[ ]of(?=[ ]times) )
          (?: (?:[x×%]|[ ]?[a-zµ]{{1,3}})?? (?:[ ]?[-–][ ]?|[ ]to[ ]|(?P<and>[ ]and[ ]))
              (?P<high> {_NUMBER}(?:{_SCALE})? ) )?
          (?![.,][0-9]) (?P<plus> \+ )? [ -]?
      ) (?P<unit> % | × | per[ ]?cent(?:age)?(?:[ ]points?)?\b | [^\W\d_]+\b (?!') )?
)"""
_PER = r"(?i)(?: [a-z]+){0,2}?(?: ?/ ?| per | an? | each | every )(second|sec|s|minute|min|hour|hr|h)\b"
_REST_OF_TIME = r"(?: and)? ([0-9]{1,2}) ?([a-z]+)\b"


class Amount(Struct, frozen=True):
    start: int
    end: int
    unit: str
    """x, %, points, a dimension such as s or B/s, all for "every", or "" for a bare number."""
    low: Fraction
    high: Fraction
    """Differs from `low` for a range such as 2-5x."""
    implied: str = ""
    """The side that the spelling itself gives: least for 10+ and most for sub-second."""
    out_of: Fraction | None = None
    """The 5 of "4 out of 5"."""


def amounts(text: str) -> Iterator[Amount]:
    text, position = text.translate(_LOOK_ALIKES), 0
    while found := re.compile(_AMOUNT).search(text, position):
        if found["and"] and not text[: found.start()].lower().endswith("between "):
            found = re.compile(_AMOUNT).match(text, found.start(), found.start("and")) or found
        amount = _in_words(found) if not (found["low"] or found["one"]) else _with_unit(found, text)
        position = amount.end if amount else found.start() + 1
        if amount:
            yield amount


def unit_named(word: str) -> tuple[Fraction, str] | None:
    """The scale and the dimension of a unit, as prose or the name of a field spells it."""
    if word in _SECONDS:
        return _SECONDS[word], "s"
    if word in _BYTES:
        return _BYTES[word], "B"
    return (Fraction(1), "ops/s") if word in _PER_SECOND else None


def _in_words(found: re.Match[str]) -> Amount | None:
    if found["all"]:
        unit, value = "all", Fraction(1)
    elif word := (found["multiple"] or "").lower():
        unit, value = "x", Fraction(next(n for stem, n in _MULTIPLES.items() if word.startswith(stem)))
    elif found["magnitude"]:
        unit, value = "x", Fraction(10 ** min(int(_number(found["orders"] or "an")), 30))
    elif part := (found["part"] or "").lower():
        if part != "half" and not found["parts"]:
            return None
        unit, value = "%", _number((found["parts"] or "a ")[:-1]) / _PARTS[part]
    elif 0 < _number(found["some"]) <= _number(found["of"]):
        value = _number(found["some"]) / _number(found["of"])
        return Amount(found.start(), found.end(), "%", value, value, out_of=_number(found["of"]))
    else:
        return None
    return Amount(found.start(), found.end(), unit, value, value)


def _with_unit(found: re.Match[str], text: str) -> Amount | None:
    one, word = (found["one"] or "").lower(), (found["unit"] or "").lower()
    low = _number(found["low"]) if found["low"] else Fraction(1, 2 if one.startswith("half") else 1)
    high = _number(found["high"]) if found["high"] else low
    if high < low:
        return None
    end, scale, unit = found.end(), Fraction(1), ""
    if word in ("x", "×", "times", "fold"):
        unit = "x"
    elif word in ("%", "percent", "per cent"):
        scale, unit = Fraction(1, 100), "%"
    elif word in ("pp", "point", "points", "pts") or word.endswith((" point", " points")):
        scale, unit = Fraction(1, 100), "points"
    # 7B counts parameters, and 1990s is no time.
    elif (named := unit_named(word)) and not re.fullmatch(r"[0-9.]+B|(19|20)[0-9]0s|.*\dS", found[0]):
        scale, unit = named
    else:
        end = found.end("plus" if found["plus"] else "high" if found["high"] else "low")
        if one or text[end : end + 1].isalnum():
            return None
    if unit in ("", "B") and (per := re.compile(_PER).match(text, end)):
        end, scale, unit = per.end(), scale / _SECONDS[per[1].lower()], f"{unit or 'ops'}/s"
    rest = re.compile(_REST_OF_TIME).match(text, end) if unit == "s" and low == high else None
    if rest and _SECONDS.get(rest[2], scale) < scale:
        low = high = low + int(rest[1]) * _SECONDS[rest[2]] / scale
        end = rest.end()
    is_open = found["plus"] or text[end : end + 1] == "+"
    implied = "least" if is_open else "most" if one.startswith("sub") else ""
    return Amount(found.start(), end, unit, low * scale, high * scale, implied)


def _number(text: str) -> Fraction:
    text = text.lower().removesuffix("s of")
    if scaled := re.fullmatch(r"(.*?) ?(hundred|thousand|million|billion|(?<=[0-9])[km])", text):
        return _number(scaled[1] or "a") * _SCALES[scaled[2]]
    if not re.search("[0-9]", text):
        return Fraction(sum(_NUMBERS.get(word, 1) for word in re.split("[- ]", text)))
    return Fraction(re.sub(r"(?<=[0-9])(?<!^0)[, _](?=[0-9]{3}(?![0-9]))|[ _]", "", text).replace(",", "."))
