import json
import re
import shutil
import threading
from decimal import Decimal
from fractions import Fraction

import pytest
from scripted_server import HANG, HANG_UP, Response, ScriptedServer, completion, in_turn, refusal

from crucible.expect.data import Lacking
from crucible.readers.values import node_of, table_of


def answers(*texts):
    return [{"answer": text} for text in texts]


def framed(request):
    return re.findall(r"BEGIN (\w+) .*\n((?s:.*?))\nEND \1", request.user)


def by_text(**replies):
    return lambda request: replies[framed(request)[0][1]]


def at(server, model="m"):
    return {"model": model, "endpoint": server.url}


def test_each_row_gets_a_score_and_the_judge_sees_only_the_columns_named(bench):
    rows = [{"answer": "good", "label": 5, "note": "hidden"}, {"answer": "bad", "label": 2, "note": None}]
    with ScriptedServer(by_text(good="Score: 5", bad="Wrong.\nScore: 1")) as server:
        columns = bench.columns(rows, **at(server))
    assert columns == {"score": [5, 1], "answer": ["good", "bad"], "label": [5, 2], "note": ["hidden", None]}
    assert not re.search("hidden|label", repr([request.body for request in server.requests]))
    assert bench.said[-1] == "judging j: 2 of 2"
    assert bench.errors == []


def test_scores_are_derived_from_the_replies_in_the_transcript(bench):
    with ScriptedServer(in_turn("Fine. Score: 4")) as server:
        run = bench.collect(answers("x"), **at(server))
    path = bench.context.path_of(run.files[0])
    transcript = json.loads(path.read_text())
    (exchange,) = transcript["exchanges"]
    assert (transcript["instructions"], exchange["prompt"]) == (
        server.requests[0].system,
        server.requests[0].user,
    )
    assert exchange["replies"] == {"judge": {"text": "Fine. Score: 4", "model": "m-1"}}
    path.write_text(path.read_text().replace("Fine. Score: 4", "Score: 2"))
    assert bench.cells(bench.read(run).child("score")) == [2]
    for damaged in (transcript | {"rows": 2}, transcript | {"exchanges": [exchange] * 2}, []):
        path.write_text(json.dumps(damaged))
        with pytest.raises(Lacking, match="not a judge's transcript"):
            bench.read(run)


@pytest.mark.parametrize(
    "fault",
    [
        *(refusal(429), refusal(500), refusal(400), HANG, HANG_UP, Response(b"Score: 5")),
        *("no idea", "Score: 9", completion("Score: 5", "length"), completion(None)),
    ],
)
def test_a_fault_is_an_empty_cell_and_only_that_row_is_asked_again(bench, fault):
    with ScriptedServer(by_text(good="Score: 5", bad=fault)) as server:
        judge = at(server) | {"retries": 0, "reply_timeout": 1 if fault is HANG else 60}
        assert bench.columns(answers("good", "bad"), **judge)["score"] == [5, None]
        assert "first at row 2" in bench.errors[0]
        server.script = in_turn(refusal(429), "Score: 2")
        assert bench.columns(answers("good", "bad"), **judge | {"retries": 1})["score"] == [5, 2]
    assert bench.said[-1] == "judging j: 2 of 2, 1 from the cache"


@pytest.mark.parametrize(("status", "most"), [(401, 20), (500, 100)])
def test_a_judge_that_answers_nothing_fails_the_source_early(bench, status, most):
    with ScriptedServer(in_turn(refusal(status, "host db7 is down"))) as server:
        run = bench.collect(answers(*range(500)), retries=0, **at(server))
    assert f"HTTP {status}" in run.problem and not run.files
    assert len(server.requests) < most
    assert "db7" in bench.errors[0] and "db7" not in run.problem


def test_the_sources_timeout_ends_it_and_the_next_run_resumes(bench):
    with ScriptedServer(by_text(a="Score: 1", b=HANG)) as server:
        assert "timed out after 2 s" in bench.collect(answers("a", "b"), {"timeout": 2}, **at(server)).problem
        server.script = in_turn("Score: 2")
        assert bench.columns(answers("a", "b"), **at(server))["score"] == [1, 2]


def test_no_more_questions_are_open_than_allowed(bench):
    together, free = threading.Barrier(3), threading.Semaphore(3)

    def script(request):
        if not free.acquire(blocking=False):
            return "Score: 1"
        together.wait(20)
        free.release()
        return "Score: 5"

    with ScriptedServer(script) as server:
        assert bench.columns(answers(*range(12)), concurrency=3, **at(server))["score"] == [5] * 12


def test_whatever_decides_a_reply_is_part_of_the_caches_key(bench):
    weights = bench.folder / "weights"
    weights.write_text("one")
    with ScriptedServer(in_turn("Score: 3")) as server:

        def paid(text="x", **change):
            before = len(server.requests)
            bench.columns(answers(text, text), {"inputs": ["weights"]}, **at(server) | change)
            return len(server.requests) - before

        assert [paid(), paid(), paid(concurrency=1)] == [1, 0, 0]
        changes = [
            {"text": "y"},
            {"model": "n"},
            {"rubric": "Kind?"},
            {"scale": [1, 9]},
            {"options": {"seed": 1}},
        ]
        assert [paid(**change) for change in [*changes, {"endpoint": f"{server.url}/2"}]] == [1] * 6
        weights.write_text("other")
        assert paid() == 1
        for path in bench.context.cache.glob("judge/*/*"):
            path.write_text('{"text": "Sco')
        assert [paid(), paid()] == [1, 0]


def test_a_cache_from_elsewhere_is_not_used(bench, tmp_path):
    with ScriptedServer(in_turn("Score: 5", "Score: 1")) as server:
        bench.columns(answers("x"), **at(server))
        shutil.copytree(bench.context.cache.rename(tmp_path / "elsewhere"), bench.context.cache)
        assert bench.columns(answers("x"), **at(server))["score"] == [1]


def test_no_key_reaches_the_transcript_the_cache_or_a_message(bench, monkeypatch, tmp_path):
    def script(request):
        key = request.headers["authorization"]
        return f"{key}\nScore: 3" if framed(request)[0][1] == "a" else refusal(400, key)

    with ScriptedServer(script) as server:
        monkeypatch.setenv("MINE", "sk-made-up-Zq81xW0pLm44")
        monkeypatch.setenv("CRUCIBLE_API_KEYS", f"MINE={server.url}")
        assert bench.columns(answers("a", "b"), **at(server))["score"] == [3, None]
    written = [path.read_text() for path in tmp_path.rglob("*") if path.is_file()]
    assert "Zq81" not in repr([written, bench.errors, bench.said])


def test_a_win_counts_only_where_both_orders_agree(bench):
    def script(request):
        a, b = (text for _, text in framed(request))
        choice = {"good": "A", "first": "A", "same": "tie"}.get(a) or {
            "good": "B",
            "first": "A",
            "same": "tie",
        }.get(b)
        return f"Winner: {choice}" if choice or a == "mute" else "Winner: A"

    pairs = [("good", "x"), ("x", "good"), ("first", "x"), ("same", "x"), ("mute", "x")]
    with ScriptedServer(script) as server:
        rows = [{"ours": ours, "theirs": theirs} for ours, theirs in pairs]
        columns = bench.columns(rows, compare=["ours", "theirs"], **at(server))
    assert columns["win"] == columns["score"] == [1, 0, 0, 0, None]
    assert columns["loss"] == [0, 1, 0, 0, None]
    assert columns["agree"] == [1, 1, 0, 1, None]
    assert not re.search("ours|theirs", repr([request.body for request in server.requests]))


def test_a_panel_keeps_each_judges_column_and_shows_dissent(bench):
    votes = {"a": ["5", "5", "5"], "b": ["5", "4.5", "5"], "c": ["5", "1", "?"]}
    with ScriptedServer(lambda r: "Score: " + votes[r.body["model"]][int(framed(r)[0][1])]) as server:
        columns = bench.columns(answers(0, 1, 2), panel={name: at(server, name) for name in votes})
    assert (columns["a"], columns["b"], columns["c"]) == ([5, 5, 5], [5, 4.5, 5], [5, 1, None])
    assert (columns["score"], columns["dissent"]) == ([5, 4.5, None], [0, 1, None])


@pytest.mark.parametrize(("names", "win"), [("ab", 0), ("abc", 1)])
def test_a_pairwise_panel_needs_more_than_half_for_a_win(bench, names, win):
    def script(request):
        return "Winner: A" if request.body["model"] == "b" or framed(request)[0][1] == "good" else "Winner: B"

    with ScriptedServer(script) as server:
        panel = {name: at(server, name) for name in names}
        columns = bench.columns([{"new": "good", "old": "bad"}], compare=["new", "old"], panel=panel)
    assert [columns[name][0] for name in ("win", "dissent", "agree")] == [win, 1, 0]
    assert [columns[name][0] for name in ("a", "a_agree", "b", "b_agree")] == [1, 1, 0, 0]


def test_the_rows_columns_come_through_unchanged(bench):
    cells = {
        "answer": [[{"role": "user", "text": "é\ud83d"}], None],
        "score": [9, 9],
        "rows_score": [8, 8],
        "big": [2**70 + 1, 1],
        "fine": [Decimal("0.10000000000000000001"), 1],
        "meta": [{"topic": "a"}, {"topic": "b"}],
        "time": [1.5, 2.0],
    }
    with ScriptedServer(in_turn("Score: 3")) as server:
        table = bench.read(bench.collect(table_of(cells, {"time": "ms"}), **at(server)))
    assert [framed(request)[0][1] for request in server.requests] == ['[{"role": "user", "text": "é?"}]']
    found = [
        bench.cells(table.child(name)) for name in ("score", "rows_score", "rows_rows_score", "big", "fine")
    ]
    assert found == [[3, None], [8, 8], [9, 9], [2**70 + 1, 1], [Fraction("0.10000000000000000001"), 1]]
    assert bench.cells(table.child("meta").child("topic")) == ["a", "b"]
    assert table.child("time").unit == "ms"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ({"answer": 1}, "not a table"),
        ([{"answers": 1}], "Did you mean 'answers'"),
        ([{"answer": None}], "every row has an empty cell"),
    ],
)
def test_unfit_rows_are_refused_before_anything_is_asked(bench, rows, message):
    with ScriptedServer(in_turn("Score: 3")) as server, pytest.raises(Lacking, match=message):
        bench.collect(node_of(rows, "answers"), **at(server))
    assert server.requests == []
