"""JSON, TOML and YAML as people save them, decoded strictly: no duplicate keys and no rounding."""

import json
from typing import Any

from crucible.base.errors import InputError
from crucible.base.numbers import parse_decimal

EXTENSIONS = {".json": "json", ".toml": "toml", ".yaml": "yaml", ".yml": "yaml"}


def decode_text(data: bytes, name: str) -> str:
    """UTF-8, or what a byte-order mark names."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}, line {line}: the text is not UTF-8. Save the file as UTF-8.") from None


def decode_document(data: bytes, format: str, name: str) -> Any:
    """Plain values. A decimal is a float, or a Decimal where a float would lose digits."""
    text = decode_text(data, name)
    try:
        return _DECODERS[format](text)
    except RecursionError:
        raise InputError(f"{name}: values are nested too deeply. Flatten the document.") from None
    except ValueError as error:
        raise InputError(f"{name} is not valid {format.upper()}: {error}. Mend it and try again.") from None


def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        from collections import Counter

        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        start = f"{pairs[0][0]!r}: {pairs[0][1]!r:.60}"
        raise ValueError(f"the key {key!r} appears twice in the object that starts with {start}")
    return mapping


def _json(text: str) -> Any:
    return json.loads(text, object_pairs_hook=unique_keys, parse_float=parse_decimal)


def _toml(text: str) -> Any:
    import tomllib

    return tomllib.loads(text, parse_float=parse_decimal)


def _yaml(text: str) -> Any:
    from crucible.base.yaml_documents import load_yaml

    return load_yaml(text)


_DECODERS = {"json": _json, "toml": _toml, "yaml": _yaml}
