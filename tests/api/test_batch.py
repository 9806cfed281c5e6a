import orjson
import pytest

from occupancy.formats import ReadOptions
from occupancy.readings import HOUR, MINUTE, iso_time, iso_times
from occupancy.spaces.inference import batch
from tests.support.rooms import END, as_csv, room


@pytest.mark.parametrize("explain", [False, True])
def test_encoding_each_answer_once_changes_no_row(office, service, monkeypatch, explain):
    monkeypatch.setattr(batch, "PIECE_ROWS", 700)
    office.post("/labels?space=office", json=[{"start": iso_time(END - 40 * HOUR), "end": iso_time(END), "count": 2}])
    office.fit(b"")
    readings = {name: series.between(END - 48 * HOUR, END) for name, series in room().readings.items()}
    answered = batch.predict_upload(service, "office", as_csv(readings), ReadOptions(), None, explain)
    plain = [
        row | {"space": "office", "at": at, "model_version": answered.version}
        for row, at in zip(answered.answers.rows(), iso_times(answered.times), strict=True)
    ]
    assert len(plain) > 2 * batch.PIECE_ROWS
    assert orjson.loads(b"".join(answered.json()))["predictions"] == plain


def test_rows_with_unreadable_times_keep_their_places_across_pieces(office, monkeypatch):
    monkeypatch.setattr(batch, "PIECE_ROWS", 4)
    times = [None if row in (5, 8, 9, 10, 11) else iso_time(END + row * MINUTE) for row in range(60)]
    body = "timestamp,motion\n" + "".join(f"{at or 'soon'},on\n" for at in times)
    rows = office.post("/predict?space=office", content=body).json()["predictions"]
    assert [row["at"] for row in rows] == times
    assert [row["occupied"] is None for row in rows] == [at is None for at in times]


def test_a_file_in_another_unit_leaves_the_stored_readings_in_theirs(office):
    co2 = room().readings["co2"].between(END - 96 * HOUR, END - 48 * HOUR).take(slice(None, None, 7))

    def answers(unit, scale):
        rows = zip(iso_times(co2.times + 1), (co2.values * scale).tolist(), strict=True)
        body = "timestamp,sensor,value,unit\n" + "".join(f"{at},co2,{value},{unit}\n" for at, value in rows)
        return [row["probability"] for row in office.post("/predict?space=office", content=body).json()["predictions"]]

    assert answers("ppb", 1000) == pytest.approx(answers("ppm", 1), abs=0.002)
