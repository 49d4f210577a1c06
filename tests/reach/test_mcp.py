"""The official client drives the server over stdio."""

import asyncio
import os

import pytest
from mcp import Client, StdioServerParameters
from project import SCRIPTS, Project

import crucible

FILE = {"d": {"file": "d.json"}}


def drive(folder, script, *flags):
    async def session():
        command = os.path.join(SCRIPTS, "crucible")
        async with Client(
            StdioServerParameters(command=command, args=["mcp", str(folder), *flags])
        ) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                return result.content[0].text if result.is_error else result.structured_content

            await script(client, call)

    asyncio.run(session())


def test_an_agent_is_held_to_a_bound_registered_beforehand(project):
    project.write("README.md", "It parses 3x faster than before.\n")
    project.measured(FILE, {"fast": "d.speed >= 3x"})

    async def script(client, call):
        tools = (await client.list_tools()).tools
        assert {tool.name for tool in tools} == {
            "peek",
            "draft",
            "steelman",
            "register",
            "check",
            "verify",
            "log",
            "drift",
            "report",
        }
        assert all(tool.output_schema["required"] and tool.description for tool in tools)
        assert "3x faster" in (await call("draft", documents=["README.md"]))["text"]
        assert (await call("steelman", thesis="thesis.json"))["passed"]
        (registered,) = (await call("register", thesis="thesis.json"))["registrations"]
        for speed, status in [(2, "DRIFT"), (4, "MATCH")]:
            project.write("d.json", {"speed": speed})
            checked = await call("check", thesis="thesis.json")
            assert (checked["verdicts"][0]["status"], checked["passed"]) == (status, status == "MATCH")
            assert checked["assessments"][0]["thesis_seal"] == registered["thesis_seal"]
        assert (await call("peek", file="d.json"))["offers"][0]["expression"] == "s.speed"
        assert (await call("verify", expect=registered["seal"]))["assessments"] == 2
        assert [entry["attempt"] for entry in (await call("log"))["entries"]] == [2, 1, 0]
        assert (await call("drift"))["rows"][0]["movement"] == "improved"
        assert "Attempt 2 in all" in (await call("report"))["text"]

    drive(project.folder, script)


def test_nothing_outside_the_folder_is_read_or_written(project):
    project.write("secret.json", {"v": 123456})
    (project.folder / "away").mkdir()
    inside = Project(project.folder / "inside")
    inside.write("d.json", {"v": 2})
    (inside.folder / "link.json").symlink_to("../secret.json")
    (inside.folder / "up").symlink_to("../away")
    (inside.folder / "trap").mkdir()
    (inside.folder / "trap/lines").symlink_to("../../away")

    async def script(client, call):
        for file in (
            "../secret.json",
            str(project.folder / "secret.json"),
            "link.json",
            "l*.json",
            "../*.json",
        ):
            assert "outside" in await call("peek", file=file)
            for source in ({"file": file}, {"file": "d.json", "inputs": [file]}):
                inside.measured({"d": source}, {"c": "d.v > 1"})
                assert "outside" in await call("check", thesis="thesis.json")
        inside.measured(FILE, {"c": {"expect": "d.v > 1", "quoted_in": "link.json"}})
        assert "outside" in await call("check", thesis="thesis.json")
        inside.measured(FILE, {"c": "d.v > 1"})
        for registry in ("../away", "up", "up/new", "trap"):
            assert "outside" in await call("check", thesis="thesis.json", registry=registry)
        assert "outside" in await call("check", thesis="thesis.json", measurements="link.json")
        assert "outside" in await call("draft", documents=["link.json"])
        assert (await call("check", thesis="thesis.json"))["passed"]
        assert "outside" in await call("report", out="up/r.md")

    drive(inside.folder, script)
    assert not list((project.folder / "away").iterdir())


@pytest.mark.parametrize("flags", [[], ["--allow-run"]])
def test_a_command_runs_only_where_that_was_allowed_at_launch(project, flags):
    project.measured({"s": {"run": "cat; echo noise; echo > ran"}}, {"c": "exit_code(s) == 0"})

    async def script(client, call):
        checked = await call("check", thesis="thesis.json")
        assert checked["passed"] if flags else "--allow-run" in checked

    drive(project.folder, script, *flags)
    assert (project.folder / "ran").exists() == bool(flags)


def test_no_tool_lowers_a_baseline(project):
    project.write("d.json", {"v": 2})
    crucible.run(project.measured(FILE, {"c": "d.v >= 2"}))
    crucible.ci(write_baseline="crucible-baseline.json")
    baseline = (project.folder / "crucible-baseline.json").read_bytes()
    (project.folder / "alias.md").symlink_to("crucible-baseline.json")
    project.measured(FILE, {"c": "d.v >= 1"})

    async def script(client, call):
        assert (await call("check", thesis="thesis.json"))["rows"][0]["movement"] == "weakened"
        assert "must end in" in await call("report", out="crucible-baseline.json")
        assert "overwrites nothing" in await call("report", out="alias.md")

    drive(project.folder, script)
    assert (project.folder / "crucible-baseline.json").read_bytes() == baseline
