import os
import shutil
import stat
import struct
import warnings
import zipfile
import zlib

import pytest
from forging import digest

import crucible
from crucible.trust import archives


def zipped(packet, *extra, rename=str, method=zipfile.ZIP_DEFLATED):
    path = packet.with_name("packet.zip")
    with zipfile.ZipFile(path, "w", method) as archive, warnings.catch_warnings(action="ignore"):
        for file in (file for file in packet.rglob("*") if file.is_file()):
            archive.writestr(rename(file.relative_to(packet).as_posix()), file.read_bytes())
        for member, data in extra:
            archive.writestr(member, data)
    return path


def member(name, **fields):
    info = zipfile.ZipInfo(name)
    for key, value in fields.items():
        setattr(info, key, value)
    return info


def test_a_zip_made_again_by_hand_verifies(packet):
    litter = [("packet/", ""), ("packet/.DS_Store", "x"), ("__MACOSX/packet/._report.md", "x")]
    assert len(crucible.verify(zipped(packet, *litter, rename="packet/{}".format)).uncovered) == 2
    assert crucible.verify(zipped(packet, rename=lambda name: name.replace("/", "\\")))
    assert crucible.verify(zipped(packet, rename="./{}".format))
    assert crucible.verify(zipped(packet, rename="Prüfung 1/{}".format))
    assert crucible.verify(shutil.make_archive("again", "zip", packet.parent, "packet"))


@pytest.mark.parametrize(
    ("extra", "fault"),
    [
        ("../escaped", "outside the bundle"),
        ("..\\escaped", "outside the bundle"),
        ("record/../../._escaped", "outside the bundle"),
        ("/escaped", "outside the bundle"),
        ("C:/escaped", "outside the bundle"),
        (member(""), "has no name"),
        ("report.md", "appears twice"),
        ("REPORT.md", "appears twice"),
        ("./report.md", "appears twice"),
        ("approval.md", "was added"),
        ("__MACOSX/approval.md", "was added"),
        ("other/SHA256SUMS", "was added"),
        (member("._link", external_attr=(stat.S_IFLNK | 0o777) << 16), "is a link"),
        (member("._x", compress_type=zipfile.ZIP_BZIP2), "another method"),
        (
            member("._x", extra=struct.pack("<HHBI9s", 0x7075, 14, 1, zlib.crc32(b"._x"), b"report.md")),
            "second name",
        ),
    ],
)
def test_a_hostile_member_is_refused(packet, extra, fault):
    assert fault in crucible.verify(zipped(packet, (extra, "x"))).problem
    assert not list(packet.parent.rglob("*escaped"))


def test_a_file_beside_the_top_folder_counts_as_added(packet):
    path = zipped(packet, ("report.md", "All claims hold."), rename="packet/{}".format)
    assert "report.md was added" in crucible.verify(path).problem


def test_a_bomb_is_refused_unopened(packet, monkeypatch):
    bomb = bytes(archives.FREE_BYTES + 1)
    path = zipped(packet, (f"record/evidence/{digest(bomb)}", bomb))
    monkeypatch.delattr(zipfile.ZipFile, "open")
    assert "would unpack to over 100 times" in crucible.verify(path).problem


def test_evidence_that_packs_like_a_bomb_still_makes_a_good_zip(project, monkeypatch):
    monkeypatch.setattr(archives, "FREE_BYTES", 2**16)
    project.write("zeros.bin", bytes(2**21))
    crucible.run(project.measured({"s": {"file": "zeros.bin"}}, {"c": "size(s) > 1 kB"}))
    crucible.bundle(out="packet.zip")
    assert crucible.verify("packet.zip", require_evidence=True)


def test_a_member_that_the_index_leaves_out_is_refused(packet):
    path = zipped(packet)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("approval.md", "approved")
        archive.filelist.pop()
    assert "does not list" in crucible.verify(path).problem
    good = zipped(packet).read_bytes()
    path.write_bytes(good + good)
    assert "does not list" in crucible.verify(path).problem


def test_a_cut_zip_is_damage_and_another_file_is_bad_input(project, packet):
    path = zipped(packet)
    os.truncate(path, path.stat().st_size // 2)
    assert "the zip is damaged" in project.call("verify", path, code=3).stderr
    assert "is not a bundle" in project.call("verify", "d.json", code=2).stderr


def test_a_fault_is_named_by_its_place_in_the_zip(packet):
    evidence = next(packet.glob("record/evidence/*"))
    evidence.write_text("{}")
    problem = crucible.verify(zipped(packet)).problem
    assert f"packet.zip/record/evidence/{evidence.name} was changed" in problem and "fresh copy" in problem
