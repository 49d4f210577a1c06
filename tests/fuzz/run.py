"""Coverage-guided fuzzing of the parsers: `make fuzz`, or `run.py TARGET SECONDS`.

Only the documented errors may come out. Inputs that break that are left in build/fuzz.
"""

import subprocess
import sys
from pathlib import Path

import atheris

WORK = Path(__file__).resolve().parents[2] / "build/fuzz"
SECONDS = "60"


def fuzz(name: str, seconds: str) -> None:
    with atheris.instrument_imports(include=["crucible"]):
        from targets import TARGETS

        folder = WORK / name
        (folder / "corpus").mkdir(parents=True, exist_ok=True)
        target, seeds = TARGETS[name](folder)
        for number, seed in enumerate(seeds):
            target(seed)
            (folder / f"corpus/seed-{number}").write_bytes(seed)
    options = [f"-max_total_time={seconds}", "-timeout=20", "-max_len=8192", f"-artifact_prefix={folder}/"]
    atheris.Setup([sys.argv[0], str(folder / "corpus"), *options], target)
    atheris.Fuzz()


if __name__ == "__main__":
    if len(sys.argv) > 1:
        fuzz(*[*sys.argv[1:], SECONDS][:2])
    else:
        from targets import TARGETS

        sys.exit(max(subprocess.run([sys.executable, __file__, name]).returncode != 0 for name in TARGETS))
