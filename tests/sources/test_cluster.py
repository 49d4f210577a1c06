"""Real Dask clusters of worker processes, on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from distributed import Client, LocalCluster

from crucible.base.errors import InputError
from crucible.sources import cluster
from crucible.sources.machine import this_platform


@pytest.fixture(scope="module")
def running():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    # The scheduler serves its health pages even without a dashboard, by default on a fixed public port.
    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, scheduler_kwargs=quiet, **options) as local,
        Client(local, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def client(running):
    running.wait_for_workers(2, timeout=60)
    yield running
    running.run(lambda: os.environ.pop("CRUCIBLE_CHECKOUT", None))


def move_checkout(client, path, workers=None):
    client.run(lambda: os.environ.update(CRUCIBLE_CHECKOUT=str(path)), workers=workers)


def test_evidence_comes_back_from_the_workers(site, client):
    site.write("probe.py", "def f():\n    return [1, 2]\n")
    sources = {
        "out": {"run": "echo x >> calls; wc -l < calls > {out}", "repeat": 3},
        "function": {"python": "probe:f"},
        "bad": {"run": "echo oops >&2; exit 3"},
    }
    collection = site.collect(sources, dask=client.scheduler.address)
    evidence = collection.evidence
    assert [int(site.texts(run)["{out}"]) for run in evidence["out"].runs] == [1, 2, 3]
    assert site.texts(evidence["function"].runs[0]) == {"{out}": "[1, 2]"}
    assert evidence["out"].platform == this_platform()
    assert (evidence["bad"].runs[0].exit_code, collection.errors) == (3, {"bad": "oops"})
    assert sorted(path.name for path in site.folder.iterdir()) == ["calls", "probe.py"]


def test_workers_use_their_own_checkout_and_other_code_is_refused(site, client, tmp_path):
    site.write("value", "1")
    site.commit()
    shutil.copytree(site.folder, tmp_path / "clone")
    move_checkout(client, tmp_path / "clone")
    sources = {"s": {"run": "touch ran; cat value"}}
    (run,) = site.collect(sources, dask=client.scheduler.address).evidence["s"].runs
    assert site.texts(run) == {"stdout": "1"}
    (tmp_path / "clone/ran").unlink()
    (tmp_path / "clone/value").write_text("2")
    with pytest.raises(InputError, match="other code"):
        site.collect(sources, dask=client.scheduler.address)
    assert not list(tmp_path.glob("*/ran"))


def test_outside_git_a_worker_must_share_the_folder(site, client, tmp_path):
    move_checkout(client, tmp_path, workers=list(client.nthreads())[:1])
    with pytest.raises(InputError, match="does not share"):
        site.collect({"s": {"run": "true"}}, dask=client.scheduler.address)


def test_an_interrupt_ends_the_commands_on_the_workers(site, client):
    site.write("t.toml", 'title = "t"\n[sources.s]\nrun = "sleep 300 & echo $! > pid; wait"\n'
               '[[claims]]\ntext = "It ends"\nexpect = "exit_code(s) == 0"\n')  # fmt: skip
    words = ["collect", "t.toml", "--out", "part", "--dask", client.scheduler.address]
    command = [sys.executable, "-c", "from crucible.__main__ import main; main()", *words]
    with subprocess.Popen(command, cwd=site.folder) as crucible:
        pid = site.pid_in("pid")
        crucible.terminate()
    site.assert_ends(pid)
    assert not [path for path in site.folder.glob("part/**/*") if path.is_file()]


def test_a_worker_killed_midway_costs_no_evidence(site, client):
    first_time = "echo half > {out}; echo $PPID > worker; sleep 300 & echo $! > child; wait"
    sources = {"victim": {"run": f"if test -e worker; then echo whole > {{out}}; else {first_time}; fi"}}
    sources |= {f"s{n}": {"run": f"sleep 0.05; echo {n}"} for n in range(6)}
    with ThreadPoolExecutor() as pool:
        collecting = pool.submit(site.collect, sources, dask=client.scheduler.address)
        child, worker = site.pid_in("child"), site.pid_in("worker")
        assert worker in client.run(os.getpid).values()
        os.kill(worker, signal.SIGKILL)
    runs = [run for evidence in collecting.result().evidence.values() for run in evidence.runs]
    assert [(run.exit_code, *site.texts(run).values()) for run in runs] == [
        (0, f"{text}\n") for text in ("whole", *range(6))
    ]
    site.assert_ends(child)


def test_a_cluster_that_loses_every_worker_gives_a_problem_and_no_hang(site, client, monkeypatch):
    monkeypatch.setattr(cluster, "WORKERLESS_SECONDS", 1)
    sources = {"s": {"run": "echo $$ > pid; sleep 300"}}
    with ThreadPoolExecutor() as pool:
        collecting = pool.submit(site.collect, sources, dask=client.scheduler.address)
        site.pid_in("pid")
        client.cluster.scale(0)
    client.cluster.scale(2)
    evidence = collecting.result().evidence["s"]
    assert evidence.problem or evidence.runs[0].problem
    assert not [run for run in evidence.runs if run.exit_code is not None]


def test_a_scheduler_that_cannot_be_reached_is_an_input_error(site, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf, pytest.raises(InputError, match="cannot reach a Dask scheduler"):
        deaf.bind(("127.0.0.1", 0))
        site.collect({"s": {"run": "true"}}, dask=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
