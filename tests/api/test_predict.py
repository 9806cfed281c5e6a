import numpy as np
import pytest

from occupancy.readings import DAY, HOUR, MINUTE, iso_time
from occupancy.spaces.ingest import recording
from occupancy.spaces.service import Service
from tests.support.api import Api
from tests.support.rooms import END, as_csv, room

BUSY = {"motion": "on", "co2": 950, "illuminance": 400, "desk_power": 62}
QUIET = {"motion": "off", "co2": 425, "illuminance": 0, "desk_power": 2}


def table(start, minutes, step=5):
    """Rows of the days after the fitted week, each with every sensor's value."""
    readings = room(days=2, end=END + 2 * DAY).readings
    for at in range(start, start + minutes * MINUTE, step * MINUTE):
        held = {name: s.values[np.searchsorted(s.times, at, "right") - 1] for name, s in readings.items()}
        yield {"timestamp": iso_time(at)} | {n: "unavailable" if np.isnan(v) else v for n, v in held.items()}


def test_readings_in_the_query_decide(office):
    busy, quiet = office.predict(**BUSY), office.predict(**QUIET)
    assert (busy["occupied"], quiet["occupied"], quiet["level"]) == (True, False, "empty")
    assert busy["probability"] > 0.5 > quiet["probability"]
    assert office.get("/spaces/office").json()["readings"] == sum(map(len, room().readings.values()))


@pytest.mark.parametrize(
    "readings", [{}, dict.fromkeys(BUSY, "unknown"), {"co3": 900}], ids=["stale", "unknown", "typo"]
)
def test_missing_never_reads_as_empty(office, readings):
    answer = office.predict(**readings)
    assert (answer["occupied"], answer["probability"]) == (None, None)
    assert answer["reason"]


def test_stored_readings_do_not_answer_for_misspelt_ones(office):
    office.post("/readings?space=office", json=QUIET)
    assert office.predict()["occupied"] is False
    batch = office.post("/predict?space=office", json={"timestamp": iso_time(END), "motoin": "on"}).json()
    for answer in (office.predict(motoin="on"), batch | batch["predictions"][0]):
        assert (answer["occupied"], answer["ignored"]) == (None, ["motoin"])
        assert "motion" in answer["reason"]
    assert office.predict(motion="on", c02=900)["occupied"] is True


def test_a_dead_sensor_is_named_and_the_rest_answer(office):
    answer = office.predict(**BUSY | {"co2": "unavailable"})
    assert (answer["occupied"], answer["missing"]) == (True, ["co2"])


def test_names_and_units_may_be_written_another_way(office):
    at = iso_time(END + 9 * DAY)
    plain = office.predict(at=at, co2=600, desk_power=62)
    assert office.predict(at=at, **{"CO₂": "600 ppm", "Desk Power": "0.062 kW"}) == plain


@pytest.mark.parametrize(
    ("query", "status", "cause"),
    [
        ("space=attic", 404, "attic"),
        ("space=office&version=9", 404, "version 9"),
        ("space=office&version=new", 422, "version"),
        ("space=office&co2=lots", 422, "co2"),
        ("space=office&at=teatime", 422, "teatime"),
    ],
)
def test_a_bad_question_names_its_cause(office, query, status, cause):
    answer = office.get(f"/predict?{query}")
    assert answer.status_code == status
    assert cause in answer.json()["detail"]


def test_a_plus_that_arrived_as_a_space_is_an_offset(office):
    assert office.get("/predict?space=office&at=2026-02-12T11:00:00+01:00").json()["at"] == "2026-02-12T10:00:00Z"


def test_explanations_come_on_request(office):
    assert "explanation" not in office.predict(**BUSY)
    pushes = {push["sensor"]: push["push"] for push in office.predict(**BUSY, explain="true")["explanation"]}
    assert pushes["motion"] > 0


def test_a_batch_keeps_its_order_and_ignores_later_rows(office):
    rows = list(table(END + 6 * HOUR, 600))

    def predict(batch):
        return office.post("/predict?space=office", json=batch).json()["predictions"]

    whole = predict(rows)
    assert [row["at"] for row in whole] == [row["timestamp"] for row in rows]
    assert predict(rows[:50]) == whole[:50]
    assert predict(rows[::-1]) == whole[::-1]
    assert predict([*rows[:2], {"timestamp": "never", "co2": 500}])[2]["occupied"] is None


@pytest.mark.both_databases
def test_a_stream_with_a_restart_midway_equals_the_batch(office, monkeypatch):
    monkeypatch.setattr(recording, "MAX_JOURNAL_ENTRIES", 25)
    rows = list(table(END + 6 * HOUR, 720))
    batch = office.post("/predict?space=office", json=rows).json()["predictions"]

    def stream(api, part):
        for row in part:
            assert api.post("/readings?space=office", json=row).json()["upload"]["stored"] == 4
            yield api.predict(at=row["timestamp"])

    streamed = list(stream(office, rows[:70]))
    restarted = Service(office.service.settings)
    with Api(restarted) as api:
        streamed += stream(api, rows[70:])
    restarted.close()
    assert {row["occupied"] for row in batch} == {True, False}
    assert [row["occupied"] for row in streamed] == [row["occupied"] for row in batch]
    assert [row["probability"] for row in streamed] == pytest.approx([row["probability"] for row in batch], abs=2e-4)
    # The first process took none of the later readings, and still knows them.
    assert office.predict(at=rows[-1]["timestamp"]) == streamed[-1]
    assert office.predict(at=rows[40]["timestamp"]) == streamed[40]


def test_an_earlier_version_answers_when_asked(office):
    first = office.predict(**BUSY, at=iso_time(END))
    office.fit(as_csv(room(days=2, end=END + 2 * DAY).readings, END))
    assert office.predict(**BUSY)["model_version"] == 2
    assert office.predict(**BUSY, at=iso_time(END), version=1) == first
