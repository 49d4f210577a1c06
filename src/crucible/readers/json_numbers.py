"""Many JSON scalars at once, exactly, at the speed of a parser that knows only floats."""

from typing import Any

import msgspec

from crucible.base.numbers import parse_decimal

_decode = msgspec.json.Decoder().decode
_decode_exactly = msgspec.json.Decoder(float_hook=parse_decimal).decode
_encode = msgspec.json.Encoder().encode


def scalars_in(listed: bytes) -> list[Any]:
    """The values of a JSON array. Raises ValueError where it is none."""
    try:
        values: list[Any] = _decode(listed)
    except msgspec.ValidationError:
        return list(_decode_exactly(listed))
    # A float that is spelled back as it was written stands for just that decimal.
    spelled = _encode(values)
    if spelled == listed:
        return values
    written = listed[1:-1].split(b",")
    if len(written) != len(values):
        return list(_decode_exactly(listed))
    for row, (before, after) in enumerate(zip(written, spelled[1:-1].split(b","), strict=False)):
        if (
            before != after
            and type(values[row]) is float
            and (len(before) > 15 or not abs(values[row]) > 1e-300)
        ):
            values[row] = parse_decimal(before.decode())
    return values
