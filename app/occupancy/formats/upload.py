"""What reading a body gives: its readings, and an account of whatever was left out or assumed."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from occupancy.errors import InvalidInputError
from occupancy.readings import Labels, Readings, Times, Vectors, merge_readings

NO_TIME = int(np.iinfo(np.int64).min)
_NO_LABELS = Labels.of()


@dataclass(frozen=True, slots=True)
class Skip:
    reason: str
    count: int
    example: str


@dataclass(frozen=True, slots=True, eq=False)
class Upload:
    """
    row_times: one for each row of a table, NO_TIME where it has none; for a hub's export, its distinct times.
    rooms: the readings of the rows that name a room, by that name. `readings` then has those of the other rows.
    read_in: the time zone in which times without an offset were read. None if there were none.
    home_zone: the time zone that the file names, or one that fits the offsets of its times.
    """

    format: str
    readings: Readings
    vectors: Vectors | None = None
    labels: Labels = _NO_LABELS
    row_times: Times = field(default_factory=lambda: np.empty(0, np.int64))
    rows: int = 0
    skipped: list[Skip] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    rooms: dict[str, Readings] = field(default_factory=dict)
    read_in: str | None = None
    home_zone: str | None = None

    def as_one_space(self) -> "Upload":
        """With every room's readings among its own."""
        readings, room_of = self.readings, dict[str, str]()
        for room, own in self.rooms.items():
            for name in own:
                if (other := room_of.setdefault(name, room)) != room:
                    raise InvalidInputError(
                        f"The sensor {quoted(name)} is in both {quoted(other)} and {quoted(room)}. "
                        "Send each room's rows to its own space, or give its sensors their own names."
                    )
            readings = merge_readings(readings, own)
        return replace(self, readings=readings, rooms={}) if self.rooms else self


@dataclass(slots=True)
class Report:
    """Collects one entry for each reason to skip, with its first example, and each note once."""

    skips: dict[str, Skip] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def skip(self, reason: str, count: int, example: str) -> None:
        earlier = self.skips.get(reason, Skip(reason, 0, example))
        self.skips[reason] = Skip(reason, earlier.count + count, earlier.example)

    def add(self, skips: Iterable[Skip], notes: Iterable[str]) -> None:
        for skip in skips:
            self.skip(skip.reason, skip.count, skip.example)
        for note in notes:
            self.note(note)

    def note(self, text: str) -> None:
        if text not in self.notes and len(self.notes) < 100:
            self.notes.append(text)


def quoted(text: str) -> str:
    """A user's text, short enough for a message."""
    return repr(text if len(text) <= 60 else text[:60] + "…")
