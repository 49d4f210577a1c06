import os
import re
import subprocess
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from project import stated

import crucible
from crucible.reports.markdown import escaped
from crucible.reports.text import one_line, printable

HOSTILE = (
    "a | b <script>x</script> [link](http://example.com) `c` \x1b[2J\x00\u202e\n::error::forged ##[error]x"
)
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@given(
    st.lists(st.sampled_from([*"a1 \\|*_`~[]()<>&#!:/@$\n", "&amp;", "<b>", "<!--", "http://a"])).map("".join)
)
def test_text_renders_as_itself_in_a_markdown_table(text):
    text = f"x{text}x"
    tokens = MARKDOWN.parse(f"| h |\n| --- |\n| {escaped(text)} |\n")
    (cell,) = [token for token in tokens if token.type == "inline"][1:]
    assert {child.type for child in cell.children} == {"text"}
    assert "".join(child.content for child in cell.children).replace("\u2060", "") == one_line(text)


@given(st.text() | st.sampled_from([HOSTILE, "x\r::set-output", "x\u2028  ::error::y"]))
def test_text_gives_no_orders_to_a_terminal_or_a_runner(text):
    for line in (*printable(text).split("\n"), "x " + one_line(text)):
        assert not re.search(r"[\x00-\x1f\x7f-\x9f\u202e]|##\[|^\s*::", line)


def test_junit_fails_closed_and_counts_its_cases(project):
    thesis, rows = stated({"good": 0, "bad": 9, "unmeasured": None}, title=HOSTILE)
    thesis["claims"].append({"text": HOSTILE})
    crucible.run(thesis, measurements=rows)
    root = ElementTree.fromstring(crucible.report(format="junit").text.encode())
    assert [case[0].tag for case in root.iter("testcase")] == ["system-out", "failure", "error", "skipped"]
    assert root.attrib == {"name": "crucible", "tests": "4", "failures": "1", "errors": "1", "skipped": "1"}


def test_the_format_follows_the_extension(project):
    words = project.stated({"a": 0, "b": 9})
    for name, start in [("r.html", "<!doctype"), ("r.svg", "<svg"), ("r.xml", "<?xml"), ("r.md", "# Claims")]:
        project.call("run", *words, "--report", name)
        assert (project.folder / name).read_text().startswith(start)
    assert "1 match, 1 drift" in (project.folder / "r.svg").read_text()


def test_a_report_gives_the_true_number_of_attempts(project):
    for deviations in ({"a": 9}, {"b": 0}, {"a": 0}):
        project.assess(deviations)
    assert "Attempt 2 in all" in crucible.report().text


def test_no_report_is_made_where_any_history_is_damaged(project):
    for _ in range(3):
        project.assess({"a": 0})
    min(project.registry.glob("lines/*/history/*")).unlink()
    project.call("report", "--out", "r.html", code=3)
    assert not (project.folder / "r.html").exists()


def test_the_summary_of_ten_thousand_claims_fits_a_comment_with_failures_first(project):
    deviations = {f"c{i}": 0 for i in range(10_000)}
    project.assess(deviations)
    crucible.ci(write_baseline="crucible-baseline.json")
    project.assess(deviations | {"c9999": 0.75})
    project.call("ci", "--out", "summary.md", code=1)
    summary = (project.folder / "summary.md").read_text()
    first = next(line for line in summary.splitlines() if "holds" in line)
    assert len(summary.encode()) < 65_536 and "0 of them failing" in summary
    assert all(
        part in first
        for part in ("regressed", "c9999", "0.75", "<= 0.5", "MATCH, deviation 0", "| 2 |", "--accept")
    )


THESES = {
    "t.toml": 'title="T"\n\n[[claims]]\ntext = "a"\n\n[[claims]]\ntext = "50%\\n::x"\nfalsification="f"\n',
    "t.yaml": 'title: T\nclaims:\n  - text: first\n\n\n  - falsification: f\n    text: "50%\\n::x"\n',
    "t.json": '{"title":"T",\n"claims":[\n{"text":"a"},\n\n\n{\n"text": "50%\\n::x", "falsification":"f"}]}',
}


@pytest.mark.parametrize("name", THESES)
def test_a_failure_is_annotated_on_its_line_of_the_thesis(project, name):
    project.write(f"a,b/{name}", THESES[name])
    project.commit()
    env = {"GITHUB_ACTIONS": "true"}
    for words in (["check", f"a,b/{name}"], ["ci", "a,b/.crucible"]):
        (command,) = [
            line for line in project.call(*words, code=1, env=env).stdout.splitlines() if line[:2] == "::"
        ]
        assert command.startswith(f"::error file=a%2Cb/{name},line=7,") and "::50%25 ::x" in command
    assert project.json("ci", "a,b/.crucible", code=1, env=env)["passed"] is False


def test_timings_from_unlike_machines_are_warned_of(project, monkeypatch):
    from crucible.sources.machine import this_platform

    sources = {name: {"file": project.write(f"{name}.json", {"t": 2}).name} for name in "ab"}
    thesis = project.measured(sources, {"compared": "a.t / b.t >= 1x", "apart": ["a.t < 3", "b.t < 3"]})
    crucible.collect(thesis, only=["a"], out="here")
    monkeypatch.setattr("platform.machine", lambda: "riscv64")
    this_platform.cache_clear()
    crucible.collect(thesis, only=["b"], out="there")
    this_platform.cache_clear()
    assert "unlike machines" in project.call("check", thesis, "--from", "here", "--from", "there").stdout
    for format in ("markdown", "html"):
        text = crucible.report(format=format).text
        assert text.count("unlike machines") == 1 and "riscv64" in text


def on_a_terminal(*words, **env):
    import fcntl
    import pty
    import struct
    import termios
    from contextlib import suppress

    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    subprocess.run(["crucible", *map(str, words)], stdout=theirs, env=os.environ | {"TERM": "xterm"} | env)
    os.close(theirs)
    shown = b""
    with suppress(OSError), open(ours, "rb", buffering=0) as screen:
        while chunk := screen.read(4096):
            shown += chunk
    return shown.decode()


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_gets_colour_within_80_columns_and_a_pipe_gets_none(project):
    crucible.examples("ex")
    words = ["check", "ex/thesis-binary-search.json", "--measurements", "ex/measurements-binary-search.json"]
    assert "\x1b[1;31mDRIFT" in on_a_terminal(*words)
    plain = on_a_terminal(*words, NO_COLOR="1")
    assert "\x1b" not in plain + project.call(*words, code=1).stdout
    assert max(map(len, plain.splitlines())) <= 80


def test_history_follows_each_claim_through_revisions(project):
    for deviations in ({"a": 9}, {"b": None, "a": 0}, {"a": 0, "b": 9}):
        project.assess(deviations)
    captions = re.findall("History: (.*?)<", crucible.report(format="html").text)
    assert captions == ["1 DRIFT, 1 UNVERIFIABLE", "2 MATCH, 1 DRIFT"]
