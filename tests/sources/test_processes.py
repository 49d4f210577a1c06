import signal
import subprocess
import sys

import pytest

from crucible.sources import processes
from crucible.sources.processes import call_function, run_command

LEAVES_THE_SESSION = f'{sys.executable} -c \'import os, time; os.setsid(); print(os.getpid(), file=open("pid", "w"), flush=True); time.sleep(300)\''  # noqa: E501


def test_standard_input_is_given_or_empty(site):
    assert run_command(["cat"], site.folder, timeout=60, stdin=b"x" * 10**6).output == b"x" * 10**6
    assert run_command(["cat"], site.folder, timeout=60).output == b""


def test_a_function_takes_and_returns_json(site):
    assert call_function("math:hypot", site.folder, timeout=60, arguments=[3, 4]).output == b"5.0"


def test_a_timeout_ends_children_that_ignore_sigterm(site):
    outcome = run_command("trap '' TERM; sleep 300 & echo $! > pid; wait", site.folder, timeout=0.5)
    assert outcome.exit_code is None
    site.assert_ends(site.pid_in("pid"))


def test_a_command_may_tidy_up_before_it_is_killed(site):
    outcome = run_command("trap 'touch tidied; exit 0' TERM; sleep 300 & wait", site.folder, timeout=0.5)
    assert outcome.exit_code is None and (site.folder / "tidied").exists()


@pytest.mark.parametrize(
    "child", ["sleep 300 & echo $! > pid", "sleep 300 >&- 2>&- & echo $! > pid", f"({LEAVES_THE_SESSION} &)"]
)
def test_children_do_not_outlive_the_command_or_hold_it_up(site, child):
    command = f"{child}; until test -s pid; do sleep 0.02; done; echo done"
    outcome = run_command(command, site.folder, timeout=60)
    assert (outcome.exit_code, outcome.output) == (0, b"done\n")
    site.assert_ends(site.pid_in("pid"))


def test_stopping_also_ends_a_daemon(site):
    command = f"({LEAVES_THE_SESSION} >/dev/null 2>&1 &); sleep 300"
    outcome = run_command(command, site.folder, timeout=60, stop=lambda: bool(site.pid_in("pid")))
    assert "stopped" in outcome.problem
    site.assert_ends(site.pid_in("pid"))


def test_endless_output_is_refused(site, monkeypatch):
    monkeypatch.setattr(processes, "MAX_OUTPUT", 10**6)
    outcome = run_command("yes", site.folder, timeout=60)
    assert outcome.exit_code is None and "printed more than" in outcome.problem


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_ending_crucible_ends_its_children(site, tmp_path, monkeypatch, number, jobs):
    script = f"""
import signal
from pathlib import Path
from crucible.model.source import Source
from crucible.sources.collect import collect
from crucible.sources.context import Context
signal.signal(signal.SIGINT, signal.default_int_handler)
slow = {{name: Source(run=f"echo 1 > {{{{out}}}}; sleep 300 & echo $! > {{name}}; wait") for name in "abc"}}
collect({{"quick": Source(run="true"), **slow}}, Context(Path(), Path("staging"), Path()), jobs={jobs})
"""
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    with subprocess.Popen([sys.executable, "-c", script], cwd=site.folder) as crucible:
        pids = [site.pid_in(name) for name in "ab"[:jobs]]
        crucible.send_signal(number)
    assert crucible.returncode in (-number, 128 + number)
    for pid in pids:
        site.assert_ends(pid)
    assert not (site.folder / "c").exists()
    assert number == signal.SIGKILL or not list(scratch.iterdir())
