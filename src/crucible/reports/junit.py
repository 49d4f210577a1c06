"""JUnit XML, for CI services that show test results: one case per claim."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from crucible.model.entry import Entry
from crucible.model.verdict import Verdict
from crucible.reports.text import one_line


def junit_report(entries: Sequence[Entry]) -> str:
    root = Element("testsuites", name="crucible")
    for entry in entries:
        line = one_line(entry.thesis.name)
        suite = SubElement(root, "testsuite", name=line, timestamp=one_line(entry.header.started_at[:19]))
        SubElement(SubElement(suite, "properties"), "property", name="seal", value=entry.seal)
        for verdict in entry.verdicts:
            claim, grounds = verdict.claim, one_line(verdict.grounds)
            case = SubElement(suite, "testcase", classname=line, name=one_line(f"{claim.id}: {claim.text}"))
            if tag := _tag(verdict):
                SubElement(case, tag, message=f"{verdict.status}: {grounds}")
            else:
                SubElement(case, "system-out").text = grounds
    for element in (root, *root):
        for name, tag in (
            ("tests", "testcase"),
            ("failures", "failure"),
            ("errors", "error"),
            ("skipped", "skipped"),
        ):
            element.set(name, str(len(list(element.iter(tag)))))
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _tag(verdict: Verdict) -> str | None:
    """A skip looks harmless, so only a claim that states no test at all is one."""
    if verdict.status == "UNVERIFIABLE":
        return "error" if verdict.claim.is_falsifiable else "skipped"
    return "failure" if verdict.status == "DRIFT" else None
