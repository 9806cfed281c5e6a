"""What a request holds in memory must not grow with the space's history."""

import os
import sys
import tracemalloc
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from occupancy.readings import DAY, HOUR, MINUTE, Series, iso_time
from occupancy.readings.times import EARLIEST, LATEST
from occupancy.spaces.ingest.recording import record_readings
from occupancy.spaces.transfer import downloads
from occupancy.spaces.transfer.exporting import export_space
from occupancy.store import chunks
from tests.support.processes import Server
from tests.support.rooms import END, as_csv, room
from tests.support.waiting import eventually

START = END - 5 * 365 * DAY


@pytest.fixture
def years(office):
    """Five years of CO2 by the minute, which take 40 MiB as numbers."""
    times = np.arange(START, END - 8 * DAY, MINUTE)
    record_readings(office.service, "office", {"co2": Series.of(times, 420 + times // MINUTE % 700)})
    return office


@contextmanager
def within_mebibytes(limit):
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] / 2**20 < limit
    finally:
        tracemalloc.stop()


def test_downloads_and_exports_take_a_page_at_a_time(years):
    with within_mebibytes(20):
        assert all(islice(downloads.download_readings(years.service, "office", EARLIEST, LATEST), 5))
    with within_mebibytes(35):
        assert all(islice(downloads.download_predictions(years.service, "office", EARLIEST, LATEST, None), 5))
    with within_mebibytes(30):
        exported = b"".join(export_space(years.service, "office"))
    assert years.post("/spaces/copy/import", content=exported).status_code == 201
    for start in (START, START + 182 * DAY, END - 9 * DAY):  # the second lies across two of the export's pieces
        period = {"start": iso_time(start), "end": iso_time(start + 2 * DAY)}
        copy, original = (years.get(f"/spaces/{name}/readings.csv", params=period).text for name in ("copy", "office"))
        assert copy == original


def test_rows_and_labels_that_lie_years_apart_cost_what_their_days_cost(years):
    moments = [iso_time(START + DAY), iso_time(END - DAY)]
    with within_mebibytes(10):
        batch = years.post("/predict?space=office", json=[{"timestamp": at, "motion": "off"} for at in moments])
        assert years.post("/labels?space=office", json=[{"at": at, "occupied": False} for at in moments]).is_success
    alone = [years.predict(at=at, motion="off")["probability"] for at in moments]
    assert [row["probability"] for row in batch.json()["predictions"]] == pytest.approx(alone, abs=2e-4)


@pytest.mark.both_databases
@pytest.mark.parametrize("period", [{}, {"start": iso_time(END - 4 * DAY), "end": iso_time(END - DAY)}], ids=len)
def test_pages_join_without_a_seam(api, monkeypatch, period):
    monkeypatch.setattr(chunks, "CHUNK_READINGS", 300)
    api.fit(as_csv(room().readings))
    api.post("/readings?space=office", json={"timestamp": iso_time(END + MINUTE), "co2": 500})
    paths = ["/spaces/office/readings.csv", "/spaces/office/predictions.csv"]
    whole = [api.get(path, params=period).text for path in paths]
    monkeypatch.setattr(chunks, "PAGE_CHUNKS", 1)
    assert [api.get(path, params=period).text for path in paths] == whole


CHANGES = {
    "renamed": lambda api: api.patch("/spaces/office/sensors/motion", json={"name": "pir"}),
    "merged": lambda api: api.patch("/spaces/office/sensors/motion_2", json={"name": "motion"}),
    "another unit": lambda api: api.post("/readings?space=office", json={"co2 (ppb)": 500_000}),
    "deleted": lambda api: api.delete("/spaces/office"),
}


@pytest.mark.both_databases
@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize(("file", "options"), [("readings", []), ("predictions", [None])])
def test_a_download_holds_what_was_there_when_it_was_asked_for(api, change, file, options):
    api.fit(as_csv(room().readings))
    live = {"timestamp": iso_time(END + MINUTE), "co2": 500, "motion_2": "on"}
    api.post("/readings?space=office", json=live).raise_for_status()
    whole = api.get(f"/spaces/office/{file}.csv").content
    pieces = getattr(downloads, f"download_{file}")(api.service, "office", EARLIEST, LATEST, *options)
    CHANGES[change](api).raise_for_status()
    assert b"".join(pieces) == whole


@pytest.mark.skipif(sys.platform != "linux", reason="counts open files in /proc")
def test_a_download_that_is_abandoned_gives_its_copy_back(tmp_path):
    def nameless_files():
        return sum(os.path.realpath(file).endswith("(deleted)") for file in descriptors.iterdir())

    times = np.arange(START, START + 500 * DAY, MINUTE)  # noise does not pack, so the copy needs a file
    history = as_csv({"noise": Series.of(times, np.random.default_rng(0).random(len(times)))})
    with Server(tmp_path, "--no-worker") as server:
        server.http.post("/readings?space=office", content=history).raise_for_status()
        descriptors = Path(f"/proc/{server.process.pid}/fd")
        before = nameless_files()
        with server.http.stream("GET", "/spaces/office/readings.csv"):
            assert nameless_files() == before + 1
        eventually(lambda: nameless_files() == before, 30)


def test_a_period_downloads_as_that_part_of_the_whole(api, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_READINGS", 50)
    api.fit(as_csv(room().readings))
    period = {"start": iso_time(END - 3 * DAY), "end": iso_time(END - 2 * DAY)}
    whole, part = (api.get("/spaces/office/predictions.csv", params=params).text for params in ({}, period))
    rows = part.partition("\n")[2]
    assert rows.count("\n") > 100
    assert rows in whole


def test_the_chart_of_a_whole_history_holds_one_sensor_at_a_time(office):
    times = np.arange(END - 730 * DAY, END - 8 * DAY, 2 * MINUTE)  # 8 MiB a sensor
    names = [*room().readings, *(f"meter_{number}" for number in range(8))]
    record_readings(office.service, "office", {name: Series.of(times, times // HOUR % 2) for name in names})
    with within_mebibytes(60):
        chart = office.get("/spaces/office/timeline?motion_timeout=true").json()
    assert all(None not in band["occupied"][:-10] for band in chart["bands"])
    assert (len(chart["traces"]), len(chart["bands"])) == (len(names), 2)
