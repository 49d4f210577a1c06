"""What every format says of a verdict or an assessment, as plain text."""

from collections.abc import Iterator, Sequence

from crucible.model.entry import Entry
from crucible.model.evidence import EvidenceFile, Platform
from crucible.model.gate import Row
from crucible.model.grounds import figures
from crucible.model.verdict import SEVERITY, Verdict, tally

_NO_TIMINGS = ("junit", "cobertura", "lcov", "coverage-json", "judge", "lm-eval", "inspect")


def worst_first(verdicts: Sequence[Verdict]) -> list[Verdict]:
    return sorted(verdicts, key=lambda verdict: SEVERITY[verdict.status])


def counts(verdicts: list[Verdict]) -> str:
    return "  ".join(f"{status} {count}" for status, count in tally(verdicts).items())


def numbers(verdict: Verdict) -> str:
    """Such as "1.62x [1.55, 1.70], n=30, needs >= 2x". Empty where nothing was found."""
    value, bound = figures(verdict)
    return f"{value}, needs {bound}" if value and bound else value


def remark(verdict: Verdict) -> str:
    """What the numbers leave unsaid: the next step, the weakest of several parts, a limit of the data."""
    if verdict.lacks:
        return verdict.grounds
    if (procedure := verdict.claim.procedure) is None or (reading := verdict.reading) is None:
        return ""
    weakest = f"weakest: {procedure.expect[verdict.part]}" if len(procedure.expect) > 1 else ""
    note = "" if not reading.note or reading.note in figures(verdict)[0] else reading.note
    return "; ".join(part for part in (weakest, note) if part)


def advice(row: Row) -> str:
    """Why a row of the gate fails and what to do, or why it was let pass."""
    why = f"{row.why[0].upper()}{row.why[1:]}. " if row.why else ""
    accepted = f"Accepted: {row.accepted.rstrip('.')}. " if row.accepted else ""
    return (why + accepted + row.next_step).strip()


def when(entry: Entry) -> str:
    return entry.header.started_at[:16].replace("T", " ") + " UTC"


def code_line(entry: Entry) -> str:
    code = entry.header.code
    if code is None:
        return "no git work tree"
    commit = f"commit {code.commit[:12]}" if code.commit else "no commit yet"
    return commit if code.clean else f"{commit}, with uncommitted changes"


def machine_line(platform: Platform | None) -> str:
    if platform is None:
        return "an unknown machine"
    details = (f"{platform.system} {platform.machine}", platform.cpu, f"{platform.cores} cores")
    return ", ".join(detail for detail in details if detail and detail != "0 cores")


def evidence_files(entry: Entry) -> Iterator[tuple[str, EvidenceFile]]:
    """Each source's name with each distinct file that it gave or depends on."""
    for name, evidence in entry.findings.evidence.items():
        files = (*(file for run in evidence.runs for file in run.files), *evidence.inputs)
        yield from ((name, file) for file in dict.fromkeys(files))


def machine_warnings(entry: Entry) -> Iterator[str]:
    """One for each expectation that sets what may be timings from unlike machines against each other."""
    machines = {
        name: machine_line(item.platform) for name, item in entry.findings.evidence.items() if item.platform
    }
    if len(set(machines.values())) < 2:
        return
    from crucible.expect.syntax import Fact

    for claim in entry.thesis.claims:
        for expectation in claim.procedure.expectations if claim.procedure else ():
            timed = {
                n for n in expectation.content_sources if entry.thesis.sources[n].format not in _NO_TIMINGS
            }
            terms = expectation.quantity.walk()
            timed |= {term.source for term in terms if isinstance(term, Fact) and term.function == "duration"}
            used = sorted(timed & machines.keys())
            if len({machines[name] for name in used}) > 1:
                places = "; ".join(f"{name} on {machines[name]}" for name in used)
                yield (
                    f"The claim {claim.id} compares evidence from unlike machines ({places}). "
                    "Timings compare only on one kind of machine: collect these sources in one job."
                )
