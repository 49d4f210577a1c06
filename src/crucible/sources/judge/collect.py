"""From rows to a sealed transcript of questions and raw replies."""

import time
from collections import Counter
from collections.abc import Callable, Mapping

import msgspec

from crucible.expect.data import Lacking, Node
from crucible.model.evidence import Run
from crucible.model.judge import Judge, Reply
from crucible.model.source import Source
from crucible.readers.judge_transcript import Exchange, Transcript, ruling_in
from crucible.sources.context import Context
from crucible.sources.files import changed_inputs, digest_inputs
from crucible.sources.judge.asking import Hearing, Job, Result
from crucible.sources.judge.cache import Cache, key_of
from crucible.sources.judge.questions import Question, instructions_for, questions_for
from crucible.sources.judge.rows import kept_columns, shown_cells, table_in, ties_of
from crucible.sources.models import ModelError

TRANSCRIPT = "transcript.json"


def collect_judge(
    name: str, source: Source, rows: Node, context: Context, errors: Callable[[str], None] | None = None
) -> Run:
    """`errors` takes text that is to be shown and never stored. Raises Lacking where the rows are unfit."""
    judge = source.judge
    assert judge
    started = time.perf_counter()
    table = table_in(rows, judge.rows)
    questions = list(questions_for(judge, {column: shown_cells(table, column) for column in judge.shown}))
    if not questions:
        raise Lacking("measurement", "every row has an empty cell in a column to be shown. Fill them in.")
    columns, ties = kept_columns(table), ties_of(table, judge.shown[0])
    inputs = digest_inputs(context.folder, source.inputs)
    caches = {member: Cache(who, judge, inputs, context) for member, who in judge.members.items()}
    try:
        results = Hearing(name, judge, caches, context).hold(questions, source.timeout)
    except ModelError as error:
        if errors and error.detail:
            errors(error.detail)
        return Run(problem=error.problem)
    changed = changed_inputs(inputs, digest_inputs(context.folder, source.inputs))
    for member, who in judge.members.items():
        # A program may depend on anything, so its replies serve to resume a run and never to skip one.
        if changed or who.model is None:
            caches[member].clear()
    if changed:
        return Run(problem=changed)
    exchanges = [_exchange(question, judge, results) for question in questions]
    transcript = Transcript(
        1, judge, instructions_for(judge), table.rows(), table.note, columns, ties, exchanges
    )
    if errors and (gaps := _gaps(transcript, results)):
        errors(gaps)
    file = context.keep_bytes(TRANSCRIPT, msgspec.json.encode(transcript))
    return Run((file,), exit_code=0, duration=round(time.perf_counter() - started, 6))


def _exchange(question: Question, judge: Judge, results: Mapping[Job, Result]) -> Exchange:
    key = key_of(question)
    own = {member: results[member, key] for member in judge.members}
    replies = {member: result for member, result in own.items() if isinstance(result, Reply)}
    failures = {member: result.problem for member, result in own.items() if isinstance(result, ModelError)}
    return Exchange(question.row, question.prompt, question.label, question.swapped, replies, failures)


def _gaps(transcript: Transcript, results: Mapping[Job, Result]) -> str:
    """Why cells are empty: the commonest causes, each with its first case."""
    judge = transcript.judge
    counts: Counter[str] = Counter()
    first: dict[str, str] = {}
    for exchange in transcript.exchanges:
        for member in judge.members:
            if ruling_in(exchange, member, judge) is None:
                reply = exchange.replies.get(member)
                cause = f"{member}: {_fault(reply) if reply else exchange.failures[member]}"
                counts[cause] += 1
                first.setdefault(
                    cause, f"row {exchange.row + 1}" + (f", {reply.text[-120:]!r}" if reply else "")
                )
    lines = [f"{cause} {count} in all; first at {first[cause]}" for cause, count in counts.most_common(5)]
    if unasked := transcript.rows - len({exchange.row for exchange in transcript.exchanges}):
        lines.append(f"Rows not judged, since a cell to be shown is empty: {unasked}")
    details = [
        result.detail for result in results.values() if isinstance(result, ModelError) and result.detail
    ]
    return "\n".join([*lines, *details[:1]])


def _fault(reply: Reply) -> str:
    if reply.cut_off:
        return "the reply was cut off. Allow more tokens in 'options'."
    return "the reply does not hold exactly one ruling of the form asked for."
