from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crucible.base.errors import InputError
from crucible.expect.display import show_bound
from crucible.expect.parser import parse
from crucible.expect.units import parse_unit, reported_unit
from crucible.expect.vacuity import cannot_fail


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("d.a>=90%", "d['a']  >=  0.9"),
        ("2 <= d.a", "d.a >= 2x"),
        ("d.a < d.b", "d.a - d.b < 0"),
        ("d.a < 1/4 + 1/4", "(d.a) < .5"),
        ("median(r.t) < 1 s", "quantile(r.t, 50%) < 1000ms"),
        ("p99.9(r.t) < 5 µs", "p999(r.t) < 5 μs"),
        ("d.a == 5 ± 1", "6 >= d.a >= 4"),
        ("count(where=r.a > 1) ≤ 1_000", "count(r.a > 1) <= 1e3"),
        ("rate(1 < r.a < 2) > 0.5", "rate(1 < r.a and r.a < 2) > 0.5"),
        ("d.ok == true", "d.ok == 1"),
        ('d["it\'s"] > 1 KiB', r"d['it\'s'] > 1024 B"),
    ],
)
def test_two_spellings_give_one_test(one, other):
    first, second = parse(one), parse(other)
    assert first.quantity == second.quantity and hash(first.quantity) == hash(second.quantity)
    assert first.bound.implies(second.bound) and second.bound.implies(first.bound)


def test_other_quantities_differ():
    texts = [
        "d.a",
        "d.b",
        "d[0]",
        "d['0']",
        "-d.a",
        "abs(d.a)",
        "mean(d.a)",
        "mean(d.a, where=d.b)",
        "p5(d.a)",
    ]
    assert len({parse(f"{text} > 1").quantity for text in texts}) == len(texts)


def test_sources_whose_content_is_not_read_are_told_apart():
    expectation = parse("size(wheel) / duration(build) < d.limit + exit_code(d)")
    assert (expectation.sources, expectation.content_sources) == (("wheel", "build", "d"), ("d",))


def test_a_slash_joins_units_unless_a_source_follows():
    assert parse("d.a > 5 MB/s").bound.unit == "B/s"
    assert parse("5 MB/s.time > 1 B/s").sources == ("s",)


@pytest.mark.parametrize(
    ("text", "at", "words"),
    [
        ("d.v >=", 6, "found the end"),
        ("d.v", 3, "no comparison"),
        ("d.v = 1", 4, "'=='"),
        ("meen(d.v) > 1", 0, "Did you mean 'mean'"),
        ("1 < dd.v", 4, "Did you mean 'd'"),
        ("my-bench.v > 1", 0, "hyphen"),
        ("rate(d.task == b) > 0.5", 15, "quotes"),
        ("min(d.a, d.b) > 1", 0, "one argument"),
        ("quantile(d.v, 95) > 1", 0, "from 0 to 1"),
        ("size(d.v) > 1 B", 0, "name of a source"),
        ("d.a > 1 and d.b > 1", 8, "a list"),
        ("(d.a > 1) == 1", 5, "inside a call"),
        ("1 < 2", 2, "constants only"),
        ("rate('a' == 'b') < 1%", 9, "constants only"),
        ("d.v < 5 Mb", 8, "unknown unit"),
        ("d.v < 1,000", 7, "no commas"),
        ("d.v < 1/0", 7, "zero"),
        ("d.v < '5'", 4, "without quotes"),
        ("d.v == 1 s +- 5%", 14, "do not fit"),
        ("d.v == 1 +- -1", 12, "negative"),
        ("d.v < 1 +- 1", 8, "goes with '=='"),
        ("5 < d.v < 1", 8, "lower end first"),
        ("1 < d.v > 0", 8, "LOW <= QUANTITY <= HIGH"),
        ("d.a < d.v < 5", 0, "constant"),
        ("d['a] > 1", 2, "closing quote"),
        ("d.v < 1e99999999", 6, "digits"),
        ("__import__('os').system('x') > 1", 0, "unknown function"),
    ],
)
def test_an_error_points_at_the_spot(text, at, words):
    with pytest.raises(InputError) as caught:
        parse(text, frozenset({"d", "my-bench"}))
    problem, line, caret = str(caught.value).split("\n")
    assert words in problem
    assert (line.strip(), caret.index("^") - 4) == (text, at)


@pytest.mark.parametrize(
    "text",
    [
        "(" * 500 + "d",
        "abs(" * 500 + "d",
        "-" * 5000 + "d > 1",
        "d" + "+d" * 4000 + ">1",
        "d" * 99_999,
        "d > 9" + "*1e999" * 9,
    ],
    ids=["brackets", "calls", "signs", "operators", "length", "digits"],
)
def test_past_a_limit_it_is_refused_briefly(text):
    with pytest.raises(InputError) as caught:
        parse(text)
    assert len(str(caught.value)) < 400


WORDS = "d .a [0] ['x'] ( ) , + - * / < <= == != > +- 0 1 2.5 ms % x MB/s 'y' and or not "
WORDS += "where= true mean( rate( count( abs( size( p95( quantile("


@given(
    st.lists(st.sampled_from(WORDS.split()), max_size=12).map(" ".join) | st.text(max_size=20),
    st.sampled_from(["", " > 1"]),
)
def test_any_text_parses_or_is_an_input_error(text, ending):
    try:
        expectation = parse(text + ending, frozenset("d"))
    except InputError as error:
        assert str(error).endswith("^")
    else:
        assert show_bound(expectation.bound) and isinstance(cannot_fail(expectation, {}), str)


@pytest.mark.parametrize(
    ("unit", "scale", "dimension"),
    [
        ("ns/op", "1e-9", "s"),
        ("B/op", 1, "B"),
        ("allocs/op", 1, ""),
        ("ops/ms", 1000, "ops/s"),
        ("MiB/s", 2**20, "B/s"),
        ("KB", 1000, "B"),
        ("ms/s", "1e-3", ""),
        ("min", 60, "s"),
    ],
)
def test_units_reduce_to_seconds_and_bytes(unit, scale, dimension):
    assert (parse_unit(unit).scale, parse_unit(unit).dimension) == (Fraction(scale), dimension)


def test_a_tools_own_unit_is_a_count_unless_it_ends_in_a_known_one():
    assert reported_unit("widgets/op") == parse_unit("x")
    assert reported_unit("frames/s") == parse_unit("ops/s")
    assert reported_unit("p99-ns") == parse_unit("ns")
