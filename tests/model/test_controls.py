"""Holds, roles, overrides and dropouts, on the priors of a new home."""

import numpy as np

from occupancy.model import TOP, TrainingData, TrainingOptions, predict, prior_model
from occupancy.model.controls import Controls, Override, SensorRole
from occupancy.readings import DAY, HOUR, MINUTE, Series
from occupancy.sensors.kinds import Kind

NOON = 10 * DAY + 12 * HOUR


def changes(*pairs):
    """(minutes after noon, value), having been off for an hour."""
    return Series.of([NOON - HOUR, *(NOON + int(minute * MINUTE) for minute, _ in pairs)], [0, *(v for _, v in pairs)])


def rows(readings, key, minutes, controls=None, kinds=None):
    spaces = {TOP: TrainingData({})} | {
        room: TrainingData(own, kinds=kinds or {}, name=room, parent=None if room == TOP else TOP)
        for room, own in readings.items()
    }
    times = NOON + (np.array(minutes) * MINUTE).astype(int)
    return predict(prior_model(spaces, TrainingOptions()), readings, times, [key], True, controls)[key].rows()


def states(*arguments, **options):
    return [row["occupied"] for row in rows(*arguments, **options)]


def test_a_dropout_does_not_erase_the_last_detection():
    readings = {TOP: {"presence": changes((0, 1), (120, np.nan), (126, 0))}}
    assert rows(readings, TOP, [126], {TOP: Controls(max_hold=HOUR)})[0]["occupied"] is True


def test_an_idle_contact_does_not_speak_for_a_dead_detector():
    readings = {TOP: {"motion": changes((0, 1), (1, np.nan)), "cupboard": changes((-1, 1), (-0.9, 0))}}
    assert states(readings, TOP, [0.5, 60]) == [True, None]


def test_a_least_hold_prolongs_a_room_and_never_starts_it():
    controls = {TOP: Controls(min_hold=HOUR, roles={"cleaning": SensorRole.MASK})}
    readings = {TOP: {"motion": changes((0, 1), (1, 0), (100, 1), (101, 0)), "cleaning": changes((90, 1), (110, 0))}}
    assert states(readings, TOP, [55, 80, 100.5, 115], controls) == [True, False, False, False]


def test_a_sensor_that_only_starts_does_so_at_every_firing():
    readings = {TOP: {"motion": changes((0, 1), (1, 0), (9, 1), (10, 0))}}
    controls = {TOP: Controls(roles={"motion": SensorRole.START})}
    assert states(readings, TOP, [0.1, 9.1, 12], controls) == [True, True, False]
    assert states(readings, TOP, [12]) == [True]


def test_a_rooms_only_detector_starts_it_whatever_its_role():
    controls = {TOP: Controls(roles={"presence": SensorRole.HOLD})}
    assert states({TOP: {"presence": changes((0, 1))}}, TOP, [5], controls) == [True]


def test_a_radar_holds_its_room_while_someone_else_goes_out():
    readings = {
        "lounge": {"presence": changes((-30, 1))},
        "kitchen": {"motion": changes((0, 1), (1, 0))},
        "hall": {"motion": changes((0.5, 1), (1.5, 0)), "door": changes((0.7, 1), (0.8, 0))},
    }
    assert all(states(readings, "lounge", range(15), kinds={"door": Kind.OUTSIDE_DOOR}))


def test_a_new_home_lights_no_room_in_which_nothing_was_detected():
    readings = {"kitchen": {"motion": changes((600, 1), (601, 0))}, "hall": {"motion": changes()}}
    assert not any(states(readings | {"bedroom": {"motion": changes()}}, "bedroom", range(600, 800, 10)))


def test_a_later_word_for_a_room_overrules_one_for_the_home():
    words = {TOP: Override(NOON, NOON + HOUR, False), "kitchen": Override(NOON + MINUTE, NOON + HOUR, True)}
    controls = {key: Controls(overrides=(word,)) for key, word in words.items()}
    [row] = rows({"kitchen": {"motion": changes()}}, TOP, [5], controls)
    assert (row["occupied"], row["probability"], row["summary"]) == (True, 1, "Someone is in kitchen")
