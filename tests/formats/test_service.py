"""The formats as a user meets them: through the routes."""

import gzip
import math

import pytest

from occupancy.readings import DAY, iso_time
from tests.formats.writers import WRITERS
from tests.support.rooms import END, room

ROWS = f"timestamp,co2,motion\n{iso_time(END - 2000)},612,on\n{iso_time(END - 1000)},640,off\n".encode()
SENT_AS = [
    {"content": ROWS, "headers": {"Content-Type": "application/octet-stream"}},
    {"content": ROWS, "headers": {"Content-Type": "application/x-www-form-urlencoded"}},
    {"content": gzip.compress(ROWS), "headers": {"Content-Type": "text/csv", "Content-Encoding": "gzip"}},
    {"content": gzip.compress(ROWS)},
    {"files": {"file": ("history.csv", ROWS)}},
    {"files": {"upload": ("history.csv.gz", gzip.compress(ROWS))}},
]


def test_the_same_data_in_any_form_gives_the_same_model(api):
    history = {
        f"sensor.{name}": {
            at: "unavailable" if math.isnan(value) else round(value, 2)
            for at, value in zip(series.times.tolist(), series.values.tolist(), strict=True)
        }
        for name, series in room(days=4).readings.items()
    }
    models = {}
    for form, write in WRITERS.items():
        job = api.fit(write(history), space=form)
        assert job["status"] == "succeeded", job
        models[form] = api.get(f"/spaces/{form}/models/1").json()["components"]
    assert len(models["wide csv"]) > 1
    assert [form for form, model in models.items() if model != models["wide csv"]] == []


def test_each_route_takes_a_body_however_it_is_sent(office):
    for number, sent in enumerate(SENT_AS):
        assert office.post(f"/fit?space=fit{number}", **sent).json()["upload"]["stored"] == 4
        assert office.post(f"/readings?space=live{number}", **sent).json()["upload"]["stored"] == 4
    first, *others = (office.post("/predict?space=office", **sent).json()["predictions"] for sent in SENT_AS)
    assert len(first) == 2
    assert all(other == first for other in others)


def test_a_row_that_cannot_be_read_keeps_its_place_in_a_batch(office):
    body = ROWS.replace(b"612", b"612,5") + f"{iso_time(END)},650,on\n".encode()
    predictions = office.post("/predict?space=office", content=body).json()["predictions"]
    assert [row["occupied"] is None for row in predictions] == [True, False, False]


@pytest.mark.parametrize("route", ["/fit", "/readings"])
def test_a_time_far_ahead_is_skipped_and_reported(api, route):
    report = api.post(route, content=ROWS + b"2099-01-01T00:00:00Z,700,on\n").json()["upload"]
    assert (report["stored"], report["sensors"][0]["last"]) == (4, iso_time(END - 1000))
    assert ["future" in skip["reason"] for skip in report["skipped"]] == [True]


def test_a_sparse_decade_gives_a_prediction_for_each_row_and_no_more(api):
    rows = [f"{END - days * DAY},{500 + days % 7 * 90},{days % 2}\n" for days in range(3650, 0, -5)]
    assert api.fit("time,co2,motion\n" + "".join(rows))["status"] == "succeeded"
    assert len(api.get("/spaces/office/predictions.csv").text.splitlines()) == len(rows) + 1
