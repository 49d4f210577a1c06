"""The executor behind `--dask`."""

import logging
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue
from typing import Any

import msgspec

from crucible.base.errors import InputError, missing_extra
from crucible.base.files import write_durably
from crucible.base.version import __version__
from crucible.model.evidence import Platform
from crucible.model.source import Source
from crucible.sources import workers
from crucible.sources.attempts import Attempt
from crucible.sources.context import Context
from crucible.sources.executors import waves
from crucible.sources.git import code_of, inside, work_tree

CONNECT_SECONDS = 10
WORKERLESS_SECONDS = 60
"""How long a cluster may be without workers before its sources are given up."""


class Cluster:
    def __init__(self, context: Context, address: str) -> None:
        self._context = context
        self._address = address
        self._first_platforms: dict[str, Platform] = {}
        self._submitted = 0
        self._abandoned = False
        with ExitStack() as stack:
            # Dask would log a lost scheduler with a traceback. Each source that it costs says so instead.
            log = logging.getLogger("distributed.client")
            log.addFilter(_unsaid)
            stack.callback(log.removeFilter, _unsaid)
            self._client = self._connect()
            stack.callback(self._client.close)
            self._checkout = self._describe_checkout(stack)
            self._platforms = self._vet_workers()
            self._resources = stack.pop_all()

    def close(self) -> None:
        self._resources.close()

    def run_each(self, sources: Mapping[str, Source]) -> Iterator[tuple[str, Attempt]]:
        for wave in waves(sources):
            yield from self._run_at_once({name: sources[name] for name in wave})

    def _connect(self) -> Any:
        try:
            import distributed
        except ImportError:
            raise missing_extra("dask", "--dask") from None
        client: Any = distributed.Client
        try:
            return client(self._address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise InputError(
                f"cannot reach a Dask scheduler at {self._address}: {error}. "
                "Start one, and give its address as tcp://HOST:PORT."
            ) from None

    def _describe_checkout(self, stack: ExitStack) -> workers.Checkout:
        folder, registry = self._context.folder.resolve(), self._context.registry
        collection = f".crucible-{os.urandom(8).hex()}"
        top, code = work_tree(folder), code_of(folder, registry)
        if top and code and (relative := inside(top, folder)):
            home = inside(top, registry) if registry else None
            return workers.Checkout(collection, __version__, top, relative, home, code.content)
        write_durably(folder / collection, b"")
        stack.callback((folder / collection).unlink, missing_ok=True)
        return workers.Checkout(collection, __version__, str(folder))

    def _vet_workers(self) -> dict[str, Platform]:
        self._context.say("waiting for workers")
        try:
            self._client.wait_for_workers(1, timeout=WORKERLESS_SECONDS)
            request = msgspec.msgpack.encode(self._checkout)
            replies = self._client.run(workers.introduce, request, on_error="return")
        except Exception as error:
            raise InputError(
                f"no worker at {self._address} answered: {error}. "
                "Start workers, and install crucible beside them and the scheduler."
            ) from None
        platforms = {}
        for worker, reply in sorted(replies.items()):
            if isinstance(reply, OSError):
                continue  # it has just died
            if isinstance(reply, BaseException):
                raise InputError(f"the worker {worker} is refused: {reply}. Install crucible and git there.")
            if reply[0]:
                raise InputError(f"the worker {worker} is refused for {self._checkout.top}: {reply[0]}.")
            platforms[worker] = msgspec.msgpack.decode(reply[1], type=Platform)
        return platforms

    def _run_at_once(self, sources: Mapping[str, Source]) -> Iterator[tuple[str, Attempt]]:
        finished: SimpleQueue[Any] = SimpleQueue()
        names = {}
        for name, source in sources.items():
            self._abandoned = self._abandoned or self._client.status != "running"
            if self._abandoned:
                yield name, _LOST
                continue
            future = self._submit(name, source)
            names[future] = name
            future.add_done_callback(finished.put)
        staffed = time.monotonic()
        while names and not self._abandoned:
            try:
                future = finished.get(timeout=1)
                reply = future.result(timeout=WORKERLESS_SECONDS)
            except Empty:
                staffed = time.monotonic() if self._has_workers() else staffed
                self._abandoned = time.monotonic() - staffed > WORKERLESS_SECONDS
                continue
            except TimeoutError:
                # Its worker died holding the result, and Dask is running it again.
                future.add_done_callback(finished.put)
                continue
            except Exception as error:
                yield names[future], msgspec.structs.replace(_LOST, errors=f"{type(error).__name__}: {error}")
            else:
                yield names[future], self._receive(names[future], reply)
            del names[future]
            future.release()
        for name in names.values():
            yield name, _LOST

    def _submit(self, name: str, source: Source) -> Any:
        self._submitted += 1
        first = self._first_platforms.get(name)
        alike = [worker for worker, platform in self._platforms.items() if platform == first]
        return self._client.submit(
            workers.run_source,
            msgspec.msgpack.encode((self._checkout, source)),
            # A key that came twice would be answered from Dask's memory, not by a new run.
            key=f"{self._checkout.collection[1:]}-{self._submitted}",
            priority=-self._submitted,
            workers=alike or None,
            allow_other_workers=bool(alike),
        )

    def _has_workers(self) -> bool:
        with suppress(Exception):
            return bool(self._client.nthreads())
        return False

    def _receive(self, name: str, reply: bytes) -> Attempt:
        answer = msgspec.msgpack.decode(reply, type=workers.Answer)
        made = answer.attempt
        for file in made.run.files if made.run else ():
            if self._context.keep_bytes(file.name, answer.contents[file.sha256]) != file:
                return Attempt(problem="its evidence changed on the way from the worker. Run it again.")
        if made.platform:
            self._first_platforms.setdefault(name, made.platform)
        return made


def _unsaid(record: logging.LogRecord) -> bool:
    return False


_LOST = Attempt(problem="no worker of the cluster finished it. See the workers' logs, and run it again.")
