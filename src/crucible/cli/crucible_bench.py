"""The commands that users of crucible-bench have in their scripts, as thin entries to crucible's own."""

import os
from typing import Any

import click

from crucible.cli import log, verify
from crucible.cli.common import Document, json_option, options, screen, show
from crucible.reports.text import one_line

_MOST_DIFFERENCES = 20
_judging = options(
    click.argument("thesis"),
    click.option(
        "--registry", type=click.Path(), metavar="DIR", help="Record it here. THESIS may then be an id."
    ),
    json_option,
)


@click.command("import")
@click.argument("source", type=click.Path())
@click.option("--registry", default=".crucible", show_default=True, type=click.Path(), metavar="DIR")
@json_option
def _import(source: str, registry: str) -> None:
    """Verify a crucible-bench registry and bring it over."""
    from crucible.operations.importing import import_registry

    done = import_registry(source, registry=registry)
    lines = [
        f"imported {done.assessments} assessment(s) and {done.registrations} registration(s) "
        f"into {done.registry}; {done.already_there} were there already"
    ]
    if done.differences:
        lines.append(f"{len(done.differences)} verdict(s) come out otherwise here; --json lists them all:")
        shown = done.differences[:_MOST_DIFFERENCES]
        lines += [
            f"  {d.original_seal[:12]}  {d.claim_id}  {d.was} -> {d.status}  {d.grounds}" for d in shown
        ]
    show(done, lambda: "\n".join(map(one_line, lines)))


@click.command("assess")
@click.option("--measurements", type=click.Path(), metavar="FILE")
@click.option("--strict", is_flag=True, help="Exit 1 where a measurement cannot be used.")
@_judging
def _assess(**given: Any) -> None:
    """As `run --measurements`; records only with --registry."""
    _run(**given)


@click.command("measure")
@click.option("--substrate", required=True, type=click.Path(), metavar="FILE")
@_judging
def _measure(**given: Any) -> None:
    """As `run --substrate`; records only with --registry."""
    _run(**given)


def _run(thesis: str, registry: str | None, strict: bool = False, **supplied: Any) -> None:
    from tempfile import TemporaryDirectory

    from crucible.cli.judging import note_sources
    from crucible.operations.places import thesis_or_id
    from crucible.operations.run import run
    from crucible.reports import terminal

    with TemporaryDirectory() as scratch:
        ran = run(thesis_or_id(thesis, registry), registry=registry or scratch, **supplied)
    note_sources(ran)
    entry = ran.assessments[0]
    counts = {status.lower(): count for status, count in entry.as_json()["counts"].items()}
    document = ran.as_json() | {"assessment": entry.as_json() | counts | {"verdicts": entry.verdicts_json()}}
    lines = list(terminal.ran(screen(), [entry]))
    if registry is None:
        lines[-1] = "not recorded: add --registry DIR to keep it"
    unusable = any(verdict.lacks in ("binding", "value", "tolerance") for verdict in entry.verdicts)
    show(Document(document), lambda: "\n".join(lines), code=int(strict and unusable))


@click.command("batch")
@click.argument("manifest", type=click.Path())
@click.option("--registry", required=True, type=click.Path(), metavar="DIR")
@click.option(
    "--reports", type=click.Path(), metavar="DIR", help="Write a Markdown report for each job here."
)
@json_option
def _batch(**given: Any) -> None:
    """Run each job of a manifest."""
    from crucible.operations.batch import batch
    from crucible.reports.facts import counts

    done = batch(**given)
    lines = (
        one_line(f"job {job}  {counts(entry.verdicts)}  sealed {entry.seal[:16]}")
        for job, entry, _ in done.jobs
    )
    show(done, lambda: "\n".join(lines))


@click.command("verdicts")
@click.argument("registry", type=click.Path())
@click.option("--verify", "recheck", is_flag=True)
@json_option
@click.pass_context
def _verdicts(ctx: click.Context, registry: str, recheck: bool) -> None:
    """As `log`; with --verify, as `verify`."""
    if recheck:
        ctx.invoke(verify.command, record=registry)
    ctx.invoke(log.command, registry=registry)


@click.command("review")
@click.argument("bundle", type=click.Path())
@json_option
@click.pass_context
def _review(ctx: click.Context, bundle: str) -> None:
    """As `verify`, on a bundle."""
    if os.path.exists(os.path.join(bundle, "run.json")) and not os.path.exists(os.path.join(bundle, "lines")):
        from crucible.base.errors import InputError

        raise InputError(
            f"{bundle} is a bundle of crucible-bench. Import its registry, then use `crucible bundle`."
        )
    ctx.invoke(verify.command, record=bundle)


@click.command("registry")
@click.argument("action", type=click.Choice(["list", "verify", "stats", "search", "prune"]))
@click.argument("registry", type=click.Path())
@click.argument("query", required=False)
@click.option("--status", type=click.Choice(["publishable", "fenced"]), help="For search.")
@click.option("--verdict", type=click.Choice(["MATCH", "DRIFT", "UNVERIFIABLE"]), help="For search.")
@click.option("--apply", is_flag=True, help="For prune: delete what it lists.")
@click.option(
    "--require-witnessed-match", "witnessed", is_flag=True, help="For stats: exit 1 on a bare MATCH."
)
@json_option
@click.pass_context
def _registry(ctx: click.Context, /, action: str, registry: str, query: str | None, **flags: Any) -> None:
    """List, verify, count, search or prune a registry."""
    from crucible.operations import inventory

    code = 0
    document: Any
    if action == "verify":
        ctx.invoke(verify.command, record=registry)
    if action == "stats":
        document = inventory.stats(registry)
        lines = [f"{key}: {value}" for key, value in document.items()]
        code = int(flags["witnessed"] and document["match_provenance"]["asserted"] > 0)
    elif action == "prune":
        document = inventory.prune(registry, apply=flags["apply"])
        outcome = "deleted" if flags["apply"] else "would be deleted with --apply"
        lines = [*document["orphans"], f"{len(document['orphans'])} file(s) {outcome}"]
    else:
        document = inventory.search(registry, query, disposition=flags["status"], verdict=flags["verdict"])
        lines = [f"{len(document)} thesis(es)"]
        for row in document:
            verdicts = ",".join(row["latest_verdicts"]) or "not run"
            lines.append(
                f"{row['id']}  {row['claims']} claim(s)  {row['disposition']}  {verdicts}  {row['title']}"
            )
    show(Document(document), lambda: "\n".join(map(one_line, lines)), code=code)


COMMANDS = {c.name: c for c in (_import, _assess, _measure, _batch, _verdicts, _review, _registry)}
