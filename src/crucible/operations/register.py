"""`register`: seal a thesis before it is measured."""

from typing import TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import replace

from crucible.base.errors import InputError
from crucible.base.files import StrPath
from crucible.inputs.thesis_file import DEFAULT_THESIS, GivenTheses, load_theses
from crucible.model.entry import Entry, tips
from crucible.operations.places import occasion_for, registry_for
from crucible.operations.stamping import authority_for
from crucible.operations.steelman import Adversaries, challenges_for
from crucible.registry.endorsements import put_stamp
from crucible.registry.layout import line_folder
from crucible.registry.reading import Registry
from crucible.registry.writing import admit, append

if TYPE_CHECKING:
    from crucible.trust.timestamps import Authority


class Registered(Struct, frozen=True):
    entry: Entry
    registry: str
    new: bool
    """False where the line's latest entry already held this very thesis."""
    timestamp: str | None = None


class Registrations(Struct, frozen=True):
    registrations: list[Registered]

    def as_json(self) -> dict[str, Any]:
        return {
            "registrations": [
                one.entry.as_json() | {"new": one.new, "timestamp": one.timestamp}
                for one in self.registrations
            ]
        }


def register(
    thesis: GivenTheses = DEFAULT_THESIS,
    *,
    registry: StrPath | None = None,
    adversaries: Adversaries = (),
    tsa: str | None = None,
    tsa_root: StrPath | None = None,
) -> Registrations:
    """Record the claims and their bounds as they stand, so that a later run shows that they came first."""
    authority = authority_for(tsa, tsa_root)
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
    return Registrations([_stamped(one, authority) for one in done] if authority else done)


def _stamped(registered: Registered, authority: "Authority") -> Registered:
    store, entry = Registry(registered.registry), registered.entry
    try:
        reply, time = authority.stamp(store.entry_bytes(line_folder(entry.thesis.name), entry.seal))
    except InputError as error:
        raise InputError(f"{error} The thesis is registered; the same command adds the timestamp.") from None
    put_stamp(store, entry.seal, reply)
    return replace(registered, timestamp=time)
