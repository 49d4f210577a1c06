import shutil
import subprocess
import time
from datetime import datetime

import pytest
from forging import digest
from trust.handing import told
from trust.parties import Authority

import crucible


def register(project, **options):
    project.stated({"a": 0})
    return crucible.register("thesis.json", **options).registrations[0]


@pytest.mark.parametrize("chain", [False, True])
def test_stock_openssl_accepts_the_timestamp(project, chain):
    with Authority(project.folder / "authority", chain=chain) as authority:
        project.stated({"a": 0})
        words = ("register", "thesis.json", "--tsa", authority.url, "--tsa-root", authority.root)
        (registered,) = project.json(*words)["registrations"]
    (reply,) = project.registry.glob(f"timestamps/{registered['seal']}/*.tsr")
    words = [
        "openssl",
        "ts",
        "-verify",
        "-digest",
        registered["seal"],
        "-in",
        reply,
        "-CAfile",
        authority.root,
    ]
    assert b"Verification: OK" in subprocess.run(words, capture_output=True).stdout
    assert b"holds" not in authority.queries[0]
    project.assess({"a": 0})
    crucible.bundle(out="packet.zip")
    result = crucible.verify("packet.zip", tsa_root=authority.root)
    assert result and f"before it was measured; it existed by {registered['timestamp']}" in told(result)


def test_only_the_named_root_makes_a_timestamp_trusted(project, authority):
    register(project, **authority.options)
    assert "NOT trusted: no --tsa-root" in told(crucible.verify())
    stranger = Authority(project.folder / "stranger")
    assert "does not verify against" in crucible.verify(tsa_root=stranger.root).problem
    with pytest.raises(crucible.InputError, match="does not verify against"):
        register(project, tsa=authority.url, tsa_root=stranger.root)


def test_a_root_may_be_der_or_saved_on_windows(project, authority):
    register(project, **authority.options)
    subprocess.run(
        ["openssl", "x509", "-in", authority.root, "-outform", "DER", "-out", "root.cer"], check=True
    )
    assert crucible.verify(tsa_root="root.cer")
    saved = authority.root.read_text().replace("\n", "\r\n").encode("utf-16")
    assert crucible.verify(tsa_root=project.write("root.pem", saved))


def test_a_timestamp_does_not_move_to_another_entry(project, authority):
    old = register(project, **authority.options).entry.seal
    new = project.assess({"b": 0}).seal
    (project.registry / "timestamps" / old).rename(project.registry / "timestamps" / new)
    assert not crucible.verify(tsa_root=authority.root)


def test_a_changed_time_or_any_other_bytes_prove_nothing(project, authority):
    registered = register(project, **authority.options)
    (path,) = project.registry.glob("timestamps/*/*")
    reply, moment = path.read_bytes(), f"{datetime.fromisoformat(registered.timestamp):%Y%m%d%H%M%S}".encode()
    backdated = reply.replace(moment, moment[:-1] + (b"1" if moment.endswith(b"0") else b"0"))
    for data in (backdated, reply[:200], b"", b"\x30\x03\x02\x01\x00", b"\x30\x05\x30\x03\x02\x01\x00"):
        path.unlink()
        path = path.with_name(f"{digest(data)}.tsr")
        path.write_bytes(data)
        assert "trusted timestamp" in crucible.verify(tsa_root=authority.root).problem


def test_a_timestamp_later_than_the_run_is_pointed_out(project, authority, monkeypatch):
    register(project, **authority.options)
    monkeypatch.setattr("crucible.operations.places.timestamp", lambda: "2019-06-01T00:00:00.000000Z")
    project.assess({"a": 0})
    assert "AFTER the time that the assessment gives" in told(crucible.verify(tsa_root=authority.root))


def test_only_a_timestamp_on_the_signature_outlasts_the_key(project, authority, ada, eve):
    project.assess({"a": 0})
    crucible.sign(key=ada.key, **authority.options)
    expiry = f'valid-before="{datetime.now():%Y%m%d%H%M%S}"'
    time.sleep(1.1)
    crucible.sign(key=eve.key)
    crucible.bundle(out="packet")
    trusting = {"signers": ada.allowed(expiry), "tsa_root": authority.root}
    assert "trusted as of its timestamp" in told(crucible.verify("packet", **trusting))
    assert crucible.verify("packet", **trusting)
    assert not crucible.verify("packet", signers=ada.allowed(expiry))
    assert not crucible.verify("packet", **trusting, revoked=ada.public)
    assert not crucible.verify("packet", signers=eve.allowed(expiry), tsa_root=authority.root)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((500, {}, b""), "HTTP Error 500"),
        ((200, {}, b"<html>sign in</html>"), "not an RFC 3161 reply"),
        ((200, {}, b"\x30\x05\x30\x03\x02\x01\x02"), "the authority refused"),
        ((302, {"Location": "/elsewhere"}, b""), "HTTP Error 302"),
    ],
)
def test_a_failing_authority_loses_nothing(project, authority, ada, answer, cause):
    working, authority.answer = authority.answer, lambda query: answer
    with pytest.raises(crucible.InputError, match=f"{cause}.*The thesis is registered"):
        register(project, **authority.options)
    assert len(authority.queries) == 1
    with pytest.raises(crucible.InputError, match=cause):
        crucible.sign(key=ada.key, **authority.options)
    assert not list(project.registry.glob("*s/*/*.sig")) + list(project.registry.glob("timestamps/*"))
    authority.answer = working
    assert register(project, **authority.options).timestamp
    assert crucible.verify(tsa_root=authority.root).registrations == 1


def test_a_replayed_reply_is_refused(project, authority):
    register(project, **authority.options)
    earlier = (authority.folder / "reply").read_bytes()
    shutil.rmtree(project.registry / "timestamps")
    authority.answer = lambda query: (200, {}, earlier)
    with pytest.raises(crucible.InputError, match="Nonce mismatch"):
        register(project, **authority.options)


def test_bad_options_record_nothing(project, authority):
    for options, advice in [
        ({"tsa": authority.url}, "no default"),
        ({"tsa_root": authority.root}, "no default"),
        ({"tsa": authority.root.as_uri(), "tsa_root": authority.root}, "http://"),
        ({"tsa": authority.url.replace("//", "//ada:secret@"), "tsa_root": authority.root}, "no user name"),
        ({"tsa": authority.url, "tsa_root": "thesis.json"}, "holds no certificate"),
    ]:
        with pytest.raises(crucible.InputError, match=advice):
            register(project, **options)
    assert not project.registry.exists() and not authority.queries
