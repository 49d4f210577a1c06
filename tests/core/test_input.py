import hashlib
import json

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

import crucible
from crucible.inputs.thesis_file import load_thesis, thesis_schema

SPELLINGS = {
    "t.json": '{"title": "Größe", "claims": [{"text": "small", "falsification": "big", "tolerance": 1e-3}]}',
    "t.toml": 'title = "Größe"\n[[claims]]\ntext = "small"\nfalsification = "big"\ntolerance = 0.001\n',
    "t.yaml": "title: Größe\nclaims:\n  - text: small\n    falsification: big\n    tolerance: 1e-3\n",
}


def recipe(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True, ensure_ascii=False).encode()).hexdigest()


@pytest.mark.parametrize("name", SPELLINGS)
@pytest.mark.parametrize("encoding, newline", [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_every_way_of_saving_a_thesis_gives_one_seal(project, name, encoding, newline):
    path = project.write(name, SPELLINGS[name].replace("\n", newline).encode(encoding))
    claim = crucible.make_claim("small", "big", tolerance=0.001)
    assert load_thesis(path).thesis == crucible.make_thesis("Größe", [claim])


words = st.text(st.characters(codec="utf-8"), max_size=8).map("a{}z".format)


@given(
    words, st.dictionaries(words, st.tuples(words, st.none() | st.floats(0, 1e30)), min_size=1, max_size=4)
)
def test_seals_follow_the_recipe(title, rows):
    claims = [
        crucible.make_claim(text, key, tolerance=tolerance, id=key) for key, (text, tolerance) in rows.items()
    ]
    for claim in claims:
        sealed = {} if claim.tolerance is None else {"tolerance": claim.tolerance}
        assert claim.sha256 == recipe({"text": claim.text, "falsification": claim.falsification, **sealed})
    thesis = crucible.make_thesis(title, claims)
    listed = [{"id": claim.id, "sha256": claim.sha256} for claim in claims]
    listed.sort(key=lambda row: json.dumps(row, sort_keys=True, ensure_ascii=False))
    assert thesis.seal == recipe({"claims": listed, "disposition": "publishable", "title": thesis.title})


def claims(*rows, **keys):
    return {"title": "T", "claims": list(rows), **keys}


def with_source(source, expect="s.v > 1", **keys):
    return claims({"text": "a", "expect": expect, **keys}, sources={"s": source})


@pytest.mark.parametrize(
    "name, content, told",
    [
        ("t.json", claims({"text": "a", "falsificaton": "b"}), r"claims\[0\].*Did you mean 'falsification'"),
        ("t.json", claims({"text": "a", "tolerance": True}), r"claims\[0\].*'tolerance' is True"),
        ("t.json", claims({"text": "a", "tolerance": "1"}), "without quotes"),
        ("t.json", claims({"text": "a", "id": 7}), r"claims\[0\].id.*in quotes"),
        ("t.json", claims({"text": "a"}, {"text": " a "}), r"claims\[0\] and claims\[1\]"),
        ("t.json", claims({"text": "a", "id": "x"}, {"text": "b", "id": "x"}), "one id"),
        ("t.json", claims({"text": "\u200b"}), "blank"),
        ("t.json", claims({"text": "\ud800"}), "half a character"),
        ("t.json", claims({"text": "a", "exact": True}), "need an 'expect'"),
        ("t.json", claims({"text": "a"}, disposition="secret"), "'fenced'"),
        ("t.json", claims(), "empty"),
        ("t.json", "[]", "a list where a table of keys belongs"),
        ("t.json", '{"title": "T",\n "claims": [}', "line 2"),
        ("t.json", '{"title": "T", "claims": [{"text": "a", "tolerance": 1e999999999}]}', "exponent"),
        ("t.toml", 'title = "a"\ntitle = "b"\n', "line 2"),
        ("t.toml", b'title = "Gr\xf6\xdfe"', "line 1.*UTF-8"),
        ("t.yaml", "title: a\ntitle: b", "line 2"),
        ("t.yaml", "title: T\nclaims: &a [*a]", "aliases"),
        ("t.yaml", "title: !!python/name:os.system\nclaims: []", "not valid YAML"),
        ("t.txt", "title", "extension"),
        ("t.json", with_source({"fiel": "x.json"}), "sources.s.*Did you mean 'file'"),
        ("t.json", with_source({"run": "true", "python": "a:b"}), "one of"),
        ("t.json", with_source({"run": "true"}), "format is not known"),
        ("t.json", with_source({"file": "x", "format": "juint"}), "Did you mean 'junit'"),
        ("t.json", with_source({"file": "x.csv", "repeat": 3}), "'repeat' needs"),
        ("t.json", with_source({"run": "true", "repeat": {"most": 3}}), "'max'"),
        ("t.json", with_source({"file": "x", "format": "text", "pattern": "("}), "regular expression"),
        ("t.json", with_source({"file": "x.csv"}, confidence=95), "confidence"),
        ("t.json", with_source({"file": "x.csv"}, missing="skip"), '"drop"'),
        ("t.json", with_source({"file": "x.csv"}, control={"s": "s"}), "itself"),
        ("t.json", with_source({"file": "x.csv"}, tolerance=1), "does not go with"),
    ],
)
def test_a_bad_thesis_is_named_and_records_nothing(project, name, content, told):
    project.write(name, content)
    with pytest.raises(crucible.InputError, match=f"(?s){name}.*{told}"):
        crucible.run(name)
    assert not project.registry.exists()


@pytest.mark.parametrize(
    "saved",
    [
        "claim,deviation,tolerance\na,0.25,0.5\nb,1.5,\n",
        "\ufeffResults of May;;\r\n;;\r\nClaim;Deviation;Tolerance\r\na;0,25;0,5\r\n;;\r\nb;1,5;\r\n",
        "claim,deviation\na,25%\nb,150%\n",
    ],
)
def test_measurements_may_come_from_a_spreadsheet(project, saved):
    project.stated({"a": 0, "b": 0})
    ran = crucible.run("thesis.json", measurements=project.write("m.csv", saved))
    assert [(v.status, v.margin) for v in ran.verdicts] == [("MATCH", 0.5), ("DRIFT", -2)]


@pytest.mark.parametrize(
    "saved, told",
    [
        ("claim,deviation\na,0\nb,about 2\n", "line 3"),
        ("claim,deviation\na,true\n", "deviation"),
        ("claim,deviaton\na,0\n", "Did you mean 'deviation'"),
        ("claim,deviation\na,0,25\n", "line 2"),
        ("claim;deviation\na;1.250\n", "thousands"),
        ("claim,deviation\na,0\na holds,1\n", "second measurement"),
    ],
)
def test_a_doubtful_spreadsheet_is_refused(project, saved, told):
    project.stated({"a": 0, "b": 0})
    with pytest.raises(crucible.InputError, match=f"m.csv.*{told}"):
        crucible.run("thesis.json", measurements=project.write("m.csv", saved))


def test_a_row_for_a_measured_claim_is_refused(project):
    thesis = project.measured({"s": {"file": "s.json"}}, {"a": "s.v > 1"})
    with pytest.raises(crucible.InputError, match="has an 'expect'"):
        crucible.run(thesis, measurements=[{"claim": "a", "deviation": 0}])


def test_a_substrate_gives_exact_deviations(project):
    cases = {"abs": (1, "a", "abs"), "rel": (-11, "b", "rel"), "zero": (0, "a", "rel")}
    cases |= {"null": (1, "c", "abs"), "absent": (1, "d", "abs")}
    project.stated(dict.fromkeys(cases), tolerance=0.1)
    specs = {
        key: dict(zip(("predicted", "observe", "metric"), case, strict=True)) for key, case in cases.items()
    }
    ran = crucible.run(
        "thesis.json", substrate={"specs": specs, "substrate": {"a": 1.1, "b": -12.1, "c": None}}
    )
    assert [v.lacks or v.status for v in ran.verdicts] == ["MATCH", "MATCH", "value", "value", "measurement"]
    assert crucible.verify()


def test_bad_input_in_a_later_thesis_records_no_earlier_one(project):
    project.stated({"a": 0})
    project.write("bad.json", claims())
    project.call("run", "thesis.json", "bad.json", code=2)
    assert not project.registry.exists()


def test_the_schema_takes_the_examples_and_refuses_a_typo(project):
    import tomllib

    validator = jsonschema.Draft202012Validator(project.json("schema"))
    validator.check_schema(thesis_schema())
    files = [path for path in crucible.examples().files if path.endswith("crucible.toml")]
    assert len(files) >= 2
    for path in files:
        validator.validate(tomllib.loads((project.folder / path).read_text()))
    assert not validator.is_valid(with_source({"fiel": "x.json"}))
    assert not validator.is_valid(claims({"text": "a", "tolerance": "1"}))


@pytest.mark.parametrize(
    "name, content",
    [
        ("s.jsonl", '{"t": 5}\n{"t": false}\n'),
        ("s.json", '[{"t": 5.5}, {"t": false}]'),
        ("s.csv", "t\n5\nFALSE\n"),
    ],
)
def test_a_boolean_among_other_numbers_is_an_odd_cell(project, name, content):
    project.write(name, content)
    (verdict,) = crucible.run(project.measured({"s": {"file": name}}, {"c": "max(s.t) < 9"})).verdicts
    assert verdict.lacks == "value" and "'false'" in verdict.grounds.lower()


def test_a_decimal_from_a_python_source_keeps_its_digits(project):
    project.write(
        "probe.py", "from decimal import Decimal\nvalue = lambda: Decimal('1.00000000000000000001')"
    )
    thesis = project.measured({"s": {"python": "probe:value"}}, {"c": "s <= 1"})
    assert crucible.run(thesis).verdicts[0].status == "DRIFT"
