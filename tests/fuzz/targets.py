"""Each takes a scratch folder, and gives a function of bytes with the seeds to start from."""

import hashlib
import io
import json
import shutil
import zipfile
from contextlib import suppress
from pathlib import Path

import crucible
from crucible.base.hashing import identity
from crucible.inputs.thesis_file import load_thesis
from crucible.measuring.measure import measure
from crucible.model.evidence import Evidence, EvidenceFile, Run
from crucible.reports.drawings import gauge_of

FIXTURES = Path(__file__).parents[1] / "readers"
TABLE = b"id,t,ok,task\n1,10.5,1,a\n2,20,0,a\n3,,1,b\n4,40,1,b\n5,1e3,1,b\n6,7,0,c\n"
EXPECTATIONS = [
    "rate(r.ok == 1 and not r.task != 'a') >= 75%",
    "10 ms <= p95(r.t, where=r.id > 3) <= 2 s",
    "mean(r.id) / median(r.id * 2) == 1 +- 0.5",
    "abs(d.a - d['b c'][0]) < size(d) / 1 kB",
    "quantile(r.id, 0.3) - max(r.id) < count(r)",
]
SOURCES = {"r": {"file": "r.csv", "units": {"t": "ms"}}, "d": {"file": "d.json"}}


def sample_files(folder):
    (folder / "r.csv").write_bytes(TABLE)
    (folder / "d.json").write_text('{"a": 1.5, "b c": [2, 3], "none": null}')


def expectations(folder):
    sample_files(folder)
    evidence = {
        name: Evidence((Run((EvidenceFile(s["file"], s["file"], 9),)),)) for name, s in SOURCES.items()
    }

    def target(data):
        claim = {"text": "at least 2x faster", "expect": data.decode(errors="replace")}
        with suppress(crucible.InputError):
            thesis = {"title": "T", "sources": SOURCES, "claims": [claim]}
            crucible.steelman(thesis)
            claims = load_thesis(thesis).thesis.claims
            verdict = crucible.verdict_for(
                claims[0], measure(claims, evidence, lambda name: str(folder / name))[0]
            )
            assert verdict.as_json()["grounds"]
            gauge_of(verdict)

    return target, [text.encode() for text in EXPECTATIONS]


def theses(folder):
    def target(data):
        path = folder / ("t.json", "t.toml", "t.yaml")[sum(data[:1]) % 3]
        path.write_bytes(data[1:])
        with suppress(crucible.InputError):
            crucible.steelman(path)

    examples = Path(crucible.__file__).with_name("examples")
    seeds = [b"\1" + path.read_bytes() for path in examples.glob("*/crucible.toml")]
    return target, [
        *seeds,
        *(kind + (examples / "thesis-binary-search.json").read_bytes() for kind in (b"\0", b"\2")),
    ]


def formats(folder):
    from crucible.readers import BUILT_IN

    names = sorted(BUILT_IN.keys() - {"text"})

    def target(data):
        (folder / "evidence").write_bytes(data[1:])
        with suppress(crucible.InputError):
            crucible.peek(folder / "evidence", format=names[sum(data[:1]) % len(names)]).as_json()

    def reads(name, path):
        with suppress(crucible.InputError):
            return crucible.peek(path, format=name).offers

    sample_files(folder)
    (folder / "r.jsonl").write_text('{"a": 1, "b": {"c": true}}\n{"a": 2.5, "b": {"c": null}}\n')
    files = [*FIXTURES.rglob("fixtures/**/*.*"), *folder.glob("[rd].*")]
    small = [path for path in files if path.is_file() and path.stat().st_size < 8000]
    return target, [
        bytes([i]) + path.read_bytes() for i, name in enumerate(names) for path in small if reads(name, path)
    ]


def registry_in(folder):
    registry = folder / "registry"
    shutil.rmtree(registry, ignore_errors=True)
    sample_files(folder)
    claims = [{"id": f"m{i}", "text": f"m{i}", "expect": text} for i, text in enumerate(EXPECTATIONS[:4])]
    claims.append({"id": "s", "text": "s", "falsification": "f"})
    (folder / "t.json").write_text(json.dumps({"title": "T", "sources": SOURCES, "claims": claims}))
    substrate = {"specs": {"s": {"predicted": 1, "observe": "x", "tolerance": 1}}, "substrate": {"x": 1.5}}
    crucible.run(folder / "t.json", substrate=substrate, registry=registry)
    return registry


def records(folder):
    """The entry is resealed, so that the checks behind the hashes are reached."""
    registry = registry_in(folder)
    (original,) = registry.glob("lines/*/latest/*")
    seed = original.read_bytes()

    def target(data):
        head, *body = data.splitlines(keepends=True) or [b""]
        with suppress(ValueError, TypeError, RecursionError):
            seals = zip(
                ("measurement_seal", "verdict_seal"),
                (hashlib.sha256(b).hexdigest() for b in body),
                strict=True,
            )
            data = b"".join([json.dumps(json.loads(head) | dict(seals)).encode(), b"\n", *body])
        for old in original.parent.iterdir():
            old.unlink()
        original.with_name(f"{hashlib.sha256(data).hexdigest()}.jsonl").write_bytes(data)
        with suppress(crucible.CrucibleError):
            if crucible.verify(registry).as_json()["ok"]:
                crucible.report(registry)

    return target, [seed]


def baselines(folder):
    registry, path = registry_in(folder), folder / "b.json"
    path.unlink(missing_ok=True)
    crucible.ci(registry, write_baseline=path)

    def target(data):
        with suppress(ValueError, AttributeError, RecursionError):
            content = {key: value for key, value in json.loads(data).items() if key != "seal"}
            data = json.dumps(content | {"seal": identity(content)}).encode()
        path.write_bytes(data)
        with suppress(crucible.CrucibleError):
            crucible.check(folder / "t.json", registry=folder / "scratch", baseline=path).as_json()
        shutil.rmtree(folder / "scratch", ignore_errors=True)

    return target, [json.dumps(json.loads(path.read_bytes())).encode()]


def bundles(folder):
    path = folder / "bundle.zip"
    path.unlink(missing_ok=True)
    crucible.bundle(registry_in(folder), out=path)

    def members(data):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return {
                archive.read(name)
                for name in archive.namelist()
                if not name.rpartition("/")[2].startswith(".")
            }

    seed = path.read_bytes()

    def target(data):
        path.write_bytes(data)
        with suppress(crucible.InputError):
            assert not crucible.verify(path) or members(data) - {b""} == members(seed) - {b""}

    return target, [seed]


TARGETS = {target.__name__: target for target in (expectations, theses, formats, records, baselines, bundles)}
