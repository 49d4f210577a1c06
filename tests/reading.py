"""Reading files in this process, as a source would."""

import pytest

from crucible.expect.data import Lacking
from crucible.readers import File, Options, reader_for


class Reading:
    def __init__(self, folder):
        self.folder = folder
        self.count = 0

    def __call__(self, format, *contents, pattern=None):
        """The files are called a, b, c and so on in messages."""
        files = []
        for name, content in zip("abcdef", contents, strict=False):
            self.count += 1
            path = self.folder / str(self.count)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            files.append(File(name, str(path)))
        return reader_for(format)(files, Options(pattern))


def at(node, *keys):
    for key in keys:
        node = node.child(key)
    return node


def cells(node, *keys):
    """A column's values, with None for each empty cell."""
    column = at(node, *keys)
    values = column.values.tolist()
    return (
        values
        if column.empty is None
        else [None if e else v for v, e in zip(values, column.empty, strict=True)]
    )


def lacking(action):
    """What is lacking and why, as one text."""
    with pytest.raises(Lacking) as caught:
        action()
    return f"{caught.value.lacks}: {caught.value.problem}"
