"""Keeping evidence out of records. Records are committed and handed on; evidence may hold anything."""

import re

from msgspec.structs import replace

from crucible.expect.reading import Reading
from crucible.model.claim import Procedure
from crucible.model.measurement import Measurement

# A near miss of the claim's own word stays, and so does the setting that a mend names.
_KEPT = r"""Did you mean .*?['"]\?|\w = "[\w-]+\""""
_QUOTED = re.compile(rf"""{_KEPT}|(?<!\w)b?(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)")""")


def discreet(measurement: Measurement, procedure: Procedure) -> Measurement:
    """Without the cells, lines and names that its problems quote. Only the run itself shows those."""
    if not any(reading.problem for reading in measurement.readings + measurement.control):
        return measurement
    # Its spelling holds all that the thesis wrote, and the names of all the keys that a mend could mention.
    written = repr(procedure)

    def unquote(match: re.Match[str]) -> str:
        quoted = match[1] or match[2]
        return match[0] if not quoted or len(quoted) == 1 or quoted in written else "[withheld]"

    def cleared(readings: tuple[Reading, ...]) -> tuple[Reading, ...]:
        problems = (_QUOTED.sub(unquote, reading.problem) for reading in readings)
        shortened = (re.sub(r"(\[withheld\], )+(?=\[withheld\])", "", problem) for problem in problems)
        return tuple(replace(one, problem=text) for one, text in zip(readings, shortened, strict=True))

    return replace(measurement, readings=cleared(measurement.readings), control=cleared(measurement.control))
