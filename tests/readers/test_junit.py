import subprocess
import sys

import pytest
from reading import at, lacking

FIGURES = ("total", "passed", "failed", "errors", "skipped", "flaky")
TESTS = """
import pytest
@pytest.mark.parametrize("n", [1, 2])
def test_odd(n): assert n % 2
def test_broken(no_such_fixture): pass
@pytest.mark.skip
def test_later(): pass
@pytest.mark.xfail
def test_known(): assert 0
"""


def counts(node):
    return [node.child(name).value for name in FIGURES]


def suite(body, header=""):
    return f"<testsuites><testsuite {header}>{body}</testsuite></testsuites>"


def test_a_real_pytest_run_is_counted_whole_and_by_glob(read, tmp_path):
    (tmp_path / "test_it.py").write_text(TESTS)
    subprocess.run([sys.executable, "-m", "pytest", "--junitxml=out.xml"], cwd=tmp_path, capture_output=True)
    report = read("junit", (tmp_path / "out.xml").read_bytes())
    assert counts(report) == [5, 1, 2, 1, 2, 0]
    assert report.child("failed").note == "of 5 failed, 2 skipped"
    assert counts(report.child("*.test_odd*")) == [2, 1, 1, 0, 0, 0]
    assert counts(report.child("test_it.test_odd[2]")) == [1, 0, 1, 0, 0, 0]
    assert "measurement: no test in a matches" in lacking(lambda: report.child("*absent*"))
    assert "measurement: no test ran" in lacking(lambda: at(report, "*later", "failed"))


@pytest.mark.parametrize(
    ("report", "expected"),
    [
        (suite("<testcase><failure/></testcase>", 'tests="9" failures="0"'), [1, 0, 1, 0, 0, 0]),
        (suite("<testcase><failure/><failure/><skipped/></testcase>"), [1, 0, 1, 0, 0, 0]),
        (suite("<testcase><flakyFailure/></testcase>"), [1, 1, 0, 0, 0, 1]),
        (suite("<testcase><failure/><rerunFailure/></testcase>"), [1, 0, 1, 0, 0, 0]),
        (
            suite('<testcase status="run"/><testcase status="notrun"/><testcase status="fail"/>'),
            [3, 1, 1, 0, 1, 0],
        ),
        (suite("<testcase/><error/>"), [2, 1, 1, 1, 0, 0]),
        (suite('<testcase/><testsuite errors="1"/><testsuite errors="0"/>'), [2, 1, 1, 1, 0, 0]),
        (suite("<testsuite><testcase/></testsuite><testcase/>"), [2, 2, 0, 0, 0, 0]),
        (suite('<testcase name="a"/><testcase name="a"/>', 'name="pytest"'), [1, 1, 0, 0, 0, 1]),
        (
            '\n<?xml version="1.0"?><testsuite xmlns="urn:x"><testcase><error/></testcase></testsuite>',
            [1, 0, 1, 1, 0, 0],
        ),
        (suite("<testcase/>").encode("utf-16"), [1, 1, 0, 0, 0, 0]),
    ],
)
def test_outcomes_come_from_the_cases(read, report, expected):
    assert counts(read("junit", report)) == expected


def test_reports_are_summed(read):
    assert counts(read("junit", suite("<testcase/>"), suite(""), suite("<testcase><failure/></testcase>")))[
        :3
    ] == [2, 1, 1]


@pytest.mark.parametrize(
    ("report", "cause"),
    [
        (suite("", 'tests="4"'), "no test ran"),
        (suite("<testcase/>")[:-5], "not valid XML"),
        ('<!DOCTYPE t [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]>' + suite("&b;"), "entities"),
        (('<!DOCTYPE t [<!ENTITY a "aa">]>' + suite("&a;")).encode("utf-16"), "entities"),
        ('<coverage line-rate="1"></coverage>', 'format = "cobertura"'),
        ("<html></html>", "starts with <html>"),
    ],
)
def test_a_report_that_shows_nothing_lacks_a_measurement(read, report, cause):
    problem = lacking(lambda: read("junit", report).child("failed"))
    assert problem.startswith("measurement") and cause in problem
