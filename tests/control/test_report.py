import numpy as np
import pytest

from occupancy.readings import DAY, MINUTE, Series, iso_time
from occupancy.spaces.review.grading import grade
from tests.homes.flat import history, run
from tests.support.rooms import END, as_csv, room


def test_a_grade_counts_each_kind_of_mistake():
    truth = np.array([0, 1, 1, 1, 1, 0, 0, 0, 0, np.nan, 0.25, 1, 0, 1])
    on = np.array([0, 1, 0, 0, 1, 1, 1, 1, 0, 1, 1, 1, 1, 1], bool)
    graded = grade(on, truth)
    assert (graded.false_offs, graded.off_occupied, graded.on_empty) == (1, 2, 4.75)
    assert (graded.clearing.tolist(), graded.days) == ([3, 1], 13 / 1440)


def test_a_home_adds_up_its_rooms_beside_the_timeouts(api):
    api.fit(history(), "flat", timezone=run().timezone)
    home = api.get("/spaces/flat/report").json()
    assert [method["timeout_minutes"] for method in home["methods"]] == [None, 2, 5, 15, 30]
    assert (home["estimate"], len(home["rooms"]), round(home["days"])) == (True, 5, 5)
    for index, method in enumerate(home["methods"]):
        parts = [room["methods"][index]["error_minutes_per_day"] for room in home["rooms"]]
        assert method["error_minutes_per_day"] == pytest.approx(sum(parts), abs=0.5)
    on_empty = [method["minutes_on_empty_per_day"] for method in home["methods"][1:]]
    assert on_empty == sorted(set(on_empty))
    alone = api.get(f"/spaces/{home['rooms'][0]['space']}/report").json()
    assert alone == home["rooms"][0] | {"rooms": []}


def test_labels_can_show_that_a_timeout_is_better(api):
    motion = room().readings["motion"]
    api.fit(as_csv({"motion": motion}))
    minutes = np.arange(motion.times[0], END, MINUTE)
    moved = motion.times[motion.values > 0]
    lately = moved.searchsorted(minutes, "right") > moved.searchsorted(minutes - 3 * MINUTE)
    still_on = motion.values[motion.times.searchsorted(minutes, "right") - 1] > 0
    api.post("/fit?space=office&label=truth", content=as_csv({"truth": Series.of(minutes, lately | still_on)}))
    report = api.get("/spaces/office/report").json()
    assert [method["timeout_minutes"] for method in report["methods"] if method["rank"] == 1] == [2]
    assert "the timeout would have done better" in report["summary"]


def test_a_report_says_why_there_is_none(api):
    api.fit(as_csv({"co2": room().readings["co2"]}))
    assert "no motion sensor" in api.get("/spaces/office/report").json()["summary"]
    later = api.get("/spaces/office/report", params={"start": iso_time(END + DAY)})
    assert (later.status_code, "holds no readings" in later.json()["detail"]) == (422, True)
    api.post("/fit?space=rows", content="a,b\n1,2\n")
    assert api.get("/spaces/rows/report").status_code == 409
