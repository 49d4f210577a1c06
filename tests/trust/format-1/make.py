"""Makes the records in this folder, with keys that it throws away.

Every release must verify them as they are. Once a release has written format 1, never run this again:
a test that fails on them has found a change that would break users' records.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1]))

from project import Project  # noqa: E402
from trust.handing import fork  # noqa: E402
from trust.parties import Authority, Signer  # noqa: E402

import crucible  # noqa: E402

STATED = {
    "title": "Größe und Genauigkeit",
    "claims": [
        {"id": "sealed", "text": "The error is small", "falsification": "it is over 0.1", "tolerance": 0.1},
        {"id": "pinned", "text": "The drift is small", "falsification": "it is over the first tolerance"},
        {"text": "The code is elegant"},
    ],
}
MEASURED = {
    "title": "Service 1.0",
    "sources": {
        "load": {"file": "load.csv", "units": {"latency": "ms"}},
        "shuffled": {"file": "shuffled.csv"},
        "build": {"run": "cat build.json", "format": "json", "inputs": ["build.json"]},
    },
    "claims": [
        {
            "id": "rate",
            "text": "Most succeed",
            "expect": "rate(load.ok == 1) > 70%",
            "control": {"load": "shuffled"},
        },
        {"id": "median", "text": "It is quick", "expect": "median(load.latency) < 30 ms"},
        {"id": "mean", "text": "It is quicker still", "expect": "mean(load.latency) < 5 ms"},
        {"id": "tail", "text": "It is never slow", "expect": "p99(load.latency) < 1 s"},
        {
            "id": "build",
            "text": "It builds cleanly",
            "expect": ["exit_code(build) == 0", "build.warnings == 0"],
        },
        {"id": "stated", "text": "The manual is current", "falsification": "a page is not", "tolerance": 1},
    ],
}


def stated_line(project):
    def substrate(tolerance):
        spec = {"predicted": 3, "observe": "drift", "metric": "rel", "tolerance": tolerance}
        exact = {"predicted": 1, "observe": "error", "tolerance": 0.1}
        given = {"specs": {"pinned": spec, "sealed": exact}, "substrate": {"drift": 4, "error": 1.1}}
        return crucible.run(STATED, substrate=given)

    def supplied(tolerance):
        rows = [
            {"claim": "sealed", "deviation": 0.25},
            {"claim": "pinned", "deviation": 0.4, "tolerance": tolerance},
        ]
        return crucible.run(STATED, measurements={"measurements": rows})

    crucible.register(STATED)
    fork(project.registry, lambda: substrate(0.5), lambda: supplied(0.75))
    supplied(0.75)
    fork(project.registry, lambda: substrate(0.5), lambda: supplied(0.5))


def main(project, keys):
    project.write(
        "load.csv", "latency,ok\n" + "".join(f"{10 + i * 7 % 13},{int(i % 20 > 0)}\n" for i in range(60))
    )
    project.write("shuffled.csv", "ok\n" + "0\n1\n0\n" * 20)
    project.write("build.json", {"warnings": 0})
    project.write("thesis.json", MEASURED)
    project.commit()
    stated_line(project)
    signer = Signer(keys, "fixture")
    with Authority(keys / "authority", chain=True) as authority:
        crucible.register("thesis.json", **authority.options)
        for deviation in (2, 0):
            crucible.run(
                "thesis.json", measurements={"measurements": [{"claim": "stated", "deviation": deviation}]}
            )
        crucible.sign(key=signer.key, **authority.options)
    project.call("ci", "--write-baseline", "baseline.json")

    for name in ("registry", "bundle"):
        shutil.rmtree(HERE / name, ignore_errors=True)
    (HERE / "bundle.zip").unlink(missing_ok=True)
    for name in ("bundle", "bundle.zip"):
        crucible.bundle(out=HERE / name, line=MEASURED["title"])
    # Without its dot files, which would keep the evidence out of git.
    shutil.copytree(project.registry, HERE / "registry", ignore=shutil.ignore_patterns(".*"))
    shutil.copy("baseline.json", HERE)
    shutil.copy(signer.allowed(), HERE / "allowed_signers")
    shutil.copy(authority.root, HERE / "root.pem")
    latest = {
        checked.entry.seal: {
            verdict.claim.id: verdict.lacks or verdict.status for verdict in checked.entry.verdicts
        }
        for checked in crucible.verify().latest
    }
    (HERE / "latest.json").write_text(json.dumps(latest, indent=2) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work, tempfile.TemporaryDirectory() as keys:
        os.chdir(work)
        main(Project(work), Path(keys))
        os.chdir(HERE)
