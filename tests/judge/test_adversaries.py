import json
import sys

import pytest
from scripted_server import ScriptedServer, completion, in_turn, refusal

from crucible.base.errors import InputError
from crucible.model.challenge import Challenge
from crucible.model.claim import make_claim
from crucible.model.thesis import make_thesis
from crucible.sources.adversaries import MAX_CHALLENGE, adversary_from

CLAIMS = [make_claim("Schnell – sehr", "it is slow", id="fast"), make_claim("Small", "it is big", id="small")]
THESIS = make_thesis("t", CLAIMS)
PROPOSE = "[{'claim_id': c['id'], 'challenge': 'Doubt: ' + c['text']} for c in thesis['claims']]"
PROPOSED = [Challenge(claim.id, "adversary", f"Doubt: {claim.text}") for claim in CLAIMS]


def command(folder, code):
    (folder / "rival.py").write_text(f"import json, sys\n{code}\n")
    return adversary_from(f'run:"{sys.executable}" rival.py', folder)


def test_a_command_reads_the_thesis_and_prints_proposals(tmp_path):
    assert (
        command(tmp_path, f"thesis = json.load(sys.stdin); print(json.dumps({PROPOSE}))")(THESIS) == PROPOSED
    )


def test_a_callable_takes_the_thesis_and_returns_proposals(tmp_path):
    (tmp_path / "rival.py").write_text(f"def propose(thesis):\n    print('noise')\n    return {PROPOSE}\n")
    assert adversary_from("python:rival:propose", tmp_path)(THESIS) == PROPOSED


def test_a_proposal_cannot_choose_its_kind_or_a_verdict(tmp_path):
    proposal = {"claim_id": "fast", "challenge": "x" * 9000, "kind": "vacuous", "status": "MATCH"}
    (challenge,) = command(tmp_path, f"print(json.dumps([{proposal}]))")(THESIS)
    assert challenge == Challenge("fast", "adversary", "x" * MAX_CHALLENGE + " [...]")


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("sys.exit('out of ideas')", "(?s)exit code 1.*out of ideas"),
        ("print('well')", "not valid JSON"),
        ("print('{}')", "not a list like"),
        ("print(json.dumps([{'claim_id': 'fsat', 'challenge': 'x'}]))", "Did you mean 'fast'"),
        ("print(json.dumps([{'claim_id': 'fast', 'challenge': ' '}]))", "blank"),
        ("print(json.dumps([{'claim_id': 'fast', 'challenge': 'x'}] * 201))", "Propose fewer"),
    ],
)
def test_a_failing_adversary_is_an_input_error(tmp_path, code, message):
    with pytest.raises(InputError, match=message):
        command(tmp_path, code)(THESIS)


@pytest.mark.parametrize(
    "spec", ["", "rival.py", "run: ", "python:rival", "model:m", "model:m@ftp://localhost"]
)
def test_a_bad_spec_is_refused_before_anything_runs(tmp_path, spec):
    with pytest.raises(InputError, match="NAME@URL"):
        adversary_from(spec, tmp_path)


def test_a_model_is_asked_about_each_claim(tmp_path):
    script = in_turn("<think>hm</think> Try a cold cache.", completion("Try ARM", "length"))
    with ScriptedServer(script) as server:
        challenges = adversary_from(f"model:m@{server.url}", tmp_path)(THESIS)
    assert [challenge.challenge for challenge in challenges] == ["Try a cold cache.", "Try ARM [...]"]
    assert [json.loads(request.user)["id"] for request in server.requests] == ["fast", "small"]


def test_a_failing_model_is_an_input_error(tmp_path):
    with ScriptedServer(in_turn(refusal(404))) as server, pytest.raises(InputError, match=r"adversary.*404"):
        adversary_from(f"model:m@{server.url}", tmp_path)(THESIS)


def test_a_fenced_thesis_is_never_sent_to_a_model(tmp_path):
    with ScriptedServer(in_turn("x")) as server, pytest.raises(InputError, match="fenced"):
        adversary_from(f"model:m@{server.url}", tmp_path)(make_thesis("t", CLAIMS, disposition="fenced"))
    assert server.requests == []
