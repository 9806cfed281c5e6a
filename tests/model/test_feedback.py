"""What our own answer may have switched on cannot keep a room occupied. What only a person does can."""

import numpy as np
import pytest

from occupancy.readings import DAY, HOUR, MINUTE, Series
from tests.model.scenes import DAYS, END, MINUTES, at, fitted, moving, predict, pulses, said, then

STAYS = [(at(day, start + day % 3 / 4), at(day, end)) for day in range(-DAYS, 0) for start, end in ((9, 12), (19, 22))]
THERE = np.any([(start <= MINUTES) & (end > MINUTES) for start, end in STAYS], axis=0)
LATER = np.arange(END, END + DAY, 5 * MINUTE)


def sensor_of_people(kind):
    if kind == "motion":
        rng = np.random.default_rng(0)
        return then(
            {"motion": pulses([t for stay in STAYS for t in moving(*stay, rng)])},
            motion=[(at(0, 9), 1), (at(0, 9.02), 0)],
        )
    air = np.convolve(np.append(THERE, np.zeros(1440)), np.exp(-np.arange(200) / 40) / 40)[: len(MINUTES) + 1440]
    return {"co2": Series(np.arange(MINUTES[0], END + DAY, MINUTE), 430 + 600 * air)}


@pytest.mark.parametrize("people", ["motion", "co2"])
@pytest.mark.parametrize(("name", "full"), [("light.lamp", 1), ("illuminance", 200), ("plug_power", 800)])
def test_a_lamp_or_a_heater_does_not_keep_its_room_on(people, name, full):
    things = {name: Series(np.append(MINUTES, LATER), full * np.append(THERE, at(0, 9) <= LATER).astype(float))}
    readings = sensor_of_people(people) | things
    model = fitted({sensor: series.take(series.times < END) for sensor, series in readings.items()})
    assert said(model, readings, at(-1, 11)) == [True]
    assert not predict(model, readings, np.arange(at(0, 11), at(0, 23), HOUR)).occupied.any()


def test_a_television_holds_someone_who_sits_still():
    films = pulses([start + HOUR for start, _ in STAYS[1::2]], 80 * MINUTE)
    readings = sensor_of_people("motion") | {"media_player.tv": films}
    model, playing = fitted(readings), then(readings, **{"media_player.tv": [(at(0, 9) + 10_000, 1)]})
    assert said(model, playing, at(0, 10.4)) == [True]
    assert said(model, readings, at(0, 10.4)) == [False]
