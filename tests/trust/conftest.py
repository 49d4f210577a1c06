import pytest
from trust.handing import measure
from trust.parties import Authority, Signer

import crucible


@pytest.fixture(autouse=True)
def own_surroundings(monkeypatch):
    """No agent, passphrase dialog or proxy of the person who runs the tests is used."""
    for name in ("SSH_AUTH_SOCK", "SSH_ASKPASS", "DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def ada(tmp_path):
    return Signer(tmp_path, "ada")


@pytest.fixture
def eve(tmp_path):
    return Signer(tmp_path, "eve")


@pytest.fixture
def authority(tmp_path):
    with Authority(tmp_path / "authority") as running:
        yield running


@pytest.fixture
def packet(project):
    """An unsigned bundle as a folder, with two earlier entries."""
    project.write("d.json", {"v": 1})
    measure(project, 3)
    measure(project, 4)
    measure(project, 1)
    crucible.bundle(out="packet")
    return project.folder / "packet"


@pytest.fixture
def signed_packet(project, ada):
    measure(project)
    crucible.sign(key=ada.key)
    crucible.bundle(out="packet")
    return project.folder / "packet"
