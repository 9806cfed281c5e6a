"""A home's readings in memory, in the part that the database plays for the service."""

from collections.abc import Iterable
from dataclasses import dataclass

from occupancy.readings import Readings, Series, Times
from occupancy.readings.series import UnitSpans


@dataclass(frozen=True, slots=True)
class Column:
    """What is known of a sensor, apart from its readings."""

    name: str
    device_class: str | None
    units: UnitSpans
    kind: str | None = None
    excluded: bool = False


def during(readings: Readings, names: Iterable[str], starts: Times, ends: Times) -> Readings:
    """The readings of those sensors that hold in these periods. Sensors with none are left out."""
    periods = list(zip(starts.tolist(), ends.tolist(), strict=True))
    found = {
        name: Series.merged(*(readings[name].between(start, end) for start, end in periods))
        for name in names
        if name in readings and periods
    }
    return {name: series for name, series in found.items() if len(series)}


def span(readings: Iterable[Series]) -> tuple[int, int] | tuple[None, None]:
    """The times of the first and the last reading."""
    times = [series.times for series in readings if len(series)]
    return (min(at.item(0) for at in times), max(at.item(-1) for at in times)) if times else (None, None)
