"""Each documented limit on size or nesting, tried from just past it under a cap on memory and time."""

import json
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import chdir
from pathlib import Path

from harness import CRUCIBLE

import crucible

MEMORY_CAP, SECONDS_CAP = 3 * 2**30, 60
MIB, GIB = 2**20, 2**30


def write(name, text):
    Path(name).write_text(text if isinstance(text, str) else json.dumps(text))
    return name


def sparse(name, size, start=b""):
    with open(name, "wb") as file:
        file.write(start)
        file.truncate(size + 1)
    return name


def bomb(name, member, mebibytes, others=()):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for other, text in others:
            archive.writestr(other, text)
        with archive.open(member, "w", force_zip64=True) as file:
            for _ in range(mebibytes):
                file.write(b" " * MIB)
    return name


def check(expect="count(s) > 0", **source):
    claims = [{"text": "it holds", "expect": expect}]
    return ["check", write("t.json", {"title": "T", "sources": {"s": source}, "claims": claims})]


def many_files(count):
    Path("many").mkdir()
    for number in range(count):
        Path(f"many/{number}.json").touch()
    return "many/*.json"


def huge_record():
    crucible.run({"title": "T", "claims": [{"text": "a"}]})
    sparse(next(Path(".crucible").glob("lines/*/latest/*")), GIB)
    return ["verify"]


def many_rows(count):
    import polars

    polars.LazyFrame().select(x=polars.repeat(True, count)).sink_parquet("s.parquet")
    return "s.parquet"


def judged(rows):
    sources = {"r": {"file": write("r.jsonl", rows)}}
    sources["s"] = {
        "judge": {"rows": "r", "show": ["a"], "rubric": "Good?", "scale": [0, 1], "run": "echo 1"}
    }
    claims = [{"text": "it holds", "expect": "count(s) > 0"}]
    return ["check", write("t.json", {"title": "T", "sources": sources, "claims": claims})]


def many_members(count):
    with zipfile.ZipFile("b.zip", "w") as archive:
        for number in range(count):
            archive.writestr(f"record/evidence/{number}", "")
    return "b.zip"


ALIASES = "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(30))
ENTITIES = '<!DOCTYPE a [<!ENTITY b "b"><!ENTITY c "&b;&b;">]><testsuite><testcase name="&c;"/></testsuite>'
INSPECT = [("header.json", '{"status": "success", "eval": {"task": "t", "dataset": {}, "config": {}}}')]

# The words for the command, and what its message must hold.
CASES = {
    "thesis size": (lambda: ["run", sparse("t.json", 256 * MIB)], "256 MiB"),
    "JSON nesting": (lambda: ["run", write("t.json", "[" * 10**6)], "nested"),
    "TOML nesting": (lambda: ["run", write("t.toml", "a = " + "[" * 10**6)], "nested"),
    "YAML nesting": (lambda: ["run", write("t.yaml", "[" * 10**6)], "nested"),
    "YAML aliases": (lambda: ["run", write("t.yaml", ALIASES)], "aliases"),
    "exponent": (lambda: ["run", write("t.json", "[1e999999999]")], "1000"),
    "digits": (lambda: ["run", write("t.json", f"[0.{'1' * 10**6}]")], "1000"),
    "expectation length": (lambda: check("s.a > 1" + " " * 10**4 + "+ 1", file="s.json"), "10,000"),
    "operators": (lambda: check("s.a + " * 152 + "1 > 1", file="s.json"), "150"),
    "brackets": (lambda: check("(" * 33 + "s.a" + ")" * 33 + " > 1", file="s.json"), "32"),
    "repeat": (lambda: check(run="true", format="json", repeat=100_001), "100000"),
    "record size": (huge_record, "not a record"),
    "files of a source": (lambda: check(file=many_files(100_001)), "100,000"),
    "standard output": (lambda: check(run="cat /dev/zero", format="json"), "2 GiB"),
    "document size": (lambda: check(file=sparse("s.json", GIB, b"[")), "GiB"),
    "evidence nesting": (lambda: check(file=write("s.json", "[" * 10**6)), "nested"),
    "XML entities": (lambda: check("s.failed == 0", file=write("s.xml", ENTITIES), format="junit"), "entit"),
    "CSV cell": (lambda: check(file=write("s.csv", "a,b\n1," + "x" * (2**27 + 1))), "cell"),
    "workbook bomb": (lambda: check(file=bomb("s.xlsx", "xl/worksheets/sheet1.xml", 1025)), "unpack"),
    "Parquet rows": (lambda: check(file=many_rows(200_000_001)), "200,000,000"),
    "Inspect member": (
        lambda: check(file=bomb("s.eval", "summaries.json", 201, INSPECT), format="inspect"),
        "200",
    ),
    "judge rows": (lambda: judged('{"a": 1}\n' * 1_000_001), "1,000,000"),
    "judge nesting": (lambda: judged('{"a": ' * 40 + "1" + "}" * 40), "32"),
    "draft size": (lambda: ["draft", write("README.md", "word " * MIB)], "4 MiB"),
    "bundle bomb": (lambda: ["verify", bomb("b.zip", "report.md", 200, [("SHA256SUMS", "")])], "unpack"),
    "bundle files": (lambda: ["verify", many_members(500_001)], "500,000"),
}


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))


def main():
    failures = 0
    for name in sys.argv[1:] or CASES:
        prepare, told = CASES[name]
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            command = [CRUCIBLE, *prepare()]
            start = time.perf_counter()
            done = subprocess.run(
                command, capture_output=True, text=True, preexec_fn=capped, timeout=SECONDS_CAP
            )
            seconds = time.perf_counter() - start
        said = done.stdout + done.stderr
        refused = done.returncode in (1, 2, 3) and told in said and "Traceback" not in said
        failures += not refused
        print(f"{name:20} exit {done.returncode}  {seconds:5.1f} s  {'refused' if refused else said[:300]}")
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
