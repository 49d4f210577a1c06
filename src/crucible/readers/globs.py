"""Picking tests and files by name."""

import re
from collections.abc import Callable
from fnmatch import translate


def matcher(glob: str) -> Callable[[str], object]:
    """Only * and ? are special, because the names of tests and of routes' files hold brackets."""
    literal = glob.replace("[", "[[]")
    # As in .gitignore, "**/" also stands for no folder at all.
    spellings = dict.fromkeys((literal, literal.replace("**/", "")))
    return re.compile("|".join(map(translate, spellings))).match
