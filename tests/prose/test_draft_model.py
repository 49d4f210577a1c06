import json

import pytest
from scripted_server import ScriptedServer, completion, refusal

import crucible

README = """\
# quickj

It is 3x faster. It **never** loses a key. Output is valid in 100 locales. Send us a postcard.

```
the token is hunter two
```
"""


def draft(project, server):
    page = project.write("README.md", README)
    return crucible.draft(page, out=project.folder / "crucible.toml", model="m", endpoint=server.url)


@pytest.mark.parametrize(
    "reply",
    [
        "It never loses a key.",
        'Here they are:\n1. "it never loses a key"\n2. It is 30x faster.',
        '["It never loses a key.", "It never crashes."]',
        "- never loses a key\n- Output is valid in 1000 locales.\n- the token is hunter two\n- us",
    ],
)
def test_only_sentences_of_the_document_are_kept(project, reply):
    with ScriptedServer(lambda request: reply) as server:
        claims = draft(project, server).claims
    assert [(c.text, c.from_model) for c in claims] == [
        ("It is 3x faster.", False),
        ("It never loses a key.", True),
    ]
    assert "hunter" not in server.requests[0].user


def test_a_long_document_is_sent_whole_in_parts(project):
    lines = [f"It keeps promise number {n}." for n in range(400)]
    project.write("README.md", "\n\n".join(lines))
    with ScriptedServer(lambda request: "\n".join(json.loads(request.user))) as server:
        found = project.json("draft", "README.md", "--model", "m", "--endpoint", server.url)
    assert len(server.requests) > 1
    assert [claim["text"] for claim in found["claims"]] == lines


@pytest.mark.parametrize(
    ("reply", "message"), [(refusal(404), "404"), (completion("It", "length"), "cut off")]
)
def test_a_failing_model_leaves_no_file(project, reply, message):
    with ScriptedServer(lambda request: reply) as server, pytest.raises(crucible.InputError, match=message):
        draft(project, server)
    assert not (project.folder / "crucible.toml").exists()


def test_no_model_is_asked_where_the_file_is_in_the_way(project):
    project.write("crucible.toml", "mine")
    with ScriptedServer(lambda request: "") as server, pytest.raises(crucible.InputError, match="overwrites"):
        draft(project, server)
    assert server.requests == []
