"""Users' text stays text: it cannot move the cursor, start a line, or give a CI runner an order."""

import re


def one_line(text: str) -> str:
    if not text.isprintable():
        text = "".join(
            c if c.isprintable() or c in "\u200c\u200d" else ascii(c)[1:-1] for c in " ".join(text.split())
        )
    # The older form of a GitHub or Azure runner's command counts anywhere in a line.
    return re.sub(r"##(?=\[|vso\[)", "# #", text) if "##" in text else text


def printable(text: str) -> str:
    """As `one_line`, for a message whose own line breaks and indents matter."""
    lines = (line if line.isprintable() else line.expandtabs() for line in text.splitlines())
    indented = (line[: len(line) - len(line.lstrip(" "))] + one_line(line.lstrip(" ")) for line in lines)
    return "\n".join(re.sub(r"^(\s*):(?=:)", r"\1: ", line) for line in indented)
