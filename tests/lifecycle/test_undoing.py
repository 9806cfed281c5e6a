"""Nothing is lost without a way back."""

from dataclasses import replace

import numpy as np
import pytest

from occupancy.readings import HOUR, MINUTE, Series, iso_time
from tests.lifecycle.looking import answers, sensors, space, stored, versions
from tests.lifecycle.scenes import DAYS, day, days, usual
from tests.support.rooms import as_csv, room

S = "/spaces/office"


def upload(api, body, name="office", **options):
    answer = api.post("/fit", params={"space": name, **options}, content=body)
    assert answer.is_success, answer.text
    return answer.json().get("upload") or answer.json()


def undo(api, report, name="office"):
    return api.delete(f"/spaces/{name}/uploads/{report['id']}")


def everything(api):
    return space(api), stored(api), api.get(f"{S}/labels").json()


@pytest.mark.both_databases
def test_another_rooms_file_is_announced_and_can_be_undone(settled):
    before, said, wrong = everything(settled), answers(settled), days(usual("Living room"), 2, 16)
    rehearsal = upload(settled, wrong, dry_run=True)
    assert (rehearsal["id"], rehearsal["replaced_share"] > 0.2, rehearsal["overlapping"] > 0) == (None, True, True)
    assert everything(settled) == before
    report = settled.fit(wrong, timezone="Asia/Tokyo", seed=3)["upload"]
    assert [x["id"] for x in settled.get(f"{S}/uploads").json()["uploads"] if x["can_undo"]] == [report["id"]]
    assert undo(settled, report).json() == {"removed": report["stored"], "restored": report["changed"], "job": None}
    assert (everything(settled), answers(settled), versions(settled)[2]["rejected"]) == (before, said, True)
    assert undo(settled, report).status_code == 404


@pytest.mark.parametrize("seed", range(4))
def test_any_run_of_uploads_is_undone_step_by_step(api, seed):
    rng, states, reports = np.random.default_rng(seed), [], []
    upload(api, as_csv({"lamp": Series.of([day(0)], [1])}))
    for _ in range(5):
        times = day(0) + MINUTE * (rng.integers(4000) + rng.choice(5000, rng.integers(1, 3000), replace=False))
        values = rng.choice([18, 19, 20, np.nan], len(times))
        units = ((0, str(rng.choice(["°C", "°F"]))),)
        states.append(everything(api))
        reports.append(
            upload(api, as_csv({str(rng.choice(["temperature", "probe"])): Series.of(times, values, units)}))
        )
    for state, report in zip(states[::-1], reports[::-1], strict=True):
        assert undo(api, report).is_success
        assert everything(api) == state


def test_what_came_later_stays(api):
    co2 = {"co2": usual()["co2"]}
    for name in ("office", "plain"):
        upload(api, days(co2, 0, 1), name)
    wrong = upload(api, days({"co2": replace(co2["co2"], values=co2["co2"].values + 1)}, 0.5, 2))
    for name in ("office", "plain"):
        upload(api, days(co2, 3, 4), name)
        api.post("/readings", params={"space": name}, json={"timestamp": iso_time(day(5)), "co2": 700})
    assert undo(api, wrong).is_success
    assert (stored(api), sensors(api)) == (stored(api, "plain"), sensors(api, "plain"))


def test_an_upload_that_a_later_one_covers_waits_for_it(api):
    first, second = (upload(api, days(usual(), start, start + 1)) for start in (0, 0.5))
    refused = undo(api, first)
    assert (refused.status_code, f"Upload {second['id']} came later" in refused.json()["detail"]) == (409, True)
    api.run_jobs()
    assert [undo(api, report).status_code for report in (second, first)] == [200, 200]
    assert (sensors(api), versions(api), space(api)["active_version"]) == ({}, {}, None)


@pytest.mark.both_databases
def test_labels_rows_without_times_and_a_label_column_are_undone_too(api):
    upload(api, days(usual(), 0, 1))
    upload(api, "co2,lux\n400,3\n900,200\n")
    at = iso_time(day(0.5))
    api.post("/labels?space=office", json=[{"at": at, "count": 2}, {"at": iso_time(day(0.6)), "count": 0}])
    before = everything(api)
    for body, options in (
        (f"at,occupied\n{at},no\n{iso_time(day(0.7))},yes\n", {}),
        ("co2,noise\n500,30\n", {}),
        (f"timestamp,co2\n{iso_time(day(1.5))},500\n", {"label": "motion"}),
    ):
        report = upload(api, body, **options)
        assert everything(api)[0]["sensors"] != before[0]["sensors"] or everything(api)[2] != before[2]
        assert undo(api, report).is_success
        assert everything(api) == before


def test_a_file_of_several_rooms_is_undone_in_all_of_them(api):
    def rows(value):
        return "timestamp,room,co2\n" + "".join(f"{iso_time(day(1))},{name},{value}\n" for name in ("den", "hall"))

    upload(api, rows(500), "flat")
    before = stored(api, "den"), stored(api, "hall")
    assert undo(api, upload(api, rows(900), "flat"), "flat").json()["restored"] == 2
    assert (stored(api, "den"), stored(api, "hall")) == before


@pytest.mark.both_databases
def test_the_rooms_that_a_file_made_go_with_it_unless_they_have_been_put_to_use(api):
    api.post("/readings?space=loft", json={"motion": "on"})
    names = ("den", "hall", "porch", "shed", "loft")
    rows = "timestamp,room,co2\n" + "".join(f"{iso_time(day(1))},{name},500\n" for name in names)
    report = upload(api, rows, "flat", replaces=upload(api, rows, "flat")["id"])
    api.predict("den")
    api.post("/readings?space=porch", json={"motion": "on"})
    api.patch("/spaces/shed", json={"min_hold_seconds": 60})
    assert undo(api, report, "flat").is_success
    parents = {each["name"]: each["parent"] for each in api.get("/spaces").json()["spaces"]}
    assert parents == {"flat": None, "porch": "flat", "shed": "flat", "loft": None}
    assert api.get("/predict?space=den").status_code == 404


def test_a_file_read_in_the_wrong_zone_is_put_right(api):
    body = "timestamp,co2\n2026-01-05 10:00,500\n2026-01-05 18:00,900\n"
    wrong = upload(api, body)
    assert (wrong["timezone"], wrong["first"], wrong["last"]) == ("UTC", "2026-01-05T10:00:00Z", "2026-01-05T18:00:00Z")
    right = upload(api, body, timezone="Europe/Berlin", replaces=wrong["id"])
    assert (right["timezone"], right["first"]) == ("Europe/Berlin", "2026-01-05T09:00:00Z")
    upload(api, body, "plain", timezone="Europe/Berlin")
    assert stored(api) == stored(api, "plain")


def test_history_from_before_the_retention_is_reported_as_skipped(api):
    co2 = {"co2": usual()["co2"]}
    upload(api, days(co2, 9, 10))
    api.patch(S, json={"retention_days": 3})
    held, report = space(api)["readings"], upload(api, days(co2, 0, 9))
    [skipped] = report["skipped"]
    assert ("3 days" in skipped["reason"], skipped["count"] > 3 * report["stored"] > 0) == (True, True)
    assert report["first"] > iso_time(day(7) - 2 * HOUR)
    assert space(api)["readings"] == held + report["stored"]


@pytest.mark.both_databases
def test_a_period_is_cut_out_of_labels_and_put_back_exactly(api):
    def period(first, last):
        return {"start": iso_time(day(first)), "end": iso_time(day(last))}

    def listed():
        return api.get(f"{S}/labels").json()["labels"]

    upload(api, days({"co2": usual()["co2"]}, 0, 6))
    api.post("/labels?space=office", json=[period(1, 5) | {"occupied": False}, period(3, 4) | {"count": 2}])
    before = listed()
    cuts = [api.post(f"{S}/label-removals", json=period(*cut)).json() for cut in ((2, 2.125), (3.5, 4.5))]
    assert [cut["labels"] for cut in cuts] == [1, 2]
    assert [(x["start"][:16], x["occupied"]) for x in listed()] == [
        (iso_time(day(start))[:16], occupied)
        for start, occupied in ((1, False), (2.125, False), (4.5, False), (3, True))
    ]
    assert api.get(f"{S}/labels", params=period(2, 2.125)).json()["labels"] == []
    later = api.post("/labels?space=office", json=period(2, 2.1) | {"occupied": True}).json()["labels"]
    cuts.append(api.post(f"{S}/label-removals", json={"ids": [before[0]["id"]]}).json())
    for cut in cuts:
        assert api.delete(f"{S}/label-removals/{cut['id']}").status_code == 204
    assert listed() == before + later
    assert api.delete(f"{S}/label-removals/{cuts[0]['id']}").status_code == 404


def test_the_labels_of_an_uploaded_column_are_listed(api):
    truth = room("Office", DAYS).truth
    upload(api, days({"co2": usual()["co2"], "truth": Series(truth.times, truth.values)}, 0, 1), label="truth")
    spells = api.get(f"{S}/labels").json()["column_labels"]
    assert len(spells) == len(truth.between(day(0) + MINUTE, day(1)).changes()) > 2
    assert [spell["occupied"] for spell in spells[:2]] == [False, True]
