import subprocess
import sys
from fractions import Fraction

import pytest
from reading import at, lacking

COMMANDS = {"cobertura": "xml", "lcov": "lcov", "coverage-json": "json"}
SIGN = '"""Signs."""\nimport sys\nif sys.argv[1] == "up":\n    sign = 1\nelse:\n    sign = -1\n'


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    """Two real runs, each of which takes one side of a branch, in all three formats."""
    folder = tmp_path_factory.mktemp("coverage")
    (folder / "src").mkdir()
    (folder / "src/sign.py").write_text(SIGN)
    (folder / "main.py").write_text("import src.sign\n")
    script = f"""
import coverage, runpy, sys
measure = coverage.Coverage(branch=True, data_file=None, include="./*")
with measure.collect():
    runpy.run_path("main.py")
for command in {list(COMMANDS.values())}:
    getattr(measure, command + "_report")(outfile=sys.argv[1] + command)
"""
    for side in ("up", "down"):
        subprocess.run([sys.executable, "-c", script, side], cwd=folder, check=True)
    return {f: [(folder / (side + c)).read_bytes() for side in ("up", "down")] for f, c in COMMANDS.items()}


@pytest.mark.parametrize("format", COMMANDS)
def test_shares_are_exact_whole_and_by_path(read, reports, format):
    report = read(format, reports[format][0])
    assert (at(report, "lines").value, at(report, "lines").note) == (Fraction(4, 5), "4 of 5 lines")
    assert at(report, "branches").value == Fraction(1, 2)
    assert at(report, "src/**/*.py", "lines").value == Fraction(3, 4)
    assert "counts no branches" in lacking(lambda: at(report, "main.py", "branches"))
    assert "no file in a matches" in lacking(lambda: at(report, "lib/*"))


@pytest.mark.parametrize("format", COMMANDS)
def test_a_file_in_two_reports_counts_once(read, reports, format):
    up, down = reports[format]
    assert at(read(format, up, up), "lines").note == "4 of 5 lines"
    both = read(format, up, down)
    assert at(both, "lines").note == "5 of 5 lines"
    if format == "cobertura":
        assert "cannot be united" in lacking(lambda: at(both, "branches"))
    else:
        assert at(both, "branches").note == "2 of 2 branches"


@pytest.mark.parametrize("given", COMMANDS)
def test_the_wrong_format_is_named(read, reports, given):
    for actual in COMMANDS.keys() - {given}:
        assert f'format = "{actual}"' in lacking(lambda: read(given, reports[actual][0]))  # noqa: B023


def test_two_files_of_one_name_are_not_united(read):
    report = read(
        "lcov", "SF:index.js\nDA:1,1\nend_of_record\n", "SF:index.js\nDA:1,0\nDA:2,0\nend_of_record\n"
    )
    assert "cannot be united" in lacking(lambda: report.child("lines"))


def test_a_tracefile_cut_short_is_refused(read):
    assert "cut short" in lacking(lambda: read("lcov", "SF:a\nDA:1,1\nend_of_record\nSF:b\nDA:1,1\n"))


def test_cobertura_counts_class_lines_and_the_branches_of_its_header(read):
    line = '<lines><line number="1" hits="1" condition-coverage="100% (2/2)"/></lines>'
    report = read(
        "cobertura",
        f"""<coverage line-rate="1" branches-valid="4" branches-covered="2"><packages><package><classes>
        <class name="A" filename="A.java"><methods><method>{line}</method></methods>{line}</class>
        <class name="A$B" filename="A.java"><lines><line number="2" hits="0"/></lines></class>
        </classes></package></packages></coverage>""",
    )
    assert [at(report, kind).note for kind in ("lines", "branches")] == ["1 of 2 lines", "2 of 4 branches"]
    assert at(report, "A.java", "branches").note == "2 of 2 branches"
