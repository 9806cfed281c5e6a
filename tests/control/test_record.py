"""The record of real answers, and the false offs that are found in it."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from occupancy.readings import DAY, MINUTE, SECOND, iso_time
from occupancy.spaces.control.recorder import record_answer
from occupancy.spaces.maintenance.upkeep import run_upkeep
from occupancy.spaces.service import Service
from occupancy.store import answers
from occupancy.store.answers import Answer
from tests.control.den import END, Den, S, controls
from tests.support.waiting import eventually


def go_off(den):
    den.api.patch(S, json={"max_hold_seconds": 150})
    den.visit()
    assert den.minutes_until_off()
    return den.clock.now


@pytest.mark.both_databases
def test_each_change_is_kept_with_its_reason_and_outlives_a_retraining(den):
    off = go_off(den)
    reason = den.now()["summary"]
    den.api.fit(space="den")
    went_off, came_on, *_ = den.answers()
    assert (went_off["at"], went_off["occupied"], went_off["until"]) == (iso_time(off), False, None)
    assert (came_on["occupied"], came_on["until"]) == (True, went_off["at"])
    assert (went_off["model_version"], went_off["summary"]) == (1, reason)
    assert den.answers(occupied=True) == [came_on]
    assert den.answers(start=iso_time(off - 1), end=iso_time(off - 1)) == [came_on]


@pytest.mark.both_databases
def test_several_processes_write_a_change_once(api):
    api.post("/readings?space=shed", json={"temperature": 20})
    with closing(Service(api.service.settings)) as other, ThreadPoolExecutor(4) as pool:
        for at, occupied in ((1000, True), (2000, False), (1500, True), (3000, None)):
            told = [
                (service, "shed", Answer(at + lag, occupied, "", 1))
                for lag in (0, 9)
                for service in (api.service, other)
            ]
            list(pool.map(lambda arguments: record_answer(*arguments), told))
    found = api.get("/spaces/shed/answers").json()["answers"]
    assert [answer["occupied"] for answer in found] == [None, False, True]


def test_the_record_is_bounded_in_length_and_in_age(den, monkeypatch):
    monkeypatch.setattr(answers, "MAX_ANSWERS", 4)
    for _ in range(3):
        go_off(den)
    assert len(den.answers()) == 4
    den.api.patch(S, json={"retention_days": 2})
    run_upkeep(den.api.service, den.clock.now + 3 * DAY)
    assert den.answers() == []


@pytest.mark.both_databases
def test_a_wave_just_after_an_off_marks_it_as_false(den):
    off = go_off(den)
    den.send(seconds=8, motion="on")
    eventually(lambda: den.answers(occupied=False)[0]["false_off"] == "motion", 20)
    assert controls(den.api).false_offs == (off,)
    assert den.api.get(f"{S}/report").json()["recorded"]["false_offs"] == 1


@pytest.mark.parametrize("how", ["later", "through the door"])
def test_coming_in_again_is_no_false_off(den, how):
    go_off(den)
    if how == "later":
        den.send(minutes=3, motion="on")
    else:
        den.send(seconds=8, door="off", motion="on")
    den.send(seconds=30, motion="off", door="on")
    assert den.minutes_until_off()  # what is recorded after it shows that it has been looked at
    assert controls(den.api).false_offs == ()


def test_saying_i_was_still_there_teaches_and_can_be_taken_back(den):
    off = go_off(den)
    den.send(minutes=10)
    for body in ({"at": iso_time(off)}, None):
        assert den.api.post(f"{S}/false-offs", json=body).json()["false_off"] == "person"
    assert [(x["start"], x["occupied"], x["source"]) for x in den.labels()] == [(iso_time(off), True, "still_there")]
    assert controls(den.api).false_offs == (off,)
    assert den.api.delete(f"{S}/false-offs", params={"at": iso_time(off)}).status_code == 204
    assert (den.labels(), controls(den.api).false_offs) == ([], ())
    unknown = den.api.post(f"{S}/false-offs", json={"at": iso_time(off + MINUTE)})
    assert (unknown.status_code, "no record" in unknown.json()["detail"]) == (404, True)


def test_i_am_here_just_after_an_off_marks_it_as_false(den):
    off = go_off(den)
    den.clock.now += MINUTE
    den.api.put(f"{S}/override", json={"occupied": True})
    assert controls(den.api).false_offs == (off,)


@pytest.mark.both_databases
def test_an_export_carries_all_of_it(den):
    go_off(den)
    api = den.api
    api.post(f"{S}/false-offs")
    api.patch(S, json={"min_hold_seconds": 60, "max_hold_seconds": 900, "preference": "energy"})
    api.patch(f"{S}/sensors/door", json={"role": "start"})
    api.put(f"{S}/override", json={"occupied": False})
    api.post(f"{S}/rounds", json={"limit": 2})
    api.put(f"{S}/rounds/1/answers/1", json={"count": 2})
    assert api.post("/spaces/copy/import", content=api.get(f"{S}/export").content).is_success
    assert controls(api, "copy") == controls(api)
    for part in ("answers", "rounds", "override"):
        assert api.get(f"/spaces/copy/{part}").json() == api.get(f"{S}/{part}").json()
    copied = api.get("/spaces/copy/labels").json()["labels"]
    assert [label | {"id": 0} for label in copied] == [label | {"id": 0} for label in den.labels()]


@pytest.mark.parametrize(("hall_saw_motion", "false_offs"), [(False, 1), (True, 0)])
def test_motion_next_door_shows_that_somebody_came_in(api, clock, hall_saw_motion, false_offs):
    clock.now = END
    for name in ("hall", "den"):
        api.post(f"/readings?space={name}&parent=flat", json={"motion": "off"})
    den = Den(api, clock)
    go_off(den)
    clock.now += 5 * SECOND
    api.post("/readings?space=hall", json={"motion": hall_saw_motion})
    den.send(seconds=5, motion="on")
    go_off(den)
    assert len(controls(api).false_offs) == false_offs
