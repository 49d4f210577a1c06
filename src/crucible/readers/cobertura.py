"""Cobertura XML, as coverage.py, Istanbul, gcovr, Coverlet and others write it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from crucible.expect.data import Node
from crucible.readers import File, Options
from crucible.readers.coverage import Coverage, Covered, Tally, reports_name, tally_of
from crucible.readers.files import no_collection, wrong_format
from crucible.readers.xml_reports import root_of

_CONDITIONS = re.compile(r"\(\s*(\d+)\s*/\s*(\d+)\s*\)")


def read(files: Sequence[File], options: Options) -> Node:
    covered: list[Covered] = []
    branches: list[Tally] = []
    for file in files:
        with no_collection():
            root = root_of(file, "cobertura", ("coverage",))
            if root.find("project") is not None:
                raise wrong_format(file, "cobertura", "it is a Clover report")
            try:
                found = list(_files(root))
                branches += _header_branches(root) or [entry.branches for entry in found]
            except (KeyError, ValueError):
                detail = "a class has no filename, or a count is absent or no number"
                raise wrong_format(file, "cobertura", detail) from None
        covered += found
    whole = Tally(sum(tally.covered for tally in branches), sum(tally.total for tally in branches))
    return Coverage(covered, reports_name([file.name for file in files]), whole)


def _header_branches(root: Element) -> list[Tally]:
    """The body can omit branches, such as those on a line with no statement."""
    if int(root.get("branches-valid", 0)) and "branches-covered" in root.attrib:
        return [Tally(int(root.attrib["branches-covered"]), int(root.attrib["branches-valid"]))]
    return []


def _files(root: Element) -> Iterator[Covered]:
    """A file may hold several classes. Lines under <methods> repeat those of their class."""
    classes = defaultdict(list)
    for element in root.iter("class"):
        classes[element.attrib["filename"], element.get("name")].append(element)
    # The same class twice is the same file twice, or another file of that name: `Coverage` decides.
    lines: dict[tuple[str, int], list[Element]] = defaultdict(list)
    for (path, _), elements in classes.items():
        for copy, element in enumerate(elements):
            lines[path, copy] += element.findall("lines/line")
    for (path, _), found in lines.items():
        every = {int(line.attrib["number"]) for line in found}
        hit = {int(line.attrib["number"]) for line in found if float(line.attrib["hits"]) > 0}
        conditions = [
            match for line in found if (match := _CONDITIONS.search(line.get("condition-coverage", "")))
        ]
        branches = Tally(
            sum(int(match[1]) for match in conditions), sum(int(match[2]) for match in conditions)
        )
        yield Covered(path, tally_of(hit, every), branches)
