"""Changes a registry as someone would who can recompute every hash."""

import hashlib
import json


def digest(data):
    return hashlib.sha256(data).hexdigest()


def line_of(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode() + b"\n"


def latest_entry(registry):
    (path,) = registry.glob("lines/*/latest/*.jsonl")
    return path


def reseal(path, change):
    """Let `change(header, findings, verdicts)` edit an entry, then recompute its seals and its name."""
    header, findings, verdicts = map(json.loads, path.read_bytes().splitlines())
    change(header, findings, verdicts)
    body = [line_of(findings), line_of(verdicts)]
    header["measurement_seal"], header["verdict_seal"] = map(digest, body)
    data = b"".join([line_of(header), *body])
    path.unlink()
    forged = path.with_name(f"{digest(data)}.jsonl")
    forged.write_bytes(data)
    return forged
