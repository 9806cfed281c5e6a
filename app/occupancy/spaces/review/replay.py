"""Go through a long period minute by minute, with only a piece of its readings in memory at a time."""

from collections.abc import Collection, Iterator

import numpy as np
from numpy.typing import NDArray

from occupancy.errors import ConflictError, InvalidInputError, TooLargeError
from occupancy.model import HomeReadings
from occupancy.readings import DAY, MINUTE, Times, iso_time
from occupancy.readings.times import EARLIEST
from occupancy.spaces.inference.served import ServedModel
from occupancy.spaces.service import Service

States = NDArray[np.int8]  # 1 occupied, 0 empty, -1 no answer

_PIECE = 15 * DAY


def minutes_of(served: ServedModel, start: int, end: int, *, usual_days: int, most_days: int) -> Times:
    """Those of the period that the home's readings cover. With no start, the last `usual_days`."""
    edges = [at for sensor in served.heard for at in (sensor.first_at, sensor.last_at) if at is not None]
    if not edges:
        raise ConflictError("This needs stored readings with times, and the space has none.")
    first, newest = min(edges), max(edges)
    end = min(end, newest)
    start = max(end - usual_days * DAY if start == EARLIEST else start, first)
    if start > end:
        raise InvalidInputError(
            f"That period holds no readings. They run from {iso_time(first)} to {iso_time(newest)}."
        )
    if end - start > most_days * DAY:
        raise TooLargeError(f"The period can cover {most_days} days. Give a later start.")
    return np.arange(start, end + 1, MINUTE)


def pieces(service: Service, served: ServedModel, times: Times, ahead: int = 0) -> Iterator[tuple[slice, HomeReadings]]:
    """Runs of the ascending `times`, each with the readings that decide it and those up to `ahead` later."""
    low = 0
    while low < len(times):
        high = int(times.searchsorted(times[low] + _PIECE))
        with service.database.read() as connection:
            readings = served.history(connection, times.item(low), times.item(high - 1) + ahead)
        yield slice(low, high), readings
        low = high


def states_of(served: ServedModel, readings: HomeReadings, times: Times, names: Collection[str]) -> dict[str, States]:
    said = served.predict(readings, times, names)
    return {name: said[name].occupied if name in said else np.full(len(times), -1, np.int8) for name in names}


def states_at(service: Service, served: ServedModel, times: Times, names: Collection[str]) -> dict[str, States]:
    """`states_of` from stored readings."""
    states = {name: np.empty(len(times), np.int8) for name in names}
    for rows, readings in pieces(service, served, times) if names else ():
        for name, said in states_of(served, readings, times[rows], names).items():
            states[name][rows] = said
    return states
