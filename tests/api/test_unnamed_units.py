"""Home Assistant's CSV names no units, and its live readings do."""

import numpy as np
import pytest

from occupancy.readings import DAY, HOUR, Series
from occupancy.readings.units import in_unit
from occupancy.spaces.ingest.recording import record_readings
from occupancy.store.readings import load_readings
from occupancy.store.sensors import load_sensors
from tests.support.rooms import END

HOURS = np.arange(END - 2 * DAY, END, HOUR)


def in_celsius(service, *pieces):
    for piece in pieces:
        record_readings(service, "room", {"temperature": piece})
    with service.reading("room") as (connection, space):
        stored = load_readings(connection, load_sensors(connection, space.id).values())
    return in_unit(stored["temperature"], "°C").values


@pytest.mark.parametrize("order", [1, -1], ids=["history first", "history last"])
@pytest.mark.parametrize("past", [20, 68])
@pytest.mark.parametrize(("value", "unit"), [(20, "°C"), (68, "°F")])
def test_a_rooms_temperatures_tell_their_own_scale(service, order, past, value, unit):
    pieces = [Series.of(HOURS, np.full(len(HOURS), past)), Series.of([END], [value], ((END, unit),))]
    assert in_celsius(service, *pieces[::order]) == pytest.approx(np.full(len(HOURS) + 1, 20))


@pytest.mark.parametrize(("low", "high", "latest"), [(55, 70, 60), (18, 90, 21)], ids=["boiler", "sauna"])
def test_what_is_no_room_keeps_the_unit_that_was_named(service, low, high, latest):
    past = np.linspace(low, high, len(HOURS))
    stored = in_celsius(service, Series.of(HOURS, past), Series.of([END], [latest], ((END, "°C"),)))
    assert stored.tolist() == [*past, latest]
