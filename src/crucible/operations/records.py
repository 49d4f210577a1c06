"""Opening a registry or a bundle, auditing it whole, and choosing an entry of it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from crucible.base.errors import DamageError, InputError, nearest
from crucible.base.files import StrPath
from crucible.base.hashing import sha256
from crucible.model.chain import Step, lineage, past_of, step_of
from crucible.model.claim import normal
from crucible.model.entry import Entry
from crucible.operations.auditing import Audit
from crucible.registry import endorsements
from crucible.registry.layout import line_folder, thesis_path

if TYPE_CHECKING:
    from crucible.trust.bundles import Opened

_RESTORE = "Restore the registry from version control or a copy."


class Record:
    """A registry that has been audited. Of its entries it holds the latest, and one that a seal picks."""

    def __init__(self, root: StrPath, bundle: "Opened | None" = None, seal: str | None = None) -> None:
        self.audit, self.bundle = Audit(root), bundle
        self.registry = self.audit.registry
        self.chain: dict[str, Step] = {}
        self.latest: list[Entry] = []
        self.derived: dict[str, tuple[int, int]] = {}
        """For each latest entry, how many measurements were derived again and how many were not."""
        self._seal = None if seal is None else seal.strip().lower()
        self._picked: list[Entry] = []
        vouching = endorsements.listed(self.registry)
        followed: set[str] = set()
        before = 0, 0
        for entry in self.audit.entries():
            self.chain[entry.seal] = step_of(entry)
            after = self.audit.derived, self.audit.underived
            if entry.seal not in followed:
                self.latest.append(entry)
                self.derived[entry.seal] = after[0] - before[0], after[1] - before[1]
            if self._seal and entry.seal.startswith(self._seal) and len(self._picked) < 2:
                self._picked.append(entry)
            followed.update(entry.header.parents)
            before = after
        endorsements.check_none_deserted(
            self.registry, vouching, self.chain, sha256(bundle.report) if bundle else None
        )
        self.latest.sort(key=lambda entry: (entry.thesis.name, entry.seal))

    def chosen(self, line: str | None) -> list[Entry]:
        """The entry that the seal picks, or else the latest of one line or of all."""
        names = list(dict.fromkeys(entry.thesis.name for entry in self.latest))
        if line is not None and normal(line) not in names:
            raise InputError(f"the record has no line {line!r}. {nearest(line, names)}")
        pool = self.latest if self._seal is None else self._picked
        entries = [entry for entry in pool if line is None or entry.thesis.name == normal(line)]
        if self._seal is not None and len(entries) != 1:
            found = "more than one entry" if entries else "no entry"
            raise InputError(f"--seal {self._seal!r} picks {found}. Copy a seal from `crucible log`.")
        return entries

    def one(self, line: str | None) -> Entry:
        entries = self.chosen(line)
        names = list(dict.fromkeys(entry.thesis.name for entry in entries))
        if len(names) > 1:
            raise InputError(
                f"the record has {len(names)} lines: {', '.join(map(repr, names))}. "
                "Choose one with --line NAME."
            )
        if len(entries) > 1:
            raise InputError(
                f"the line {names[0]!r} is forked, with the latest entries "
                f"{', '.join(entry.seal[:12] for entry in entries)}. "
                "Run the thesis again to join them, or choose one with --seal SEAL."
            )
        return entries[0]

    def assessment(self, line: str | None) -> Entry:
        entry = self.one(line)
        if not entry.is_assessment:
            raise InputError(
                f"the entry {entry.seal[:12]} of {entry.thesis.name!r} is a registration, with no results. "
                "Run the thesis, or choose an assessment with --seal SEAL."
            )
        return entry

    def refuse_fenced(self, entry: Entry) -> None:
        if any(step.fenced and step.line == entry.thesis.name for step in self.chain.values()):
            raise fenced(entry.thesis.disposition == "fenced")

    def entry_bytes(self, seal: str) -> bytes:
        return self.registry.entry_bytes(line_folder(self.chain[seal].line), seal)

    def report_on(self, entry: Entry) -> bytes:
        from crucible.reports.markdown import markdown_report

        total = len(past_of(self.chain, entry.seal).same) + 1
        return markdown_report([entry], {entry.seal: total}).encode() + endorsements.report_ending(entry.seal)

    def files_behind(self, entry: Entry, report: bytes) -> dict[str, str | None]:
        """The paths in a bundle of this entry, evidence aside, with the seal of each that is an entry."""
        files: dict[str, str | None] = {}
        for step in lineage(self.chain, entry.seal):
            header, place = step.header, "latest" if step.seal == entry.seal else "history"
            files[f"{line_folder(step.line)}/{place}/{step.seal}.jsonl"] = step.seal
            paths = [thesis_path(header.thesis_id, header.thesis_file), f"steelman/{header.steelman}.json"]
            paths += [f"pins/{header.pins}.json"] if header.pins else []
            paths += [] if step.is_assessment else endorsements.stamps_on(self.registry, step.seal)
            files |= dict.fromkeys(paths)
        if signatures := endorsements.signatures_on(self.registry, entry.seal):
            signatures += endorsements.signatures_on(self.registry, sha256(report))
        stamped = [entry.seal, *map(endorsements.digest_in, signatures)]
        stamps = [path for digest in stamped for path in endorsements.stamps_on(self.registry, digest)]
        return files | dict.fromkeys([*signatures, *stamps])


def fenced(itself: bool) -> InputError:
    if itself:
        return InputError("the thesis is fenced, so nothing of it is bundled or exported.")
    return InputError(
        "another revision of this thesis is fenced, so nothing of its line is bundled or exported. "
        "To publish this revision alone, give it a new 'name' and run it again."
    )


def is_bundle(path: StrPath) -> bool:
    """A bundle keeps its records one level down, so that no loss of files makes it look like a registry."""

    def has(inside: str) -> bool:
        return os.path.lexists(os.path.join(path, inside))

    if os.path.isfile(path) or has("record/lines"):
        return True
    return not has("lines") and (has("record/theses") or (has("SHA256SUMS") and has("report.md")))


@contextmanager
def opened(path: StrPath, seal: str | None = None) -> Iterator[Record]:
    """Raises DamageError unless the registry or bundle is intact. Signatures are not checked here."""
    if not is_bundle(path):
        yield Record(path, seal=seal)
        return
    from crucible.trust import bundles

    name = os.fspath(path)
    with bundles.opening(name) as bundle:
        shown = f"{name.rstrip('/')}/{bundles.RECORD}"
        try:
            if not any(file.startswith("lines/") for file in bundle.files):
                raise bundles.damage(name, "it holds no entry")
            record = Record(bundle.record, bundle, seal)
            _check_contents(name, record, bundle)
            yield record
        except (DamageError, InputError) as error:
            message = str(error).replace(bundle.record, shown).replace(_RESTORE, bundles.MEND)
            raise type(error)(message.replace("Restore this evidence, or delete it.", bundles.MEND)) from None


def _check_contents(name: str, record: Record, bundle: "Opened") -> None:
    """Anyone can make the manifest again, so the entry itself decides which files belong."""
    from crucible.registry.evidence import digests_of
    from crucible.trust.bundles import REPORT, damage

    entry = record.latest[0]
    if len(record.latest) > 1 or not entry.is_assessment:
        raise damage(name, "it does not end in exactly one assessment")
    if not bundle.report.endswith(endorsements.report_ending(entry.seal)):
        raise damage(name, f"{REPORT} was changed, or is the report on another entry")
    evidence = {f"evidence/{digest}" for digest in digests_of(entry.findings.evidence)}
    expected = record.files_behind(entry, bundle.report).keys() | (
        evidence if evidence & bundle.files else ()
    )
    if missing := expected - bundle.files:
        raise damage(name, f"record/{min(missing)} is missing")
    if added := bundle.files - expected:
        raise damage(name, f"record/{min(added)} was added")
    on_entry, on_report = (
        endorsements.signatures_on(record.registry, d) for d in (entry.seal, sha256(bundle.report))
    )
    if on_entry and not on_report:
        raise damage(name, f"the entry is signed but {REPORT} is not, so the report was changed")
