from dataclasses import asdict
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import func, select

from occupancy.readings import DAY, HOUR, iso_time
from occupancy.spaces.ingest.recording import record_readings
from occupancy.spaces.maintenance.pruning import spare_versions
from occupancy.spaces.maintenance.upkeep import run_upkeep
from occupancy.spaces.training import job as training
from occupancy.spaces.training.basis import Basis
from occupancy.store.tables import metadata
from occupancy.store.versions import Version
from tests.lifecycle.looking import answers, label, sensors, some_moments, space, stored, versions
from tests.lifecycle.scenes import day, days, usual

on_both = pytest.mark.both_databases


def rows(api):
    with api.service.database.read() as connection:
        return {name: connection.scalar(select(func.count()).select_from(t)) for name, t in metadata.tables.items()}


def furnish(api, name):
    api.fit(days(usual(), 0, 5), name)
    api.fit(b"motion,co2\n1,900\n", name)
    label(api, some_moments(), name)
    api.post(f"/spaces/{name}/exclusions", json={"start": iso_time(day(1)), "end": iso_time(day(2))})
    run_upkeep(api.service)
    api.post(f"/readings?space={name}", json={"timestamp": iso_time(day(5.1)), "co2": 600})


@on_both
def test_a_deleted_space_leaves_no_row_and_takes_no_other(api):
    furnish(api, "kept")
    api.run_jobs()
    before, expected = rows(api), (stored(api, "kept"), answers(api, "kept"))
    furnish(api, "office")
    api.post("/readings?space=office", json={"timestamp": iso_time(day(5.2)), "co2": 600})
    assert all(rows(api)[name] for name in ("chunks", "journal", "vectors", "labels", "exclusions", "upkeep", "jobs"))
    assert api.delete("/spaces/office").status_code == 204
    assert api.get("/predict?space=office").status_code == 404
    assert rows(api) == before
    assert (stored(api, "kept"), answers(api, "kept")) == expected


@on_both
def test_a_running_job_does_not_write_into_a_new_space_of_the_same_name(settled, monkeypatch):
    def train(*arguments):
        settled.delete("/spaces/office")
        settled.post("/readings?space=office", json={"co2": 600})
        return honest(*arguments)

    honest = training.train
    monkeypatch.setattr(training, "train", train)
    settled.post("/fit?space=office")
    settled.run_jobs()
    assert (space(settled)["readings"], versions(settled)) == (1, {})


@on_both
def test_pruning_spares_readings_and_chosen_versions(clock, api):
    api.fit(days(usual(), 0, 2))
    for _ in range(25):
        api.fit(days(usual(), 1.9, 2))
    api.post("/spaces/office/models/3/activate")
    api.post("/spaces/office/models/5/pin")
    before = stored(api)
    run_upkeep(api.service)
    assert len(versions(api)) == 26
    clock.now += 400 * DAY
    run_upkeep(api.service)
    assert list(versions(api)) == [1, 3, 5, *range(7, 27)]  # no rollback leads to 4, which was rejected
    assert len(api.get("/jobs").json()["jobs"]) == 20
    assert stored(api) == before


@given(
    st.lists(st.tuples(st.integers(0, 100), st.booleans(), st.integers(0, 20)), min_size=30, max_size=200), st.data()
)
def test_pruning_keeps_what_a_user_relies_on_and_settles(history, data):
    summary, at, listed = {"basis": asdict(Basis(0, 0, 0, 0, 0, [], [], {}))}, 0, []
    for number, (hours, promoted, lot) in enumerate(history, 1):
        at += hours * HOUR
        trigger = "request" if lot == 7 else "schedule"
        listed.append(Version(1, number, at, trigger, promoted, "", {}, summary, {}, chosen=lot == 13))
    active = data.draw(st.integers(1, len(listed)))
    top = SimpleNamespace(active_version=active, rejected_version=data.draw(st.integers(1, len(listed))))
    spare = set(spare_versions(listed, top, at))
    assert top.rejected_version not in spare
    assert not spare & {version.number for version in listed if version.chosen or version.number == active}
    assert not spare & {version.number for version in listed[-20:]}
    assert spare_versions([version for version in listed if version.number not in spare], top, at) == []


@on_both
def test_a_retention_counts_back_from_the_newest_reading(settled):
    expected = answers(settled)
    settled.patch("/spaces/office", json={"retention_days": 3})
    run_upkeep(settled.service)
    cutoff = day(11)
    record_readings(settled.service, "rest", {name: s.between(cutoff, day(14)) for name, s in usual().items()})
    assert stored(settled) == stored(settled, "rest")
    for name, sensor in sensors(settled, "rest").items():
        assert [sensors(settled)[name][key] for key in ("readings", "first")] == [sensor["readings"], sensor["first"]]
    assert answers(settled) == expected


@on_both
def test_a_reading_from_a_fast_clock_expires_nothing_early(clock, settled):
    settled.patch("/spaces/office", json={"retention_days": 14})
    settled.post("/readings?space=office", json={"timestamp": iso_time(day(14.9)), "co2": 600})
    before = stored(settled)
    run_upkeep(settled.service)
    assert stored(settled) == before
