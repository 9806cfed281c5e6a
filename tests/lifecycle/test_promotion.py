from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest

from occupancy.readings import DAY, HOUR, Series, iso_time
from occupancy.spaces.inference.served import ServedModel
from occupancy.spaces.training import job as training
from tests.lifecycle.looking import answers, label, some_moments, space, stored, versions
from tests.lifecycle.scenes import DAYS, day, days, holiday, stuck, swapped, usual
from tests.support.rooms import room

on_both = pytest.mark.both_databases
TWIN = "other office"  # the name of a room hints at how it is used


def only(*names):
    return {name: usual()[name] for name in names}


def refit(api, readings, until=21):
    assert api.fit(days(readings, 0, 14))["promoted"]
    return api.fit(days(readings, 14, until))


def agreement_with_the_first(api, first, last):
    """Of whichever version is active."""
    period = {"start": iso_time(day(first)), "end": iso_time(day(last))}
    return api.get("/spaces/office/compare", params=period | {"b": 1}).json()["agreement"]


@on_both
def test_ordinary_refits_are_promoted(settled):
    for body in (b"", days(usual(), 14, 14.5), days(usual(), 14, 18), days(usual(), 17, 25), b""):
        job = settled.fit(body)
        assert job["promoted"], job["verdict"]
    assert space(settled)["active_version"] == 6


@pytest.mark.parametrize("name", ["Living room", "Kitchen", "Bedroom", "Hallway"])
def test_another_week_is_promoted_in_every_kind_of_room(api, name):
    job = refit(api, usual(name))
    assert job["promoted"], job["verdict"]


def test_a_refit_after_answering_questions_is_promoted(settled):
    asked = settled.get("/spaces/office/questions").json()["questions"]
    label(settled, [round(datetime.fromisoformat(question["at"]).timestamp() * 1000) for question in asked])
    job = settled.fit()
    assert (job["promoted"], job["verdict"]) == (True, "The labels have changed.")
    assert versions(settled)[2]["labels"] == len(asked) == 20


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (3, 2, 1, 0), (0, 3, 1, 2), (2, 0, 3, 1)])
def test_overlapping_pieces_in_any_order_end_as_one_upload_does(api, order):
    pieces = [(0, 5), (4, 9.5), (9, 15), (13.3, 18)]
    api.fit(days(usual(), 0, 18), TWIN)
    for index in order:
        api.fit(days(usual(), *pieces[index]))
    assert stored(api) == stored(api, TWIN)
    assert answers(api) == answers(api, TWIN)


@pytest.mark.parametrize("pieces", [[(0, 5), (4, 21)], [(0, 7), (6, 21)], [(0, 5), (13, 21), (4, 14)]], ids=str)
@pytest.mark.parametrize("readings", [holiday(usual(), 14, 21), stuck(usual(), "co2", 1500, 14)], ids=["away", "stuck"])
def test_a_small_first_piece_does_not_keep_out_a_history_that_ends_badly(api, readings, pieces):
    api.fit(days(readings, 0, 21), TWIN)
    for piece in pieces:
        job = api.fit(days(readings, *piece))
    assert job["promoted"], job["verdict"]
    assert answers(api) == answers(api, TWIN)


@pytest.mark.parametrize(
    "readings",
    [usual(), usual("Bedroom"), only("co2"), only("desk_power") | {"temperature": usual("Bedroom")["temperature"]}],
    ids="+".join,
)
def test_a_holiday_week_is_held_back_with_the_reason(api, readings):
    job = refit(api, holiday(readings, 14, 21))
    assert (job["status"], job["promoted"]) == ("succeeded", False)
    assert "holiday" in versions(api)[2]["verdict"]
    assert api.predict()["model_version"] == 1


def test_a_long_absence_never_becomes_the_new_normal(api):
    assert "holiday" in refit(api, holiday(usual("Bedroom"), 14, 56), until=56)["verdict"]


def test_a_training_on_an_empty_house_alone_does_no_harm(api):
    api.service.settings = api.service.settings.model_copy(update={"training_days": 14})
    refit(api, holiday(usual("Bedroom"), 14, 40), until=41)
    assert agreement_with_the_first(api, 0, 14) > 0.8


def test_a_model_from_an_empty_house_gives_way_once_people_come(api):
    assert refit(api, holiday(usual(), 0, 14))["promoted"]


def test_training_goes_on_after_a_holiday(api):
    readings = holiday(usual(), 14, 21)
    assert not refit(api, readings)["promoted"]
    job = api.fit(days(readings, 21, 32))
    assert job["promoted"], job["verdict"]


def test_labels_get_through_during_a_holiday(api):
    assert not refit(api, holiday(usual(), 14, 21))["promoted"]
    label(api, some_moments())
    assert api.fit()["promoted"]


@pytest.mark.parametrize(("sensor", "value"), [("motion", 1), ("motion", 0), ("co2", 1500), ("co2", 400)])
def test_a_week_with_a_stuck_sensor_does_no_harm_and_it_can_be_excluded(api, sensor, value):
    refit(api, stuck(usual(), sensor, value, 14))
    assert agreement_with_the_first(api, 0, 14) > 0.95
    api.patch(f"/spaces/office/sensors/{sensor}", json={"excluded": True})
    assert api.fit()["promoted"]
    assert sensor not in versions(api)[3]["sensors"]


def test_a_sensor_that_stays_stuck_does_not_block_training_for_good(api):
    assert refit(api, stuck(usual(), "co2", 1500, 14), until=46)["promoted"]


def test_the_silence_of_a_replaced_sensor_blocks_nothing(api):
    readings = swapped(usual(), "motion", "new_motion", 14)
    assert refit(api, readings, until=17)["promoted"]
    job = api.fit(days(readings, 17, 32))
    assert job["promoted"], job["verdict"]


def test_a_candidate_that_contradicts_the_labels_is_held_back(api, monkeypatch):
    truth = room("Office", DAYS).truth.take(slice(None, None, 10))
    readings = only("motion", "co2") | {"truth": Series(truth.times, np.minimum(truth.values, 1))}
    api.fit(days(readings, 0, 14), label="truth")
    honest = training.train

    def deluded(data, *rest):
        labels = data[""].labels
        return honest({"": replace(data[""], labels=replace(labels, occupied=~labels.occupied))}, *rest)

    monkeypatch.setattr(training, "train", deluded)
    job = api.fit(days(readings, 14, 18))
    assert not job["promoted"], job["verdict"]
    assert "labels wrong" in job["verdict"]
    monkeypatch.undo()
    assert api.fit()["promoted"]


@on_both
def test_a_version_chosen_during_training_stays(settled, monkeypatch):
    settled.fit()
    honest = training.train
    monkeypatch.setattr(training, "train", lambda *args: (settled.post("/spaces/office/rollback"), honest(*args))[1])
    assert "was chosen" in settled.fit()["verdict"]
    assert space(settled)["active_version"] == 1


def test_old_labels_go_on_teaching_after_the_window_has_passed_them(settled):
    settled.service.settings = settled.service.settings.model_copy(update={"training_days": 7})
    label(settled, some_moments())
    settled.fit()
    version = versions(settled)[2]
    assert version["labels"] == 16
    assert datetime.fromisoformat(version["window"]["start"]).timestamp() * 1000 >= day(6.9)


@pytest.mark.parametrize("hours", [1, 12])
def test_the_first_hours_after_months_without_readings_are_learnt_with_the_weeks_before(api, hours):
    api.service.settings = api.service.settings.model_copy(update={"training_days": 20})
    api.fit(days(usual(), 0, 30))
    assert api.fit(days(usual(), 56, 56 + hours / 24))["promoted"]
    start = datetime.fromisoformat(versions(api)[2]["window"]["start"]).timestamp() * 1000
    assert day(9.9) < start < day(10.1)


def test_a_home_learns_which_of_its_detectors_sticks(api):
    motion = {f"{name} motion": usual(name)["motion"] for name in ("Office", "Kitchen", "Living room", "Hallway")}
    assert api.fit(days(stuck(motion, "Office motion", 1, 5, 7), 0, 14))["promoted"]
    api.post("/readings?space=office", json={"timestamp": iso_time(day(14.45)), "Office motion": "on"})
    said = [api.get("/predict", params={"space": "office", "at": iso_time(day(at))}).json() for at in (14.451, 14.6)]
    assert [answer["occupied"] for answer in said] == [True, False]


@pytest.mark.parametrize(("occupied", "code"), [(True, "always_occupied"), (False, "misses_people")])
def test_a_version_that_contradicts_the_detectors_gets_a_warning_and_is_held_back(settled, monkeypatch, occupied, code):
    motion = usual()["motion"]
    moving, night = int(motion.times[(motion.values > 0) & (motion.times > day(8))][0]), day(8.1)
    said = [{"at": iso_time(at), "occupied": occupied} for at in (moving, night)]
    ids = [label["id"] for label in settled.post("/labels?space=office", json=said).json()["labels"]]
    honest = ServedModel.predict

    def obstinate(served, *arguments):
        answers = honest(served, *arguments)
        for answer in answers.values() if served.number == 2 else ():
            answer.occupied[:] = occupied
        return answers

    monkeypatch.setattr(ServedModel, "predict", obstinate)
    job = settled.fit()
    [warning] = versions(settled)[2]["warnings"]
    assert (warning["code"], warning["labels"]) == (code, [ids[occupied]])
    assert (job["promoted"], job["verdict"].startswith(warning["message"])) == (False, True)
    assert code in [flag["code"] for flag in job["flags"]]


def test_one_wrong_label_cannot_switch_a_motion_sensor_off(api):
    motion = usual("Hallway")["motion"]
    api.fit(days({"motion": motion}, 0, 14))
    entries = motion.times[(motion.values > 0) & (motion.times > day(7)) & (motion.times < day(14))] + 5000
    api.post("/labels?space=office", json={"at": iso_time(int(entries[0])), "occupied": False})
    api.fit()
    asked = "\n".join(["timestamp", *map(iso_time, entries[5:].tolist())])
    assert all(row["occupied"] for row in api.post("/predict?space=office", content=asked).json()["predictions"])


def test_a_version_that_tells_a_different_story_is_held_back_despite_new_labels(settled, monkeypatch):
    label(settled, [day(1.1)])
    honest = ServedModel.predict

    def mornings_only(served, readings, times, names):
        answers = honest(served, readings, times, names)
        for answer in answers.values() if served.number == 2 else ():
            answer.occupied[times % DAY > 11 * HOUR] = 0
        return answers

    monkeypatch.setattr(ServedModel, "predict", mornings_only)
    job = settled.fit()
    assert (job["promoted"], "very differently" in job["verdict"]) == (False, True)
