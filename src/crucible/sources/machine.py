"""What kind of machine this is."""

import os
import platform
import sys
from contextlib import suppress
from functools import cache

from crucible.model.evidence import Platform


@cache
def this_platform() -> Platform:
    python = ".".join(map(str, sys.version_info[:3]))
    return Platform(platform.system(), platform.machine(), python, _processor(), os.cpu_count() or 0)


def _processor() -> str:
    with suppress(OSError), open("/proc/cpuinfo", encoding="ascii", errors="replace") as file:
        for line in file:
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() if sys.platform != "linux" else ""
