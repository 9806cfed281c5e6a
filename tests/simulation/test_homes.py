from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from occupancy.formats import ReadOptions, read_upload
from occupancy.readings import DAY, HOUR, MINUTE, SECOND
from occupancy.simulation import HOMES, history_csv, simulate
from occupancy.simulation.faults import Fault
from occupancy.simulation.plan import Room
from occupancy.simulation.spans import value_at

KITCHEN_PIR = "binary_sensor.kitchen_motion"


@cache
def fortnight(name):
    return simulate(HOMES[name])


def minutes(run):
    return np.arange(run.start, run.end, MINUTE)


def same(one, other):
    return np.array_equal(one.times, other.times) and np.array_equal(one.values, other.values, equal_nan=True)


@pytest.mark.parametrize("name", HOMES)
def test_every_series_is_in_order_and_everyone_is_in_one_room(name):
    run = simulate(HOMES[name], days=3, seed=1)
    for series in [*run.people.values(), *(s for sensors in run.readings.values() for s in sensors.values())]:
        assert series.times[0] == run.start
        assert series.times[-1] <= run.end
        assert (np.diff(series.times) > 0).all()
    times = minutes(run)
    for parent in set(run.parents.values()):
        inside = sum(run.people_at(space, times) for space, above in run.parents.items() if above == parent)
        assert np.array_equal(inside, run.people_at(parent, times))
    assert np.array_equal(value_at(run.anyone_home, times), run.people_at("", times) > 0)
    assert 0.15 < value_at(run.asleep, times).mean() < 0.42


@pytest.mark.parametrize(("name", "size"), [("usual", (12, 60, 2)), ("large", (20, 200, 6))])
def test_the_homes_for_benchmarks_have_their_stated_size(name, size):
    run = simulate(HOMES[name], days=1)
    sensors = {entity for found in run.readings.values() for entity in found} - {"heartbeat"}
    assert (len(run.rooms), len(sensors), len(run.home.people)) == size


def test_the_seed_decides_everything():
    first, again, other = (history_csv(simulate(HOMES["couple"], 2, seed).readings) for seed in (1, 1, 2))
    assert first == again != other


def test_people_walk_through_the_rooms_between():
    run = simulate(replace(HOMES["single"], guests_a_week=0))
    bedroom = run.people["bedroom"]
    entries = bedroom.times[1:][bedroom.values[1:] == 1]
    assert len(entries) > 30
    assert (run.people_at("hall", entries - 1) == 1).all()


def test_a_pir_misses_someone_on_the_sofa_for_long_spells():
    run = fortnight("single")
    pir = run.readings["living_room"]["binary_sensor.living_room_motion"]
    spells = zip(pir.times[:-1], pir.times[1:], pir.values[:-1], strict=True)
    still = [b - a for a, b, on in spells if on == 0 and run.people["living_room"].between(a, b).values.min() > 0]
    assert np.median(still) < 15 * MINUTE
    assert max(still) > 60 * MINUTE


def test_a_cat_and_a_vacuum_set_off_sensors_but_are_not_people():
    plain, busy = fortnight("couple"), fortnight("couple_cat_vacuum")
    assert all(same(plain.people[space], busy.people[space]) for space in plain.people)
    away = minutes(plain)[plain.people_at("", minutes(plain)) == 0]
    without, with_them = ((value_at(run.readings["kitchen"][KITCHEN_PIR], away) == 1).sum() for run in (plain, busy))
    assert with_them > 5 * (without + 1)
    assert np.nanmax(busy.readings[""]["vacuum.robot"].values) == 1


def test_nobody_is_in_during_a_holiday():
    run = simulate(replace(HOMES["couple"], holidays=range(2, 5)), days=7)
    assert run.anyone_home.between(run.start + 2 * DAY + 12 * HOUR, run.start + 5 * DAY).values.tolist() == [0]
    assert run.anyone_home.between(run.start + 6 * DAY, run.end).values.max() == 1


def test_faults_change_their_period_alone():
    kinds = ("stuck", "flapping", "dropout")
    faults = (*(Fault(kind, KITCHEN_PIR, day, 6) for day, kind in enumerate(kinds, 1)), Fault("silent", None, 4, 6))
    run, sound = simulate(replace(HOMES["couple"], faults=faults)), fortnight("couple")
    pir, begins = run.readings["kitchen"][KITCHEN_PIR], run.start + np.arange(6) * DAY
    stuck, flapping, dropout = (pir.between(at, at + 6 * HOUR - SECOND).values for at in begins[1:4])
    assert stuck.tolist() == [1]
    assert len(flapping) > 1000
    assert np.isnan(dropout).all()
    assert not any(run.reported(begins[4], begins[4] + 6 * HOUR - SECOND).values())
    assert same(pir.between(begins[5], run.end), sound.readings["kitchen"][KITCHEN_PIR].between(begins[5], run.end))


def test_the_history_reads_back():
    run = simulate(HOMES["couple_cat_vacuum"], days=2)
    read = read_upload(history_csv(run.readings), ReadOptions()).readings
    assert all(same(read[name], series) for room in run.rooms for name, series in run.readings[room].items())
    lines = history_csv(run.readings, room_column=True).decode().splitlines()
    assert lines[0] == "entity_id,state,last_changed,room"
    assert {line.rpartition(",")[2] for line in lines[1:]} == {"", *run.rooms}


def test_a_room_with_no_way_out_is_refused():
    with pytest.raises(ValueError, match="no way out of the room 'cellar'"):
        replace(HOMES["single"], rooms=(*HOMES["single"].rooms, Room("cellar", "store")))
