import msgspec
import pytest

from crucible.model.judge import Judge

MODEL = {"model": "m", "endpoint": "http://localhost:8080/v1"}
TASK = {"rows": "answers", "rubric": "Is it right?", "show": ["answer"], "scale": [0, 1]}
NOBODY = {"model": None, "endpoint": None}


def test_a_definition_survives_being_stored():
    judge = msgspec.convert(TASK | {"panel": {"a": MODEL, "b": {"run": ["judge", "-q"]}}}, Judge)
    assert msgspec.json.decode(msgspec.json.encode(judge), type=Judge) == judge


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"endpoint": None}, "needs an 'endpoint'"),
        ({"endpoint": "https://me:hunter2@localhost/v1"}, "no user name, password or query"),
        ({"endpoint": "https://localhost/v1?key=hunter2"}, "no user name, password or query"),
        ({"api_key": "hunter2"}, "unknown field"),
        ({"options": {"api_key": "hunter2"}}, "sealed in the record"),
        ({"options": {"messages": []}}, "sets 'messages' itself"),
        ({"options": {"temperature": float("nan")}}, "plain JSON"),
        ({"run": "judge"}, "exactly one of"),
        (NOBODY, "exactly one of"),
        (NOBODY | {"python": "judge.py"}, "module:function"),
        ({"rubric": " "}, "blank"),
        ({"scale": None}, "either 'scale'"),
        ({"scale": [5, 1]}, "lowest, highest"),
        ({"compare": ["a", "b"]}, "either 'scale'"),
        ({"scale": None, "compare": ["answer", "b"]}, "named twice"),
        ({"show": []}, "'show' is missing"),
        ({"panel": {"a": MODEL, "b": MODEL}}, "inside each member"),
        (NOBODY | {"panel": {"a": MODEL}}, "at least two"),
        (NOBODY | {"panel": {"a": MODEL, "score": MODEL}}, "Rename"),
        (NOBODY | {"panel": {"a": MODEL, "a_win": MODEL}}, "Rename"),
    ],
)
def test_a_bad_definition_names_its_mend_and_repeats_no_key(change, message):
    with pytest.raises(msgspec.ValidationError, match=message) as caught:
        msgspec.convert(TASK | MODEL | change, Judge)
    assert "hunter2" not in str(caught.value)
