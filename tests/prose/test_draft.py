import json
import re
import sys
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import crucible
from crucible.prose.quotes import Page

CLAIMS = [
    "It parses 3x faster than the standard library.",
    "It is twice as fast as v1.",
    "The wheel is under 100 kB.",
    "It starts in 50 ms.",
    "The p99 latency is below 20 ms.",
    "It needs less than 10 MB of memory.",
    "It uses 30% less memory than v1.",
    "It handles 10k requests per second.",
    "All tests pass.",
    "It has 95% branch coverage.",
    "It is 99% accurate.",
    "It is faster than `json`.",
    "It is faster than others, e.g. json.",
]
NO_CLAIMS = [
    "# quickj 2.0",
    "Needs Python 3.11 or newer, on x86 or 64-bit ARM.",
    "Released on 2024-01-05 as v2.0.1, after the 1990s.",
    "The timeout is 30 seconds by default.",
    "Run `sleep 5 s` or `bench --under 10ms`.",
    "```\n3x faster\n```",
    "    3x faster",
    "<!-- 3x faster -->",
    "~~3x faster~~",
    "Is it 3x faster?",
    "Requests are retried twice.",
    "Thousands of projects use it.",
    "It is blazingly fast and 100% free.",
    "It renders at 1920x1080.",
    "| tool | time |\n|-|-|\n| quickj | 3 ms |",
]
MANIFESTS = [
    ("pyproject.toml", "[project]", "pytest --junitxml={out}"),
    ("pyproject.toml", "[tool.poetry]\npytest-cov = '*'\npyperf = '*'", "poetry run pytest --cov"),
    ("package.json", '{"devDependencies": {"vitest": "3"}}', "npx vitest run"),
    ("package.json", '{"devDependencies": {"jest": "29", "jest-junit": "16"}}', "--reporters=jest-junit"),
    ("package.json", '{"scripts": {"test": "node --test"}}', "--test-reporter=junit"),
    ("package.json", "not JSON", "npm test"),
    ("go.mod", "module example.org/quickj", "go-bench"),
    ("Cargo.toml", "[dev-dependencies]\ncriterion = '0.5'", "criterion"),
    ("pom.xml", "<artifactId>jmh-core</artifactId>", "surefire-reports"),
    ("build.gradle.kts", "", "gradle cleanTest test"),
    ("CMakeLists.txt", "target_link_libraries(b benchmark::benchmark)", "google-benchmark"),
    ("LICENSE", "", "hyperfine"),
]


def drafted(project, text, name="README.md"):
    return crucible.draft(project.write(name, text), out=project.folder / "crucible.toml", write=False)


def uncommented(text):
    return re.sub(r"(?m)^# ", "", text)


def fatal_challenges(text):
    found = crucible.steelman(tomllib.loads(uncommented(text))).as_json()["refutations"]
    return [row for row in found if row["kind"] in ("mismatch", "vacuous")]


@pytest.mark.parametrize("sentence", CLAIMS)
def test_a_checkable_sentence_is_drafted_alone(project, sentence):
    assert [c.text for c in drafted(project, f"A parser. {sentence} Try it.").claims] == [sentence]


@pytest.mark.parametrize("text", NO_CLAIMS)
def test_versions_settings_and_code_are_not_claims(project, text):
    assert drafted(project, text).claims == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "# T\r\n\r\n- 🚀 It is **3x\r\n  faster**.\r\n".encode("utf-16")),
        ("a.txt", "T\n\n    It is 3x\n    faster.\n"),
        ("a.rst", "T\n===\nIt is *3x* `faster <b.html>`_.\n\n.. code:: sh\n\n   5x faster\n"),
        ("a.html", "<h1>T</h1>\n<pre>5x faster</pre>\n<p>It is <b>3x</b> faster.</p>"),
        ("a.tex", "\\section{T}\n% 5x faster\nIt is \\emph{3x}~faster.\n"),
    ],
)
def test_each_kind_of_document_gives_the_same_claim(project, name, text):
    (claim,) = drafted(project, text, name).claims
    assert (claim.text, claim.quoted_in, claim.line) == ("It is 3x faster.", name, 3)


@pytest.mark.parametrize(("name", "content", "command"), MANIFESTS)
def test_suggestions_fit_the_tools_and_stand_once_uncommented(project, name, content, command):
    project.write(name, content)
    text = drafted(project, "\n\n".join(CLAIMS)).text
    assert command in text
    assert fatal_challenges(text) == []


@pytest.mark.parametrize("table", ["honest.txt", "boastful.txt"])
def test_no_suggestion_falls_short_of_its_sentence(project, table):
    rows = Path(__file__).with_name(table).read_text(encoding="utf-8").splitlines()
    result = drafted(project, "\n\n".join(row.split(" | ")[0] for row in rows))
    assert len(result.claims) > 60
    assert fatal_challenges(result.text) == []


@pytest.mark.parametrize(
    ("sentence", "true", "false"),
    [
        ("Uses 30% less memory.", {"our_memory": 70, "other_memory": 100}, {"our_memory": 71}),
        ("Uses at most twice the memory.", {"our_memory": 200, "other_memory": 100}, {"our_memory": 201}),
        ("Output is 4x smaller.", {"our_size": 25, "other_size": 100}, {"our_size": 26}),
        ("More accurate than v1.", {"our_score": 0.9, "other_score": 0.8}, {"our_score": 0.8}),
        ("Needs under 10 MB of RAM.", {"memory": 9_999_999}, {"memory": 10_000_000}),
        ("Sustains 600 requests a minute.", {"throughput": 10}, {"throughput": 9.9}),
    ],
)
def test_a_suggestion_holds_just_where_its_sentence_is_true(project, sentence, true, false):
    thesis = project.write("crucible.toml", uncommented(drafted(project, sentence).text))
    for results, status in ((true, "MATCH"), (true | false, "DRIFT")):
        project.write("results.json", results)
        assert [v["status"] for v in crucible.run(thesis).as_json()["verdicts"]] == [status]


def test_a_draft_passes_nothing_until_it_is_measured_and_then_follows_its_page(project):
    project.write("pyproject.toml", "[project]\nname = 'quickj'\n")
    project.write("test_it.py", "def test_it():\n    assert 1 + 1 == 2\n")
    project.write("README.md", "# quickj\n\nAll tests pass.\n")
    assert (
        "README.md:3  All tests pass." in project.call("draft", "README.md", "--out", "claims/a.toml").stdout
    )
    assert project.json("check", "claims/a.toml", code=1)["verdicts"][0]["lacks"] == "measurement"
    thesis = project.folder / "claims" / "a.toml"
    assert tomllib.loads(thesis.read_text())["claims"][0]["quoted_in"] == "../README.md"
    thesis.write_text(
        uncommented(thesis.read_text()).replace("pytest", f"{Path(sys.executable).as_posix()} -m pytest")
    )
    project.call("check", "claims/a.toml")
    project.write("README.md", "# quickj\n\nMost tests pass.\n")
    assert project.json("check", "claims/a.toml", code=1)["verdicts"][0]["lacks"] == "binding"


def test_a_sentence_made_twice_is_drafted_once(project):
    pages = [
        project.write("a.md", "3x faster.\n\n3x faster."),
        project.write("b.md", "3x faster. 4x faster."),
    ]
    claims = crucible.draft(pages, out=project.folder / "t.toml").claims
    assert [(c.id, c.quoted_in) for c in claims] == [("faster", "a.md"), ("faster-2", "b.md")]


def test_a_file_is_never_overwritten(project):
    project.write("README.md", "3x faster")
    thesis = project.write("crucible.toml", "mine")
    assert "--out" in project.call("draft", "README.md", code=2).stderr
    assert tomllib.loads(project.call("draft", "README.md", "--out", "-").stdout)["claims"]
    assert thesis.read_text() == "mine"


@pytest.mark.parametrize(
    ("content", "words", "message"),
    [
        ("A parser.", [], "found no checkable claim in README.md"),
        (b"3x faster caf\xe9", [], "Save the file as UTF-8"),
        (b"%PDF-1.7 3x faster", [], "Save it as Markdown"),
        pytest.param("a" * 5_000_000, [], "over the limit", id="large"),
        ("3x faster", ["absent.md"], "cannot read absent.md"),
        ("3x faster", ["--out", "t.json"], "ends in .toml"),
        ("3x faster", ["--out", "README.md/t.toml"], "cannot write"),
        ("3x faster", ["--model", "m"], "go together"),
    ],
)
def test_bad_input_is_explained_and_nothing_is_written(project, content, words, message):
    project.write("README.md", content)
    assert message in json.loads(project.call("draft", "README.md", "--json", *words, code=2).stdout)["error"]
    assert [path.name for path in project.folder.iterdir()] == ["README.md"]


PIECES = [
    *"\"'\\`*_#<>[]|.,-/%\n\t\0\x1b\x7f\u2028\u202e😀é ",
    '"""',
    "3x faster",
    " under ",
    "1",
    "0",
    " ms ",
    "x",
]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(PIECES)).map("".join), st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_gives_valid_toml_that_the_page_quotes(tmp_path_factory, before, after):
    page = tmp_path_factory.getbasetemp() / "any.md"
    page.write_bytes((text := f"# {after}\n\n{before} It is 2x faster {after}").encode())
    result = crucible.draft(page, out=page.with_suffix(".toml"), write=False)
    claims = tomllib.loads(result.text).get("claims", [])
    assert [claim["text"] for claim in claims] == [claim.text for claim in result.claims]
    assert all(Page(text, "any.md").quotes(claim["text"]) for claim in claims)
    assert not claims or fatal_challenges(result.text) == []
