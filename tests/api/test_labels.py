import pytest

from occupancy.readings import DAY, HOUR, iso_time
from occupancy.spaces import teaching
from tests.support.rooms import END, room

AT = iso_time(END - 30 * HOUR)


@pytest.mark.both_databases
def test_answers_to_its_questions_teach_it_to_count(office):
    truth = room().truth
    people = dict(zip(map(iso_time, truth.times.tolist()), truth.values.tolist(), strict=True))
    asked = [question["at"] for question in office.get("/spaces/office/questions").json()["questions"]]
    assert len(set(asked)) == 20
    assert office.predict(motion="on", co2=950)["count"] is None
    answers = [{"at": at, "count": people[at[:17] + "00Z"]} for at in asked]
    assert office.post("/labels?space=office", json=answers).status_code == 200
    assert office.fit()["promoted"]
    assert office.predict(motion="on", co2=950, desk_power=62)["count"] == pytest.approx(1, abs=0.5)


def test_a_second_answer_replaces_the_first_and_can_be_undone(office):
    for occupied in (True, False):
        [label] = office.post("/labels?space=office", json={"at": AT, "occupied": occupied}).json()["labels"]
    assert office.get("/spaces/office/labels").json()["labels"] == [label]
    assert label["occupied"] is False
    assert office.delete(f"/spaces/office/labels/{label['id']}").status_code == 204
    assert office.get("/spaces/office/labels").json()["labels"] == []


@pytest.mark.parametrize(
    ("label", "cause"),
    [
        ({"at": iso_time(END + 3 * DAY), "occupied": True}, "from any stored reading"),
        ({"at": AT}, "occupied"),
        *(({"at": date, "occupied": True}, "add a time of day") for date in (AT[:10], "20260214", "14 Feb 2026")),
        ({"start": iso_time(END - 366 * DAY), "end": AT, "occupied": True}, "Check its years"),
        ({"at": AT, "occupied": False, "count": 2}, "contradict"),
        ({"start": AT, "occupied": True}, "both start and end"),
        ({"start": iso_time(END), "end": AT, "occupied": True}, "after its end"),
    ],
)
def test_one_bad_label_refuses_them_all(office, label, cause):
    answer = office.post("/labels?space=office", json=[{"at": AT, "occupied": True}, label])
    assert answer.status_code == 422
    assert cause in answer.json()["detail"]
    assert office.get("/spaces/office/labels").json()["labels"] == []


@pytest.mark.parametrize("option", [{}, {"label": "occupied"}])
@pytest.mark.parametrize("sheet", [f"At,Occupied\n{AT},yes\n", f"From;To;Occupied;Count\n{AT};{AT};yes;2\n"])
def test_a_sheet_of_answers_is_labels_and_no_sensor(api, sheet, option):
    report = api.post("/fit", params=option, content=sheet).json()["upload"]
    assert (report["labels"], report["sensors"]) == (1, [])
    [label] = api.get("/spaces/default/labels").json()["labels"]
    assert (label["start"], label["end"], label["occupied"]) == (AT, AT, True)


@pytest.mark.parametrize("column", ["occupied", "occupancy", "room_occupancy_count"])
def test_a_column_that_may_be_the_truth_is_said_to_be_a_sensor(api, column):
    report = api.post("/fit", content=f"timestamp,co2,{column}\n{AT},800,1\n").json()["upload"]
    assert f"label={column}" in report["notes"][-1]


def test_within_one_request_too_the_later_statement_holds(office):
    day, hour = ({"start": AT, "end": iso_time(END - hours * HOUR)} for hours in (6, 29))
    said = [day | {"occupied": True}, hour | {"occupied": True}, day | {"occupied": False}]
    office.post("/labels?space=office", json=said)
    assert [label["occupied"] for label in office.get("/spaces/office/labels").json()["labels"]] == [True, False]


def test_a_sheet_is_checked_for_mistyped_dates(office):
    year_before, long_ago = iso_time(END - 366 * DAY), iso_time(END - 730 * DAY)
    sheet = f"start,end,occupied\n{AT},{AT},yes\n{year_before},{AT},no\n{long_ago},{long_ago},no\n"
    report = office.post("/fit?space=office", content=sheet).json()["upload"]
    assert (report["labels"], [skip["reason"] for skip in report["skipped"]]) == (2, ["the label lasts over 300 days"])
    assert f"1 here, the first at {long_ago}" in report["notes"][-1]
    assert [label["start"] for label in office.get("/spaces/office/labels").json()["labels"]] == [AT, long_ago]
    assert office.post("/fit?space=office", content=f"start,end,occupied\n{year_before},{AT},no\n").status_code == 422


@pytest.mark.both_databases
def test_labels_are_limited_in_a_request_and_in_a_space(office, monkeypatch):
    answer = office.post("/labels?space=office", json=[{"at": AT, "occupied": True}] * 10_001)
    assert (answer.status_code, "10,000" in answer.json()["detail"]) == (413, True)
    monkeypatch.setattr(teaching, "MAX_LABELS", 3)
    moments = [iso_time(END - hours * HOUR) for hours in range(4)]
    for _ in range(2):  # the same again takes no more room
        assert office.post("/labels?space=office", json=[{"at": at, "count": 1} for at in moments[:3]]).is_success
    assert office.post("/labels?space=office", json={"at": moments[3], "count": 1}).status_code == 413
    assert office.post("/fit?space=office", content=f"at,occupied\n{moments[3]},yes\n").status_code == 413
    assert len(office.get("/spaces/office/labels").json()["labels"]) == 3


def test_local_times_are_read_in_the_zone_that_is_given(office):
    answer = office.post("/labels?space=office&timezone=Europe/Berlin", json={"at": "2026-02-12 11:00", "count": 1})
    assert answer.json()["labels"][0]["start"] == "2026-02-12T10:00:00Z"


@pytest.mark.parametrize("at", ["12 Feb 2026 11:00", "Feb 12, 2026 11:00 AM", "20260212T110000Z", "1770894000"])
def test_a_time_of_day_may_be_written_in_any_way(office, at):
    answer = office.post("/labels?space=office", json={"at": at, "count": 1})
    assert answer.json()["labels"][0]["start"] == "2026-02-12T11:00:00Z"


def test_a_download_of_labels_keeps_to_its_period(office):
    office.post("/labels?space=office", json=[{"at": at, "count": 1} for at in (AT, iso_time(END - HOUR))])
    assert office.get("/spaces/office/labels.csv", params={"end": AT}).text.splitlines()[1:] == [f"{AT},{AT},true,1"]
