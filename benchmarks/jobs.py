"""How close `--jobs` comes to the ideal: the whole `crucible check` process, over sources that only sleep."""

import json
import math
import tempfile
from pathlib import Path

from harness import CRUCIBLE, timed

CASES = [(200, 0.1, 20), (40, 0.5, 20), (1000, 0.1, 20)]
TRIES = 3


def check_seconds(sources: int, sleep: float, jobs: int) -> float:
    names = [f"s{number}" for number in range(sources)]
    thesis = {
        "title": "Sleepers",
        "sources": {name: {"run": f"sleep {sleep}"} for name in names},
        "claims": [{"text": f"{name} wakes up", "expect": f"exit_code({name}) == 0"} for name in names],
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "thesis.json").write_text(json.dumps(thesis))
        # `check` exits 0, as `timed` requires, only if every claim is a MATCH.
        return timed([CRUCIBLE, "check", "thesis.json", "--jobs", str(jobs)], folder).seconds


def xargs_seconds(sources: int, sleep: float, jobs: int) -> float:
    """What starting the processes alone costs on this machine, just now."""
    return timed(["sh", "-c", f"seq {sources} | xargs -P {jobs} -I N sh -c 'sleep {sleep}'"]).seconds


def main() -> None:
    print("sources  sleep  jobs   ideal  crucible  ratio  xargs")
    for sources, sleep, jobs in CASES:
        ideal = math.ceil(sources / jobs) * sleep
        best = min(check_seconds(sources, sleep, jobs) for _ in range(TRIES))
        floor = min(xargs_seconds(sources, sleep, jobs) for _ in range(TRIES))
        case = f"{sources:7}  {sleep:4}s  {jobs:4}  {ideal:5.2f}s"
        print(f"{case}  {best:7.2f}s  {best / ideal:4.2f}x  {floor / ideal:4.2f}x")


if __name__ == "__main__":
    main()
