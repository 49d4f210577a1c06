"""Each tool's reader beside a bare parse of the same file, at two sizes.

    python benchmarks/tool_readers.py [--samples 1000000] [--only FORMAT] [--inspect-python PYTHON]

The bare parse is `json.loads`, or splitting printed text into lines and fields and converting one number a
line. The reader opens the file and builds the main metric of every benchmark. cargo bench, Criterion's
console, k6 and lm-eval keep no samples, so their files hold one result per 10 samples, and one is asked for.
Evaluation logs hold one sample per 100. Times are the least CPU time of several rounds.
"""

import argparse
import importlib.util
import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from crucible.readers import File, Options, reader_for
from crucible.readers.files import no_collection
from crucible.readers.tools.inspect_files import zipfile

FIXTURES = Path(__file__).parent.parent / "tests/readers/tools/fixtures"
BENCHMARKS = 100
RANDOM = random.Random(0)

Files = dict[str, Any]
"""By name: printed text, a JSON document, or for a .eval the documents in it."""


def fixture(name: str) -> Any:
    return json.loads((FIXTURES / name).read_bytes())


def times(count: int) -> list[float]:
    return [RANDOM.lognormvariate(0, 0.2) for _ in range(count)]


def each(samples: int) -> Iterator[tuple[str, list[float]]]:
    return ((f"case{number}", times(samples // BENCHMARKS)) for number in range(BENCHMARKS))


def pieces(values: list[float], size: int) -> list[list[float]]:
    return [values[start : start + size] for start in range(0, len(values), size)]


def pytest_benchmark(samples: int) -> Files:
    rows = [{"name": name, "stats": {"rounds": len(data), "data": data}} for name, data in each(samples)]
    return {"a.json": {"benchmarks": rows}}


def hyperfine(samples: int) -> Files:
    rows = [{"command": name, "times": data, "exit_codes": [0] * len(data)} for name, data in each(samples)]
    return {"a.json": {"results": rows}}


def pyperf(samples: int) -> Files:
    run = fixture("pyperf.json")["benchmarks"][0]["runs"][-1]
    rows = [
        {"metadata": {"name": name}, "runs": [run | {"values": values} for values in pieces(data, 3)]}
        for name, data in each(samples)
    ]
    return {"a.json": {"benchmarks": rows}}


def google_benchmark(samples: int) -> Files:
    row = fixture("google-benchmark.json")["benchmarks"][0]
    rows = [
        row | {"name": name, "run_name": name, "repetitions": len(data), "real_time": value}
        for name, data in each(samples)
        for value in data
    ]
    return {"a.json": {"benchmarks": rows}}


def go_bench(samples: int) -> Files:
    line = "Benchmark_{}-8 \t 1000000\t {:9.3f} ns/op\t     144 B/op\t       1 allocs/op\n"
    return {"a.txt": "".join(line.format(name, value) for name, data in each(samples) for value in data)}


def jmh(samples: int) -> Files:
    rows = [
        {"benchmark": name, "primaryMetric": {"scoreUnit": "us/op", "rawData": pieces(data, 100)}}
        for name, data in each(samples)
    ]
    return {"a.json": rows}


def criterion_folder(samples: int) -> Files:
    files: Files = {}
    for name, data in each(samples):
        files[f"{name}/new/benchmark.json"] = {"full_id": name}
        files[f"{name}/new/sample.json"] = {"iters": [1.0 + at for at in range(len(data))], "times": data}
    return files


def criterion_console(samples: int) -> Files:
    lines = "case{0:<20}time:   [{1:.4f} ns {1:.4f} ns 9.9999 ns]\n"
    lines += "Found 1 outliers among 100 measurements (1.00%)\n"
    return {"a.txt": "".join(lines.format(*pair) for pair in enumerate(times(samples // 10)))}


def cargo_bench(samples: int) -> Files:
    line = "test case{} ... bench: {:14.2f} ns/iter (+/- 0.31)\n"
    return {"a.txt": "".join(line.format(*pair) for pair in enumerate(times(samples // 10)))}


def k6(samples: int) -> Files:
    statistics = ("avg", "min", "med", "max", "p(90)", "p(95)")
    metrics = {f"case{at}": dict(zip(statistics, times(6), strict=True)) for at in range(samples // 10)}
    return {"a.json": {"metrics": metrics}}


def lm_eval(samples: int) -> Files:
    report, names = fixture("lm-eval.json"), [f"case{at}" for at in range(samples // 10)]
    parts = ("results", "n-samples", "n-shot", "higher_is_better", "versions")
    return {"a.json": {part: dict.fromkeys(names, report[part]["sums"]) for part in parts}}


def promptfoo(samples: int) -> Files:
    row = fixture("promptfoo.json")["results"]["results"][0]
    rows = [row | {"testIdx": at, "vars": {"word": f"word {at}"}} for at in range(samples // 100)]
    return {"a.json": {"results": {"results": rows}}}


def inspect_parts(samples: int) -> tuple[Any, list[Any], list[Any]]:
    with zipfile.ZipFile(FIXTURES / "inspect-whole.eval") as archive:
        header, sample, summaries = (
            json.loads(archive.read(name))
            for name in ("header.json", "samples/1_epoch_1.json", "summaries.json")
        )
    ids = list(range(1, samples // 100 + 1))
    header["eval"]["dataset"] |= {"samples": len(ids), "sample_ids": ids}
    header["results"] |= {"total_samples": len(ids), "completed_samples": len(ids)}
    return header, [sample | {"id": id} for id in ids], [summaries[0] | {"id": id} for id in ids]


def inspect_json(samples: int) -> Files:
    header, transcripts, _ = inspect_parts(samples)
    return {"a.json": header | {"samples": transcripts}}


def inspect_eval(samples: int) -> Files:
    header, transcripts, summaries = inspect_parts(samples)
    members = {f"samples/{sample['id']}_epoch_1.json": sample for sample in transcripts}
    return {"a.eval": members | {"summaries.json": summaries, "header.json": header}}


# The label, whose first word is the format; the files; and the one name to ask for, if not all.
CASES: list[tuple[str, Callable[[int], Files], str | None]] = [
    ("pytest-benchmark", pytest_benchmark, None),
    ("hyperfine", hyperfine, None),
    ("pyperf", pyperf, None),
    ("google-benchmark", google_benchmark, None),
    ("go-bench", go_bench, None),
    ("jmh", jmh, None),
    ("criterion folder", criterion_folder, None),
    ("criterion console", criterion_console, "case7"),
    ("cargo-bench", cargo_bench, "case7"),
    ("k6", k6, "case7"),
    ("lm-eval", lm_eval, "case7"),
    ("promptfoo", promptfoo, "success"),
    ("inspect .json", inspect_json, "match"),
    ("inspect .eval", inspect_eval, "match"),
]


def write(files: Files, folder: Path) -> list[File]:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".eval":
            with zipfile.ZipFile(path, "w", zipfile.ZIP_ZSTANDARD) as archive:
                for member, document in content.items():
                    archive.writestr(member, json.dumps(document))
        else:
            path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return [File(name, str(folder / name)) for name in files]


def bare_parse(files: list[File]) -> object:
    """Python's cycle collector is off, as it is in the readers."""
    with no_collection():
        return [bare_document(file) for file in files]


def bare_document(file: File) -> object:
    if file.name.endswith(".json"):
        return json.loads(file.read())
    if file.name.endswith(".eval"):
        # Only the members that the reader needs; the transcripts would make the bar far easier.
        with zipfile.ZipFile(file.path) as archive:
            return [json.loads(archive.read(name)) for name in ("header.json", "summaries.json")]
    rows = [line.split() for line in file.read().decode().splitlines()]
    column = next(at for at, field in enumerate(rows[0]) if "." in field and field[0].isdigit())
    return [(row[0], float(row[column])) for row in rows]


def read(format: str, files: list[File], name: str | None) -> object:
    root = reader_for(format)(files, Options())
    return [root.child(each) for each in ([name] if name else root.names())]


def least_times(*work: Callable[[], object], rounds: int = 3) -> list[float]:
    best = [float("inf")] * len(work)
    for _ in range(rounds):
        for at, function in enumerate(work):
            start = time.process_time()
            function()
            best[at] = min(best[at], time.process_time() - start)
    return best


_INSPECT = """
import sys, time
from inspect_ai import log
for read in log.read_eval_log, log.read_eval_log_sample_summaries:
    start = time.process_time()
    read(sys.argv[1])
    print(read.__name__, time.process_time() - start)
"""


def against_inspect(python: str, file: File, seconds: float) -> None:
    done = subprocess.run([python, "-c", _INSPECT, file.path], capture_output=True, text=True, check=True)
    for function, own in map(str.split, done.stdout.splitlines()):
        print(
            f"  {function} on {file.name}: {float(own):.3f} s, {float(own) / seconds:.1f}x the reader below",
            flush=True,
        )


def measure(label: str, files: Files, name: str | None, python: str | None) -> tuple[float, float]:
    format = label.split()[0]
    with tempfile.TemporaryDirectory() as folder:
        written = write(files, Path(folder))
        files.clear()
        bare, reader = least_times(lambda: bare_parse(written), lambda: read(format, written, name))
        if python and format == "inspect":
            against_inspect(python, written[0], reader)
    return bare, reader


def main() -> None:
    parser = argparse.ArgumentParser(description="Time each tool's reader beside a bare parse.")
    parser.add_argument("--samples", type=int, default=1_000_000)
    parser.add_argument("--only", default="", help="the formats that start with this")
    own = sys.executable if importlib.util.find_spec("inspect_ai") else None
    parser.add_argument("--inspect-python", default=own, help="a Python that has inspect-ai, to compare with")
    options = parser.parse_args()
    print(f"{'format':<20}{'bare s':>9}{'reader s':>10}{'ratio':>8}{'for 10x the size':>18}")
    for label, make, name in CASES:
        if label.startswith(options.only):
            _, small = measure(label, make(options.samples // 10), name, None)
            bare, large = measure(label, make(options.samples), name, options.inspect_python)
            print(
                f"{label:<20}{bare:>9.3f}{large:>10.3f}{large / bare:>7.2f}x{large / small:>17.1f}x",
                flush=True,
            )


if __name__ == "__main__":
    main()
