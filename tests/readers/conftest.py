import pytest
from reading import Reading


@pytest.fixture
def read(tmp_path):
    return Reading(tmp_path)
