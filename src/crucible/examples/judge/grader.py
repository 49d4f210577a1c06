"""A judge that needs no model. Like a model it is fallible: it takes an answer's last number for its result."""

import re
from typing import Any


def grade(question: dict[str, Any]) -> bool:
    row = question["row"]
    right = sum(map(int, re.findall(r"\d+", row["question"])))
    return re.findall(r"\d+", row["answer"])[-1:] == [str(right)]
