"""Judges through the installed command."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from importlib.resources import files

import pytest
from scripted_server import HANG, ScriptedServer, in_turn, refusal

TASK = {"rows": "rows", "rubric": "Is it right?", "show": ["answer"], "scale": [0, 1]}


def thesis(project, server, csv, claims, **rows):
    project.write("rows.csv", csv)
    judge = TASK | {"model": "m", "endpoint": server.url, "retries": 0}
    return project.measured({"rows": {"file": "rows.csv", **rows}, "j": {"judge": judge}}, claims)


def test_the_example_runs_offline_and_verifies_without_its_judge(project):
    shutil.copytree(str(files("crucible") / "examples" / "judge"), project.folder, dirs_exist_ok=True)
    verdicts = project.json("check")["verdicts"]
    assert [(verdict["status"], verdict["n"]) for verdict in verdicts] == [("MATCH", n) for n in (60, 12, 60)]
    assert verdicts[0]["observed"] == pytest.approx(58 / 60)
    (project.folder / "grader.py").unlink()
    assert project.json("verify")["ok"]


def test_verify_asks_no_model_and_fails_on_a_changed_reply(project):
    with ScriptedServer(in_turn("Score: 1")) as server:
        project.call("check", thesis(project, server, "answer\n0.50\n007\n", {"c": "min(j.score) == 1"}))
        project.call("verify")
    assert sorted(request.user.splitlines()[3] for request in server.requests) == ["0.50", "007"]
    (kept,) = (path for path in project.registry.glob("evidence/[!.]*") if b"Score: 1" in path.read_bytes())
    kept.chmod(0o644)
    kept.write_bytes(kept.read_bytes().replace(b"Score: 1", b"Score: 0"))
    project.call("verify", code=3)


def test_an_empty_cell_leaves_the_claim_unverifiable_and_says_why(project):
    claims = {"strict": "min(j.score) == 1", "lenient": {"expect": "min(j.score) == 1", "missing": "drop"}}
    with ScriptedServer(lambda request: refusal(429) if "busy" in request.user else "Score: 1") as server:
        done = project.call("check", thesis(project, server, "answer\nfine\nbusy\n", claims), code=1)
    assert "UNVERIFIABLE 1" in done.stdout and "MATCH 1" in done.stdout
    assert "HTTP 429" in done.stdout + done.stderr


def test_the_rows_clusters_hold_for_their_scores(project):
    csv = "topic,answer\n" + "".join(f"t{row % 3},a{row}\n" for row in range(30))
    with ScriptedServer(in_turn("Score: 1")) as server:
        path = thesis(project, server, csv, {"c": "rate(j.score == 1) >= 0.8"}, cluster="topic")
        (verdict,) = project.json("run", path)["verdicts"]
    assert (verdict["lacks"], verdict["n"]) == ("samples", 3)


def test_repeated_runs_stay_clusters_and_labels_keep_their_spelling(project):
    project.write("rows.csv", "version,answer\n" + "".join(f"3.1{'0' * (n % 2)},a{n}\n" for n in range(10)))
    rows = {"run": [sys.executable, "-c", "print(open('rows.csv').read())"], "format": "csv", "repeat": 3}
    claims = {"runs": "rate(j.score == 1) >= 0.8", "spelled": "count(j.version == '3.10') == 15"}
    with ScriptedServer(in_turn("Score: 1")) as server:
        judge = TASK | {"model": "m", "endpoint": server.url}
        path = project.measured({"rows": rows, "j": {"judge": judge}}, claims)
        runs, spelled = project.json("run", path)["verdicts"]
    assert (runs["lacks"], runs["n"], spelled["status"]) == ("samples", 3, "MATCH")


@pytest.mark.skipif(os.name == "nt", reason="sends SIGINT")
def test_ctrl_c_seals_nothing_and_the_next_run_asks_only_the_rest(project):
    stuck = threading.Barrier(5)

    def script(request):
        if "slow" not in request.user:
            return "Score: 1"
        stuck.wait(60)
        return HANG

    csv = "answer\n" + "".join(f"{kind}{row}\n" for kind in ("quick", "slow") for row in range(4))
    with ScriptedServer(script) as server:
        path = thesis(project, server, csv, {"c": "sum(j.score) == 8"})
        # A shell starts background jobs with SIGINT ignored, and Python would keep that.
        start = (
            "import signal; signal.signal(2, signal.default_int_handler); "
            "from crucible.__main__ import main; main()"
        )
        with subprocess.Popen(
            [sys.executable, "-c", start, "check", path], stderr=subprocess.PIPE
        ) as running:
            try:
                stuck.wait(60)
                running.send_signal(signal.SIGINT)
                assert b"Traceback" not in running.communicate(timeout=30)[1]
            finally:
                running.kill()
        assert running.returncode != 0
        server.script = in_turn("Score: 1")
        project.call("check", path)
    assert len(server.requests) == 8 + 4
    assert project.json("verify")["assessments"] == 1


def test_an_adversarys_proposal_is_sealed_and_decides_nothing(project):
    project.write("rival.py", "def propose(thesis):\n    return [{'claim_id': 'a', 'challenge': 'DRIFT!'}]\n")
    ran = project.json("run", *project.stated({"a": 0.1}), "--adversary", "python:rival:propose")
    assert [one["challenge"] for one in ran["refutations"] if one["kind"] == "adversary"] == ["DRIFT!"]
    assert ran["verdicts"][0]["status"] == "MATCH"
    assert project.json("verify")["ok"]
