import csv
import io
import math
import re

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from occupancy.formats import labels_csv, predictions_csv, readings_csv, vectors_csv
from occupancy.readings import Labels, Series, Vectors, sensor_name
from occupancy.readings.units import unit_name
from tests.formats.reading import contents, read, values
from tests.formats.writers import WRITERS

seeded = settings(
    max_examples=40, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)

moments = st.integers(10**12, 2 * 10**12)
numbers = st.floats(allow_infinity=False)
ODD = [
    "=1+1",
    "-a",
    "@b",
    "'c",
    "a;=b",
    "a,b",
    '"q"',
    "time",
    "value",
    "t_(°c)",
    "null",
    "007",
    "a|b",
    "climate.x",
    "#",
]
odd_names = (st.sampled_from(ODD) | st.text(max_size=12)).map(sensor_name).filter(lambda x: x and x == sensor_name(x))
units = st.sampled_from(["°C", "°F", "ppm", "%", "=x", "none", "a,b", "things"]).map(unit_name)


@st.composite
def any_series(draw):
    at = sorted(draw(st.sets(moments, min_size=1, max_size=6)))
    spans = tuple((time, draw(units)) for time in at[: draw(st.integers(0, 3))])
    return Series.of(at, [draw(numbers) for _ in at], spans, draw(st.sampled_from([None, "label", "motion", "+x"])))


def runs_in_a_spreadsheet(body):
    rows = (row for mark in ",;" for row in csv.reader(io.StringIO(body.decode("utf-8-sig")), delimiter=mark))
    return any(re.match(r"[=+@]|-(?!([\d.e+,-]|NaN)+$)", cell) for row in rows for cell in row)


@seeded
@given(st.dictionaries(odd_names, any_series(), min_size=1, max_size=4))
def test_downloaded_readings_are_safe_and_read_back_whole(readings):
    body = b"".join(readings_csv(readings))
    assert not runs_in_a_spreadsheet(body)
    assert contents(read(body, timezone="Asia/Tokyo").readings) == contents(readings)


@seeded
@given(st.lists(odd_names, min_size=1, max_size=4, unique=True), st.data())
def test_downloaded_vectors_are_safe_and_read_back_whole(names, data):
    rows = np.array(data.draw(st.lists(st.tuples(*[numbers] * len(names)), min_size=1, max_size=5)))
    vectors = Vectors(tuple(names), rows, data.draw(st.dictionaries(st.sampled_from(names), units)))
    body = b"".join(vectors_csv(vectors))
    again = read(body).vectors
    assert not runs_in_a_spreadsheet(body)
    assert (again.names, again.units) == (vectors.names, vectors.units)
    np.testing.assert_array_equal(again.rows, rows)


@seeded
@given(
    st.lists(st.tuples(moments, st.integers(0, 10**7), st.booleans(), st.sampled_from([math.nan, 1, 3])), min_size=1)
)
def test_downloaded_labels_read_back_in_their_order(rows):
    starts, lengths, occupied, counts = zip(*rows, strict=True)
    labels = Labels.of(starts, np.add(starts, lengths), occupied, np.multiply(counts, occupied))
    upload = read(b"".join(labels_csv(labels)))
    assert upload.readings == {}
    for field in ("starts", "ends", "occupied", "counts"):
        np.testing.assert_array_equal(getattr(upload.labels, field), getattr(labels, field))


def test_downloaded_predictions_read_back_as_predictions():
    answered = {"occupied": True, "probability": 0.125, "level": "low", "cluster": 4, "cluster_probability": 1.0}
    rows = [{"reason": "No data, yet"}, {"missing": ["=a", "b"]} | answered]
    body = b"".join(predictions_csv([(np.array([10**12, 10**12 + 1]), rows, [1, 0])]))
    upload = read(body)
    assert not runs_in_a_spreadsheet(body)
    assert values(upload) == {f"prediction.{key}": [value, None] for key, value in (answered | {"level": 1}).items()}
    assert {series.device_class for series in upload.readings.values()} == {"prediction"}


cells = st.sampled_from(["on", "off", "unavailable"]) | st.integers(-(10**6), 10**6).map(
    lambda hundredths: hundredths / 100
)
histories = st.dictionaries(
    st.sampled_from(["sensor.co2", "sensor.küche", "binary_sensor.door"]),
    st.dictionaries(moments, cells, min_size=1, max_size=25),
    min_size=1,
)


@pytest.mark.parametrize("form", WRITERS)
@settings(seeded, max_examples=15)
@given(histories)
def test_the_same_data_in_any_form_gives_the_same_readings(form, data):
    states = {"on": 1, "off": 0, "unavailable": math.nan}
    expected = {
        name: Series.of(list(series), [states.get(x, x) for x in series.values()]) for name, series in data.items()
    }
    upload = read(WRITERS[form](data))
    assert (contents(upload.readings), upload.skipped) == (contents(expected), [])
