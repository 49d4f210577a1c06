"""Putting one question to a model, a command or a Python callable."""

import json
from collections.abc import Callable
from contextlib import ExitStack
from decimal import Decimal
from functools import partial
from pathlib import Path
from threading import Event

from crucible.model.judge import Judge, Member, Reply
from crucible.sources.judge.questions import Question, instructions_for
from crucible.sources.models import MAX_REPLY, Model, ModelError
from crucible.sources.processes import Outcome, call_function, run_command

Ask = Callable[[Question], Reply]
"""Raises ModelError once its retries are spent."""


def open_member(member: Member, judge: Judge, folder: Path, stop: Event, stack: ExitStack) -> Ask:
    if member.model is None or member.endpoint is None:
        return partial(_ask_program, member, judge, folder, stop)
    model = Model(
        member.model,
        member.endpoint,
        options=member.options,
        timeout=judge.reply_timeout,
        retries=judge.retries,
    )
    stack.enter_context(model)
    instructions = instructions_for(judge)
    return lambda question: model.ask(instructions, question.prompt)


def _ask_program(member: Member, judge: Judge, folder: Path, stop: Event, question: Question) -> Reply:
    prompt = f"{instructions_for(judge)}\n\n{question.prompt}"
    given = {**question.given, "rubric": judge.rubric, "scale": judge.scale, "prompt": prompt}
    for attempt in range(judge.retries + 1):
        if attempt and stop.wait(min(0.1 * 2**attempt, 8)):
            break
        outcome = _run(member, given, folder, judge.reply_timeout, stop)
        if outcome.exit_code == 0 and not outcome.problem:
            text = _returned(outcome.output) if member.python else outcome.output.decode(errors="replace")
            return Reply(text[:MAX_REPLY], cut_off=len(text) > MAX_REPLY)
    problem = outcome.problem.replace("'timeout'", "'reply_timeout'")
    problem = problem or f"the command ended with exit code {outcome.exit_code}. See its error output."
    raise ModelError(problem, outcome.errors)


def _run(member: Member, given: object, folder: Path, timeout: float, stop: Event) -> Outcome:
    if member.python:
        return call_function(member.python, folder, timeout=timeout, arguments=[given], stop=stop.is_set)
    assert member.run
    return run_command(
        member.run, folder, timeout=timeout, stdin=json.dumps(given).encode(), stop=stop.is_set
    )


def _returned(output: bytes) -> str:
    """A callable's value as a command would print it."""
    value = json.loads(output, parse_float=Decimal)
    if isinstance(value, int | Decimal):
        return format(Decimal(value), "f")
    return value.encode(errors="replace").decode() if isinstance(value, str) else output.decode()
