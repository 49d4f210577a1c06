"""`register`: seal a thesis before it is measured."""

from typing import Any

from msgspec import Struct

from crucible.base.files import StrPath
from crucible.inputs.thesis_file import DEFAULT_THESIS, GivenTheses, load_theses
from crucible.model.entry import Entry, tips
from crucible.operations.places import occasion_for, registry_for
from crucible.operations.steelman import Adversaries, challenges_for
from crucible.registry.writing import admit, append


class Registered(Struct, frozen=True):
    entry: Entry
    registry: str
    new: bool
    """False where the line's latest entry already held this very thesis."""


class Registrations(Struct, frozen=True):
    registrations: list[Registered]

    def as_json(self) -> dict[str, Any]:
        return {"registrations": [one.entry.as_json() | {"new": one.new} for one in self.registrations]}


def register(
    thesis: GivenTheses = DEFAULT_THESIS, *, registry: StrPath | None = None, adversaries: Adversaries = ()
) -> Registrations:
    """Record the claims and their bounds as they stand, so that a later run shows that they came first."""
    planned = [(located, registry_for(located, registry)) for located in load_theses(thesis)]
    challenged = [challenges_for(located, adversaries) for located, _ in planned]
    for located, store in planned:
        admit(store, located.thesis)
    done = []
    for (located, store), challenges in zip(planned, challenged, strict=True):
        before = admit(store, located.thesis)
        latest = [before[seal] for seal in tips({seal: entry.header for seal, entry in before.items()})]
        if len(latest) == 1 and (latest[0].thesis, latest[0].challenges) == (located.thesis, challenges):
            done.append(Registered(latest[0], store.root, new=False))
        else:
            entry = append(store, located.thesis, challenges, None, occasion_for(located, store)[0])
            done.append(Registered(entry, store.root, new=True))
    return Registrations(done)
