import gzip
import io

import numpy as np
import pytest

from occupancy.readings import DAY, HOUR, Series, iso_time, now
from tests.support.rooms import END, as_csv, room

TWO_ROWS = b"timestamp,co2,motion\n2026-01-05T10:00:00Z,612,on\n2026-01-05T10:01:00Z,unavailable,off\n"


def components(api, space):
    version = api.get(f"/spaces/{space}").json()["active_version"]
    return api.get(f"/spaces/{space}/models/{version}").json()["components"]


@pytest.mark.both_databases
def test_an_upload_becomes_a_served_version(api):
    queued = api.post("/fit?space=office", content=as_csv(room().readings))
    assert (queued.status_code, queued.json()["status"]) == (202, "queued")
    assert api.predict(co2=900)["model_version"] is None
    api.run_jobs()
    job = api.get(queued.headers["location"]).json()
    assert (job["status"], job["progress"], job["model_version"], job["error"]) == ("succeeded", 1, 1, None)
    assert api.predict(co2=900, motion="on")["model_version"] == 1
    assert sum(component["weight"] for component in components(api, "office")) == pytest.approx(1)


@pytest.mark.both_databases
def test_overlapping_pieces_in_any_order_give_the_model_of_one_upload(office):
    for first, last in [(4, 1), (8, 5), (2, 0), (6, 3)]:
        office.post("/fit?space=study", content=as_csv(room().readings, END - first * DAY, END - last * DAY))
    office.run_jobs()
    assert office.get("/spaces/study").json()["readings"] == office.get("/spaces/office").json()["readings"]
    assert components(office, "study") == components(office, "office")  # both names hint at the same use


def test_too_little_data_is_kept_and_the_job_says_so(api):
    job = api.fit(b"timestamp,co2\n2026-01-05T10:00:00Z,600\n2026-01-05T10:01:00Z,612\n")
    assert job["status"] == "failed"
    assert "more" in job["error"]
    assert api.get("/spaces/office").json()["readings"] == 2


def test_a_first_fit_on_two_rows_of_motion_succeeds_and_says_that_it_is_learning(api):
    job = api.fit(TWO_ROWS)
    assert (job["status"], [flag["code"] for flag in job["flags"]]) == ("succeeded", ["learning"])
    assert api.predict(motion="on")["occupied"] is True


def test_the_report_counts_new_repeated_changed_and_skipped(api):
    api.post("/fit", content=TWO_ROWS)
    again = TWO_ROWS.replace(b"612", b"613") + b"2026-01-05T10:02:00Z,700,off\nnot a time,1,on\n"
    report = api.post("/fit", content=again).json()["upload"]
    assert (report["stored"], report["repeated"], report["changed"]) == (2, 3, 1)
    assert [skip["count"] for skip in report["skipped"]] == [1]
    assert {s["name"]: s["kind"] for s in report["sensors"]} == {"co2": "co2", "motion": "motion"}
    assert api.get("/spaces/default").json()["last_upload"] == report


@pytest.mark.both_databases
def test_a_dry_run_reports_and_stores_nothing(api):
    answer = api.post("/fit?dry_run=true", content=TWO_ROWS)
    assert (answer.status_code, answer.json()["stored"]) == (200, 4)
    assert api.get("/spaces").json() == {"spaces": []}


@pytest.mark.parametrize(
    ("query", "body", "cause"),
    [
        ("timezone=Mars/Olympus", TWO_ROWS, "Mars/Olympus"),
        ("label=truth", TWO_ROWS, "truth"),
        ("max_components=0", TWO_ROWS, "max_components"),
        ("timzone=UTC", TWO_ROWS, "timzone"),
        ("space=%00", TWO_ROWS, "space"),
        ("", b'{"readings": [', "JSON"),
        ("", b"timestamp,co2\n03/04/2026 10:00,500\n", "date order"),
    ],
)
def test_bad_input_names_its_cause_and_stores_nothing(api, query, body, cause):
    answer = api.post(f"/fit?{query}", content=body)
    assert (answer.status_code, answer.headers["content-type"]) == (422, "application/problem+json")
    assert cause in answer.json()["detail"]
    assert api.get("/spaces").json() == {"spaces": []}


def test_an_empty_body_retrains_but_creates_no_space(office):
    assert office.fit()["model_version"] == 2
    assert office.post("/fit?space=nowhere").status_code == 404


def test_the_time_zone_is_remembered_for_times_without_an_offset(api):
    api.post("/fit?timezone=europe/berlin", content=TWO_ROWS)
    report = api.post("/fit", content=b"timestamp,co2\n2026-07-01 12:00,500\n").json()["upload"]
    assert report["sensors"][0]["first"] == "2026-07-01T10:00:00Z"


def test_gzip_and_multipart_bodies_are_read(api):
    packed = api.post("/fit?dry_run=true", content=gzip.compress(TWO_ROWS), headers={"Content-Encoding": "gzip"})
    form = api.post("/fit?dry_run=true", files={"file": ("history.csv", TWO_ROWS)})
    assert packed.json()["stored"] == form.json()["stored"] == 4


def test_a_time_far_ahead_neither_moves_the_window_nor_hides_live_readings(office):
    before = office.get("/spaces/office/models/1").json()["window"]
    job = office.fit(f"timestamp,co2\n2099-01-01T00:00:00Z,500\n{iso_time(END - HOUR)},430\n".encode())
    assert office.get(f"/spaces/office/models/{job['model_version']}").json()["window"] == before
    office.post("/readings?space=office", json={"timestamp": iso_time(now() + 5 * HOUR), "motion": "off"})
    assert office.post("/readings?space=office", json={"motion": "on"}).json()["occupied"] is True


def test_a_label_column_teaches_and_is_never_a_feature(api):
    simulated = room()
    api.fit(as_csv(simulated.readings | {"people": simulated.truth}), label="People")
    version = api.get("/spaces/office/models/1").json()
    assert "people" not in version["sensors"]
    assert version["labels"] == len(simulated.truth)
    assert api.predict(motion="on", co2=950, people=0)["ignored"] == ["people"]
    assert "people" not in api.get(f"/spaces/office/models/{api.fit()['model_version']}").json()["sensors"]


def test_raw_rows_without_times_are_clustered_as_they_are(api):
    rng = np.random.default_rng(0)
    gammas = np.concatenate([rng.gamma([40, 10, 20], size=(300, 3)), rng.gamma([10, 40, 20], size=(300, 3))])
    body = io.BytesIO()
    np.savetxt(body, gammas[:, :2] / gammas[:, 2:], delimiter=",", header="a,b", comments="")
    assert api.fit(body.getvalue(), features="raw")["status"] == "succeeded"
    assert len(components(api, "office")) == 2
    rows = api.post("/predict?space=office", content=body.getvalue()).json()["predictions"]
    assert {row["occupied"] for row in rows} == {None}
    assert [row["cluster"] for row in rows] == [api.predict(a=2, b=0.5)["cluster"]] * 300 + [
        api.predict(a=0.5, b=2)["cluster"]
    ] * 300


def test_a_sparse_history_longer_than_the_window_still_trains(api):
    late = {"co2": Series.of([END + 200 * DAY], [430])}
    api.post("/fit?space=office", content=as_csv(room().readings))
    assert api.fit(as_csv(late))["status"] == "succeeded"


@pytest.mark.parametrize(
    ("body", "remedy"),
    [("timestamp,co2" + "2026-03-14T18:00:00Z,612" * 2000, "--data-binary"), ("exports/history.csv", "@")],
    ids=["line ends dropped", "no @"],
)
def test_a_slip_with_curl_is_named(api, body, remedy):
    answer = api.post("/fit", content=body)
    assert answer.status_code == 422
    assert remedy in answer.json()["detail"]


def test_a_misspelt_option_is_named_in_plain_words(api):
    assert "tz: there is no such option" in api.post("/fit?tz=Europe/Berlin").json()["detail"]
