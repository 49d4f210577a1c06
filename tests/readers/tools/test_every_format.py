import copy
import json
import math
import re
import tomllib
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import crucible
from crucible.expect.data import Lacking
from crucible.readers import BUILT_IN

FILES = {
    "pytest-benchmark": "pytest-benchmark.json",
    "hyperfine": "hyperfine.json",
    "pyperf": "pyperf.json",
    "google-benchmark": "google-benchmark.json",
    "go-bench": "go-bench.txt",
    "cargo-bench": "cargo-bench.txt",
    "criterion": "criterion.txt",
    "jmh": "jmh.json",
    "k6": "k6-export.json",
    "inspect": "inspect-whole.eval",
    "lm-eval": "lm-eval.json",
    "promptfoo": "promptfoo.json",
}
JSON_FILES = {format: file for format, file in FILES.items() if file.endswith(".json")}
JSON_FILES["inspect"] = "inspect-epochs.json"
PAGE = (Path(__file__).parents[3] / "docs/tools.md").read_text("utf-8")
RECIPES = {
    next(iter(recipe["sources"].values()))["format"]: recipe
    for recipe in map(tomllib.loads, re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL))
}
damaged = settings(max_examples=40, suppress_health_check=list(HealthCheck))


def test_every_tool_has_a_recipe_and_a_fixture():
    assert set(RECIPES) == set(FILES) == {name for name, at in BUILT_IN.items() if at.startswith("tools.")}


@pytest.mark.parametrize("format", FILES)
def test_the_recipe_is_a_valid_thesis_and_its_claims_are_decided_on_real_output(tools, format):
    recipe = {"title": "Recipe", **RECIPES[format]}
    assert crucible.steelman(tools.project.write("pasted.json", recipe)).passed
    file = tools.place("criterion" if format == "criterion" else FILES[format])
    recipe["sources"] = {name: {"file": file, "format": format} for name in recipe["sources"]}
    verdicts = crucible.run(tools.project.write("thesis.json", recipe)).verdicts
    assert {verdict.status for verdict in verdicts} == {"DRIFT" if format == "promptfoo" else "MATCH"}


@pytest.mark.parametrize("format", FILES)
def test_what_peek_lists_can_be_pasted_into_a_claim(tools, format):
    offers = crucible.peek(tools.place(FILES[format]), format=format).offers
    numeric = [offer for offer in offers if isinstance(offer.value, int | float)]
    claims = [{"expect": f"{offer.expression} != 0", "exact": True, "missing": "drop"} for offer in numeric]
    judged = tools.judge_all({"s": {"file": FILES[format], "format": format}}, claims)
    assert judged
    assert [each for each in judged if each.observed is None] == []


@pytest.mark.parametrize("format", FILES)
def test_another_tools_file_is_called_by_its_right_format(tools, format):
    for actual, file in [*FILES.items(), ("inspect", JSON_FILES["inspect"])]:
        if actual != format:
            with pytest.raises(Lacking, match=f"is not in the format '{format}'.*set format = \"{actual}\""):
                tools.read(format, file)


@pytest.mark.parametrize("format", FILES)
@pytest.mark.parametrize(
    "content", [b"", b"a,b\n1,2\n", b"{}", b"\xff\xfe\xfd", b"[" * 100_000, b"PK\x03\x04"], ids=len
)
def test_a_file_of_no_tool_gets_a_message_that_names_it(tools, format, content):
    with pytest.raises(Lacking, match=r"^odd\.dat"):
        tools.read(format, tools.write("odd.dat", content))


@pytest.mark.parametrize("format", JSON_FILES)
def test_json_saved_by_powershell_reads_the_same(tools, format):
    saved = tools.write("a.json", tools.text(JSON_FILES[format]).encode("utf-16"))
    assert tools.read(format, saved).names() == tools.read(format, JSON_FILES[format]).names()


def visit(node):
    for name in node.names():
        with suppress(Lacking):
            visit(node.child(name))


def places(value):
    keys = range(min(len(value), 8)) if isinstance(value, list) else value if isinstance(value, dict) else ()
    for key in keys:
        if key not in ("events", "messages", "tokenUsage", "configs", "machine_info"):
            yield value, key
            yield from places(value[key])


@pytest.mark.parametrize("format", JSON_FILES)
@damaged
@given(data=st.data())
def test_an_odd_value_anywhere_raises_nothing_but_lacking(tools, format, data):
    document = tools.document(JSON_FILES[format])
    odd = [None, math.nan, math.inf, -1, 0, 10**400, True, "", "\ud800", [], {}, [[]], {"a": None}]
    holder, key = data.draw(st.sampled_from(list(places(document))))
    holder[key] = copy.deepcopy(data.draw(st.sampled_from(odd)))
    with suppress(Lacking):
        visit(tools.read(format, tools.write("a.json", json.dumps(document))))


@pytest.mark.parametrize("format", ["go-bench", "cargo-bench", "criterion", "inspect"])
@damaged
@given(data=st.data())
def test_a_file_with_a_piece_cut_out_raises_nothing_but_lacking(tools, format, data):
    whole = (tools.fixtures / FILES[format]).read_bytes()
    start, length = data.draw(st.integers(0, len(whole))), data.draw(st.sampled_from([1, 7, 100, len(whole)]))
    with suppress(Lacking):
        visit(tools.read(format, tools.write("a.dat", whole[:start] + whole[start + length :])))
