import pytest

from occupancy.readings import iso_time
from occupancy.spaces.training import job as training
from tests.lifecycle.looking import answers, label, some_moments, space, stored, versions
from tests.lifecycle.scenes import day, days, holiday, usual

pytestmark = pytest.mark.both_databases


def test_rolling_back_restores_the_old_answers(settled):
    settled.post("/readings?space=office", content=days(usual(), 14, 18))
    before = answers(settled)
    settled.fit()
    assert answers(settled) != before
    assert settled.post("/spaces/office/rollback").json()["version"] == 1
    assert answers(settled) == before
    assert settled.post("/spaces/office/rollback").status_code == 409


def test_a_rejection_holds_until_the_user_says_otherwise(settled):
    label(settled, some_moments()[:7])
    assert settled.fit()["promoted"]
    settled.post("/spaces/office/rollback")
    assert (space(settled)["rejected_version"], versions(settled)[2]["rejected"]) == (2, True)
    first, *_ = labels = settled.get("/spaces/office/labels").json()["labels"]
    assert all("You went back" in label["why_not"] for label in labels)
    settled.delete(f"/spaces/office/labels/{first['id']}")
    settled.post("/spaces/office/models/1/pin")
    settled.delete("/spaces/office/pin")
    for body in (b"", days(usual(), 14, 25)):
        assert "You went back" in settled.fit(body)["verdict"]
    assert settled.delete("/spaces/office/rejection").status_code == 204
    assert settled.fit()["promoted"]
    assert settled.post("/spaces/office/rollback").json()["version"] == 1


def test_a_rejection_ends_with_its_cause_or_with_a_newer_choice(settled):
    label(settled, some_moments()[:1])
    settled.fit()
    settled.post("/spaces/office/rollback")
    assert not settled.post("/spaces/office/models/2/activate").json()["rejected"]
    assert space(settled)["rejected_version"] is None
    settled.post("/spaces/office/models/1/activate")
    assert not settled.fit()["promoted"]
    settled.delete("/spaces/office/labels/1")
    assert settled.fit()["promoted"]
    assert space(settled)["rejected_version"] is None


def test_a_double_click_goes_back_once(settled):
    settled.fit()
    settled.fit()
    answers = [settled.post("/spaces/office/rollback?from_version=3") for _ in range(2)]
    assert ([answer.status_code for answer in answers], space(settled)["active_version"]) == ([200, 409], 2)


def test_a_rollback_passes_over_a_version_that_was_held_back(settled):
    settled.fit(days(holiday(usual(), 14, 21), 14, 21))
    label(settled, some_moments())
    assert settled.fit()["model_version"] == 3
    assert settled.post("/spaces/office/rollback").json()["version"] == 1
    assert settled.post("/spaces/office/models/2/activate").json()["active"]
    assert settled.predict()["model_version"] == 2


def test_a_pin_holds_against_everything(settled):
    assert settled.post("/spaces/office/models/1/pin").json()["pinned"]
    label(settled, some_moments())
    assert settled.fit(days(usual(), 14, 16))["verdict"] == "Version 1 is pinned."
    assert settled.predict()["model_version"] == 1
    settled.delete("/spaces/office/pin")
    assert settled.fit()["promoted"]


def test_any_version_but_the_active_one_can_be_deleted(settled):
    settled.fit()
    assert settled.delete("/spaces/office/models/2").status_code == 409
    assert settled.delete("/spaces/office/models/1").status_code == 204
    assert settled.get("/predict?space=office&version=1").status_code == 404
    assert settled.fit()["model_version"] == 3
    assert list(versions(settled)) == [2, 3]


def test_unknown_things_are_named(settled):
    for method, path, named in [
        ("GET", "office/models/9", "version 9"),
        ("POST", "office/models/0/pin", "version 0"),
        ("GET", "office/compare?b=9", "version 9"),
        ("DELETE", "office/exclusions/9", "period 9"),
        ("DELETE", "office/sensors/radar", "radar"),
        ("DELETE", "attic", "attic"),
        ("GET", "attic/export", "attic"),
    ]:
        answer = settled.request(method, f"/spaces/{path}")
        assert (answer.status_code, named in answer.json()["detail"]) == (404, True), path


def test_a_version_shows_its_components(settled):
    components = settled.get("/spaces/office/models/1").json()["components"]
    assert sum(component["weight"] for component in components) == pytest.approx(1, abs=0.01)
    assert all(min(component["alpha"]) > 0 for component in components)


def test_a_comparison_counts_only_labels_that_a_version_has_not_seen(settled):
    label(settled, some_moments(8, 12))
    settled.fit()
    compared = settled.get("/spaces/office/compare").json()
    new, old = compared["versions"]
    assert (new["version"], new["held_out_labels"], new["accuracy"]) == (2, 0, None)
    assert (old["version"], old["held_out_labels"]) == (1, 16)
    assert min(old["accuracy"], compared["motion_timeout"]["accuracy"], compared["agreement"]) > 0.8
    assert settled.get("/spaces/office/compare?a=1&b=1").json()["agreement"] == 1


def test_a_gap_in_the_readings_is_no_agreement(api):
    api.fit(days({name: s.take((s.times < day(4)) | (s.times > day(24))) for name, s in usual().items()}, 0, 28))
    compared = api.get("/spaces/office/compare", params={"start": iso_time(day(0))}).json()
    assert 0.25 < compared["compared_share"] == compared["versions"][0]["answered_share"] < 0.5
    gap = api.get("/spaces/office/compare", params={"start": iso_time(day(15)), "end": iso_time(day(20))}).json()
    assert (gap["agreement"], gap["compared_share"]) == (None, 0)


def test_a_comparison_needs_readings_in_its_period(settled):
    answer = settled.get("/spaces/office/compare", params={"start": iso_time(day(30)), "end": iso_time(day(31))})
    assert "holds no readings" in answer.json()["detail"]


def test_an_excluded_period_teaches_nothing(api):
    period = {"start": iso_time(day(6)), "end": iso_time(day(14))}
    for name in ("office", "other office"):
        api.fit(days(usual(), 0, 14), name)
    exclusion = api.post("/spaces/office/exclusions", json=period | {"note": "Builders"}).json()
    assert api.get("/spaces/office/exclusions").json() == {"exclusions": [exclusion]}
    assert api.fit()["promoted"]
    assert versions(api)[2]["window"]["end"] <= period["start"]
    assert stored(api) == stored(api, "other office")
    api.delete(f"/spaces/office/exclusions/{exclusion['id']}")
    api.fit()
    assert answers(api) == answers(api, "other office")


def test_a_period_is_read_in_the_zone_of_its_space(settled):
    settled.patch("/spaces/office", json={"timezone": "Europe/Berlin"})
    period = settled.post("/spaces/office/exclusions", json={"start": "2025-12-20", "end": "2025-12-22 08:00"}).json()
    assert (period["start"], period["end"]) == ("2025-12-19T23:00:00Z", "2025-12-22T07:00:00Z")
    backwards = settled.post("/spaces/office/exclusions", json={"start": "2025-12-22", "end": "2025-12-20"})
    assert "must end after it starts" in backwards.json()["detail"]


def test_a_job_cancelled_while_it_waits_keeps_its_readings(settled):
    before = space(settled)["readings"]
    job = settled.post("/fit?space=office", content=days(usual(), 14, 15)).json()
    assert settled.post(f"/jobs/{job['id']}/cancel").json()["status"] == "cancelled"
    training.run_job(settled.service, job["id"])
    assert list(versions(settled)) == [1]
    assert space(settled)["readings"] > before


def test_a_job_cancelled_while_it_runs_publishes_nothing(settled, monkeypatch):
    job, honest = settled.post("/fit?space=office").json(), training.train
    monkeypatch.setattr(training, "train", lambda *args: (settled.post(f"/jobs/{job['id']}/cancel"), honest(*args))[1])
    settled.run_jobs()
    assert settled.get(f"/jobs/{job['id']}").json()["status"] == "cancelled"
    assert list(versions(settled)) == [1]


def test_an_ended_job_is_neither_cancelled_nor_run_again(settled):
    job = settled.fit()
    assert settled.post(f"/jobs/{job['id']}/cancel").status_code == 409
    training.run_job(settled.service, job["id"])
    assert list(versions(settled)) == [1, 2]
