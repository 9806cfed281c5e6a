import numpy as np
import pytest

from occupancy.model import TOP
from occupancy.readings import DAY
from tests.model.scenes import MINUTES, Tracker, at, known_room, predict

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
    pushes = [entry["push"] for row in rows for entry in row["explanation"] if entry["text"].startswith("light level 0 lx")]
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
