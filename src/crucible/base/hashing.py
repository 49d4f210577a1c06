"""Every digest is made here."""

import hashlib
import json

spelled = json.JSONEncoder(sort_keys=True, ensure_ascii=False, check_circular=False).encode
"""The one canonical spelling, for identities. Records are sealed over their stored bytes instead."""
spelled_text = json.encoder.encode_basestring
"""The same for text alone, without the cost of setting up an encoder for each of many small values."""


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def sha256_of_file(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def identity(value: object) -> str:
    return sha256(spelled(value).encode())
