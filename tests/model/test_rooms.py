"""CO2 sensors in several rooms of one simulated flat."""

import numpy as np
import pytest

from occupancy.model import Model
from occupancy.readings import DAY, HOUR, MINUTE, Series
from tests.model.scenes import DAYS, MINUTES, Tracker, at, fitted, predict

HOURS = MINUTES % DAY / HOUR + np.repeat(np.random.default_rng(0).uniform(-0.5, 0.5, DAYS), DAY // MINUTE)
COOKING, RESTING = (HOURS > 7) & (HOURS < 8.5), (HOURS > 17) & (HOURS < 23)
ASLEEP = (HOURS >= 23) | (HOURS <= 7)
HOME = COOKING | RESTING | ASLEEP


def aired(source, minutes=60):
    return np.convolve(source, np.exp(-np.arange(5 * minutes) / minutes) / minutes)[: len(MINUTES)]


@pytest.fixture(scope="module")
def flat():
    rng = np.random.default_rng(0)
    readings = {"noise": Series(MINUTES, 35 + (COOKING | RESTING) * rng.uniform(3, 20, len(MINUTES)))}
    for name, used in (("upstairs", ASLEEP), ("kitchen", COOKING), ("lounge", RESTING)):
        readings[f"{name}_co2"] = Series(MINUTES, 430 + 600 * aired(used + 0.1 * HOME) + rng.normal(0, 5, len(MINUTES)))
    return readings, fitted(readings)


def test_the_quiet_rooms_do_not_outvote_a_sleeper(flat):
    readings, model = flat
    occupied = predict(model, readings, MINUTES).occupied
    assert occupied[ASLEEP].mean() > 0.95
    assert occupied[(HOURS > 11) & (HOURS < 17)].mean() < 0.05


def test_the_busy_room_is_the_reason_in_a_stored_model_and_live(flat):
    readings, model = flat
    stored = Model.from_dict(model.to_dict())
    for moment, room in ((at(-1, 3), "upstairs_co2"), (at(-1, 21), "lounge_co2")):
        live = Tracker(stored, {name: series.take(series.times <= moment) for name, series in readings.items()})
        [answer] = predict(model, readings, [moment], explain=True).rows()
        assert [reason["sensor"] for reason in answer["explanation"] if "co2" in reason["sensor"]] == [room]
        assert live.predict(moment)["probability"] == pytest.approx(answer["probability"], abs=1e-3)
        assert not answer["missing"]


def test_the_other_rooms_speak_when_the_busy_one_is_unavailable(flat):
    readings, model = flat
    answer = Tracker(model, readings).predict(at(0, 0), {"upstairs_co2": np.nan, "kitchen_co2": 1200, "noise": np.nan})
    assert answer["occupied"]


@pytest.mark.parametrize("seed", range(5))
def test_a_faulty_sensor_that_wanders_does_not_speak_for_the_space(flat, seed):
    wander = aired(np.random.default_rng(seed).normal(size=len(MINUTES)), 200)
    readings = flat[0] | {"hall_co2": Series(MINUTES, 700 + 90 * wander / wander.std())}
    occupied = predict(fitted(readings), readings, MINUTES).occupied
    assert occupied[(HOURS > 11) & (HOURS < 17)].mean() < 0.1


def test_sensors_in_one_room_outvote_one_that_fails_later():
    rng = np.random.default_rng(0)
    readings = {f"co2_{n}": Series(MINUTES, 430 + 500 * aired(RESTING) + rng.normal(0, 8, len(MINUTES))) for n in "123"}
    model, wander = fitted(readings), aired(rng.normal(size=len(MINUTES)), 200)
    readings["co2_3"] = Series(MINUTES, 700 + 90 * wander / wander.std())
    assert predict(model, readings, MINUTES).occupied[(HOURS > 3) & (HOURS < 16)].mean() < 0.05
