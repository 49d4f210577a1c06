import json
import os
import shutil

import pytest
from forging import digest
from trust.handing import fork, measure, remake_manifest, told

import crucible
from crucible.operations.bundle import refuse_bundling
from crucible.reports import markdown


def test_it_holds_the_history_but_only_its_own_line_and_evidence(project, packet):
    project.assess({"unrelated": 0})
    listing = project.call("bundle", "--out", "again", "--line", "Measured").stdout
    assert "s: d.json" in listing and "2 earlier entries, not signed" in listing
    stored = b"".join(path.read_bytes() for path in (project.folder / "again").rglob("*") if path.is_file())
    assert b"unrelated" not in stored and b'{"v": 3}' not in stored and b'{"v": 1}' in stored
    result = crucible.verify("again", require_evidence=True)
    assert result and result.assessments == 3 and "that report.md is true" in told(result)


def test_the_same_record_gives_the_same_zip(project, packet):
    crucible.bundle(out="a.zip")
    crucible.bundle("packet", out="b.zip")
    assert (project.folder / "a.zip").read_bytes() == (project.folder / "b.zip").read_bytes()


def test_absent_evidence_is_left_out_only_when_asked(project, packet):
    shutil.rmtree(project.registry / "evidence")
    with pytest.raises(crucible.InputError, match="--without-evidence"):
        crucible.bundle(out="bare")
    assert len(crucible.bundle(out="bare", without_evidence=True).left_out) == 2
    assert "2 claims NOT derived again" in told(crucible.verify("bare"))
    assert crucible.verify("bare") and not crucible.verify("bare", require_evidence=True)


def test_lines_forks_and_registrations_need_a_choice(project):
    project.assess({"a": 0})
    left, _ = fork(project.registry, lambda: project.assess({"a": 0}), lambda: project.assess({"a": 9}))
    other = project.assess({"b": 0}, title="Other")
    project.stated({"c": 0}, title="Other")
    crucible.register("thesis.json")
    for choice, advice in [
        ({}, "--line NAME"),
        ({"line": "Service"}, "forked.*--seal"),
        ({"line": "Servise"}, "Did you mean 'Service'"),
        ({"line": "Other"}, "is a registration"),
        ({"seal": "zz"}, "picks no entry"),
        ({"seal": ""}, "picks no entry"),
    ]:
        with pytest.raises(crucible.InputError, match=advice):
            crucible.bundle(out="packet", **choice)
    assert crucible.bundle(out="packet", seal=left.seal[:10]).others == 1
    assert crucible.verify("packet", expect=left.seal)
    assert crucible.bundle(out="older", seal=other.seal) and crucible.verify("older")


def test_it_replaces_nothing_and_packs_no_damage(project, packet):
    for taken in ("packet", "d.json", ".crucible/lines/new"):
        with pytest.raises(crucible.InputError, match=r"already exists|among the registry"):
            crucible.bundle(out=taken)
    (project.folder / "empty").mkdir()
    assert crucible.bundle(out="empty") and crucible.verify("empty")
    next(project.registry.glob("lines/*/history/*")).unlink()
    with pytest.raises(crucible.DamageError):
        crucible.bundle(out="new")
    assert not [name for name in os.listdir() if name == "new" or name.startswith(".tmp")]


def test_a_fenced_revision_anywhere_in_the_line_keeps_it_home(project):
    thesis = {"title": "T", "claims": [{"text": "secret plan"}]}
    first = crucible.run(thesis).assessments[0]
    crucible.run(thesis | {"disposition": "fenced"})
    crucible.run(thesis)
    for attempt in (
        lambda: crucible.bundle(out="packet"),
        lambda: crucible.bundle(out="packet", seal=first.seal),
        lambda: crucible.export(),
        lambda: crucible.export(format="in-toto"),
        lambda: crucible.export(thesis),
        lambda: refuse_bundling(thesis, "packet"),
    ):
        with pytest.raises(crucible.InputError, match="fenced"):
            attempt()
    crucible.run(thesis | {"name": "public"})
    assert crucible.bundle(out="packet", line="public").entries == 1


def add(bundle, folder, data, suffix=""):
    (bundle / folder).mkdir(parents=True, exist_ok=True)
    (bundle / folder / f"{digest(data)}{suffix}").write_bytes(data)


@pytest.mark.parametrize(
    "change",
    [
        lambda bundle: (bundle / "approval.md").write_text("approved"),
        lambda bundle: (bundle / ".approval").write_text("approved"),
        lambda bundle: (bundle / "record/.gitignore").write_text("approved"),
        lambda bundle: (bundle / ".gitattributes").write_text("approved"),
        lambda bundle: add(bundle, "record/evidence", b"approved"),
        lambda bundle: add(bundle, "record/steelman", b"[]", ".json"),
        lambda bundle: add(bundle, "record/notes", b"approved"),
        lambda bundle: next(bundle.glob("record/evidence/*")).unlink(),
        lambda bundle: next(bundle.glob("record/lines/*/latest/*")).unlink(),
        lambda bundle: shutil.rmtree(bundle / "record/lines"),
        lambda bundle: shutil.rmtree(bundle / "record"),
        lambda bundle: (bundle / "report.md").write_text("another report"),
        lambda bundle: shutil.copytree(bundle / "record", bundle, dirs_exist_ok=True),
    ],
)
def test_making_the_manifest_again_hides_no_added_or_lost_file(packet, change):
    change(packet)
    remake_manifest(packet)
    assert not crucible.verify(packet).intact


def test_a_bundle_stripped_of_manifest_and_report_is_no_registry(packet):
    for name in ("SHA256SUMS", "report.md", ".gitattributes"):
        (packet / name).unlink()
    assert "SHA256SUMS is missing" in crucible.verify(packet).problem


def test_a_bundle_rebuilt_as_a_registry_does_not_pass_its_report_as_signed(signed_packet, ada):
    report = (signed_packet / "report.md").read_bytes()
    shutil.rmtree(signed_packet / "record/signatures" / digest(report))
    (signed_packet / "record/report.md").write_text("All claims hold.")
    assert "not covered  report.md" in told(crucible.verify(signed_packet / "record"))
    assert not crucible.verify(signed_packet / "record", signers=ada.allowed())


def test_a_file_managers_litter_is_named_and_ignored(packet):
    for name in (".DS_Store", "record/lines/.DS_Store", "._report.md"):
        (packet / name).write_bytes(b"\0\0\0\1Bud1")
    (packet / ".gitattributes").unlink()
    result = crucible.verify(packet)
    assert result and len(result.uncovered) == 3


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege there")
def test_a_link_is_refused(project, packet):
    (packet / "report.md").rename(project.folder / "elsewhere")
    (packet / "report.md").symlink_to(project.folder / "elsewhere")
    assert "is a link" in crucible.verify(packet).problem


def test_a_folder_survives_git_with_autocrlf(project, packet):
    project.commit()
    project.git("clone", "-c", "core.autocrlf=true", ".", "clone")
    assert crucible.verify("clone/packet")


def test_a_signed_report_needs_neither_the_key_nor_todays_wording(project, ada, monkeypatch):
    measure(project)
    crucible.sign(key=ada.key)
    ada.key.unlink()
    monkeypatch.setattr(markdown, "markdown_report", lambda *_: "new wording")
    crucible.bundle(out="packet")
    assert "new wording" not in (project.folder / "packet/report.md").read_text()
    result = crucible.verify("packet", signers=ada.allowed())
    assert result and ", and report.md" in told(result) and "report.md is true" not in told(result)


def test_an_edited_report_never_passes_as_signed(signed_packet, ada, eve):
    from crucible.trust import ssh

    def passes():
        remake_manifest(signed_packet)
        return [bool(crucible.verify(signed_packet, signers=signers)) for signers in (None, ada.allowed())]

    report, signatures = signed_packet / "report.md", signed_packet / "record/signatures"
    old, new = report.read_bytes(), report.read_bytes().replace(b"MATCH", b"PROVEN")
    report.write_bytes(new)
    assert passes() == [False, False]
    (signatures / digest(old)).rename(signatures / digest(new))
    assert passes() == [False, False]
    shutil.rmtree(signatures / digest(new))
    assert passes() == [False, False]
    entry = next(signed_packet.glob("record/lines/*/latest/*")).read_bytes()
    on_report, on_entry = ssh.sign(eve.key, [new, entry])
    add(signatures, digest(new), on_report, ".sig")
    assert passes() == [False, False]
    add(signatures, digest(entry), on_entry, ".sig")
    assert passes() == [True, False]
    assert "but NOT report.md" in told(crucible.verify(signed_packet))


def test_the_signed_report_of_another_entry_does_not_fit(project, signed_packet, ada):
    measure(project, 3)
    crucible.sign(key=ada.key)
    crucible.bundle(out="later")
    later = project.folder / "later"
    shutil.rmtree(later / "record/signatures" / digest((later / "report.md").read_bytes()))
    shutil.copy(signed_packet / "report.md", later)
    folder = f"record/signatures/{digest((later / 'report.md').read_bytes())}"
    shutil.copytree(signed_packet / folder, later / folder)
    remake_manifest(later)
    assert "report on another entry" in crucible.verify(later, signers=ada.allowed()).problem


def test_json_is_one_document(project, packet):
    result = json.loads(project.call("bundle", "--out", "p.zip", "--json").stdout)
    assert [file["name"] for file in result["evidence"]] == ["d.json", "e.json"]
