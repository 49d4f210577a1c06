import ast
import subprocess
import sys
from pathlib import Path

import pytest

import crucible

PACKAGE = Path(crucible.__file__).parent
LAYERS = [
    {"cli"},
    {"mcp_server"},
    {"operations"},
    {"reports"},
    {"sources", "trust"},
    {"registry", "inputs"},
    {"measuring"},
    {"readers"},
    {"prose"},
    {"model"},
    {"expect"},
    {"base"},
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in sorted(names)}


def imports_of(layer):
    for path in (PACKAGE / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                assert not node.level, path
                yield from ((path.name, f"{node.module}.{alias.name}") for alias in node.names)
            elif isinstance(node, ast.Import):
                yield from ((path.name, alias.name) for alias in node.names)


def test_every_part_of_the_package_has_a_layer():
    assert {path.stem for path in PACKAGE.glob("[!_.]*")} - {"examples", "py"} == DEPTH.keys()


@pytest.mark.parametrize("layer", DEPTH)
def test_imports_point_down(layer):
    used = {(file, name.split(".")[1]) for file, name in imports_of(layer) if name.startswith("crucible.")}
    assert [(file, name) for file, name in used if name != layer and DEPTH[name] <= DEPTH[layer]] == []


@pytest.mark.parametrize("layer", ["prose", "model", "expect"])
def test_what_decides_touches_nothing_outside(layer):
    outside = (
        "os.",
        "sys.std",
        "pathlib.Path.",
        "subprocess.",
        "socket.",
        "time.",
        "random.",
        "crucible.base.files.",
    )
    assert [(file, name) for file, name in imports_of(layer) if f"{name}.".startswith(outside)] == []


def test_every_public_name_loads_and_no_module_hides_one():
    assert all(callable(getattr(crucible, name)) or name == "Adversary" for name in crucible.__all__)
    assert not DEPTH.keys() & set(crucible.__all__)


@pytest.mark.parametrize("words", [["check", "thesis.json"], ["verify"], ["ci"], ["--help"]])
def test_small_work_loads_no_heavy_library(project, words):
    project.write("d.json", {"v": 2})
    project.write("j.xml", '<testsuite><testcase name="a"/></testsuite>')
    sources = {"d": {"file": "d.json"}, "j": {"file": "j.xml", "format": "junit"}}
    crucible.run(project.measured(sources, {"a": "d.v > 1", "b": "j.failed == 0"}))
    command = [sys.executable, "-X", "importtime", "-m", "crucible", *words]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert not {"numpy", "polars", "scipy", "rich", "jinja2", "importlib.metadata"} & set(loaded)
