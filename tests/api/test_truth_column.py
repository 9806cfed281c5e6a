import pytest

from app.readings import iso_time
from tests.support.rooms import END


def bed(second):
    return f"timestamp,sensor,value,device_class\n{iso_time(END + second * 1000)},bed,on,occupancy\n"


@pytest.mark.parametrize("route", ["/fit", "/readings"])
def test_a_hubs_device_class_does_not_turn_the_truth_into_a_sensor(api, route):
    api.post("/fit?label=bed", content=bed(0))
    assert api.post(route, content=bed(1)).json()["upload"]["stored"] == 1
    assert api.get("/spaces/default").json()["sensors"][0]["kind"] == "label"
