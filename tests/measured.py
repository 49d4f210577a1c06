"""Judges expectations against evidence given as text, with the real readers and no command."""

import hashlib
import json
from pathlib import Path

from crucible.base.numbers import stored
from crucible.expect.parser import parse
from crucible.measuring.measure import measure
from crucible.model.claim import Procedure, make_claim, sources_in_use
from crucible.model.evidence import Evidence, EvidenceFile, Run
from crucible.model.source import Source
from crucible.model.verdict import verdict_for


def csv(**columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "".join(",".join("" if cell is None else str(cell) for cell in row) + "\n" for row in rows)


class Lab:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.sources = {}
        self.evidence = {}

    def add(self, name, *outputs, format="json", exits=None, **keys):
        """One output a run: text, or a value to be written as JSON."""
        runs = [
            Run((self.keep(output),), code, 0.5 + index / 100)
            for index, (output, code) in enumerate(zip(outputs, exits or [0] * len(outputs), strict=True))
        ]
        self.sources[name] = Source(**{"run": "tool", "format": format, "repeat": len(runs)} | keys)
        self.evidence[name] = Evidence(tuple(runs))
        return self

    def table(self, name, columns, **keys):
        return self.add(name, csv(**columns), format="csv", **keys)

    def keep(self, output, name="stdout"):
        data = (output if isinstance(output, str) else json.dumps(output)).encode()
        digest = hashlib.sha256(data).hexdigest()
        self.locate(digest).write_bytes(data)
        return EvidenceFile(name, digest, len(data))

    def locate(self, digest):
        return self.folder / digest

    def claim(self, expect, missing=None, **keys):
        names = [*parse(expect).sources, *keys.get("control", {}).values()]
        missing = missing if missing in (None, "drop") else stored(missing)
        procedure = Procedure((expect,), sources_in_use(names, self.sources), missing=missing, **keys)
        return make_claim("It holds", procedure=procedure)

    def verdict(self, expect, **keys):
        claim = self.claim(expect, **keys)
        [measurement] = measure([claim], self.evidence, self.locate)
        verdict = verdict_for(claim, measurement)
        assert "could not be read (" not in verdict.grounds
        return verdict

    def reading(self, expect, **keys):
        return self.verdict(expect, **keys).reading

    def outcome(self, expect, **keys):
        """MATCH, DRIFT, or what it lacks."""
        verdict = self.verdict(expect, **keys)
        return verdict.lacks or verdict.status

    def problem(self, expect, lacks, **keys):
        verdict = self.verdict(expect, **keys)
        assert verdict.lacks == lacks, verdict.grounds
        return verdict.grounds
