"""What a home answers, live and from its history."""

from contextlib import closing
from itertools import pairwise

import numpy as np
import pytest

from occupancy.model import LOOKBACK, TOP, Model
from occupancy.readings import DAY, HOUR, MINUTE, Series, iso_time
from occupancy.spaces.ingest import recording
from occupancy.spaces.ingest.recording import record_readings
from occupancy.spaces.maintenance.upkeep import run_upkeep
from occupancy.spaces.service import Service
from tests.homes.flat import TRAINED_UNTIL, batch, history, moments, run, space, version_numbers
from tests.support.api import Api
from tests.support.rooms import END

STATES = ("occupied", "settled", "asleep")


def test_a_home_lists_the_answers_of_its_rooms(flat):
    for at in moments()[::6]:
        home = flat.predict("flat", at=at)
        assert [room["space"] for room in home["rooms"]] == sorted(run().rooms)
        for room in home["rooms"]:
            assert room | {"ignored": []} == flat.predict(room["space"], at=at)
            assert home["occupied"] or not room["occupied"]


@pytest.mark.parametrize("name", ["flat", "kitchen"])
def test_times_alone_are_answered_as_single_questions_are(flat, name):
    times = moments()[::4]
    answers = batch(flat, name, times)
    assert [answer["at"] for answer in answers] == times
    for answer in answers:
        single = flat.predict(name, at=answer["at"])
        assert [answer[key] for key in STATES] == [single[key] for key in STATES]
        assert answer["probability"] == pytest.approx(single["probability"], abs=2e-3)


def test_later_readings_change_no_answer_and_no_forecast(flat):
    def said():
        forecast = flat.get("/forecast", params={"space": "flat", "at": iso_time(TRAINED_UNTIL)}).json()
        return batch(flat, "flat"), batch(flat, "bedroom"), forecast

    before = said()
    assert flat.post("/readings?space=flat", content=history(after=TRAINED_UNTIL, until=END)).is_success
    assert said() == before


@pytest.mark.both_databases
def test_two_processes_that_share_the_readings_answer_as_the_history_does(flat, service, monkeypatch):
    monkeypatch.setattr(recording, "MAX_JOURNAL_ENTRIES", 15)
    steps = range(TRAINED_UNTIL, END, 47 * MINUTE)
    live = {"flat": [], "kitchen": [], "bedroom": []}
    with closing(Service(service.settings)) as second, Api(second) as other:
        for turn, (after, until) in enumerate(pairwise(steps)):
            for index, (room, readings) in enumerate(run().reported(after, until).items()):
                if readings := {name: series for name, series in readings.items() if len(series)}:
                    record_readings((service, second)[(turn + index) % 2], room or "flat", readings)
            for name, answers in live.items():
                answers.append((flat, other)[turn % 2].predict(name, at=iso_time(until)))
    for name, answers in live.items():
        replayed = batch(flat, name, [answer["at"] for answer in answers])
        assert [a["occupied"] for a in answers] == [a["occupied"] for a in replayed]
        assert [a["probability"] for a in answers] == pytest.approx([a["probability"] for a in replayed], abs=2e-3)
    assert {answer["occupied"] for answer in live["bedroom"]} >= {True, False}


def test_a_reading_announces_the_whole_home(flat, service):
    flat.predict("flat")
    service.live.listeners.append((announced := set()).add)
    flat.post("/readings?space=kitchen", json={"binary_sensor.kitchen_motion": "on"})
    assert announced == {"flat", *run().rooms}


def test_a_model_is_read_once_however_often_it_is_asked_or_fed(flat, monkeypatch):
    flat.fit(b"", "flat")
    flat.post("/readings?space=kitchen", json={"binary_sensor.kitchen_motion": "off"})
    read, parse = [], Model.from_dict
    monkeypatch.setattr(Model, "from_dict", lambda stored: (read.append(1), parse(stored))[1])
    flat.post("/readings?space=kitchen", json={"a new sensor": 3})
    for at in moments()[:3]:
        flat.predict("kitchen", at=at), flat.predict("bedroom", at=at, version=1), batch(flat, "flat", [at])
    assert len(read) == 1


def test_versions_and_the_pin_are_the_homes_whichever_room_is_named(flat):
    job = flat.fit(b"", "bedroom", seed=5)
    assert (job["space"], job["model_version"]) == ("flat", 2)
    assert version_numbers(flat, "kitchen") == version_numbers(flat, "flat") == [1, 2]
    assert flat.post("/spaces/kitchen/rollback").json()["version"] == 1
    assert flat.predict("bedroom")["model_version"] == 1
    flat.post("/spaces/bathroom/models/2/pin")
    shown = {(s["active_version"], s["pinned"], s["seed"]) for s in flat.get("/spaces").json()["spaces"]}
    assert shown == {(2, True, 5)}
    assert flat.get("/spaces/kitchen/compare").json()["agreement"] > 0.9
    assert "binary_sensor.kitchen_motion" in flat.get("/spaces/kitchen/models/2").json()["sensors"]
    assert [room["space"] for room in flat.get("/spaces/flat/models/2").json()["rooms"]] == sorted(run().rooms)


def test_a_forecast_starts_one_step_on(flat):
    at = TRAINED_UNTIL
    said = flat.get("/forecast", params={"space": "kitchen", "at": iso_time(at), "hours": 48, "step": 90}).json()
    assert (said["space"], said["at"], said["model_version"]) == ("kitchen", iso_time(at), 1)
    assert [step["at"] for step in said["forecast"]] == [iso_time(at + n * 90 * MINUTE) for n in range(1, 33)]
    assert all(0 <= step["probability"] <= 1 for step in said["forecast"])
    assert len(flat.get("/forecast?space=flat").json()["forecast"]) == 4


def test_a_forecast_with_no_answer_says_why(flat):
    said = flat.get("/forecast", params={"space": "kitchen", "at": iso_time(END + 9 * DAY)}).json()
    assert {step["probability"] for step in said["forecast"]} == {None}
    assert "Nothing has come from the hub" in said["reason"]


@pytest.mark.parametrize(
    ("query", "cause"), [("hours=49", "hours"), ("step=0", "step"), ("hours=1&step=61", "one step"), ("at=tea", "tea")]
)
def test_a_bad_forecast_names_its_cause(api, query, cause):
    api.post("/readings", json={"motion": "on"})
    answer = api.get(f"/forecast?{query}")
    assert (answer.status_code, cause in answer.json()["detail"]) == (422, True)


def test_lanes_show_what_each_timeline_shows(flat):
    period = {"start": iso_time(END - 2 * DAY), "end": iso_time(END - DAY - HOUR)}
    lanes = flat.get("/spaces/flat/lanes", params=period | {"points": 48}).json()["lanes"]
    assert [(lane["space"], lane["parent"]) for lane in lanes] == [
        ("flat", None),
        *((room, "flat") for room in sorted(run().rooms)),
    ]
    for lane in lanes:
        [band] = flat.get(f"/spaces/{lane['space']}/timeline", params=period | {"steps": 48}).json()["bands"]
        assert (lane["occupied"], lane["probability"]) == (band["occupied"], band["probability"])
        assert max(share or 0 for share in lane["occupied"]) > 0


def test_a_period_that_the_home_excludes_is_not_in_a_rooms_usual_week(flat):
    def hours_known():
        return sum(
            share is not None for day in flat.get("/spaces/bedroom/usual-week").json()["occupied"] for share in day
        )

    before = hours_known()
    flat.post("/spaces/flat/exclusions", json={"start": iso_time(END - 3 * DAY), "end": iso_time(END - 2 * DAY)})
    assert before - hours_known() in (23, 24)


def test_a_parent_without_sensors_has_predictions_to_download(flat):
    download = flat.get("/spaces/flat/predictions.csv", params={"start": iso_time(END - 2 * DAY)})
    assert download.text.count("\n") > 50
    assert "flat%20predictions.csv" in download.headers["content-disposition"]


@pytest.mark.parametrize("body", [b"", b"{}", b" { }\n"])
def test_an_empty_body_is_a_heartbeat_and_trains_nothing(flat, service, body):
    before = space(flat, "kitchen")["readings"]
    for _ in range(2):
        answer = flat.post("/readings?space=kitchen", content=body).json()
        assert (answer["ignored"], answer["upload"]["sensors"][0]["name"]) == ([], "heartbeat")
    assert space(flat, "kitchen")["readings"] == before + 2
    run_upkeep(service)
    assert len(flat.get("/jobs").json()["jobs"]) == 1


def test_the_history_of_a_sensor_that_stopped_long_ago_shows_its_rhythm(api, service):
    old, recent = np.arange(END - 20 * DAY, END - 10 * DAY, HOUR), np.arange(END - 20 * DAY, END, HOUR)
    record_readings(service, "den", {"co2": Series.of(old, old % 7 + 400), "power": Series.of(recent, recent % 7)})
    with service.database.read() as connection:
        loaded = service.live.home("den").served.history(connection, END, END)[TOP]
    assert loaded["co2"].times.tolist() == old[old >= old[-1] - LOOKBACK].tolist()
    assert loaded["power"].times[0] > END - LOOKBACK - DAY
