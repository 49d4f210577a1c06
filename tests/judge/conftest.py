import os

import pytest


@pytest.fixture(autouse=True)
def no_real_keys(monkeypatch):
    for name in list(os.environ):
        if name.startswith("OPENAI_") or name == "CRUCIBLE_API_KEYS":
            monkeypatch.delenv(name)
