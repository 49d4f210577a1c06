from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crucible.model.claim import Procedure, make_claim
from crucible.prose.mismatch import mismatch


def finding(text, *expect):
    return mismatch(make_claim(text, procedure=Procedure(expect, {})))


def table(name):
    """Each line is a claim's text, then its expectations, with ' | ' between them."""
    lines = (Path(__file__).parent / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


@pytest.mark.parametrize("row", table("honest.txt"))
def test_an_honest_claim_is_not_caught(row):
    assert finding(*row.split(" | ")) == ""


@pytest.mark.parametrize("row", table("boastful.txt"))
def test_prose_that_promises_more_than_its_bound_is_caught(row):
    assert finding(*row.split(" | "))


def test_the_finding_names_the_figure_the_bound_and_the_mend():
    found = finding("At least 10x faster", "s.old / s.new >= 2x")
    assert "at least 10x" in found and "s.old / s.new >= 2x" in found and "reword" in found


def test_a_stated_claim_has_no_bound_to_fall_short():
    assert mismatch(make_claim("10x faster", "It is not")) == ""


WORDS = "0 1 0.5 1,000 100 1e9 .5 x % ms MB /s - to between and half a of in under never faster less by all k"
EXPECT = [row.split(" | ")[1] for row in table("honest.txt")] + ["a.b / a.c >= 0", "a.b / a.c != -1"]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(
    st.lists(st.sampled_from(WORDS.split()), min_size=1), st.sampled_from(["", " "]), st.sampled_from(EXPECT)
)
def test_any_words_give_a_finding_or_none(words, gap, expect):
    found = finding(gap.join(words), expect)
    assert found == "" or expect in found
