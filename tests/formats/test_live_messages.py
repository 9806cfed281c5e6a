"""The plain parse of a live message gives exactly what the table reader would have."""

import json
import random

import pytest

from occupancy.errors import InvalidInputError
from occupancy.formats import points, records
from tests.formats.reading import contents, ms, read, times, values

TIMES = [1773511500, 1773511500123, 1773511500.5, "2026-03-14T18:05:00Z", "2026-03-14T19:05:00.25+01:00", ""]
VALUES = [0, 1, -2.5, 612, "7", "21.5", "1.234", None, True, "on", "21.5 °F", 987654321]
ODD = ["21,5", "1,234", "°C", "Motion", "a b", "null", "person.x", "2026-03-14 18:05", "2099-01-01T00:00:00Z", [1]]
KEYS = "time date sensor entity_id value state unit device_class a B_(ppm) b id device room type start end occupied"


def outcome(body, options):
    try:
        upload = read(body, **options)
    except InvalidInputError as error:
        return str(error)
    return (
        contents(upload.readings),
        upload.format,
        upload.row_times.tolist(),
        upload.rows,
        upload.skipped,
        upload.notes,
    )


def update(rng):
    def cell(key):
        usual = TIMES if key == "time" else ["a", "b", "°C"] if key in ("sensor", "entity_id", "unit") else VALUES
        return rng.choice(usual if rng.random() < 0.8 else TIMES + VALUES + ODD)

    keys = rng.choice([[], ["time", "a"], ["sensor", "value"], ["entity_id", "state", "time"]])
    keys = keys + rng.sample(KEYS.split(), rng.randint(0, 2))
    return json.dumps([{key: cell(key) for key in keys} for _ in range(rng.choice([1, 1, 2]))])


def test_any_update_is_read_alike_by_the_plain_parse_and_as_a_table(monkeypatch):
    rng, taken = random.Random(0), []
    choices = [{}, {"default_time": 7, "latest": 2 * 10**12}, {"default_time": 9, "sensor": "s", "decimal": "comma"}]
    cases = [(update(rng), rng.choice(choices)) for _ in range(2000)]

    read_live = points.read_live

    def watched(*arguments, **named):
        taken.append(read_live(*arguments, **named))
        return taken[-1]

    outcomes = []
    for reader in (watched, lambda *_, **__: None):
        monkeypatch.setattr(records, "read_live", reader)
        monkeypatch.setattr(points, "read_live", reader)
        outcomes.append([outcome(*case) for case in cases])
    for case, plain, fresh in zip(cases, *outcomes, strict=True):
        assert plain == fresh, case
    assert sum(upload is not None for upload in taken) > 200


def test_a_usual_message_never_reaches_the_table_reader(monkeypatch):
    monkeypatch.delattr(records, "read_table")
    upload = read('{"time": "2026-03-14T18:06:00Z", "co2": "640.5 ppm", "motion": "on"}')
    assert values(upload) == {"co2": [640.5], "motion": [1]}


@pytest.mark.parametrize("clock", ["19:05:03", "13:04:20", "23:50:00", "18:05:00"])
@pytest.mark.parametrize("timezone", [None, "Europe/Berlin"])
def test_a_tasmota_message_is_of_now_whatever_zone_its_clock_is_in(clock, timezone):
    now, body = ms("2026-03-14T18:05:00Z"), {"Time": f"2026-03-14T{clock}", "SCD40": {"CarbonDioxide": 612}}
    assert times(read(json.dumps(body), default_time=now, timezone=timezone), "scd40_carbondioxide") == [now]


def test_an_older_tasmota_message_keeps_its_time():
    body, now = '{"Time": "2026-03-14T18:12:00", "a": 1}', ms("2026-03-14T18:05:00Z")
    assert times(read(body, default_time=now, timezone="Europe/Berlin"), "a") == [ms("2026-03-14T17:12:00Z")]
