"""What reading a body gives: its readings, and an account of whatever was left out or assumed."""

from dataclasses import dataclass, field

import numpy as np

from occupancy.readings import Labels, Readings, Times, Vectors

NO_TIME = int(np.iinfo(np.int64).min)
_NO_LABELS = Labels.of()


@dataclass(frozen=True, slots=True)
class Skip:
    reason: str
    count: int
    example: str


@dataclass(frozen=True, slots=True, eq=False)
class Upload:
    """row_times: one for each row of a table, NO_TIME where it has none; for a hub's export, its distinct times."""

    format: str
    readings: Readings
    vectors: Vectors | None = None
    labels: Labels = _NO_LABELS
    row_times: Times = field(default_factory=lambda: np.empty(0, np.int64))
    rows: int = 0
    skipped: list[Skip] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Report:
    """Collects one entry for each reason to skip, with its first example, and each note once."""

    skips: dict[str, Skip] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def skip(self, reason: str, count: int, example: str) -> None:
        earlier = self.skips.get(reason, Skip(reason, 0, example))
        self.skips[reason] = Skip(reason, earlier.count + count, earlier.example)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)


def quoted(text: str) -> str:
    """A user's text, short enough for a message."""
    return repr(text if len(text) <= 60 else text[:60] + "…")
