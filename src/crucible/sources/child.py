"""The script that calls a `module:function` in a child process: child.py TARGET VALUE_FILE < ARGUMENTS.

The value travels in a file, so the function may print. Nothing of crucible is imported here.
"""

import dataclasses
import importlib
import json
import os
import re
import sys
import traceback
from collections.abc import Coroutine, Iterable, Mapping, Set
from decimal import Decimal
from typing import Any

NOT_FOUND = 127
# The json module writes no Decimal, so one travels as marked text whose quotes are then taken off.
_DIGITS = os.urandom(8).hex()
# Taken now, because Python 3.15 deletes `__file__` before it calls the exception hook.
_PLUMBING = (__file__, importlib.__file__, "<frozen ")


def plain(value: Any) -> Any:
    """The value in the types that JSON has."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Decimal) and value.is_finite():
        return f"{_DIGITS}{value}"
    if hasattr(value, "columns") and hasattr(value, "to_dict"):  # a Polars or pandas table
        return plain(value.to_dicts() if hasattr(value, "to_dicts") else value.to_dict("records"))
    if hasattr(value, "_asdict"):
        return plain(value._asdict())
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return plain(dataclasses.asdict(value))
    if isinstance(value, Mapping):
        mapping = {plain(key): plain(item) for key, item in value.items()}
        if len(mapping) < len(value):
            raise TypeError("two keys of one dict are the same in JSON")
        return mapping
    if hasattr(value, "isoformat"):
        return value.isoformat()
    if getattr(getattr(value, "dtype", None), "kind", "") in ("m", "M"):
        raise TypeError("a NumPy time would lose its unit as a number")
    if hasattr(value, "tolist") and type(listed := value.tolist()) is not type(value):  # NumPy and its kin
        return plain(listed)
    if hasattr(value, "__float__"):
        return float(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes | bytearray | Set):
        return [plain(item) for item in value]
    raise TypeError(f"JSON has no {type(value).__name__}")


def show(kind: type[BaseException], error: BaseException, frames: object) -> None:
    """An exception with only the user's frames."""
    shown = traceback.TracebackException.from_exception(error)
    shown.stack[:] = [frame for frame in shown.stack if not frame.filename.startswith(_PLUMBING)]
    sys.stderr.writelines(shown.format())


def main(target: str, value_file: str) -> None:
    arguments = json.loads(sys.stdin.buffer.read())
    module, _, name = target.partition(":")
    del sys.argv[1:]
    sys.path.insert(0, os.getcwd())
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    try:
        function: Any = importlib.import_module(module)
        for part in name.split("."):
            function = getattr(function, part)
    except (Exception, SystemExit) as error:
        show(type(error), error, None)
        sys.exit(NOT_FOUND)
    value = function(*arguments)
    if isinstance(value, Coroutine):
        import asyncio

        value = asyncio.run(value)
    advice = "Return a number, a list of numbers or rows, or a dict."
    if value is None:
        sys.exit(f"{target} returned nothing. {advice}")
    try:
        text = re.sub(f'"{_DIGITS}([^"]*)"', r"\1", json.dumps(plain(value)))
    except TypeError as error:
        sys.exit(f"The value of {target} cannot be kept: {error}. {advice}")
    with open(value_file, "w", encoding="ascii") as file:
        file.write(text)


if __name__ == "__main__":
    sys.excepthook = show
    main(*sys.argv[1:])
