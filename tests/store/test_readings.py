import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sqlalchemy import func, select

from occupancy.readings import MINUTE, Series, Vectors
from occupancy.readings.units import in_unit
from occupancy.store import chunks, tables
from occupancy.store.packing import pack_readings, unpack_readings
from occupancy.store.readings import add_readings, load_readings
from occupancy.store.sensors import load_sensors
from occupancy.store.spaces import lock_space
from occupancy.store.vectors import add_vectors, load_vectors

pytestmark = pytest.mark.both_databases

readings = st.lists(st.tuples(st.integers(-50, 200), st.sampled_from([0.0, 1.0, 21.5, np.nan])), min_size=1)


@pytest.fixture
def store(service):
    with service.database.write() as connection:
        yield connection, lock_space(connection, "room", create=True).id


def stored(connection, space_id, *period):
    return load_readings(connection, load_sensors(connection, space_id).values(), *period)


@given(st.dictionaries(st.integers(-(2**50), 2**50), st.floats(), min_size=1))
def test_packing_loses_nothing(by_time):
    series = Series.of(list(by_time), list(by_time.values()))
    times, values = unpack_readings(pack_readings(series.times, series.values))
    assert times.tolist() == series.times.tolist()
    assert values.tobytes() == series.values.tobytes()


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(pieces=st.lists(readings, min_size=1, max_size=5), start=st.integers(-60, 210), length=st.integers(0, 99))
def test_pieces_in_any_order_read_back_as_one_history(store, monkeypatch, pieces, start, length):
    monkeypatch.setattr(chunks, "CHUNK_READINGS", 4)
    connection, space_id = store
    with connection.begin_nested() as trial:
        new = sum(
            add_readings(connection, space_id, {"s": Series.of(*zip(*piece, strict=True))})["s"].new for piece in pieces
        )
        whole = Series.of(*zip(*(reading for piece in pieces for reading in piece), strict=True))
        assert new == len(whole) == load_sensors(connection, space_id)["s"].readings
        expected = whole.between(start, start + length)
        found = stored(connection, space_id, start, start + length).get("s", Series.of((), ()))
        np.testing.assert_array_equal(found.times, expected.times)
        np.testing.assert_array_equal(found.values, expected.values)
        trial.rollback()


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (0, 2, 1), (1, 2, 0), (2, 0, 1), (1, 0, 2)])
def test_each_piece_keeps_its_own_unit(store, order):
    pieces = [
        Series.of([0, 10], [20, 20], ((0, "°C"),)),
        Series.of([20, 30], [68, 68], ((20, "°F"),)),
        Series.of([40, 50], [20, 20], ((40, "°C"),)),
    ]
    for index in order:
        add_readings(*store, {"t": pieces[index]})
    np.testing.assert_allclose(in_unit(stored(*store)["t"], "°C").values, [20] * 6)


def test_incompressible_readings_still_fit_in_twelve_bytes(store):
    rng = np.random.default_rng(0)
    add_readings(*store, {"s": Series.of(np.cumsum(rng.integers(1, MINUTE, 10_000)), rng.normal(size=10_000))})
    assert store[0].scalar(select(func.sum(func.length(tables.chunks.c.data)))) < 12 * 10_000


def test_rows_without_times_keep_real_repeats_but_not_resent_ones(store):
    table = Vectors(("a", "b"), np.array([[1, 2], [1, 2], [3, np.nan]]))
    assert add_vectors(*store, table) == 3
    assert add_vectors(*store, table.select(("b", "a"))) == 0
    np.testing.assert_array_equal(load_vectors(*store).rows, table.rows)


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_readings_keep_their_unit_among_those_of_another(store, order):
    pieces = [Series.of([0, 20, 40], [20] * 3, ((0, "°C"),)), Series.of([10, 30, 50], [68] * 3, ((10, "°F"),))]
    for index in (*order, *order):
        add_readings(*store, {"t": pieces[index]})
        np.testing.assert_allclose(in_unit(stored(*store)["t"], "°C").values, 20)


def test_sending_the_same_times_again_corrects_their_unit(store):
    for unit in ("°C", "°F"):
        add_readings(*store, {"t": Series.of([0, 10], [68, 68], ((0, unit),))})
    series = stored(*store)["t"]
    assert (series.values.tolist(), series.unit) == ([68, 68], "°F")
