"""A remembered shape gives exactly what the table reader would have."""

import json
import random

from occupancy.errors import InvalidInputError
from occupancy.formats import points, records, shapes
from tests.formats.reading import contents, read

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


def test_any_update_is_read_alike_with_and_without_its_shape(monkeypatch):
    rng, taken = random.Random(0), []
    choices = [{}, {"default_time": 7, "latest": 2 * 10**12}, {"default_time": 9, "sensor": "s", "decimal": "comma"}]
    cases = [(update(rng), rng.choice(choices)) for _ in range(2000)]

    def watched(*arguments, **named):
        taken.append(shapes.read_by_shape(*arguments, **named))
        return taken[-1]

    outcomes = []
    for reader in (watched, lambda *_, **__: None):
        monkeypatch.setattr(records, "read_by_shape", reader)
        monkeypatch.setattr(points, "read_by_shape", reader)
        outcomes.append([outcome(*case) for case in cases])
    for case, remembered, fresh in zip(cases, *outcomes, strict=True):
        assert remembered == fresh, case
    assert sum(upload is not None for upload in taken) > 300


def test_new_numbers_and_times_do_not_make_a_new_shape():
    read('{"time": 1773511500, "co2": 612, "motion": "on"}')
    misses = shapes._answer.cache_info().misses
    upload = read('{"time": "2026-03-14T18:06:00Z", "co2": "640.5", "motion": "on"}')
    assert (upload.readings["co2"].values[0], shapes._answer.cache_info().misses) == (640.5, misses)
