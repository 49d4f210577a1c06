import pytest

import crucible


def offers(project, *words):
    return {offer["expression"]: offer for offer in project.json("peek", *words)["offers"]}


def test_a_table_lists_its_columns_with_kind_count_and_value(project):
    project.write("r.csv", "task,ok,wall time,score\na,true,1,1\nb,false,3,oops\nb,true,,0\n")
    found = offers(project, "r.csv")
    assert [(name, o["kind"], o["n"], o["value"]) for name, o in found.items()][:4] == [
        ("count(s)", "rows", 3, 3),
        ("s.task", "texts", 3, "'b', 'a'"),
        ("rate(s.ok)", "booleans", 3, pytest.approx(2 / 3)),
        ("median(s['wall time'])", "numbers", 3, None),
    ]
    assert found["median(s['wall time'])"]["note"] == "from 1 to 3; 1 empty"
    assert found["s.score"]["note"] == "r.csv, line 3 holds 'oops'"


def test_each_expression_gives_its_value_in_a_claim(project):
    awkward = {
        key: n for n, key in enumerate(["a b", "it's", "c:\\", "\\'", "not", "1st", "é", "min", "p95"])
    }
    project.write("d.json", awkward | {"v": [1, 2, 4], "rows": [{"m": {"x": 0.5}}], "grid": [[1, 2], [3, 4]]})
    listed = crucible.peek("d.json", name="d", limit=0).offers
    claims = {
        f"c{n}": {"expect": f"{o.expression} == {o.value}", "exact": True} for n, o in enumerate(listed)
    }
    verdicts = project.json("run", project.measured({"d": {"file": "d.json"}}, claims))["verdicts"]
    assert len(verdicts) > 12
    assert {verdict["status"] for verdict in verdicts} == {"MATCH"}


def test_a_long_list_is_cut_and_says_so(project):
    project.write("d.json", {f"k{n}": n for n in range(500)})
    assert "Not listed: 300 more under s, from s.k200" in project.call("peek", "d.json").stdout
    assert len(offers(project, "d.json", "--limit", 0)) == 500


def test_a_folder_is_read_as_one_source(project):
    for name in ("out/a.xml", "out/b.xml"):
        project.write(name, "<testsuite><testcase/></testsuite>")
    assert "add --format junit" in project.call("peek", "out", code=2).stderr
    assert offers(project, "out", "--format", "junit")["s.total"]["value"] == 2


def test_free_text_needs_a_pattern(project):
    project.write("run.log", "took 12 ms\n")
    assert "--pattern" in project.call("peek", "run.log", code=2).stderr
    assert offers(project, "run.log", "--pattern", r"took (?P<t>\d+)")["median(s.t)"]["value"] == 12


def test_a_files_text_cannot_drive_the_terminal(project):
    project.write("d.json", {"\x1b[2J\n::error::x": "\x1b[31m \ud83d"})
    shown = project.call("peek", "d.json").stdout
    assert "\x1b" not in shown and "\n::" not in shown
    assert len(offers(project, "d.json")) == 1


def test_an_installed_package_adds_a_format(project):
    project.write("site/pairs-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: pairs\nVersion: 1.0\n")
    project.write("site/pairs-1.0.dist-info/entry_points.txt", "[crucible.readers]\npairs = pairs:read\n")
    project.write(
        "site/pairs.py",
        """from crucible.readers.values import node_of

def read(files, options):
    pairs = (line.split("=") for file in files for line in file.read().decode().split())
    return node_of({key: float(value) for key, value in pairs}, files[0].name)
""",
    )
    project.write("out.txt", "speed=2.5\n")
    thesis = project.measured({"s": {"file": "out.txt", "format": "pairs"}}, {"c": "s.speed > 2"})
    installed = {"PYTHONPATH": str(project.folder / "site")}
    assert "s.speed" in project.call("peek", "out.txt", "--format", "pairs", env=installed).stdout
    assert project.json("check", thesis, env=installed)["verdicts"][0]["status"] == "MATCH"
    assert "unknown format 'pairs'" in project.call("peek", "out.txt", "--format", "pairs", code=2).stderr
