import shutil

import msgspec
import pytest

from crucible.base.errors import DamageError, InputError
from crucible.sources.git import code_of
from crucible.sources.parts import load_parts, write_parts

SOURCES = {name: {"run": f"echo {name} | tee -a calls"} for name in "ab"}


def hand_in(site, name, out, definitions=SOURCES):
    only = {name: definitions[name]}
    out = site.folder / out
    write_parts(out, site.sources(only), site.collect(only), code_of(site.folder, None), site.context)
    return out


def load(site, *folders, definitions=SOURCES):
    return load_parts(folders, site.sources(definitions), code_of(site.folder, None), site.context).evidence


@pytest.fixture(autouse=True)
def tracked(site):
    site.write("code.py", "one")
    site.commit()


def test_parts_are_put_together_and_nothing_runs(site):
    evidence = load(site, hand_in(site, "a", "one"), hand_in(site, "b", "two"))
    assert [site.texts(evidence[name].runs[0]) for name in "ab"] == [{"stdout": "a\n"}, {"stdout": "b\n"}]
    assert site.read("calls") == "a\nb\n"


def test_folders_may_be_nested_or_copied_over_each_other(site):
    one, two = hand_in(site, "a", "all/one"), hand_in(site, "b", "all/two")
    apart = load(site, one, two)
    shutil.copytree(one, two, dirs_exist_ok=True)
    assert load(site, two) == load(site, site.folder / "all") == apart


def test_a_source_that_no_part_holds_has_a_problem(site):
    evidence = load(site, hand_in(site, "a", "one"))["b"]
    assert not evidence.runs and "crucible collect --only b" in evidence.problem


def test_a_part_of_another_folders_thesis_is_not_taken(site):
    part = hand_in(site, "a", "one")
    site.context = msgspec.structs.replace(site.context, folder=site.write("other/t.toml", "").parent)
    assert "no part" in load(site, part)["a"].problem


def test_collecting_again_replaces_the_part(site):
    hand_in(site, "a", "one", {"a": {"run": "echo earlier"}})
    assert site.texts(load(site, hand_in(site, "a", "one"))["a"].runs[0]) == {"stdout": "a\n"}


def test_parts_from_other_code_are_refused(site):
    part = hand_in(site, "a", "one")
    site.write("code.py", "two")
    with pytest.raises(InputError, match=r"other code.*with changes"):
        load(site, part)


def test_parts_from_another_definition_are_refused(site):
    with pytest.raises(InputError, match="'ok_exit' differs"):
        load(site, hand_in(site, "a", "one"), definitions={"a": {**SOURCES["a"], "ok_exit": [0, 1]}})


def test_two_differing_parts_for_one_source_are_refused(site):
    growing = {"a": {"run": "echo >> calls; cat calls"}}
    with pytest.raises(InputError, match="two differing parts"):
        load(site, *(hand_in(site, "a", out, growing) for out in ("one", "two")), definitions=growing)


def test_a_folder_without_parts_is_refused(site):
    with pytest.raises(InputError, match="holds no parts"):
        load(site, site.folder / "misspelt")


@pytest.mark.parametrize("pattern", ["*.part.json", "evidence/*"])
def test_changed_bytes_are_damage(site, pattern):
    part = hand_in(site, "a", "one")
    (path,) = part.glob(pattern)
    path.write_bytes(path.read_bytes() + b" ")
    with pytest.raises(DamageError, match=path.name):
        load(site, part)


def test_missing_evidence_is_damage(site):
    part = hand_in(site, "a", "one")
    shutil.rmtree(part / "evidence")
    with pytest.raises(DamageError, match="gone"):
        load(site, part)
