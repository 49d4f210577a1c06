import os
import subprocess
import tempfile
import time

import pytest
from forging import latest_entry
from trust.handing import fork, told
from trust.parties import Signer

import crucible


@pytest.fixture
def signed(project, ada):
    entry = project.assess({"a": 0})
    crucible.sign(key=ada.key)
    return entry


def keygen(*words, **options):
    return subprocess.run(["ssh-keygen", *map(str, words)], check=True, capture_output=True, **options)


@pytest.mark.parametrize("kind", ["ed25519", "ecdsa", "rsa"])
def test_stock_ssh_keygen_accepts_the_signature(project, kind):
    signer, entry = Signer(project.folder, "ada", kind), project.assess({"a": 0})
    project.call("sign", "--key", signer.key)
    (signature,) = project.registry.glob(f"signatures/{entry.seal}/*.sig")
    words = ("-Y", "verify", "-f", signer.allowed(), "-I", signer.name, "-n", "crucible", "-s", signature)
    assert b"Good" in keygen(*words, input=latest_entry(project.registry).read_bytes()).stdout
    assert crucible.verify(signers=signer.allowed()).latest[0].signatures[0].signer == signer.name


def test_without_signers_a_signature_is_shown_but_not_trusted(signed, ada):
    result = crucible.verify()
    fingerprint = keygen("-l", "-f", ada.public, text=True).stdout.split()[1]
    assert result and f"{fingerprint}, NOT trusted" in told(result)


def test_every_latest_entry_needs_a_listed_key(project, signed, ada, eve):
    assert "is not in" in crucible.verify(signers=eve.allowed()).problem
    project.assess({"b": 0}, title="Other")
    assert "'Other'" in crucible.verify(signers=ada.allowed()).problem
    crucible.sign(key=eve.key, line="Other")
    both = project.write("both", ada.allowed().read_text() + eve.allowed().read_text())
    assert crucible.verify(signers=both) and not crucible.verify(signers=ada.allowed())


def test_a_signature_shows_the_loss_of_one_tip_of_a_fork(project, signed, ada):
    bad, _ = fork(project.registry, lambda: project.assess({"a": 9}), lambda: project.assess({"a": 0}))
    assert len(crucible.sign(key=ada.key).entries) == 2
    next(project.registry.glob(f"lines/*/latest/{bad.seal}.jsonl")).unlink()
    assert bad.seal in crucible.verify().problem


def test_signing_verifies_first(project, ada):
    project.assess({"a": 0})
    project.assess({"a": 0})
    next(project.registry.glob("lines/*/history/*")).unlink()
    project.call("sign", "--key", ada.key, code=3)
    assert not (project.registry / "signatures").exists()


def test_a_key_that_cannot_sign_leaves_nothing_behind(project, ada):
    project.assess({"a": 0})
    ada.key.unlink()
    for key in ("nowhere", ada.public, "thesis.json"):
        with pytest.raises(crucible.InputError, match="Name a private key"):
            crucible.sign(key=key)
    assert not (project.registry / "signatures").exists()


@pytest.mark.skipif(os.name == "nt", reason="the agent is a system service there")
def test_a_key_in_the_agent_signs(project, ada, monkeypatch):
    project.assess({"a": 0})
    # The path of a socket must be short, which pytest's folders are not.
    with tempfile.TemporaryDirectory() as folder:
        socket = os.path.join(folder, "agent")
        with subprocess.Popen(["ssh-agent", "-D", "-a", socket], stdout=subprocess.DEVNULL) as agent:
            try:
                while not os.path.exists(socket) and agent.poll() is None:
                    time.sleep(0.01)
                monkeypatch.setenv("SSH_AUTH_SOCK", socket)
                subprocess.run(["ssh-add", "-q", ada.key], check=True)
                ada.key.unlink()
                project.call("sign", "--key", ada.public)
            finally:
                agent.terminate()
    assert crucible.verify(signers=ada.allowed())


@pytest.mark.parametrize(
    ("options", "objection"),
    [
        ('valid-after="20200101",valid-before="22000101",namespaces="git,crucible"', ""),
        ('valid-before="20200101"', "validity dates"),
        ('valid-after="22000101"', "validity dates"),
        ('namespaces="git"', "namespace"),
    ],
)
def test_the_options_of_an_allowed_signer_hold(signed, ada, options, objection):
    result = crucible.verify(signers=ada.allowed(options))
    assert result.ok == (not objection) and objection in result.problem


def test_the_records_own_clock_revives_no_expired_key(project, ada, monkeypatch):
    monkeypatch.setattr("crucible.operations.places.timestamp", lambda: "2019-06-01T00:00:00.000000Z")
    assert project.assess({"a": 0}).header.started_at.startswith("2019")
    crucible.sign(key=ada.key)
    assert not crucible.verify(signers=ada.allowed('valid-before="20200101"'))


def test_a_later_line_for_the_same_key_counts(project, signed, ada):
    key = ada.public.read_text()
    signers = project.write("signers", f'commits namespaces="git" {key}claims namespaces="crucible" {key}')
    assert crucible.verify(signers=signers).latest[0].signatures[0].signer == "claims"


def test_a_certificate_counts_through_its_authority(project, ada, eve):
    project.assess({"a": 0})
    keygen("-s", eve.key, "-I", "ada", "-n", ada.name, ada.public)
    crucible.sign(key=f"{ada.key}-cert.pub")
    signers = project.write("signers", f"*@example.com cert-authority {eve.public.read_text()}")
    assert crucible.verify(signers=signers).latest[0].signatures[0].signer == ada.name
    for revoked in (ada.public, eve.public):
        assert not crucible.verify(signers=signers, revoked=revoked)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lists_of_keys_work_as_people_save_them(project, signed, ada, eve, encoding):
    def saved(name, path):
        return project.write(name, f"{path.read_text()}\n# keys\n".replace("\n", "\r\n").encode(encoding))

    signers = saved("signers", ada.allowed())
    assert crucible.verify(signers=signers, revoked=saved("revoked", eve.public))
    assert "it is revoked" in crucible.verify(signers=signers, revoked=saved("revoked", ada.public)).problem


def test_a_binary_or_empty_revocation_list_works(project, signed, ada, eve):
    assert crucible.verify(signers=ada.allowed(), revoked=project.write("none", ""))
    keygen("-k", "-f", "list", eve.public)
    assert crucible.verify(signers=ada.allowed(), revoked="list")
    keygen("-k", "-u", "-f", "list", ada.public)
    assert "it is revoked" in crucible.verify(signers=ada.allowed(), revoked="list").problem


def test_a_list_that_cannot_be_read_is_bad_input_and_never_a_pass(project, signed, ada):
    for given, advice in [
        ({"signers": "nowhere"}, "cannot read"),
        ({"signers": ada.public}, "name before the public key"),
        ({"signers": project.write("empty", "# nobody\n")}, "lists no signer"),
        ({"revoked": ada.public}, "goes with --signers"),
        ({"signers": ada.allowed(), "revoked": "nowhere"}, "cannot read"),
        ({"signers": ada.allowed(), "revoked": ada.allowed()}, "not a public key"),
        ({"signers": ada.allowed(), "revoked": project.write("cut", b"SSHKRL\n\0\0")}, "damaged revocation"),
    ]:
        with pytest.raises(crucible.InputError, match=advice):
            crucible.verify(**given)


def test_without_ssh_keygen_a_signature_is_not_checked(signed_packet, ada, monkeypatch):
    monkeypatch.setenv("PATH", "")
    result = crucible.verify(signed_packet)
    assert result and "NOT checked" in told(result) and not result.latest[0].signatures[0].covers_report
    with pytest.raises(crucible.InputError, match="Install OpenSSH"):
        crucible.verify(signed_packet, signers=ada.allowed())


def test_signatures_from_two_branches_merge(project, ada, eve):
    project.assess({"a": 0})
    project.commit()
    for branch, signer in (("one", ada), ("two", eve)):
        project.git("switch", "-c", branch, "main")
        signer.key.chmod(0o600)
        crucible.sign(key=signer.key)
        project.commit()
    project.git("merge", "one")
    crucible.bundle(out="packet")
    assert all(crucible.verify("packet", signers=signer.allowed()) for signer in (ada, eve))


def test_signing_that_was_cut_short_still_bundles(project, signed, ada):
    next(project.registry.glob(f"signatures/{signed.seal}/*.sig")).unlink()
    assert not crucible.bundle(out="packet").signed and crucible.verify("packet")
