import pytest

from occupancy.readings import iso_time
from tests.support.rooms import END, as_csv, room


def bed(second):
    return f"timestamp,sensor,value,device_class\n{iso_time(END + second * 1000)},bed,on,occupancy\n"


@pytest.mark.parametrize("route", ["/fit", "/readings"])
def test_a_hubs_device_class_does_not_turn_the_truth_into_a_sensor(api, route):
    api.post("/fit?label=bed", content=bed(0))
    assert api.post(route, content=bed(1)).json()["upload"]["stored"] == 1
    assert api.get("/spaces/default").json()["sensors"][0]["kind"] == "label"


@pytest.mark.parametrize("column", ["Label", "GroundTruth", "ground-truth", "occupancy_label"])
def test_a_column_of_truth_that_is_not_declared_is_no_sensor(api, column):
    office, name = room(), column.lower()
    job = api.fit(as_csv(office.readings | {column: office.truth}))
    assert f"label={name}" in job["upload"]["notes"][-1]
    assert api.predict(motion="on", **{column: 0})["ignored"] == [name]


def test_a_label_printer_is_a_sensor(api):
    report = api.post("/fit", content=f"timestamp,label_printer_power\n{iso_time(END)},12\n").json()["upload"]
    assert (report["sensors"][0]["kind"], report["notes"]) == ("power", [])
