"""A judge that needs no model, and errs as one would: it takes the last number for the result."""

import re
from typing import Any


def grade(question: dict[str, Any]) -> bool:
    row = question["row"]
    right = sum(map(int, re.findall(r"\d+", row["question"])))
    return re.findall(r"\d+", row["answer"])[-1:] == [str(right)]
