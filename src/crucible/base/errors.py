"""One error class per exit code. A gate that fails is a result, not an error."""

from collections.abc import Iterable


class CrucibleError(Exception):
    """A failure that the user can mend. Its message names the place and says what to do."""

    exit_code = 2


class InputError(CrucibleError):
    """Bad usage, bad input, or a write that failed."""

    exit_code = 2


class DamageError(CrucibleError):
    """A record or baseline does not verify."""

    exit_code = 3


def nearest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the known names closest to a wrong one; empty where none are known."""
    from difflib import get_close_matches

    names = list(known)
    if close := get_close_matches(word[:200], names[:20_000], n=3):
        return f"Did you mean {' or '.join(map(repr, close))}?"
    more = ", ..." if len(names) > 12 else ""
    return f"Known: {', '.join(map(repr, names[:12]))}{more}." if names else ""


def missing_extra(extra: str, purpose: str) -> InputError:
    return InputError(f"{purpose} needs the '{extra}' extra. Install crucible-claims[{extra}].")
