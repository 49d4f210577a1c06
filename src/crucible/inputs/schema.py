"""Checking a user's document against a Struct, with errors that name the place and the mend."""

import os
import re
from collections.abc import Mapping
from math import isfinite
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta

from crucible.base.documents import EXTENSIONS, decode_document
from crucible.base.errors import InputError, nearest
from crucible.base.files import StrPath, read_input
from crucible.base.numbers import Number, is_number, stored

T = TypeVar("T")

Written = Annotated[Any, Meta(extra_json_schema={"type": ["number", "null"]})]
"""A number that must reach `number` just as it was written; as a float it would be rounded."""

_WORDS = {
    "str": "text",
    "int": "a whole number",
    "float": "a number",
    "decimal": "a number",
    "bool": "true or false",
}
_WORDS |= {"array": "a list", "object": "a table of keys", "null": "nothing"}


def load_document(given: StrPath | Mapping[str, Any], what: str) -> tuple[Any, str]:
    """The values of a file, or of a mapping given in its place, and the name that messages use."""
    if isinstance(given, Mapping):
        return dict(given), f"the {what}"
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"the {what} is a {type(given).__name__}. Pass a path or a mapping.")
    name = os.fspath(given)
    data = read_input(name)
    format = EXTENSIONS.get(os.path.splitext(name)[1].lower())
    if format is None:
        raise InputError(f"{name}: the extension does not tell the format. Use {', '.join(EXTENSIONS)}.")
    return decode_document(data, format, name), name


def convert(document: Any, shape: type[T], name: str, place: str = "") -> T:
    try:
        # Only encoding shows half of a surrogate pair, which could never be hashed or stored.
        msgspec.json.encode(document, enc_hook=str)
        return msgspec.convert(document, shape)
    except msgspec.ValidationError as error:
        fault, _, path = str(error).partition(" - at `")
        path = path.rpartition("$")[2].rstrip("`")
        spot = (place + path).lstrip(".")
        raise InputError(f"{name}{', ' * bool(spot)}{spot}: {_explain(fault, shape, path)}") from None
    except UnicodeEncodeError as error:
        text = ascii(error.object[max(0, error.start - 30) : error.end])
        raise InputError(f"{name}: the text {text} ends in half a character. Remove that escape.") from None
    except (TypeError, RecursionError):
        raise InputError(
            f"{name}: a key is not text, or values are nested too deeply. Simplify it."
        ) from None


def number(value: object, place: str, key: str) -> Number | None:
    if value is None or (type(value) is float and isfinite(value)):
        return value
    if not is_number(value):
        raise InputError(
            f"{place}{key}: found {value!r:.40} where a number belongs. Write one, without quotes."
        )
    return stored(value)  # type: ignore[arg-type]


def _explain(fault: str, shape: type, path: str) -> str:
    if match := re.fullmatch("Object contains unknown field `(.*)`", fault, re.DOTALL):
        return f"unknown key {match[1]!r}. {nearest(match[1], _keys_at(shape, path))}"
    if match := re.fullmatch("Object missing required field `(.*)`", fault):
        return f"the key {match[1]!r} is missing. Add it."
    if match := re.fullmatch("Expected `(.*)`, got `(.*)`", fault):
        kinds = [kind for kind in match[1].split(" | ") if kind != "null"]
        wanted = " or ".join(_WORDS.get(kind, kind) for kind in kinds)
        mend = "Put it in quotes" if "str" in kinds and match[2] in ("int", "float", "bool") else "Change it"
        return f"found {_WORDS.get(match[2], match[2])} where {wanted} belongs. {mend}."
    if fault.startswith("Invalid enum value"):
        choices = " or ".join(
            repr(value) for kind in _types_at(shape, path) for value in getattr(kind, "values", ())
        )
        return f"{fault.removeprefix('Invalid enum value ')} is not allowed. Write {choices}."
    if match := re.fullmatch(r"Expected `\w+` (?:of )?(.*)", fault):
        mend = "For 95%, write 0.95" if path.endswith("confidence") else "Change it"
        return f"it must be {match[1].replace('length', 'of length')}. {mend}."
    return f"{fault.rstrip('.')}."


def _keys_at(shape: type, path: str) -> list[str]:
    return [field.encode_name for kind in _types_at(shape, path) for field in getattr(kind, "fields", ())]


def _types_at(shape: type, path: str) -> list[Any]:
    kinds = _alternatives(msgspec.inspect.type_info(shape))
    for key in re.findall(r"\.(\w+)|\[[^]]*\]", path):
        inner = [
            field.type for kind in kinds for field in getattr(kind, "fields", ()) if field.encode_name == key
        ]
        inner += [
            getattr(kind, part)
            for kind in kinds
            for part in ("item_type", "value_type")
            if hasattr(kind, part)
        ]
        kinds = [alternative for kind in inner for alternative in _alternatives(kind)]
    return kinds


def _alternatives(kind: Any) -> list[Any]:
    if isinstance(kind, msgspec.inspect.Metadata):
        return _alternatives(kind.type)
    if isinstance(kind, msgspec.inspect.UnionType):
        return [alternative for member in kind.types for alternative in _alternatives(member)]
    return [kind]
