"""Tell a space's inputs from its columns of truth, and from those that are only stored."""

from collections.abc import Mapping
from typing import Protocol, TypeVar

import numpy as np

from occupancy.readings import Labels, Series
from occupancy.readings.series import UnitSpans
from occupancy.sensors.kinds import HEARTBEAT

# Device classes of columns that are stored but are never features.
LABEL, PREDICTION = "label", "prediction"


class Described(Protocol):
    """What is known of a sensor, apart from its readings. kind: the user's choice, if any."""

    @property
    def name(self) -> str: ...
    @property
    def device_class(self) -> str | None: ...
    @property
    def units(self) -> UnitSpans: ...
    @property
    def kind(self) -> str | None: ...
    @property
    def excluded(self) -> bool: ...


S = TypeVar("S", bound=Described)


def fed_sensors(sensors: Mapping[str, S]) -> dict[str, S]:
    """Those whose readings a model is given."""
    return {name: s for name, s in sensors.items() if not s.excluded and s.device_class not in (LABEL, PREDICTION)}


def input_sensors(sensors: Mapping[str, S]) -> dict[str, S]:
    """Those that a model may learn from."""
    return {name: sensor for name, sensor in fed_sensors(sensors).items() if sensor.name != HEARTBEAT}


def label_columns(sensors: Mapping[str, S]) -> dict[str, S]:
    return {name: s for name, s in sensors.items() if not s.excluded and s.device_class == LABEL}


def labels_from(column: Series) -> Labels:
    """A column's cells each speak for their own moment, unless it records changes only, as a hub does."""
    times, values = column.times, column.values
    changes_only = len(column) >= 10 and np.mean(values[1:] != values[:-1]) > 0.9
    ends = np.append(times[1:] - 1, times[-1]) if changes_only else times
    known = values >= 0
    counts = values if (values > 1).any() else np.full(len(values), np.nan)
    return Labels(times, ends, values > 0, counts).take(known)
