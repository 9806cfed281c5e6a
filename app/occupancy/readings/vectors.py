"""Rows that carry no time: independent feature vectors."""

from dataclasses import dataclass, field

import numpy as np

from occupancy.readings.series import Values


@dataclass(frozen=True, slots=True, eq=False)
class Vectors:
    """rows: (n, len(names)), with NaN where a value is missing. units: by name, where one was given."""

    names: tuple[str, ...]
    rows: Values
    units: dict[str, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.rows)

    def select(self, names: tuple[str, ...]) -> "Vectors":
        """These columns in this order. One that is not here is all missing."""
        rows = np.full((len(self), len(names)), np.nan)
        position = {name: index for index, name in enumerate(self.names)}
        for index, name in enumerate(names):
            if name in position:
                rows[:, index] = self.rows[:, position[name]]
        return Vectors(names, rows, {name: unit for name, unit in self.units.items() if name in names})
