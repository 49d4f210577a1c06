"""Starting a command so that it can be ended together with everything that it started."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO

if sys.platform == "win32":
    import ctypes
    import shutil
    import struct
    from ctypes.wintypes import HANDLE

    _CREATE_SUSPENDED = 0x4
    _EXTENDED_LIMITS = 9
    _KILL_ON_JOB_CLOSE = 0x2000
    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel.CreateJobObjectW.restype = HANDLE

    class ProcessTree:
        """A job object, which no descendant can leave, and which Windows ends if crucible dies."""

        def __init__(
            self, command: str | Sequence[str], folder: Path, env: Mapping[str, str], stdin: IO[bytes] | int
        ) -> None:
            import psutil

            if not isinstance(command, str):
                # Windows would look in crucible's own folder, and for .exe files alone.
                program = shutil.which(os.path.join(folder, command[0])) or shutil.which(command[0])
                command = [program or command[0], *command[1:]]
            self.process = _start(command, folder, env, stdin, flags=_CREATE_SUSPENDED)
            self._job = HANDLE(_kernel.CreateJobObjectW(None, None))
            # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, with nothing set but LimitFlags.
            limits = struct.pack("qqINNINII6Q4N", 0, 0, _KILL_ON_JOB_CLOSE, *[0] * 16)
            handle = HANDLE(int(self.process._handle))  # type: ignore[attr-defined]
            if not (
                _kernel.SetInformationJobObject(self._job, _EXTENDED_LIMITS, limits, len(limits))
                and _kernel.AssignProcessToJobObject(self._job, handle)
            ):
                error = ctypes.WinError(ctypes.get_last_error())
                self.process.kill()
                self.end(strays=False)
                raise error
            psutil.Process(self.process.pid).resume()

        def ask_to_end(self) -> bool:
            return False

        def end(self, *, strays: bool) -> None:
            _kernel.TerminateJobObject(self._job, 1)
            _kernel.CloseHandle(self._job)

else:

    class ProcessTree:
        """A session, whose members also carry a mark in their environment in case they leave it."""

        def __init__(
            self, command: str | Sequence[str], folder: Path, env: Mapping[str, str], stdin: IO[bytes] | int
        ) -> None:
            self._mark = f"CRUCIBLE_TREE_{os.urandom(8).hex()}"
            self._watchdog = _watchdog()
            self.process = _start(command, folder, {**env, self._mark: "1"}, stdin)
            self._tell_watchdog("add")

        def ask_to_end(self) -> bool:
            """Whether there was anyone to ask. Asking lets a command remove its containers and locks."""
            return self._signal(signal.SIGTERM)

        def end(self, *, strays: bool) -> None:
            """`strays` also ends those that left the process group, which takes a look at every process."""
            others = self._strays() if strays else []
            self._signal(signal.SIGKILL)
            for pid in others:
                with suppress(OSError):
                    os.kill(pid, signal.SIGKILL)
            self._tell_watchdog("drop")

        def _signal(self, number: int) -> bool:
            try:
                os.killpg(self.process.pid, number)
            except OSError:
                return False
            return True

        def _strays(self) -> list[int]:
            import psutil

            found = []
            for process in psutil.process_iter():
                with suppress(psutil.Error, OSError):
                    if os.getsid(process.pid) == self.process.pid or self._mark in process.environ():
                        found += [process.pid, *(child.pid for child in process.children(recursive=True))]
            return found

        def _tell_watchdog(self, verb: str) -> None:
            with suppress(BrokenPipeError):
                os.write(self._watchdog, f"{verb} {self.process.pid}\n".encode())

    _WATCHDOG = """
    while read -r verb group; do
        case $verb in
            add) live="$live $group " ;;
            drop) live="${live%% $group *}${live#* $group }" ;;
        esac
    done
    for group in $live; do kill -s KILL -- "-$group"; done
    """

    @cache
    def _watchdog() -> int:
        """A pipe to a shell that ends the commands still running when this process dies, even by SIGKILL.

        Otherwise the command of a killed worker would go on writing files beside its own second attempt.
        """
        read, write = os.pipe()
        quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
        actions = [(os.POSIX_SPAWN_DUP2, read, 0), *quiet]
        os.posix_spawn("/bin/sh", ["sh", "-c", _WATCHDOG], {}, file_actions=actions, setpgroup=0)
        os.close(read)
        return write


def _start(
    command: str | Sequence[str], folder: Path, env: Mapping[str, str], stdin: IO[bytes] | int, flags: int = 0
) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        command,
        shell=isinstance(command, str),
        cwd=folder,
        env=env,
        stdin=stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        bufsize=0,
        start_new_session=True,
        creationflags=flags,
    )
