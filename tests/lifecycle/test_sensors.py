from dataclasses import replace

import pytest

from occupancy.readings import Series, iso_time
from tests.lifecycle.looking import answers, sensors, space, stored, versions
from tests.lifecycle.scenes import bare, day, days, swapped, usual

pytestmark = pytest.mark.both_databases


def rename(api, old, new):
    return api.patch(f"/spaces/office/sensors/{old}", json={"name": new})


def test_a_renamed_sensor_keeps_its_readings_and_the_model_its_answers(settled):
    settled.post("/readings?space=office", json={"timestamp": iso_time(day(14.01)), "motion": "on"})
    before, expected = sensors(settled)["motion"], answers(settled)
    renamed = rename(settled, "motion", "über/tisch").json()
    assert renamed == before | {"name": "über/tisch"}
    under_new_name = {"über/tisch" if name == "motion" else name: series for name, series in usual().items()}
    assert answers(settled) == answers(settled, body=days(under_new_name, 56, 58)) == expected
    at = iso_time(day(40))
    assert settled.predict(at=at, motion="on") == settled.predict(at=at, **{"über/tisch": "on"})


def test_a_kind_that_was_told_from_the_name_outlives_a_rename(api):
    api.fit(days(bare(usual()), 0, 14))
    expected = answers(api)
    rename(api, "motion", "near the door")
    api.fit()
    assert versions(api)[2]["sensors"]["near_the_door"] == "motion"
    assert answers(api) == pytest.approx(expected, abs=0.1)


def test_a_merge_replaces_readings_only_when_told_to(api):
    rows = "timestamp,co2,new_co2\n2026-01-01,500,unavailable\n2026-01-02,600,650\n2026-01-03,unavailable,700\n"
    api.post("/readings?space=office", content=rows)
    assert "different readings at the same time, 1 in all" in rename(api, "co2", "new_co2").json()["detail"]
    api.patch("/spaces/office/sensors/co2", json={"name": "new_co2", "overwrite": True})
    assert [line.split(",")[2] for line in stored(api).splitlines()[1:]] == ["500", "650", "700"]


def test_a_hub_may_go_on_sending_any_former_name(settled):
    count = sensors(settled)["co2"]["readings"]
    rename(settled, "co2", "air")
    rename(settled, "air", "desk_air")
    for number, name in enumerate(("co2", "air", "desk_air")):
        settled.post("/readings?space=office", json={"timestamp": iso_time(day(14.1 + number)), name: 600})
    assert sensors(settled)["desk_air"]["readings"] == count + 3
    assert len(sensors(settled)) == 4


def test_a_rename_can_be_undone(settled):
    before, expected = stored(settled), answers(settled)
    rename(settled, "co2", "air")
    rename(settled, "air", "co2")
    assert (stored(settled), answers(settled)) == (before, expected)


def test_a_successor_can_be_merged_with_the_sensor_that_it_replaced(api):
    readings = swapped(usual(), "co2", "new_co2", 10)
    for name, source in (("office", readings), ("study", usual())):  # both names hint at the same use
        api.fit(days(source, 0, 10), name)
        api.post(f"/readings?space={name}", content=days(source, 10, 14))
    rename(api, "new_co2", "co2")
    assert stored(api) == stored(api, "study")
    assert sorted(answers(api, body=days(readings, 56, 58))) == sorted(answers(api, "study"))


def test_a_merge_converts_units(api):
    celsius = Series.of([day(1), day(2)], [20, 25], ((day(1), "°C"),))
    fahrenheit = replace(Series.of([day(3)], [68]), units=((day(3), "°F"),))
    api.post("/readings?space=office", content=days({"old": celsius, "new": fahrenheit}, 0, 4))
    assert rename(api, "old", "new").json()["unit"] == "°F"
    assert [float(line.split(",")[2]) for line in stored(api).splitlines()[1:]] == pytest.approx([68, 77, 68])


@pytest.mark.parametrize(("target", "cause"), [("illuminance", "is in ppm"), ("motion", "measures co2"), ("", "1 to")])
def test_a_rename_that_would_ruin_a_history_is_refused(settled, target, cause):
    before = stored(settled)
    answer = rename(settled, "co2", target)
    assert answer.is_client_error
    assert cause in answer.json()["detail"]
    assert stored(settled) == before


def test_an_excluded_sensor_is_stored_but_has_no_say(settled):
    before, at = stored(settled), iso_time(day(40))
    settled.patch("/spaces/office/sensors/motion", json={"excluded": True})
    on, off = (settled.predict(at=at, co2=430, motion=state)["probability"] for state in ("on", "off"))
    assert on == off is not None
    assert stored(settled) == before


def test_a_kind_can_be_set_and_taken_back(settled):
    settled.patch("/spaces/office/sensors/motion", json={"kind": "presence"})
    settled.fit()
    assert versions(settled)[2]["sensors"]["motion"] == "presence"
    assert settled.patch("/spaces/office/sensors/motion", json={"kind": None}).json()["kind"] == "motion"


def test_a_deleted_sensor_takes_only_its_own_readings(settled):
    settled.post("/readings?space=office", json={"timestamp": iso_time(day(14.01)), "co2": 500, "motion": "on"})
    before = sensors(settled)
    assert settled.delete("/spaces/office/sensors/co2").status_code == 204
    assert sensors(settled) == {name: sensor for name, sensor in before.items() if name != "co2"}
    assert settled.predict(at=iso_time(day(14.01)))["occupied"] is not None
    assert settled.fit()["promoted"]


def test_columns_of_rows_without_times_can_be_renamed_and_deleted(api):
    rows = "a,b,c\n" + "".join(f"{1 + n % 7},{2 + n % 11},{3 + n % 13}\n" for n in range(300))
    api.fit(rows.encode(), features="raw")
    before = api.predict(a=1, b=2, c=3)["cluster_probability"]
    rename(api, "a", "z")
    assert api.predict(z=1, b=2, c=3)["cluster_probability"] == before
    api.delete("/spaces/office/sensors/b")
    assert api.fit()["promoted"]
    assert (space(api)["readings"], set(versions(api)[2]["sensors"])) == (300, {"z", "c"})


def test_sending_both_columns_again_after_a_merge_changes_nothing(api):
    rows = "timestamp,new_co2,co2\n2026-01-01,unavailable,500\n2026-01-02,650,unavailable\n2026-01-03,700,unavailable\n"
    api.post("/readings?space=office", content=rows)
    rename(api, "co2", "new_co2").raise_for_status()
    merged = stored(api)
    api.post("/readings?space=office", content=rows)
    assert stored(api) == merged


def test_merged_truth_columns_without_times_stay_the_truth(api):
    for column in ("people", "persons"):
        api.post(f"/fit?space=office&label={column}", content=f"co2,{column}\n500,0\n900,1\n").raise_for_status()
    assert rename(api, "persons", "people").json()["kind"] == "label"


@pytest.mark.parametrize("names", [("new_co2", "co2"), ("co2", "new_co2")], ids=" to ".join)
def test_a_merge_with_an_excluded_device_leaves_its_successor_in_use(api, names):
    api.post("/readings?space=office", content="timestamp,sensor,value\n2026-01-01,co2,500\n2026-01-02,new_co2,600\n")
    api.patch("/spaces/office/sensors/co2", json={"excluded": True})
    assert rename(api, *names).json()["excluded"] is False


@pytest.mark.parametrize("route", ["readings", "fit"])
@pytest.mark.parametrize("names", [("new_co2", "co2"), ("co2", "new_co2")], ids=" to ".join)
def test_a_replaced_device_that_is_unavailable_does_not_blank_its_successor(api, names, route):
    def send(sensor, values):
        rows = "".join(f"{iso_time(day(at))},{value}\n" for at, value in values.items())
        return api.post(f"/{route}?space=office", content=f"timestamp,{sensor}\n{rows}").json()["upload"]

    send("co2", {1: 500})
    send("new_co2", {5: 600})
    rename(api, *names).raise_for_status()
    assert send("co2", {6: "unavailable"})["skipped"][0]["example"] == "co2"
    send("co2", {2: "unavailable", 3: 550, 4: "unavailable", 7: "unavailable"})  # until the handover, it counts
    send("new_co2", {8: "unavailable"})
    values = [line.split(",")[2] for line in stored(api).splitlines()[1:]]
    assert values == ["500", "unavailable", "550", "unavailable", "600", "unavailable"]
