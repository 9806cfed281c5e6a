"""What users are told of their sensors."""

import numpy as np

from occupancy.readings import DAY, Series, iso_time
from occupancy.sensors.steps import Spells
from tests.sensors.scenes import ALWAYS, END, MOVES, START, STAYS, bursts, gauge, switched
from tests.support.rooms import as_csv


def upload(api, readings, **options):
    answer = api.post("/fit", params={"space": "study", **options}, content=as_csv(readings))
    assert answer.status_code == 202, answer.text
    return {sensor["name"]: sensor for sensor in answer.json()["upload"]["sensors"]}


def listed(api):
    return {sensor["name"]: sensor for sensor in api.get("/spaces").json()["spaces"][0]["sensors"]}


def test_the_report_and_the_space_agree_on_what_is_left_out_and_why(api):
    online = switched(bursts(ALWAYS, (7200, 32400), 25), 0, 1)
    readings = {"radar_occupancy": switched(STAYS), "radar_status": online, "battery": gauge(STAYS, 90, 90, 0)}
    reported, shown = (
        {name: (sensor["kind"], sensor["left_out"]) for name, sensor in sensors.items()}
        for sensors in (upload(api, readings), listed(api))
    )
    assert reported == shown
    assert shown["radar_occupancy"] == ("presence", None)
    assert shown["radar_status"] == ("ignored", "It is on nearly all the time, as a device's status or setting is.")
    assert "Its name says" in shown["battery"][1]


def test_health_names_a_flapping_detector(api):
    flapping = switched(bursts(Spells(np.array([END]), np.array([END + DAY])), (5, 400), 30))
    upload(api, {"motion": switched(MOVES).merged(flapping)})
    assert listed(api)["motion"]["health"] == "stuck"
    assert "on and off without a pause" in listed(api)["motion"]["health_detail"]


def test_health_names_a_change_of_scale(api):
    watts = gauge(STAYS, 4, 90, 0.5)
    upload(api, {"power": Series(watts.times, watts.values / np.where(watts.times < START + 9 * DAY, 1, 1000))})
    assert listed(api)["power"]["health"] == "unit_changed"
    assert "1,000 times smaller" in listed(api)["power"]["health_detail"]


def test_setting_its_kind_makes_a_column_of_truth_a_sensor_again(api):
    readings = {"motion": switched(MOVES), "co2": gauge(STAYS, 430, 1100, 8)}
    assert upload(api, readings, label="motion")["motion"]["kind"] == "label"
    assert api.patch("/spaces/study/sensors/motion", json={"kind": "motion"}).json()["kind"] == "motion"
    api.fit(space="study")
    assert api.predict("study", at=END // 1000, motion="on")["occupied"] is True


def test_words_are_understood_from_a_file_a_question_and_an_export(api):
    rows = (
        f"sensor.phone_area,{room},{iso_time(at)}"
        for stay in zip(*STAYS, strict=True)
        for at, room in zip(map(int, stay), ("Study", "Living Room"), strict=True)
    )
    api.fit("entity_id,state,last_changed\n" + "\n".join(rows), space="study")
    answers = [api.predict("study", at=END // 1000, **{"sensor.phone_area": room}) for room in ("study", "Hall")]
    assert [answer["occupied"] for answer in answers] == [True, False]
    again = api.post("/fit?space=study", content=api.get("/spaces/study/readings.csv").content).json()["upload"]
    assert (again["stored"], again["changed"], again["repeated"]) == (0, 0, 2 * len(STAYS.starts))
