import pytest

from crucible.expect.data import Lacking


@pytest.mark.parametrize(
    ("format", "file", "name", "advice"),
    [
        ("pytest-benchmark", "pytest-benchmark.json", "test_load", "'b/test_other.py::test_load'"),
        ("hyperfine", "hyperfine.json", "twin", "its own name"),
        ("google-benchmark", "google-benchmark.json", "BM_Twin/10", "its own name"),
        ("go-bench", "go-bench.txt", "BenchmarkLoad-2", "'example.com/quickj/store.BenchmarkLoad-2'"),
        ("go-bench", "go-bench.txt", "BenchmarkLoad", "'example.com/quickj/parse.BenchmarkLoad-2'"),
        ("jmh", "jmh.json", "quick", "'org.example.ParseBench.quick:size=100'"),
    ],
)
def test_namesakes_are_neither_pooled_nor_picked_from(tools, format, file, name, advice):
    judged = tools.judge(format, file, f"mean(s['{name}']) < 1 s", exact=True)
    assert judged.outcome == "measurement"
    assert "ambiguous" in judged.grounds
    assert advice in judged.grounds


@pytest.mark.parametrize(
    ("format", "file", "short", "full"),
    [
        (
            "pytest-benchmark",
            "pytest-benchmark.json",
            "test_other.py::test_load",
            "b/test_other.py::test_load",
        ),
        ("go-bench", "go-bench.txt", "BenchmarkSplit/size=16", "BenchmarkSplit/size=16-2"),
        (
            "go-bench",
            "go-bench.txt",
            "quickj/store.BenchmarkLoad",
            "example.com/quickj/store.BenchmarkLoad-2",
        ),
        ("jmh", "jmh.json", "ParseBench.quick:size=100", "org.example.ParseBench.quick:size=100"),
        ("jmh", "jmh.json", "tail", "org.example.ParseBench.tail"),
        ("cargo-bench", "cargo-bench.txt", "small", "parse::small"),
        ("google-benchmark", "google-benchmark.json", "BM_Odd", "BM_Odd/iterations:100/repeats:2"),
    ],
)
def test_a_short_form_serves_where_it_fits_one_benchmark(tools, format, file, short, full):
    root = tools.read(format, file)
    assert root.child(short) is root.child(full)


def test_an_exact_name_wins_over_the_short_form_of_another(tools):
    text = "BenchmarkA-4 \t 10\t 1 ns/op\nBenchmarkA \t 10\t 4 ns/op\n"
    assert tools.read("go-bench", tools.write("a.txt", text)).child("BenchmarkA").values.tolist() == [4]


def test_a_suffix_starts_at_a_dot_and_a_wrong_name_lists_the_nearest(tools):
    with pytest.raises(Lacking, match=r"Did you mean 'org\.example\.ParseBench\.tail'"):
        tools.read("jmh", "jmh.json").child("ample.ParseBench.tail")


def test_files_are_read_together_and_a_name_in_two_of_them_is_ambiguous(tools):
    quick, slow, *_ = tools.document("hyperfine.json")["results"]
    tools.write("new.json", {"results": [quick, slow]})
    tools.write("old.json", {"results": [slow, slow | {"command": "older"}]})
    sources = {"s": {"file": "[no][el][wd].json", "format": "hyperfine"}}
    together, twice = tools.judge_all(sources, ["mean(s.quick) < mean(s.older)", "mean(s.slow) < 1 s"])
    assert (together.outcome, twice.outcome) == ("MATCH", "measurement")
    assert "new.json, old.json" in twice.grounds


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("k6", '{"metrics": {"a": {"count": 1}, "a": {"count": 2}}}'),
        ("lm-eval", '{"results": {"a": {"acc,none": 0}, "a": {"acc,none": 1}}}'),
    ],
)
def test_a_result_keyed_twice_is_refused(tools, format, text):
    with pytest.raises(Lacking, match="'a' appears twice"):
        tools.read(format, tools.write("a.json", text))
