"""Run by run.sh, which starts the server. So small a model proves the wiring, not the quality of judging."""

import json
import os

import pytest

from crucible.model.claim import make_claim
from crucible.model.thesis import make_thesis
from crucible.sources.adversaries import adversary_from

SPEC = os.environ.get("CRUCIBLE_TEST_MODEL", "")
MODEL, _, ENDPOINT = SPEC.partition("@")
pytestmark = pytest.mark.skipif(not SPEC, reason="needs the server that tests/model_server/run.sh starts")

# This model follows no form of reply, so its decoding is held to one, and it picks only the ruling.
# The numbers are its tokens: "Score", ":", " ", then "0" or "1"; and "W", "inner", ":", then " A" or " B".
SCORES = ([32226, 42, 216, 32], [32226, 42, 216, 33])
WINNERS = ([71, 19917, 42, 330], [71, 19917, 42, 389])
END_OF_TURN = 2

ROWS = [
    {"question": "What is 2 + 2?", "new": "It is 4.", "old": "It is 7."},
    {"question": "What is 3 + 5?", "new": "It is 8.", "old": "Bananas."},
    {"question": "What is 9 + 1?", "new": "It is 12.", "old": "It is 10."},
]


def held_to(replies):
    starts = {(*reply, END_OF_TURN)[:length] for reply in replies for length in range(1, len(reply) + 2)}
    bias = [[list(start), 100.0 * len(start)] for start in sorted(starts)]
    return {"temperature": 0, "max_tokens": 8, "generation_config": json.dumps({"sequence_bias": bias})}


def judged(project, claims, rows=ROWS, **judge):
    """The verdicts by claim, and the raw replies."""
    project.write("rows.json", rows)
    judge = {
        "rows": "rows",
        "model": MODEL,
        "endpoint": ENDPOINT,
        "concurrency": 2,
        "reply_timeout": 600,
        **judge,
    }
    thesis = project.measured({"rows": {"file": "rows.json"}, "j": {"judge": judge}}, claims)
    verdicts = project.json("run", thesis)["verdicts"]
    assert project.json("verify")["ok"]
    kept = [path.read_text("utf-8") for path in (project.registry / "evidence").glob("[!.]*")]
    (transcript,) = (json.loads(text) for text in kept if '"exchanges"' in text)
    replies = [exchange["replies"]["judge"] for exchange in transcript["exchanges"]]
    print(replies)
    assert all(reply["model"].startswith(MODEL) for reply in replies)
    return {verdict["claim_id"]: verdict for verdict in verdicts}, replies


def test_the_models_scores_become_a_verdict_that_verifies(project):
    rubric = {"rubric": "Give 1 if the sum is right, else 0.", "show": ["question", "new"], "scale": [0, 1]}
    verdicts, replies = judged(project, {"sum": "sum(j.score) >= 2"}, options=held_to(SCORES), **rubric)
    scores = [{"Score: 0": 0, "Score: 1": 1}[reply["text"]] for reply in replies]
    assert len(scores) == len(ROWS)
    assert verdicts["sum"]["observed"] == sum(scores)
    assert verdicts["sum"]["status"] == ("MATCH" if sum(scores) >= 2 else "DRIFT")


def test_the_model_compares_in_both_orders(project):
    task = {"rubric": "Prefer the right sum.", "show": ["question"], "compare": ["new", "old"]}
    claims = {"win": "sum(j.win) >= 2", "agree": "sum(j.agree) >= 2"}
    verdicts, replies = judged(project, claims, options=held_to(WINNERS), **task)
    choices = [{"Winner: A": "A", "Winner: B": "B"}[reply["text"]] for reply in replies]
    pairs = list(zip(choices[::2], choices[1::2], strict=True))
    assert len(pairs) == len(ROWS)
    assert verdicts["win"]["observed"] == pairs.count(("A", "B"))
    assert verdicts["agree"]["observed"] == sum(first != second for first, second in pairs)


def test_a_reply_that_the_server_cut_off_is_no_score(project):
    task = {"rubric": "Give 1 if the sum is right, else 0.", "show": ["question", "new"], "scale": [0, 1]}
    options = held_to(SCORES) | {"max_tokens": 4}
    verdicts, replies = judged(project, {"sum": "sum(j.score) <= 2"}, options=options, **task)
    assert all(reply["cut_off"] and reply["text"] in ("Score: 0", "Score: 1") for reply in replies)
    assert (verdicts["sum"]["status"], verdicts["sum"]["lacks"]) == ("UNVERIFIABLE", "value")


def test_the_model_proposes_a_test_as_an_adversary(tmp_path):
    thesis = make_thesis("Service", [make_claim("The service is fast", "it is slow", id="fast")])
    (proposal,) = adversary_from(f"model:{SPEC}", tmp_path)(thesis)
    print(proposal)
    assert (proposal.claim_id, proposal.kind) == ("fast", "adversary")
    assert proposal.challenge
