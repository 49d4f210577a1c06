import json
import sys

import pytest

COMMAND = {"run": [sys.executable, "-B", "grader.py"]}
CALLABLE = {"python": "grader:grade"}
GRADER = """
import json, sys, time
import helper

def grade(question):
    answer = question["row"]["answer"]
    with open("calls", "a") as calls:
        calls.write(answer + "\\n")
    if answer == "slow":
        time.sleep(600)
    return helper.SCORES[answer]

if __name__ == "__main__":
    print(grade(json.load(sys.stdin)))
"""


def write(bench, **scores):
    (bench.folder / "grader.py").write_text(GRADER)
    (bench.folder / "helper.py").write_text(f"SCORES = {scores}")


def answers(*texts):
    return [{"answer": text} for text in texts]


@pytest.mark.parametrize("who", [COMMAND, CALLABLE])
def test_a_program_gives_a_bare_or_labelled_score_and_a_crash_is_an_empty_cell(bench, who):
    write(bench, a=1, b=0.00001, c="Fine.\nScore: 0", d=7)
    scores = bench.columns(answers(*"abcde"), scale=[0, 1], retries=1, **who)["score"]
    assert scores == [1, 0.00001, 0, None, None]
    assert sorted((bench.folder / "calls").read_text().split()) == list("abcdee")
    assert "KeyError: 'e'" in bench.errors[0]


def test_a_callable_may_return_a_boolean(bench):
    write(bench, a=True, b=False)
    assert bench.columns(answers("a", "b"), scale=[0, 1], **CALLABLE)["score"] == [1, 0]


def test_a_program_is_given_only_the_shown_columns_and_both_orders(bench):
    code = """
import json, pathlib

def grade(question):
    pathlib.Path(question["A"]).write_text(json.dumps(question))
    return "A" if question["A"] == "x" else "B"
"""
    (bench.folder / "grader.py").write_text(code)
    rows = [{"ask": "why", "new": "x", "old": "y", "label": "hidden"}]
    assert bench.columns(rows, show=["ask"], compare=["new", "old"], **CALLABLE)["win"] == [1]
    given = json.loads((bench.folder / "y").read_text())
    assert (given["row"], given["B"], given["rubric"]) == ({"ask": "why"}, "x", "Is it right?")
    assert "hidden" not in repr(given)


def test_a_program_that_is_not_there_fails_the_source(bench):
    assert "could not be imported" in bench.collect(answers("a"), retries=0, **CALLABLE).problem


def test_a_slow_reply_is_an_empty_cell(bench):
    write(bench, a=1)
    assert bench.columns(answers("a", "slow"), reply_timeout=2, retries=0, **COMMAND)["score"] == [1, None]
    assert "'reply_timeout'" in bench.errors[0]


def test_a_finished_run_leaves_no_reply_of_a_program_behind(bench):
    write(bench, a=1)
    for _ in range(2):
        bench.columns(answers("a"), **CALLABLE)
    assert (bench.folder / "calls").read_text().split() == ["a", "a"]


@pytest.mark.parametrize("who", [COMMAND, CALLABLE, {"run": f'"{sys.executable}" -B -m grader'}])
@pytest.mark.parametrize("changed", [None, "grader.py", "helper.py"])
def test_ctrl_c_keeps_the_replies_for_as_long_as_the_code_is_the_same(bench, who, changed):
    def interrupt(status):
        if status.endswith("1 of 2"):
            raise KeyboardInterrupt

    write(bench, a=1)
    context = bench.context
    bench.context = type(context)(context.folder, context.staging, context.cache, interrupt)
    with pytest.raises(KeyboardInterrupt):
        bench.collect(answers("a", "slow"), **who)
    bench.context = context
    if changed:
        with open(bench.folder / changed, "a") as file:
            file.write("\n# edited")
    assert bench.columns(answers("a"), **who)["score"] == [1]
    assert (bench.folder / "calls").read_text().split().count("a") == (2 if changed else 1)


def test_an_input_that_changes_meanwhile_fails_the_source(bench):
    write(bench, a=1)
    (bench.folder / "calls").write_text("")
    assert "changed while" in bench.collect(answers("a"), {"inputs": ["calls"]}, **CALLABLE).problem
