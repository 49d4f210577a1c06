import logging
import sys

import pytest
from scripted_server import HANG, HANG_UP, Response, ScriptedServer, completion, in_turn, refusal

from crucible.base.errors import InputError
from crucible.sources.models import Model, ModelError, key_for, model_from

KEY = "sk-made-up-Zq81xW0pLm44TtYv"


def ask(server, **settings):
    with Model("m", server.url, **settings) as model:
        return model.ask("system", "user")


def test_a_reply_comes_back_with_the_servers_name_for_the_model():
    with ScriptedServer(in_turn("hello")) as server, model_from(f"org/m@2@{server.url}") as model:
        reply = model.ask("be brief", "hi")
    assert (reply.text, reply.cut_off, reply.model) == ("hello", False, "m-1")
    (request,) = server.requests
    assert (request.path, request.system, request.user) == ("/v1/chat/completions", "be brief", "hi")
    assert (request.body["model"], request.body["temperature"]) == ("org/m@2", 0)


def test_options_replace_the_temperature():
    with ScriptedServer(in_turn("hello")) as server:
        ask(server, options={"seed": 1})
    assert server.requests[0].body.keys() == {"model", "messages", "seed"}


@pytest.mark.parametrize("fault", [refusal(429), refusal(503), HANG, HANG_UP])
def test_a_passing_fault_is_retried(fault):
    with ScriptedServer(in_turn(fault, "hello")) as server:
        assert ask(server, timeout=0.5).text == "hello"
    assert len(server.requests) >= 2


def test_retries_are_bounded():
    with ScriptedServer(in_turn(refusal(429))) as server, pytest.raises(ModelError, match="HTTP 429"):
        ask(server, retries=2)
    assert len(server.requests) == 3


@pytest.mark.parametrize("body", [b"", b"<html>", b"\xff\xfe", b"[]", b'{"choices": []}', b"[" * 100_000])
def test_garbage_is_no_reply(body):
    with (
        ScriptedServer(in_turn(Response(body))) as server,
        pytest.raises(ModelError, match="chat completion"),
    ):
        ask(server)


@pytest.mark.parametrize("reason", ["length", "content_filter", "error"])
def test_an_unfinished_reply_is_marked(reason):
    with ScriptedServer(in_turn(completion("Score: 1", reason))) as server:
        assert ask(server).cut_off


def test_nothing_from_the_environment_goes_to_an_endpoint_that_it_does_not_name(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "MINE"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Token: {KEY}\nAuthorization: {KEY}\nUser-Agent: {KEY}")
    with ScriptedServer(in_turn("hello")) as server:
        monkeypatch.setenv("CRUCIBLE_API_KEYS", f"MINE={server.url}/other")
        ask(server)
    assert KEY not in repr(server.requests)
    assert "authorization" not in server.requests[0].headers


@pytest.mark.parametrize("tie", [("CRUCIBLE_API_KEYS", "OPENAI_API_KEY={}/"), ("OPENAI_BASE_URL", "{}")])
def test_a_key_goes_to_the_endpoint_that_the_environment_ties_it_to(monkeypatch, tie):
    monkeypatch.setenv("OPENAI_API_KEY", KEY + "\n")
    with ScriptedServer(in_turn("hello")) as server:
        monkeypatch.setenv(tie[0], tie[1].format(server.url))
        ask(server)
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"


def test_the_openai_key_is_tied_to_openai_alone(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert key_for("https://api.openai.com/v1/") == KEY
    assert key_for("http://api.openai.com/v1") == key_for("https://api.openai.com.example/v1") == ""


@pytest.mark.parametrize("setting", [KEY, "gsk_Zq81xW0pLm44={}"])
def test_a_key_written_in_place_of_a_variable_is_not_repeated(monkeypatch, setting):
    monkeypatch.setenv("CRUCIBLE_API_KEYS", setting.format("http://localhost/v1"))
    with pytest.raises(InputError, match="CRUCIBLE_API_KEYS") as caught:
        key_for("http://localhost/v1")
    assert "Zq81" not in str(caught.value)


def test_an_echoed_key_is_blanked(monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("MINE", KEY)
    script = in_turn(f"you sent {KEY}.", refusal(401, f"bad key {KEY[:16]}****{KEY[-4:]} or {KEY[5:]}"))
    with ScriptedServer(script) as server:
        monkeypatch.setenv("CRUCIBLE_API_KEYS", f"MINE={server.url}")
        assert ask(server).text == "you sent [key]."
        with pytest.raises(ModelError, match=r"bad key \[key\] or \[key\]"):
            ask(server)
    assert KEY not in caplog.text


def test_neither_a_redirect_nor_a_proxy_takes_a_loopback_question_elsewhere(monkeypatch):
    with ScriptedServer(in_turn("hello")) as other:
        monkeypatch.setenv("http_proxy", other.url.removesuffix("/v1"))
        moved = Response(status=307, headers={"location": f"{other.url}/chat/completions"})
        with ScriptedServer(in_turn(moved)) as server, pytest.raises(ModelError, match="HTTP 307"):
            ask(server)
    assert other.requests == []


@pytest.mark.parametrize(
    "spec",
    [
        "m",
        "m@localhost",
        "m@http://u:hunter2@localhost/v1",
        "m@http://localhost/v1?key=hunter2",
        "m@http://localhost:99999",
    ],
)
def test_a_model_needs_a_plain_endpoint(spec):
    with pytest.raises(InputError) as caught:
        model_from(spec)
    assert "hunter2" not in str(caught.value)


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(InputError, match=r"crucible-claims\[judge\]"):
        model_from("m@http://localhost/v1")
