"""A user's folder, driven through the installed command."""

import json
import os
import subprocess
import sys
from pathlib import Path

SCRIPTS = os.path.dirname(sys.executable)


class Project:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.registry = self.folder / ".crucible"

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def call(self, *words, code=0, env=None, **options):
        done = subprocess.run(
            [os.path.join(SCRIPTS, "crucible"), *map(str, words)],
            cwd=self.folder,
            env=os.environ | (env or {}),
            encoding="utf-8",
            timeout=120,
            **{"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
        )
        assert "Traceback (most recent call last)" not in done.stderr, done.stderr
        assert code in (None, done.returncode), (done.returncode, done.stdout, done.stderr)
        return done

    def json(self, *words, code=0, **options):
        return json.loads(self.call(*words, "--json", code=code, **options).stdout)

    def git(self, *words):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
        command = ["git", *identity, *map(str, words)]
        return subprocess.run(command, cwd=self.folder, check=True, capture_output=True, text=True).stdout

    def commit(self):
        if not (self.folder / ".git").exists():
            self.git("init", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "step")

    def stated(self, deviations, *, tolerance=0.5, sealed=True, title="Service"):
        """Write stated claims and their measurements (None: unmeasured); return the arguments for them."""
        thesis, rows = stated(deviations, tolerance=tolerance, sealed=sealed, title=title)
        self.write("thesis.json", thesis)
        self.write("measurements.json", {"measurements": rows})
        return ["thesis.json", "--measurements", "measurements.json"]

    def assess(self, deviations, **options):
        """Seal a run of stated claims in this process, and return its entry."""
        import crucible

        self.stated(deviations, **options)
        ran = crucible.run(self.folder / "thesis.json", measurements=self.folder / "measurements.json")
        return ran.assessments[0]

    def measured(self, sources, claims, *, title="Measured"):
        """Write measured claims, each an expectation or a dict of claim keys; return the thesis's path."""
        rows = [
            {"id": key, "text": f"claim {key}", **(claim if isinstance(claim, dict) else {"expect": claim})}
            for key, claim in claims.items()
        ]
        return self.write("thesis.json", {"title": title, "sources": sources, "claims": rows})


def stated(deviations, *, tolerance=0.5, sealed=True, title="Service"):
    seal = {"tolerance": tolerance} if sealed else {}
    claims = [{"id": k, "text": f"{k} holds", "falsification": f"{k} is off", **seal} for k in deviations]
    rows = [
        {"claim": k, "deviation": d, "tolerance": tolerance} for k, d in deviations.items() if d is not None
    ]
    return {"title": title, "claims": claims}, rows
