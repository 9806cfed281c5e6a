"""A folder of labelled spaces: one CSV each (`timestamp`, sensors, `label`), described in `spaces.json`."""

import csv
import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

from occupancy.readings import Readings, Series, Times, Values


@dataclass(frozen=True, eq=False)
class Space:
    """Rows before `cut` are for fitting, and the rest for scoring. counts: whether labels are head counts."""

    name: str
    building: str
    timezone: str
    counts: bool
    times: Times
    columns: dict[str, Values]
    labels: Values
    cut: int
    changes_only: bool = False

    def readings(self, stop: int | None = None) -> Readings:
        readings = {}
        for name, values in self.columns.items():
            series = Series(self.times[:stop], values[:stop]).known()
            readings[name] = series.changes() if self.changes_only else series
        return readings


def load_spaces(folder: Path) -> list[Space]:
    spaces = []
    for name, about in json.loads((folder / "spaces.json").read_text()).items():
        with (folder / f"{name}.csv").open(newline="") as file:
            cells = {heading: column for heading, *column in zip(*csv.reader(file), strict=True)}
        times = np.array([_time(text) for text in cells.pop("timestamp")])
        columns = {heading: np.array([float(cell or "nan") for cell in column]) for heading, column in cells.items()}
        labels, cut = columns.pop("label"), int(times.searchsorted(_time(about["test_from"])))
        spaces.append(Space(name, about["group"], about["timezone"], about["counts"], times, columns, labels, cut))
    return spaces


def _time(text: str) -> int:
    return round(datetime.fromisoformat(text).timestamp() * 1000)
