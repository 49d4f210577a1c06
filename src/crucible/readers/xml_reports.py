"""XML with no entities of its own, since those can expand without bound or name other files."""

from contextlib import suppress
from xml.etree.ElementTree import Element, ParseError, fromstring
from xml.parsers import expat

from crucible.expect.data import Lacking
from crucible.readers import File
from crucible.readers.files import bytes_in, empty_file, unreadable, wrong_format


class _PrologEnded(Exception):
    pass


def refuse_entities(data: bytes, file: File) -> None:
    """Reads no further than the first element, after which nothing can be declared."""

    def declared(*_: object) -> None:
        problem = f"{file.name} declares XML entities, which are not read."
        raise Lacking("measurement", f"{problem} Remove its <!DOCTYPE>, or write the file anew.")

    def started(*_: object) -> None:
        raise _PrologEnded

    parser = expat.ParserCreate()
    parser.EntityDeclHandler = declared
    parser.StartElementHandler = started
    with suppress(_PrologEnded, expat.ExpatError, ValueError, LookupError):
        parser.Parse(data, True)


def root_of(file: File, format: str, tags: tuple[str, ...]) -> Element:
    """The root element, which must be one of `tags`. Namespaces are taken off."""
    data = bytes_in(file)
    # A command's output may start with an empty line, which XML forbids before its declaration.
    start = data if data[1:2] == b"\0" else data.lstrip()
    if not start:
        raise empty_file(file)
    refuse_entities(start, file)
    try:
        root = fromstring(start)
    except (ParseError, ValueError, LookupError) as error:
        problem = f"{file.name} is not valid XML: {error}. If it was cut short, run its tool again."
        raise unreadable(file, format, problem) from None
    if root.tag.startswith("{") or b"xmlns" in data:
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
    if root.tag not in tags:
        raise wrong_format(file, format, f"it starts with <{root.tag[:40]}>, not <{tags[0]}>")
    return root
