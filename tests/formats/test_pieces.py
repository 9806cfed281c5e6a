"""A file that is read in pieces gives what it gives when read whole."""

import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from occupancy.errors import InvalidInputError
from occupancy.readings import DAY, HOUR, MINUTE, iso_time
from tests.formats.reading import contents, ms, read, times, values
from tests.formats.writers import WRITERS, lines

START = ms("2026-10-24T20:00Z")  # Europe's clocks go back five hours later
MOMENTS = range(START, START + 10 * HOUR, 2 * MINUTE)


def local(at, pattern="%Y-%m-%d %H:%M"):
    return datetime.fromtimestamp(at / 1000, UTC).astimezone(ZoneInfo("Europe/Berlin")).strftime(pattern)


@pytest.mark.parametrize("form", WRITERS)
def test_each_format(form, small_pieces):
    data = {
        "sensor.co2": {at: 400 + at % 977 / 4 for at in MOMENTS},
        "binary_sensor.door": {at + 7: ("on", "off", "unavailable")[at // MINUTE % 3] for at in MOMENTS[::-2]},
    }
    whole = read(body := WRITERS[form](data))
    small_pieces()
    pieces = read(body)
    assert len(values(whole)["sensor.co2"]) == len(MOMENTS)
    assert (contents(pieces.readings), pieces.notes) == (contents(whole.readings), whole.notes)
    assert (pieces.row_times.tolist(), pieces.rows) == (whole.row_times.tolist(), whole.rows)


@pytest.mark.parametrize("direction", [1, -1])
def test_a_repeated_hour_may_span_pieces(direction, small_pieces):
    small_pieces()
    rows = [(local(at), 1, 2 if at == START + 320 * MINUTE else "") for at in MOMENTS][::direction]
    upload = read(lines([("time", "a", "rare"), *rows]), timezone="Europe/Berlin")
    assert times(upload, "a") == upload.row_times.tolist()[::direction] == list(MOMENTS)
    assert times(upload, "rare") == [START + 320 * MINUTE]


def test_the_last_rows_can_settle_the_dates_and_numbers_of_the_first(small_pieces):
    small_pieces()
    rows = [(f"03/04/2026 {minute // 60}:{minute % 60:02}", "1,234") for minute in range(500)]
    upload = read(lines([("time", "a"), *rows, ("03/13/2026 0:00", "2.5")], ";"))
    assert (times(upload, "a")[0], values(upload)["a"][0]) == (ms("2026-03-04T00:00Z"), 1234)
    with pytest.raises(InvalidInputError, match="date order"):
        read(lines([("time", "a"), *rows], ";"))


def test_an_encoding_may_show_only_late_in_the_file(small_pieces):
    small_pieces()
    rows = [(iso_time(at), name, 1) for name in ("hall", "küche (°C)") for at in MOMENTS]
    assert set(read(lines([("time", "sensor", "value"), *rows]).encode("cp1252")).readings) == {"hall", "küche"}


def test_a_second_device_may_start_only_late_in_the_file(small_pieces):
    small_pieces()
    rows = [(at, device, device) for device in (12, 24) for at in MOMENTS]
    assert set(read(lines([("time", "id", "co2"), *rows])).readings) == {"12_co2", "24_co2"}


def test_a_minimal_history_names_its_entity_only_in_the_first_piece(small_pieces):
    small_pieces()
    history = [[{"state": "1", "last_changed": iso_time(at)} for at in MOMENTS] for _ in "ab"]
    for states, name in zip(history, "ab", strict=True):
        states[0] |= {"entity_id": f"sensor.{name}", "attributes": {"unit_of_measurement": "W"}}
    upload = read(json.dumps(history))
    assert {name: (len(x), x.unit) for name, x in upload.readings.items()} == dict.fromkeys(
        ("sensor.a", "sensor.b"), (len(MOMENTS), "W")
    )


def test_rows_keep_their_numbers_and_units_their_times(small_pieces):
    small_pieces()
    rows = [(at, "1 W" if at < START + DAY // 4 else "1 kW") for at in MOMENTS]
    upload = read(lines([("time", "a"), *rows, (START + DAY, "?!")]))
    assert upload.readings["a"].units == ((START, "W"), (START + DAY // 4, "kW"))
    assert upload.skipped[0].example.startswith(f"row {len(rows) + 2},")


def test_a_long_openhab_item_is_never_parsed_whole(small_pieces, monkeypatch):
    small_pieces()
    monkeypatch.delattr("occupancy.formats.json_text.parse")
    data = [{"time": at, "state": state} for at in MOMENTS for state in ("1", "2")]
    upload = read(json.dumps({"name": "CO2", "datapoints": "600", "unit": "ppm", "data": data}))
    assert (values(upload), upload.readings["co2"].unit, upload.skipped) == ({"co2": [2] * len(MOMENTS)}, "ppm", [])
