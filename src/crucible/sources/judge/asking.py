"""Putting every question to every judge, a few at a time."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from queue import Empty, SimpleQueue
from threading import Event, Thread

from crucible.model.judge import Judge, Reply
from crucible.readers.judge_replies import ruling_of
from crucible.sources.context import Context
from crucible.sources.judge.cache import Cache, key_of
from crucible.sources.judge.members import Ask, open_member
from crucible.sources.judge.questions import Question
from crucible.sources.models import ModelError
from crucible.sources.processes import ending_on_signals

PATIENCE = 12
"""A judge that has failed this many questions, and answered none, is taken to be out of order."""
_TICK = 0.1

Job = tuple[str, str]
"""A member's name and a question's key. Rows that read alike share one."""
Result = Reply | ModelError


class Hearing:
    """Raises ModelError where the source as a whole fails."""

    def __init__(self, name: str, judge: Judge, caches: Mapping[str, Cache], context: Context) -> None:
        self._name = name
        self._judge = judge
        self._members = judge.members
        self._caches = caches
        self._context = context
        self._stop = Event()
        self._questions: dict[str, Question] = {}

    def hold(self, questions: Sequence[Question], timeout: float) -> dict[Job, Result]:
        self._questions = {key_of(question): question for question in questions}
        jobs = [(member, key) for key in self._questions for member in self._members]
        results: dict[Job, Result] = {}
        for member, key in jobs:
            if (reply := self._caches[member].get(key)) and self._rules((member, key), reply):
                results[member, key] = reply
        kept = len(results)
        answered = {member for member, _ in results}
        failed: Counter[str] = Counter()

        def progress() -> None:
            cached = f", {kept} from the cache" if kept else ""
            self._context.say(f"judging {self._name}: {len(results)} of {len(jobs)}{cached}")

        progress()
        with ExitStack() as stack:
            for job, result in self._ask_all([job for job in jobs if job not in results], timeout, stack):
                results[job], member = result, job[0]
                progress()
                if isinstance(result, Reply):
                    answered.add(member)
                    continue
                failed[member] += 1
                hopeless = member not in answered and failed[member] >= min(PATIENCE, len(self._questions))
                if result.lasting or hopeless:
                    who = f"the judge {member!r}" if self._judge.panel else "the judge"
                    raise ModelError(f"{who} failed: {result.problem}", result.detail)
        return results

    def _rules(self, job: Job, reply: Reply) -> bool:
        member, key = job
        bare = self._members[member].model is None
        return ruling_of(reply, self._questions[key].label, self._judge, bare=bare) is not None

    def _ask_all(self, jobs: Sequence[Job], timeout: float, stack: ExitStack) -> Iterator[tuple[Job, Result]]:
        deadline = time.monotonic() + timeout
        stack.enter_context(ending_on_signals())
        asks = {
            member: open_member(self._members[member], self._judge, self._context.folder, self._stop, stack)
            for member in dict.fromkeys(member for member, _ in jobs)
        }
        waiting: SimpleQueue[Job] = SimpleQueue()
        for job in jobs:
            waiting.put(job)
        done: SimpleQueue[tuple[Job, Result] | Exception] = SimpleQueue()
        working: dict[int, Job] = {}
        # Daemons, since a request cannot be called off and must not hold up Ctrl-C.
        workers = [
            Thread(target=self._work, args=(number, working, asks, waiting, done.put), daemon=True)
            for number in range(min(self._judge.concurrency, len(jobs)))
        ]
        stack.callback(self._end, workers, working)
        for worker in workers:
            worker.start()
        left = len(jobs)
        while left:
            if time.monotonic() > deadline:
                raise ModelError(
                    f"the judge timed out after {timeout:g} s. Run it again to resume, or raise 'timeout'."
                )
            try:
                item = done.get(timeout=_TICK)
            except Empty:
                continue
            if isinstance(item, Exception):
                raise item
            left -= 1
            yield item

    def _work(
        self,
        number: int,
        working: dict[int, Job],
        asks: Mapping[str, Ask],
        waiting: SimpleQueue[Job],
        hand_in: Callable[[tuple[Job, Result] | Exception], None],
    ) -> None:
        try:
            while True:
                job = working[number] = waiting.get_nowait()
                if self._stop.is_set():
                    return
                hand_in((job, self._answer(job, asks[job[0]])))
        except Empty:
            pass
        except Exception as error:
            hand_in(error)

    def _answer(self, job: Job, ask: Ask) -> Result:
        member, key = job
        try:
            reply = ask(self._questions[key])
        except ModelError as error:
            return error
        if self._rules(job, reply):
            self._caches[member].put(key, reply)
        return reply

    def _end(self, workers: Sequence[Thread], working: Mapping[int, Job]) -> None:
        """Wait only for those that have a child process to end."""
        self._stop.set()
        for number, (member, _) in dict(working).items():
            if self._members[member].model is None:
                workers[number].join()
