"""YAML 1.2 with exact decimals, dates left as text, and a limit on what aliases expand to."""

from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import YAMLError

from crucible.base.numbers import parse_decimal

MAX_ALIASED_VALUES = 1_000_000


class _Constructor(SafeConstructor):
    def exact_float(self, node: Any) -> object:
        return parse_decimal(node.value.lower().replace(".inf", "inf").replace(".nan", "nan"))


_Constructor.add_constructor("tag:yaml.org,2002:float", _Constructor.exact_float)
_Constructor.add_constructor("tag:yaml.org,2002:timestamp", _Constructor.construct_yaml_str)


def load_yaml(text: str) -> Any:
    """Raises ValueError, as the other decoders do."""
    loader = YAML(typ="safe", pure=True)
    loader.Constructor = _Constructor
    try:
        document = loader.load(text)
    except (YAMLError, TypeError, AssertionError, LookupError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"line {mark.line + 1}, column {mark.column + 1}: " if mark else ""
        raise ValueError(place + str(getattr(error, "problem", None) or error)) from None
    _refuse_expansion(document, len(text) + MAX_ALIASED_VALUES)
    return document


def _refuse_expansion(document: object, budget: int) -> None:
    pending = [document]
    while pending:
        value = pending.pop()
        if isinstance(value, dict | list):
            budget -= len(value)
            if budget < 0:
                raise ValueError(f"its aliases expand to more than {MAX_ALIASED_VALUES:,} values")
            pending.extend(value.values() if isinstance(value, dict) else value)
