from concurrent.futures import ThreadPoolExecutor

import pytest

from occupancy.readings import HOUR, MINUTE, iso_time, now
from tests.support.rooms import END


def test_a_reading_without_a_time_is_now_and_turns_the_room_on(office):
    answer = office.post("/readings?space=office", json={"motion": "on"}).json()
    assert (answer["occupied"], answer["model_version"]) == (True, 1)
    assert office.predict()["occupied"] is True
    assert len(office.get("/jobs").json()["jobs"]) == 1


def test_readings_for_a_new_space_are_kept(api):
    answer = api.post("/readings?space=new", json={"co2": 500}).json()
    assert answer["occupied"] is None
    assert "6 hours" in answer["reason"]
    assert api.get("/spaces/new").json()["readings"] == 1


def test_a_new_space_answers_from_its_first_reading(api):
    def send(minute, state):
        reading = {"timestamp": iso_time(END + minute * MINUTE), "motion": state}
        api.post("/readings?space=new", json=reading)
        return api.predict("new", at=reading["timestamp"])

    answers = [send(0, "off"), send(1, "on"), send(2, "off"), api.predict("new", at=iso_time(END + 2 * HOUR))]
    assert [answer["occupied"] for answer in answers] == [False, True, True, False]
    assert all((answer["model_version"], answer["flags"]) == (None, ["learning"]) for answer in answers)


@pytest.mark.both_databases
def test_a_resent_reading_is_stored_once(api):
    reports = [
        api.post("/readings", json={"timestamp": iso_time(END + second), "co2": "unavailable"}).json()["upload"]
        for second in (0, 2000, 1000, 2000, 0)
    ]
    assert [report["stored"] for report in reports] == [1, 1, 1, 0, 0]
    assert api.get("/spaces/default").json()["readings"] == 3


@pytest.mark.both_databases
def test_readings_that_arrive_together_are_all_kept(api):
    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(lambda value: api.post("/readings", json={"co2": value}), range(400, 600)))
    assert {answer.status_code for answer in answers} == {200}
    assert api.get("/spaces/default").json()["readings"] == 200


def test_downloads_read_back_without_loss(office):
    office.post("/readings?space=office", json={"=cmd|' /C calc'!A0": "-1.25 kW", "motion": "on"})
    office.post("/labels?space=office", json=[{"at": iso_time(END - HOUR), "count": 2}])
    for part in ("readings", "labels"):
        original = office.get(f"/spaces/office/{part}.csv").content
        assert office.post("/fit?space=copy", content=original).status_code == 202
        assert office.get(f"/spaces/copy/{part}.csv").content == original


def test_uploaded_predictions_are_never_trained_on(office):
    predictions = office.get("/spaces/office/predictions.csv", params={"start": iso_time(END - 48 * HOUR)}).content
    assert predictions.count(b"\n") > 1000
    office.fit(predictions)
    first, second = office.get("/spaces/office/models").json()["models"]
    assert first["sensors"] == second["sensors"]


def test_a_hub_whose_clock_is_ahead_is_answered_and_told(office):
    office.post("/readings?space=office", json={"motion": "off"})
    early = {"timestamp": iso_time(now() + HOUR), "motion": "on"}
    answer = office.post("/readings?space=office", json=early).json()
    assert (answer["occupied"], answer["at"]) == (True, early["timestamp"])
    assert "60 min ahead" in answer["upload"]["notes"][0]
    beside_a_live_one = [early, {"timestamp": iso_time(now()), "motion": "off"}]
    assert office.post("/readings?space=office", json=beside_a_live_one).json()["occupied"] is False


def test_a_pushed_sensor_that_the_model_does_not_use_is_named(office):
    assert office.post("/readings?space=office", json={"motoin": "on", "co2": 500}).json()["ignored"] == ["motoin"]


@pytest.mark.parametrize("route", ["/readings", "/fit", "/predict"])
def test_a_space_named_in_the_body_is_not_taken_for_the_default(api, route):
    answer = api.post(route, json={"space": "office", "readings": [{"timestamp": iso_time(END), "co2": 500}]})
    assert answer.status_code == 422
    assert "?space=" in answer.json()["detail"]
    assert api.get("/spaces").json()["spaces"] == []


def test_a_unit_that_changes_to_and_fro_stops_costing_a_rewrite(api, monkeypatch):
    def post(count):
        for number in range(count):
            assert api.post("/readings?space=office", json={"power": "2 kW" if number % 2 else "500 W"}).is_success

    post(10)
    monkeypatch.delattr("occupancy.spaces.ingest.recording._merge")
    post(10)
    rows = [line.split(",") for line in api.get("/spaces/office/readings.csv").text.splitlines()[1:]]
    assert [float(row[2]) * {"W": 1, "kW": 1000}[row[3]] for row in rows] == [500, 2000] * 10
