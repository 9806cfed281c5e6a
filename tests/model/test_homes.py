"""Simulated homes: a guard on accuracy that needs no outside data, and what a home must get right."""

import json
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from benchmarks.accuracy.homes import score_home, simulated
from occupancy.model import TOP, Model, Tracker, TrainingData, TrainingOptions, hindsight, predict, prior_model
from occupancy.readings import DAY, HOUR, MINUTE, SECOND, Series
from occupancy.simulation import HOMES
from occupancy.simulation.faults import Fault
from tests.model.scenes import END, assert_same, fitted, known_room


@cache
def known(name):
    home = simulated(name, days=15)
    return home, home.fit()


def until(readings, end):
    return {key: {name: s.take(s.times <= end) for name, s in own.items()} for key, own in readings.items()}


def then(readings, start, *moves):
    """The history up to `start`, with a heartbeat from there on, and a PIR firing at each (seconds later, room)."""
    later = until(readings, start)
    later[TOP]["heartbeat"] = Series.of(start + np.arange(0, 3 * DAY, 5 * MINUTE), np.ones(864))
    for seconds, room in moves:
        name, at = f"binary_sensor.{room}_motion", start + seconds * SECOND
        later[room][name] = later[room][name].merged(Series.of([at, at + MINUTE], [1, 0]))
    return later


def calm(home, room, hours=(17, 22)):
    """A moment at which the one resident has been in a room for a while, and every PIR is off."""
    there = np.convolve(home.rooms[room], np.ones(20))[: len(home.times)] == 20
    pirs = [s for own in home.readings.values() for name, s in own.items() if name.endswith("motion")]
    for at in home.times[there].tolist():
        if hours[0] <= at % DAY / HOUR < hours[1] and not any(s.between(at - MINUTE, at).values.any() for s in pirs):
            return at
    raise AssertionError("The simulation has no such moment")


@pytest.mark.parametrize(
    ("name", "f1", "false_offs"),
    [("single", 0.96, 3), ("single_weak", 0.82, 3), ("couple", 0.86, 6), ("couple_cat_vacuum", 0.79, 12)],
)
def test_accuracy_holds_without_labels(name, f1, false_offs):
    scores = score_home(*known(name))
    assert scores["f1"] > f1
    assert scores["false_offs"] < false_offs
    assert min(scores["home"], scores["asleep"]) > 0.75


@pytest.mark.parametrize("hours_late", [-8, 0, 3, 11])
def test_the_night_is_when_the_residents_sleep(hours_late):
    """Also when no time zone was given, and the clock is hours off."""
    home, on_time = known("single")
    late = hours_late * HOUR
    readings = {k: {n: replace(s, times=s.times + late) for n, s in own.items()} for k, own in home.readings.items()}
    moved = replace(home, readings=readings, times=home.times + late)
    model = moved.fit()
    assert abs(model.layout.clock.forward + hours_late) <= 1
    scores, expected = score_home(moved, model), score_home(home, on_time)
    assert scores["f1"] > expected["f1"] - 0.01
    assert scores["asleep"] > expected["asleep"] - 0.03
    in_bed = np.mean(model.describe("bedroom")["rhythm"], axis=0)
    assert in_bed[(2 * (3 + hours_late)) % 48] > 0.9 > 0.3 > in_bed[(2 * (15 + hours_late)) % 48]


def test_a_bathroom_that_is_visited_every_night_is_no_second_bedroom():
    home, _ = known("single")
    readings = until(home.readings, int(home.times[0]))
    nights = (home.times[0] // DAY - np.arange(1, 10)) * DAY + 3 * HOUR
    for room, starts in (("hall", nights), ("bathroom", nights + 20 * SECOND)):
        name, visits = f"binary_sensor.{room}_motion", Series.of([*starts, *starts + MINUTE], np.repeat([1, 0], 9))
        readings[room][name] = readings[room][name].merged(visits)
    spaces = {key: TrainingData(readings.get(key, {}), name=key, parent=up) for key, up in home.parents.items()}
    assert prior_model(spaces, TrainingOptions(home.timezone)).layout.walkers == 2


def test_the_manuals_worked_moment_is_what_the_model_gives():
    six = 20_000 * DAY + 18 * HOUR
    spells = {"living room": [six - 26 * MINUTE, six - 25 * MINUTE], "kitchen": [six, six + MINUTE]}
    readings = {
        room: {"motion": Series.of(times := [six - 3 * HOUR, *spells.get(room, ())], np.arange(len(times)) % 2)}
        for room in (*spells, "bedroom", "bathroom")
    }
    rooms = {room: TrainingData(own, name=room, parent=TOP) for room, own in readings.items()}
    model = prior_model({TOP: TrainingData({})} | rooms, TrainingOptions())
    said = predict(model, readings, [six - SECOND, six, six + 2 * MINUTE], list(spells))
    page = (Path(__file__).parents[2] / "docs" / "method.md").read_text()
    shown = np.array(re.findall(r"\| (0\.\d\d) \| (0\.\d\d) \|", page), dtype=float)
    np.testing.assert_allclose([said[room].probability for room in spells], shown.T, atol=0.0051)


def test_a_family_is_followed_by_more_than_one_pair():
    home = simulated("family", days=9)
    model = home.fit()
    assert model.layout.pairs > 1
    assert score_home(home, model)["f1"] > 0.6
    unsensed = predict(model, home.readings, home.times[::60], ["toilet"])["toilet"]
    assert (unsensed.occupied >= 0).all()


def test_the_next_change_is_foreseen_to_the_second():
    home, model = known("single")
    at = calm(home, "living_room")
    readings = then(home.readings, at, (5, "living_room"), (15, "hall"), (20, "kitchen"))
    times = at + np.arange(21, 900) * SECOND
    said = predict(model, readings, times, model.keys).values()
    states = np.array([state for own in said for state in (own.occupied, own.settled, own.asleep)])
    changes = times[1:][np.diff(states).any(axis=0)].tolist()
    tracker = Tracker(model, readings)
    assert len(changes) > 1
    assert [tracker.next_change(since, int(times[-1])) for since in (int(times[0]), *changes)] == [*changes, None]


def test_a_room_clears_when_the_only_person_shows_up_next_door():
    home, model = known("single")
    at = calm(home, "living_room")
    readings = then(home.readings, at, (5, "living_room"), (15, "hall"), (20, "kitchen"), (90, "kitchen"))
    said = predict(model, readings, at + np.array([0, 21, 70]) * SECOND, ["living_room", "kitchen"], explain=True)
    assert said["kitchen"].occupied.tolist() == [0, 1, 1]
    assert said["living_room"].occupied[[0, 2]].tolist() == [1, 0]
    assert "kitchen" in said["living_room"].rows()[2]["summary"]


def test_someone_who_sits_still_is_kept_because_nobody_left():
    home, model = known("single")
    at = calm(home, "living_room")
    row = predict(model, then(home.readings, at, (5, "living_room")), [at + HOUR], ["living_room"], explain=True)
    [row] = row["living_room"].rows()
    assert row["occupied"] is True
    assert "no motion for 58 minutes" in [push["text"].partition(",")[0] for push in row["explanation"]]


def test_neighbours_are_learnt():
    _, model = known("single")
    assert next(iter(model.describe("bathroom")["neighbours"])) in ("hall", "bedroom")
    assert model.describe(TOP)["neighbours"] == {}


def test_people_are_counted_without_labels():
    home, model = known("couple")
    count = predict(model, home.readings, home.times, [TOP])[TOP].count
    assert np.median(count[home.asleep == 1]) == pytest.approx(2, abs=0.1)
    assert np.median(count[home.anyone == 0]) == 0


def test_a_vacuum_is_not_a_person():
    home, model = known("couple_cat_vacuum")
    vacuum = next(channel for channel in model.channels if channel.kind == "vacuum")
    states = vacuum.clean(home.readings[TOP][vacuum.sensor])
    cleaning = states.values[states.times.searchsorted(home.times, side="right") - 1] == 1
    untold = home.readings | {TOP: {name: s for name, s in home.readings[TOP].items() if name != vacuum.sensor}}
    told, fooled = (
        sum(((said[room].occupied == 1) & cleaning & (truth == 0)).sum() for room, truth in home.rooms.items())
        for said in (predict(model, readings, home.times, list(home.rooms)) for readings in (home.readings, untold))
    )
    assert told < 0.7 * fooled


def test_a_stuck_pir_does_not_fill_its_room():
    faulty = replace(HOMES["single"], faults=(Fault("stuck", "binary_sensor.kitchen_motion", 11, 48),))
    home = simulated("single", days=15, home=faulty)
    assert np.mean(predict(home.fit(), home.readings, home.times, ["kitchen"])["kitchen"].occupied == 1) < 0.15


def test_forecasts_beat_the_mean_and_a_holiday_is_noticed_within_a_day():
    home, model = known("single")
    scores = score_home(home, model, forecasts=True)
    assert max(scores["brier_1h"], scores["brier_4h"]) < 0.11
    left = int(home.times[1:][np.diff(home.anyone) < 0][0]) + 30 * MINUTE
    tracker = Tracker(model, then(home.readings, left))
    soon, later = (tracker.forecast(TOP, left + hours * HOUR, 24, 60) for hours in (1, 24))
    assert soon.probability.max() > 0.8
    assert left < soon.next_occupied < soon.next_empty
    assert later.probability.max() < 0.3
    assert later.next_occupied is None


def test_hindsight_is_no_worse_than_the_live_answer():
    home, model = known("single_weak")
    times, rooms = home.times[::7], list(home.rooms)
    live, later = predict(model, home.readings, times, rooms), hindsight(model, home.readings, times, rooms)
    errors = [
        np.nanmean([(said[room] - home.rooms[room][::7]) ** 2 for room in rooms])
        for said in (later, {room: live[room].probability for room in rooms})
    ]
    assert errors[0] < errors[1]


@pytest.mark.parametrize("name", ["single", "couple_cat_vacuum"])
def test_a_home_answers_live_as_in_a_batch_across_a_restart_and_a_change_of_run(name):
    home, model = known(name)
    model, start = Model.from_dict(json.loads(json.dumps(model.to_dict(), allow_nan=False))), int(home.times[0])
    times = start + np.cumsum(np.random.default_rng(0).integers(1, 30 * MINUTE, 110))
    expected = {key: said.rows() for key, said in predict(model, home.readings, times, model.keys).items()}
    tracker, fed = Tracker(model, until(home.readings, start)), start
    for row, at in enumerate(times.tolist()):
        for key, own in home.readings.items():
            tracker.add(key, {name: s.take((s.times > fed) & (s.times <= at)) for name, s in own.items()})
        tracker, fed = Tracker(model, until(home.readings, at)) if row == 50 else tracker, at
        for key, live in zip(model.keys, tracker.predict_all(model.keys, at), strict=True):
            assert_same(live, expected[key][row])


def test_a_new_home_whose_detectors_have_only_said_off_is_empty():
    readings = {room: {f"{room}_motion": Series.of([0], [0])} for room in ("kitchen", "hall", "bedroom")}
    spaces = {TOP: TrainingData({})} | {
        room: TrainingData(own, name=room, parent=TOP) for room, own in readings.items()
    }
    said = predict(prior_model(spaces, TrainingOptions()), readings, np.arange(24) * HOUR, list(spaces))
    assert all((own.occupied == 0).all() for own in said.values())


def test_the_reason_for_an_occupied_room_is_never_the_evidence_against_it():
    home, model = known("couple")
    for row in predict(model, home.readings, home.times[:1440:3], ["kitchen"], explain=True)["kitchen"].rows():
        if row["occupied"]:
            [main] = [push for push in row["explanation"] if push["text"].lower() == row["summary"].lower()]
            assert main["push"] > 0


def test_a_weekend_is_no_holiday_for_an_office_without_detectors():
    office, _ = known_room("Office")
    readings = {name: office.readings[name] for name in ("co2", "desk_power")}
    tracker = Tracker(fitted(readings), {TOP: readings})
    for sunday in (END - 36 * HOUR, END - 31 * HOUR, END - 12 * HOUR):
        assert tracker.forecast(TOP, sunday, 48, 60).probability.max() > 0.5
