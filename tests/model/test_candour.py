import numpy as np
import pytest

from occupancy.errors import NotEnoughDataError
from occupancy.model import TOP
from occupancy.readings import DAY, HOUR, Labels, Series
from tests.model.scenes import (
    DAYS,
    END,
    MINUTES,
    accuracy,
    answered,
    at,
    codes,
    fitted,
    polled,
    predict,
    pulses,
    questions,
    said,
    then,
)
from tests.support.rooms import as_csv, room

TIMES = MINUTES[::5]
SUN = -np.cos(2 * np.pi * (TIMES % DAY) / DAY)


def noisy(values, spread, seed=0):
    return Series(TIMES, values + np.random.default_rng(seed).normal(0, spread, len(TIMES)))


def daylight():
    return Series(TIMES, np.maximum(SUN, 0) * np.repeat(np.linspace(150, 400, DAYS), len(TIMES) // DAYS))


def unused():
    return {
        "motion": polled(pulses([at(-9, 4), at(-2, 13)]), TIMES),
        "co2": noisy(425 - 8 * SUN, 6),
        "temperature": noisy(19 + SUN, 0.05, 1),
        "illuminance": daylight(),
        "power": noisy(3, 0.1, 2),
    }


@pytest.mark.parametrize("sensors", [list(unused()), ["co2"], ["motion"], ["co2", "temperature"], ["power"]])
def test_a_never_used_room_is_flagged_and_reads_as_empty(sensors):
    readings = {name: unused()[name] for name in sensors}
    answers = predict(fitted(readings), readings, TIMES)
    assert answers.rows()[0]["flags"] == ["never_used"]
    assert np.mean(answers.occupied == 0) > 0.995


def test_a_never_used_room_still_notices_its_first_visitor():
    assert said(fitted(unused()), then(unused(), motion=[(at(0, 1), 1)]), at(0, 1)) == [True]
    air = {"co2": unused()["co2"]}
    assert said(fitted(air), then(air, co2=[(at(0, 1), 900)]), at(0, 1)) == [True]


@pytest.mark.parametrize(
    ("readings", "code"),
    [
        ({"temperature": noisy(20, 0.2), "x": noisy(5, 1, 1)}, "no_signal"),
        ({"temperature": noisy(20, 0)}, "no_signal"),
        ({"illuminance": daylight(), "temperature": noisy(19 + SUN, 0.05)}, "day_night"),
        ({"illuminance": daylight()}, "day_night"),
    ],
)
def test_sensors_with_no_sign_of_people_give_no_answer(readings, code):
    model = fitted(readings)
    for row in predict(model, readings, [at(-1, 3), at(-1, 12)], explain=True).rows():
        assert (row["occupied"], row["flags"]) == (None, [code])
        assert "labels" in row["reason"]
    assert {state["probability"] for state in model.describe(TOP)["components"]} == {None}


def test_labels_give_such_sensors_a_meaning():
    readings, truth = {"illuminance": daylight()}, Series(TIMES, (SUN < -0.3).astype(float))
    model = fitted(readings, answered(questions(fitted(readings), readings, Labels.of(), 20), truth))
    assert not model.flags(TOP)
    assert accuracy(model, readings, truth) > 0.85


def test_temperature_alone_answers_with_a_warning():
    simulated = room("Kitchen", DAYS)
    readings = {"temperature": simulated.readings["temperature"]}
    model = fitted(readings)
    assert codes(model) == ["weak_sensors"]
    assert accuracy(model, readings, simulated.truth) > 0.6


def test_a_lamp_on_a_strict_routine_is_not_taken_for_daylight():
    lit = (TIMES % DAY >= 8 * HOUR) & (TIMES % DAY < 18 * HOUR)
    readings = {"illuminance": Series(TIMES, 400.0 * lit)}
    assert said(fitted(readings), readings, at(-1, 3), at(-1, 12)) == [False, True]


def test_a_flag_is_in_the_job_the_version_and_the_prediction(api):
    job = api.fit(as_csv(unused()))
    assert [flag["code"] for flag in job["flags"]] == ["never_used"]
    assert api.get("/spaces/office/models/1").json()["flags"] == job["flags"]
    assert api.predict(co2=430)["flags"] == ["never_used"]


@pytest.mark.parametrize(
    ("readings", "remedy"),
    [
        ({"co2": Series.of([END - 2 * HOUR, END], [500, 600])}, "3 h 55 min more"),
        ({"battery": noisy(90, 1)}, "no reading yet from a sensor that could tell of people"),
    ],
)
def test_too_little_data_says_what_to_send(readings, remedy):
    with pytest.raises(NotEnoughDataError, match=remedy):
        fitted(readings)
