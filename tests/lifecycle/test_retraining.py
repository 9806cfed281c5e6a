"""The worker's upkeep, day after day, on a clock that the test moves."""

import pytest

from occupancy.errors import NotEnoughDataError
from occupancy.readings import DAY, HOUR, MINUTE, Series, iso_time
from occupancy.spaces.ingest.recording import record_readings
from occupancy.spaces.maintenance.upkeep import run_upkeep
from occupancy.spaces.training import job as training
from tests.lifecycle.looking import label, some_moments, space, versions
from tests.lifecycle.scenes import START, bare, day, days, holiday, stuck, usual

pytestmark = [pytest.mark.both_databases, pytest.mark.usefixtures("clock")]


@pytest.fixture
def live(api, clock, caplog):
    """Let time pass, with a hub sending `readings`. Returns the day and trigger of each job that upkeep queued."""

    def until(last, readings=None, step=DAY):
        known = {job["id"] for job in api.get("/jobs").json()["jobs"]}
        queued = []
        while clock.now < day(last):
            since, clock.now = clock.now, clock.now + step
            pieces = {n: s.take((s.times > since) & (s.times <= clock.now)) for n, s in (readings or {}).items()}
            if pieces := {name: series for name, series in pieces.items() if len(series)}:
                record_readings(api.service, "office", pieces)
            for _ in range(2):  # the second round would show a loop
                run_upkeep(api.service)
                api.run_jobs()
            new = [job for job in api.get("/jobs").json()["jobs"] if job["id"] not in known]
            known |= {job["id"] for job in new}
            queued += [((clock.now - START) / DAY, job["trigger"]) for job in new]
        assert not [record for record in caplog.records if record.levelname == "ERROR"]
        return queued

    return until


def triggers(jobs):
    return [trigger for _, trigger in jobs]


def test_nothing_is_trained_without_new_data(settled, live):
    assert live(40, step=2 * DAY) == []


def test_a_steady_space_is_trained_once_a_week(settled, live):
    assert live(36, usual()) == [(21, "schedule"), (28, "schedule"), (35, "schedule")]
    assert space(settled)["active_version"] > 2


def test_a_space_that_only_receives_readings_gets_a_model(api, clock, live):
    clock.now = day(0)
    jobs = live(6, usual("Living room"), step=6 * HOUR)
    assert triggers(jobs)[0] == "first_model"
    assert len(jobs) <= 7
    assert api.predict()["occupied"] is not None


def test_automatic_training_can_be_turned_off(settled, live):
    settled.service.settings = settled.service.settings.model_copy(update={"retrain_days": 0})
    label(settled, some_moments())
    assert live(24, usual(), step=5 * DAY) == []


def test_labels_are_learnt_once(settled, live):
    label(settled, some_moments())
    assert triggers(live(16)) == ["labels"]
    assert versions(settled)[2]["active"]


def test_a_run_of_labels_shares_its_trainings(settled, clock, live):
    jobs = []
    for moment in some_moments()[:8]:
        label(settled, [moment])
        jobs += live((clock.now - START + MINUTE / 2) / DAY, step=MINUTE)
    jobs += live(14.01, step=MINUTE)
    assert len(jobs) == 3
    assert versions(settled)[4]["labels"] == 8


def test_an_excluded_period_is_learnt_once(settled, live):
    settled.post("/spaces/office/exclusions", json={"start": iso_time(day(1)), "end": iso_time(day(3))})
    assert triggers(live(16)) == ["settings"]


def test_renaming_a_sensor_trains_nothing(api, live):
    api.fit(days(bare(usual()), 0, 14))
    api.patch("/spaces/office/sensors/motion", json={"name": "by the shelf"})
    api.patch("/spaces/office/sensors/co2", json={"name": "air"})
    assert live(18, bare(usual())) == []


def test_an_added_sensor_is_learnt_once(api, live):
    readings = usual()
    api.fit(days({name: series for name, series in readings.items() if name != "co2"}, 0, 14))
    assert live(20, readings) == [(16, "sensor_added")]
    assert "co2" in versions(api)[2]["sensors"]


def test_a_removed_sensor_is_learnt_once(settled, live):
    readings = usual() | {"co2": Series.of([day(14.1)], [float("nan")])}
    assert triggers(live(20, readings)) == ["sensor_removed"]
    assert versions(settled)[2]["active"]


def test_drift_is_learnt_before_the_week_is_out(settled, live):
    someone_sleeps_there = usual() | {"co2": usual("Bedroom")["co2"]}
    assert triggers(live(20, someone_sleeps_there)) in (["drift"], ["drift", "drift"])


def test_drift_that_training_does_not_cure_is_tried_ever_less_often(settled, live, monkeypatch):
    monkeypatch.setattr("occupancy.spaces.maintenance.retraining.novelty", lambda *_: 1.0)
    assert len(live(34, usual())) <= 6


def test_candidates_that_are_held_back_do_not_loop(settled, live):
    assert len(live(35, holiday(usual(), 14, 40))) <= 6
    assert not versions(settled)[max(versions(settled))]["promoted"]


def test_a_stuck_sensor_causes_no_loop(settled, live):
    assert len(live(35, stuck(usual(), "motion", 1, 14))) <= 6


def test_a_failed_training_is_not_repeated_for_the_same_reason(settled, live, monkeypatch):
    def fail(*_):
        raise NotEnoughDataError("Too little.")

    monkeypatch.setattr(training, "train", fail)
    label(settled, some_moments())
    assert triggers(live(30, step=2 * DAY)) == ["labels"]
    assert space(settled)["active_version"] == 1


def test_a_cancelled_job_is_not_queued_again(settled, live):
    label(settled, some_moments())
    run_upkeep(settled.service)
    job = settled.get("/jobs").json()["jobs"][0]
    assert settled.post(f"/jobs/{job['id']}/cancel").json()["status"] == "cancelled"
    assert live(17) == []


def test_a_pinned_space_is_left_alone_until_it_is_unpinned(settled, live):
    settled.post("/spaces/office/models/1/pin")
    label(settled, some_moments())
    assert live(24, usual(), step=5 * DAY) == []
    settled.delete("/spaces/office/pin")
    assert triggers(live(26)) == ["labels"]


def test_nothing_is_trained_after_a_rollback_until_updates_resume(settled, live):
    label(settled, some_moments())
    settled.fit()
    settled.post("/spaces/office/rollback")
    assert live(29, usual(), step=5 * DAY) == []
    settled.delete("/spaces/office/rejection")
    assert len(live(31, usual())) == 1


def test_a_short_retention_causes_no_training(api, live):
    readings = usual() | {"door": Series.of([day(1), day(1.01)], [1, 0])}
    api.fit(days(readings, 0, 14))
    api.patch("/spaces/office", json={"retention_days": 1})
    assert live(15, readings, step=3 * HOUR) == []


def test_an_imported_space_is_not_trained_again(settled, live):
    settled.post("/spaces/copy/import", content=settled.get("/spaces/office/export").content)
    assert live(30, step=8 * DAY) == []
