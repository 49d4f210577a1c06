"""Seeded edits to records and bundles, judged by the product and by the second verifier."""

import json
import random
import shutil
import zipfile
from collections import Counter

import pytest
from forging import latest_entry, reseal
from trust import second_verifier
from trust.handing import fork, measure

import crucible


def second_accepts(record):
    try:
        return bool(second_verifier.verify(record))
    except second_verifier.Damaged:
        return False


def edited(data, chance):
    while True:
        at, other = chance.randrange(len(data)), chance.randrange(len(data))
        result = chance.choice(
            [
                data[:at] + bytes([data[at] ^ 1 << chance.randrange(8)]) + data[at + 1 :],
                data[:at] + chance.randbytes(1) + data[at:],
                data[:at] + data[at + chance.randint(1, 40) :],
                data[:at],
                data[:at] + data[other : other + 20] + data[at:],
                data + chance.choice([b"\n", b" ", b"\0"]),
                data.replace(b"\n", b"\r\n"),
                data.replace(b"DRIFT", b"MATCH", 1),
            ]
        )
        if result != data:
            return result


def files_of(record):
    files = (path for path in record.rglob("*") if path.is_file())
    return sorted(
        path for path in files if not any(p.startswith(".") for p in path.relative_to(record).parts)
    )


@pytest.fixture
def records(project, ada, authority):
    project.stated({"a": 0, "b": 0}, sealed=False)
    crucible.register("thesis.json", **authority.options)
    for deviation in (9, 0):
        project.assess({"a": deviation, "b": 9}, sealed=False)
    measure(project, 3)
    measure(project, 1)
    crucible.sign(key=ada.key, **authority.options)
    crucible.bundle(out="packet", line="Measured")
    crucible.bundle(out="packet.zip", line="Service")
    return project.registry, project.folder / "packet"


def test_a_thousand_random_edits_are_all_caught(records):
    chance = random.Random(7)
    for number in range(1000):
        record = records[number % 2]
        path = chance.choice(files_of(record))
        original, moved = path.read_bytes(), path.with_name(path.name[::-1].strip("."))
        # A registry may lack its evidence, and nothing points to its signatures and timestamps.
        needed = record.name == "packet" or path.relative_to(record).parts[0] in (
            "lines",
            "theses",
            "steelman",
            "pins",
        )
        edit = chance.choice(["change"] * 6 + ["rename", "add"] + ["delete"] * 2 * needed)
        if edit == "change":
            path.write_bytes(edited(original, chance))
        if edit in ("rename", "add"):
            moved.write_bytes(original)
        if edit in ("rename", "delete"):
            path.unlink()
        assert not crucible.verify(record).intact, (number, edit, path)
        assert number % 5 or not second_accepts(record), (number, edit, path)
        moved.unlink(missing_ok=True)
        path.write_bytes(original)
    assert all(crucible.verify(record) and second_accepts(record) for record in records)


def test_an_edited_zip_fails_unless_it_unpacks_to_the_same_files(project, records):
    def contents():
        with zipfile.ZipFile(path) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    path, chance = project.folder / "packet.zip", random.Random(8)
    original, files = path.read_bytes(), contents()
    for _ in range(100):
        path.write_bytes(edited(original, chance))
        assert not crucible.verify(path) or contents() == files


ODD_NUMBERS = [0.0, 0.1, 0.25, 0.3, 0.5, 1.0, 9.0, -1.0, 1e-320, 1e308, "1/3", "1/2", "nan", "inf"]


def supplied(chance):
    """Measurements or a substrate for the claims a to d, on every rung of the ladder."""
    from fractions import Fraction

    def value():
        return chance.choice(
            [0, 0.1, 0.3, 0.5, 0.5, 9, -1, 1e-320, 1e308, Fraction(1, 3), 2**53 + 1, float("nan")]
        )

    claims, tolerances = chance.sample("abcd", chance.randint(1, 4)), [0.3, 0.5, 0.5, Fraction(1, 3), 0]
    if chance.random() < 0.5:
        rows = [
            {"claim": claim, "deviation": value(), "tolerance": chance.choice(tolerances)} for claim in claims
        ]
        rows[0] |= {"claim_sha256": "0" * 64} if chance.random() < 0.2 else {}
        return {"measurements": {"measurements": rows}}
    specs = {
        claim: {
            "predicted": chance.choice([0, 1, 1.1]),
            "tolerance": chance.choice(tolerances),
            "observe": chance.choice("xxy"),
            "metric": chance.choice(["abs", "rel"]),
        }
        for claim in claims
    }
    return {"substrate": {"specs": specs, "substrate": {"x": value()}}}


THESIS = {
    "title": "Größe ≤ 1",
    "claims": [
        {"id": "a", "text": "sealed", "falsification": "off", "tolerance": 0.5},
        {"id": "b", "text": 'not "sealed"', "falsification": "off"},
        {"id": "c", "text": "nor this", "falsification": "é"},
        {"id": "d", "text": "taste", "falsification": "\u2800"},
    ],
}


@pytest.mark.parametrize("seed", range(10))
def test_the_second_verifier_agrees_on_good_records(project, seed):
    chance = random.Random(seed)

    def run():
        return crucible.run(THESIS, **supplied(chance))

    crucible.register(THESIS)
    for _ in range(3):
        fork(project.registry, run, run)
        latest = sorted(checked.entry.seal for checked in crucible.verify().latest)
        assert len(latest) == 2 and second_verifier.verify(project.registry) == latest
        run()


def test_the_second_verifier_agrees_on_resealed_records(project):
    chance, outcomes = random.Random(9), Counter()

    def forge(header, findings, verdicts):
        index = chance.randrange(4)
        measurement = findings["measurements"][index] or {}
        target, key, values = chance.choice(
            [
                (header, "height", [0, 1, 2, 3]),
                (header, "attempt", [0, 1, 2, 3]),
                (header, "parents", [[], ["0" * 64]]),
                (header, "kind", ["registration", "other"]),
                (header, "started_at", ["2001-01-01T00:00:00.000000Z"]),
                (header, "unknown", [1]),
                (header, chance.choice(["thesis_seal", "thesis_file", "steelman", "pins"]), ["0" * 64]),
                (verdicts[index], 1, ["MATCH", "DRIFT", "UNVERIFIABLE"]),
                (verdicts[index], 2, [None, "value", "tolerance"]),
                (verdicts[index], 3, [None, 0.0, 1.0]),
                (findings["measurements"], index, [None, {}]),
                (measurement, "unbound", ["gone"]),
                *[(measurement, key, ODD_NUMBERS) for key in ("deviation", "tolerance", "observed")] * 2,
            ]
        )
        target[key] = chance.choice(values)

    for _ in range(12):
        shutil.rmtree(project.registry, ignore_errors=True)
        for _ in range(2):
            crucible.run(THESIS, **supplied(chance))
        path = latest_entry(project.registry)
        original = path.read_bytes()
        for _ in range(16):
            forged = reseal(path, forge)
            accepted = crucible.verify().ok
            assert second_accepts(project.registry) == accepted, list(
                map(json.loads, forged.read_bytes().splitlines())
            )
            outcomes[accepted] += 1
            forged.unlink()
            path.write_bytes(original)
    assert min(outcomes[True], outcomes[False]) > 25
