"""One room or a whole home: what doors and phones mean in each."""

import tracemalloc

import numpy as np
import pytest

from occupancy.readings import DAY, HOUR, MINUTE, Series
from tests.model.scenes import (
    DAYS,
    END,
    MINUTES,
    Tracker,
    accuracy,
    at,
    fitted,
    known_room,
    moving,
    polled,
    predict,
    pulses,
    said,
)

OUTINGS = [(at(day, 10 + day % 3), at(day, 12.5 + day % 3)) for day in range(-DAYS, 0)]
AT_HOME = Series(MINUTES, 1.0 - np.any([(out < MINUTES) & (back > MINUTES) for out, back in OUTINGS], axis=0))
FRONT_DOOR = pulses(np.ravel(OUTINGS), 10_000)


def phone():
    return AT_HOME.take(np.diff(AT_HOME.values, prepend=-1) != 0)


def visits(*hours):
    """Motion in one room, between each pair of hours of every day."""
    rng = np.random.default_rng(0)
    stays = [(at(day, start), at(day, end)) for day in range(-DAYS, 0) for start, end in hours]
    return [moment for stay in stays for moment in moving(*stay, rng)]


def test_the_front_door_holds_no_one_in_the_hall():
    passing = [*(np.ravel(OUTINGS) + np.tile([-20_000, 2 * MINUTE], DAYS)), *visits((7, 7.05), (22, 22.05))]
    readings = {"hall_motion": pulses(passing), "front_door": FRONT_DOOR}
    assert said(fitted(readings), readings, at(-1, 3), at(-1, 7.03), at(-1, 8.5)) == [False, True, False]


def test_the_front_door_holds_people_in_a_flat_with_one_detector():
    readings = {"motion": pulses(visits((7, 9), (16, 22.5))), "front_door": FRONT_DOOR}
    assert said(fitted(readings), readings, at(-1, 3), OUTINGS[-1][0] + HOUR) == [True, False]


@pytest.mark.parametrize("door", ["patio_door", "pantry_side_door"])
def test_a_door_that_does_not_end_visits_holds_no_one_in(door):
    readings = {"motion": pulses(visits((7, 8), (18, 20))), door: pulses([at(day, 18.5) for day in range(-DAYS, 0, 2)])}
    assert said(fitted(readings), readings, at(-2, 9.5), at(-2, 19), at(-2, 21.5)) == [False, True, False]


def test_a_sleeper_with_the_door_open_is_kept_until_morning():
    shut_to_dress = pulses([at(day, 7.1) for day in range(-DAYS, 0)], 10 * MINUTE)
    door = Series(shut_to_dress.times, 1 - shut_to_dress.values)
    readings = {"bedroom_motion": pulses(visits((7, 7.4), (22.5, 23))), "bedroom_door": door}
    assert said(fitted(readings), readings, at(-1, 3), at(-1, 13)) == [True, False]


@pytest.mark.parametrize("name", ["person.resident", "device_tracker.phone", "zone.home"])
def test_someone_who_is_mostly_at_home_is_home_when_their_phone_is(name):
    readings = {name: phone()}
    assert accuracy(fitted(readings), readings, AT_HOME) > 0.97


def test_a_phone_is_believed_through_weeks_indoors_live_and_in_a_batch():
    model, hours = fitted({"person.resident": phone()}), np.arange(END - DAY, END + 20 * DAY, HOUR)
    readings = {"person.resident": polled(phone(), hours)}
    assert said(model, readings, hours[-1]) == [True]
    assert Tracker(model, readings).predict(int(hours[-1]))["occupied"] is True


def test_being_at_home_is_not_being_in_the_room():
    alone = {"motion": known_room("Kitchen")[0].readings["motion"]}
    beside = alone | {"person.resident": phone()}
    expected = predict(fitted(alone), alone, MINUTES).occupied
    np.testing.assert_array_equal(predict(fitted(beside), beside, MINUTES).occupied, expected)


def test_phones_settle_what_a_pet_sets_off():
    prowls = [out + 30 * MINUTE for out, _ in OUTINGS]
    motion = {"kitchen_motion": pulses(visits((7, 9))), "lounge_motion": pulses([*visits((16, 22.5)), *prowls])}
    readings = motion | {"front_door": FRONT_DOOR, "person.resident": phone()}
    assert said(fitted(readings), readings, at(-1, 3), prowls[-1] + HOUR) == [True, False]


def test_co2_keeps_a_night_worker_who_sleeps_by_day():
    asleep = (MINUTES % DAY > 8 * HOUR) & (MINUTES % DAY < 15 * HOUR)
    co2 = 430 + 600 * np.convolve(asleep, np.exp(-np.arange(300) / 60) / 60)[: len(MINUTES)]
    readings = {"bedroom_motion": pulses(visits((8, 8.2), (14.8, 15))), "co2": Series(MINUTES, co2)}
    assert said(fitted(readings), readings, at(-1, 3), at(-1, 12)) == [False, True]


def test_someone_in_another_zone_is_no_proof_of_anyone_at_home():
    motion = {"kitchen_motion": pulses(visits((7, 9))), "lounge_motion": pulses(visits((16, 22.5)))}
    at_work = Series(phone().times, 1 - phone().values)
    readings = motion | {"front_door": FRONT_DOOR, "zone.home": phone(), "zone.work": at_work}
    assert said(fitted(readings), readings, at(-1, 3), OUTINGS[-1][0] + HOUR) == [True, False]


def test_a_house_full_of_detectors_trains_in_little_memory():
    rng = np.random.default_rng(0)
    readings = {f"motion_{index}": pulses(rng.integers(at(-2, 0), END, 60)) for index in range(150)}
    tracemalloc.start()
    try:
        fitted(readings, max_components=1)
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()
