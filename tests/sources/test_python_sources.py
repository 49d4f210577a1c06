import sys

import pytest


def call(site, body):
    site.write("probe.py", body)
    return site.collect({"s": {"python": "probe:f"}})


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("2**53 + 1", "9007199254740993"),
        ("print('noise') or [1, 2.5]", "[1, 2.5]"),
        ("(n for n in (1, 2))", "[1, 2]"),
        ("[float('nan'), float('inf'), None]", "[NaN, Infinity, null]"),
        ("__import__('fractions').Fraction(1, 4)", "0.25"),
        ("{(np := __import__('numpy')).int8(1): np.arange(2), 'b': np.True_}", '{"1": [0, 1], "b": true}'),
        ("__import__('polars').DataFrame({'a': [1, 2]})", '[{"a": 1}, {"a": 2}]'),
        ("[__import__('collections').namedtuple('Row', 'a')(1)]", '[{"a": 1}]'),
    ],
)
def test_the_returned_value_is_one_json_file(site, value, text):
    (run,) = call(site, f"def f():\n    return {value}\n").evidence["s"].runs
    assert (site.texts(run), run.exit_code) == ({"{out}": text}, 0)
    assert [path.name for path in site.folder.iterdir()] == ["probe.py"]


def test_a_coroutine_is_awaited(site):
    (run,) = call(site, "async def f():\n    return 1\n").evidence["s"].runs
    assert site.texts(run) == {"{out}": "1"}


def test_a_module_may_share_its_name_with_one_of_crucibles(site):
    site.write("files.py", "class Probe:\n    f = staticmethod(lambda: 7)\n")
    assert site.texts(site.run(python="files:Probe.f")) == {"{out}": "7"}


@pytest.mark.parametrize(
    ("body", "exit_code", "shown"),
    [
        ("def f(): raise ValueError('secret')", 1, "ValueError: secret"),
        ("def f(): pass", 1, "returned nothing"),
        ("def f(): return {1, 2}", 1, "JSON has no set"),
        ("def f(): print('bye'); raise SystemExit(0)", 0, "bye"),
        ("def g(): return 1", None, "no attribute 'f'"),
        ("import absent_module", None, "absent_module"),
    ],
)
def test_a_function_that_fails_gives_no_evidence(site, body, exit_code, shown):
    collection = call(site, body)
    (run,) = collection.evidence["s"].runs
    assert (run.files, run.exit_code) == ((), exit_code)
    assert shown in collection.errors["s"] and "probe:f" in run.problem and shown not in run.problem
    assert not any(word in collection.errors["s"] for word in ("Traceback", "child.py", "importlib"))


def test_a_commands_exception_is_shown_by_its_place_and_cause(site):
    errors = site.collect({"s": {"run": [sys.executable, "-c", "1 / 0"]}}).errors["s"]
    assert "line 1" in errors and "ZeroDivisionError" in errors and "Traceback" not in errors
