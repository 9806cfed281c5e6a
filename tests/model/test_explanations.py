import numpy as np
import pytest

from occupancy.model import TOP
from occupancy.readings import DAY, HOUR, MINUTE, Series
from tests.model.scenes import MINUTES, Tracker, at, known_room, predict, then

QUIET = {"motion": 0, "co2": 430, "illuminance": 0, "desk_power": 2}
BUSY = {"motion": 1, "co2": 1100, "illuminance": 400, "desk_power": 62}


def explained(overlay, hour=11):
    row = Tracker(known_room("Office")[1], {}).predict(at(1, hour), overlay, explain=True)
    return {entry["sensor"]: entry for entry in row["explanation"]}


@pytest.mark.parametrize("sensor", BUSY)
def test_a_sensor_pushes_the_way_that_it_reads(sensor):
    assert explained(QUIET)[sensor]["push"] < 0 < explained(BUSY)[sensor]["push"]
    assert explained(QUIET | {sensor: BUSY[sensor]})[sensor]["push"] > 0
    assert explained(BUSY | {sensor: QUIET[sensor]})[sensor]["push"] < 0


def test_the_strongest_push_comes_first_in_plain_words():
    first = next(iter(explained(QUIET | {"motion": 1}, hour=3).values()))
    assert (first["sensor"], first["text"]) == ("motion", "motion now")


def test_a_missing_sensor_has_no_push():
    assert explained({"co2": 900}).keys() == {"co2"}
    assert explained({}) == {}


def test_darkness_speaks_against_someone():
    simulated, model = known_room("Office")
    rows = predict(model, simulated.readings, MINUTES[::37], explain=True).rows()
    pushes = [
        entry["push"] for row in rows for entry in row["explanation"] if entry["text"].startswith("light level 0 lx")
    ]
    assert len(pushes) > 100
    assert np.median(pushes) < -0.1
    assert max(pushes) < 0.2


def test_live_and_batch_explanations_agree():
    simulated, model = known_room("Office")
    moment = at(0, 0) + DAY // 1000
    live = Tracker(model, simulated.readings).predict(moment, explain=True)
    assert live["explanation"] == predict(model, simulated.readings, [moment], explain=True).rows()[0]["explanation"]


def test_states_have_a_probability_a_level_and_words():
    states = sorted(known_room("Office")[1].describe(TOP)["components"], key=lambda state: state["probability"])
    assert (states[0]["level"], states[0]["description"]) == ("empty", "all quiet")
    assert states[0]["probability"] < 0.1 < 0.9 < states[-1]["probability"]
    assert states[-1]["level"] != "empty"
    assert "someone detected" in states[-1]["description"]


def test_a_reason_gives_the_value_and_the_way_that_it_moves():
    simulated, model = known_room("Office")
    co2, times = simulated.readings["co2"], MINUTES[60::41]
    for moment, row in zip(times.tolist(), predict(model, simulated.readings, times, explain=True).rows(), strict=True):
        for text in (entry["text"] for entry in row["explanation"] if entry["sensor"] == "co2"):
            recent = co2.known().between(moment - 10 * MINUTE, moment).values
            assert text.startswith(f"CO2 {recent[-1]:,.0f} ppm")
            assert recent[-1] > recent[0] if "rising" in text else recent[-1] < recent[0] or "falling" not in text


def test_a_silence_and_a_hold_are_named_with_their_times():
    simulated, model = known_room("Hallway")
    readings = then(simulated.readings, motion=[(at(0, 0), 1), (at(0, 0) + MINUTE, 0)]) | {
        "heartbeat": Series.of([at(0, 0.4)], [1])
    }
    plain, held = (
        predict(model, readings, [at(0, 0) + 27 * MINUTE], explain=True, **controls).rows()[0]
        for controls in ({}, {"min_hold": HOUR})
    )
    assert (plain["occupied"], plain["summary"]) == (False, "No motion for 26 minutes")
    assert held["summary"] == "Kept on by its least hold, 26 minutes after the last detection"
