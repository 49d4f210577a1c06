"""Reading a registry. No entry leaves here unless its seals, its links and its verdicts hold."""

import heapq
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import TypeVar

import msgspec

from crucible.base.errors import DamageError, InputError
from crucible.base.files import StrPath
from crucible.model import recheck
from crucible.model.challenge import Challenge
from crucible.model.entry import Entry, Header, decode_body, decode_header, judge, tips
from crucible.model.pins import Pins
from crucible.model.thesis import Thesis
from crucible.registry.layout import Store, line_folder, slug, thesis_path

T = TypeVar("T")
_MALFORMED = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
_NO_PINS: Pins = {}


class Registry(Store):
    """Lines are given by their folders, as `lines` and `line_folder` spell them."""

    def __init__(self, root: StrPath) -> None:
        super().__init__(root)
        # Neighbours in a line share these, and a small cache keeps memory flat over any history.
        self.thesis = lru_cache(8)(self._thesis)
        self.pins = lru_cache(8)(self._pins)
        self.steelman = lru_cache(8)(self._steelman)
        # A run looks before it measures and again as it seals. The bytes are hashed twice, but judged once.
        self._last_opened: dict[tuple[str, str], Entry] = {}

    def lines(self) -> list[str]:
        folders = [f"lines/{name}" for name in self.names("lines")]
        lines = [line for line in folders if self.names(f"{line}/latest") or self.has_any(f"{line}/history")]
        if not lines:
            raise InputError(
                f"{self.root} holds no records, so there is nothing to check. "
                "Name a registry's folder, or make one with `crucible run`."
            )
        return lines

    def latest(self, line: str) -> list[Entry]:
        """The entries that nothing follows; several on a fork. The cost does not grow with history."""
        entries = self.in_latest(line)
        return [entries[seal] for seal in tips({seal: entry.header for seal, entry in entries.items()})]

    def in_latest(self, line: str) -> dict[str, Entry]:
        """All of `latest/`, where a crash may also have left an entry that has a successor."""
        entries = {}
        for seal in self._latest_seals(line):
            data, header = self._load(line, seal)
            parents = {parent: self._load(line, parent, seal)[1] for parent in header.parents}
            entries[seal] = self._last_opened.get((line, seal)) or self._open(
                line, seal, data, header, parents
            )
        self._last_opened = {(line, seal): entry for seal, entry in entries.items()}
        return entries

    def walk(self, line: str) -> Iterator[Entry]:
        """Every entry of a line, each before its parents. Only a walk to the end shows the line whole."""
        # History is listed first, so that an entry which a writer moves meanwhile never looks deserted.
        unreached = set(self._seals(f"{line}/history"))
        loaded = {seal: self._load(line, seal) for seal in self._latest_seals(line)}
        for seal in unreached & loaded.keys():
            self.read(f"{line}/history/{seal}.jsonl")
        pending = [(-header.height, seal) for seal, (_, header) in loaded.items()]
        heapq.heapify(pending)
        while pending:
            seal = heapq.heappop(pending)[1]
            data, header = loaded.pop(seal)
            for parent in header.parents:
                if parent not in loaded:
                    loaded[parent] = self._load(line, parent, seal, settled=parent in unreached)
                    heapq.heappush(pending, (-loaded[parent][1].height, parent))
            unreached.discard(seal)
            yield self._open(
                line, seal, data, header, {parent: loaded[parent][1] for parent in header.parents}
            )
        if unreached:
            raise self.damage(f"{line}/history/{min(unreached)}.jsonl", "has lost the entry that followed it")

    def thesis_with_id(self, thesis_id: str) -> Thesis | None:
        names = self.names(f"theses/{slug(thesis_id)}")
        return self.thesis(thesis_id, names[0].removesuffix(".json"))[0] if names else None

    def entry_bytes(self, line: str, seal: str) -> bytes:
        return self._load(line, seal)[0]

    def entry_damage(self, line: str, seal: str, fault: object) -> DamageError:
        return self.damage(self._entry_path(line, seal), fault)

    def _entry_path(self, line: str, seal: str) -> str:
        place = "latest" if f"{seal}.jsonl" in self.names(f"{line}/latest") else "history"
        return f"{line}/{place}/{seal}.jsonl"

    def _seals(self, folder: str) -> list[str]:
        names = self.names(folder)
        if stray := next((name for name in names if len(name) != 70 or not name.endswith(".jsonl")), None):
            raise self.damage(f"{folder}/{stray}", "is not named as an entry is")
        return [name[:64] for name in names]

    def _latest_seals(self, line: str) -> list[str]:
        seals = self._seals(f"{line}/latest")
        if not seals and self.has_any(f"{line}/history"):
            # Look again: other writers may have begun this line between the two listings.
            seals = self._seals(f"{line}/latest")
            if not seals:
                cause = "as after `git commit -a`, which leaves new files out unless they are added first"
                raise self.damage(f"{line}/latest", f"has lost the line's latest entry, {cause}")
        return seals

    def _load(self, line: str, seal: str, child: str = "", *, settled: bool = False) -> tuple[bytes, Header]:
        # Entries move only from latest to history, so this order cannot miss one.
        data = None if settled else self.read(f"{line}/latest/{seal}.jsonl")
        if data is None:
            data = self.read(f"{line}/history/{seal}.jsonl")
        if data is None:
            follower = f", though {child[:16]} follows it" if child else ""
            raise self.damage(f"{line}/history/{seal}.jsonl", f"is missing{follower}")
        try:
            return data, decode_header(data)
        except InputError as error:
            raise InputError(f"{self.path(self._entry_path(line, seal))} {error}") from None
        except (DamageError, *_MALFORMED) as error:
            raise self.entry_damage(line, seal, f"has a malformed header ({error})") from None

    def _open(
        self, line: str, seal: str, data: bytes, header: Header, parents: Mapping[str, Header]
    ) -> Entry:
        thesis, home, sources = self.thesis(header.thesis_id, header.thesis_file)
        challenges, mismatches = self.steelman(header.steelman)
        pins, parent_pins = self.pins(header.pins), [self.pins(parent.pins) for parent in parents.values()]
        try:
            if home != line:
                raise DamageError("belongs to another line")
            findings, stored_verdicts = decode_body(data, header)
            entry = Entry(seal, header, thesis, challenges, pins, findings, judge(thesis, findings, pins))
            recheck.check_entry(entry, stored_verdicts, sources, mismatches)
            recheck.check_link(entry, parents, parent_pins)
        except DamageError as error:
            raise self.entry_damage(line, seal, error) from None
        except _MALFORMED as error:
            raise self.entry_damage(line, seal, f"is malformed ({error})") from None
        return entry

    def _thesis(self, thesis_id: str, digest: str) -> tuple[Thesis, str, set[str]]:
        thesis = self.decoded(thesis_path(thesis_id, digest), Thesis, recheck.check_thesis)
        return thesis, line_folder(thesis.name), set(thesis.sources)

    def _pins(self, digest: str | None) -> Pins:
        return self.decoded(f"pins/{digest}.json", Pins) if digest else _NO_PINS

    def _steelman(self, digest: str) -> tuple[list[Challenge], set[str]]:
        challenges = self.decoded(f"steelman/{digest}.json", list[Challenge])
        return challenges, recheck.mismatched(challenges)

    def decoded(self, inside: str, shape: type[T], check: Callable[[T], None] | None = None) -> T:
        data = self.read(inside)
        if data is None:
            raise self.damage(inside, "is missing, though an entry uses it")
        try:
            value = msgspec.json.decode(data, type=shape)
            if check:
                check(value)
        except DamageError as error:
            raise self.damage(inside, error) from None
        except _MALFORMED as error:
            raise self.damage(inside, f"is malformed ({error})") from None
        return value
