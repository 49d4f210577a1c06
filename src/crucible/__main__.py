"""The process around the command line."""

import gc
import os
import sys


def main() -> None:
    # Modules and records are large and leave no cycles, so the usual search for them only costs time.
    gc.set_threshold(200_000)
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
        getattr(sys, name).reconfigure(errors="backslashreplace")
    from crucible.cli import crucible

    try:
        crucible(prog_name="crucible")
    finally:
        # Spares the interpreter a last search through everything that was imported.
        gc.freeze()


if __name__ == "__main__":
    main()
