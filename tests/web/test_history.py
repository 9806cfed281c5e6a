"""History, reduced for charts."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from occupancy.readings import DAY, HOUR, MINUTE, Series, iso_time
from occupancy.spaces.review.reduction import reduce_series
from tests.support.rooms import END, as_csv, room


def timeline(api, start, end, **options):
    period = {"start": iso_time(start), "end": iso_time(end)}
    return api.get("/spaces/office/timeline", params=period | options).raise_for_status().json()


@given(
    readings=st.dictionaries(st.integers(0, 60), st.sampled_from([np.nan, -3.0, 0.0, 1.0, 7.5]), min_size=1),
    edges=st.sets(st.integers(0, 60), min_size=2).map(sorted),
)
def test_reduction_agrees_with_looking_at_every_millisecond(readings, edges):
    times = sorted(readings)
    reduced = np.transpose(reduce_series(Series.of(times, [readings[at] for at in times]), np.array(edges)))
    held = [next((readings[at] for at in reversed(times) if at <= moment), np.nan) for moment in range(61)]
    for start, end, step in zip(edges, edges[1:], reduced, strict=False):
        known = [value for value in held[start:end] if not np.isnan(value)] or [np.nan]
        np.testing.assert_allclose(step, [min(known), np.mean(known), max(known)], atol=1e-12)


def test_the_band_is_what_predict_answers(office):
    start = END - 4 * DAY
    [band] = timeline(office, start, start + DAY, steps=1440)["bands"]
    for step in range(0, 1440, 60):
        said = office.predict(at=iso_time(start + step * MINUTE + MINUTE // 2))
        assert band["occupied"][step] == said["occupied"]
        assert band["probability"][step] == pytest.approx(said["probability"], abs=1e-3)


def test_a_spike_of_one_second_shows_in_a_weeks_trace(office):
    spike = Series.of([END - DAY + 1000, END - DAY + 2000], [4999, 430])
    office.post("/readings?space=office", content=as_csv({"co2": spike})).raise_for_status()
    traces = {trace["sensor"]: trace for trace in timeline(office, END - 7 * DAY, END, steps=7)["traces"]}
    assert traces["co2"]["high"][6] == 4999
    assert traces["co2"]["mean"][6] < 500
    assert [name for name, trace in traces.items() if trace["binary"]] == ["motion"]


def test_a_quiet_night_comes_with_the_scale_of_busy_days(office):
    [co2] = [trace for trace in timeline(office, END - 3 * HOUR, END)["traces"] if trace["sensor"] == "co2"]
    assert max(filter(None, co2["high"])) < 500 < 800 < co2["usual"][1]


def test_nothing_is_drawn_outside_the_history(office):
    drawn = timeline(office, END - 20 * DAY, END + 15 * DAY, steps=10, motion_timeout=True)
    for steps in [*(trace["mean"] for trace in drawn["traces"]), *(band["occupied"] for band in drawn["bands"])]:
        assert [step for step, value in enumerate(steps) if value is not None] == [3, 4, 5]


def test_a_label_shows_in_each_step_that_it_touches(office):
    start = END - DAY
    away = {"start": iso_time(start + 70 * MINUTE), "end": iso_time(start + 190 * MINUTE), "occupied": False}
    office.post("/labels?space=office", json=[away, {"at": iso_time(start + 270 * MINUTE), "count": 2}])
    assert timeline(office, start, start + 6 * HOUR, steps=6)["labels"] == [None, 0, 0, 0, 1, None]


def test_a_bad_request_is_refused_with_its_cause(office):
    causes = {"steps=0": "steps", "steps=2001": "steps", "version=9": "version 9", "start=soon": "soon"}
    for query, cause in causes.items():
        answer = office.get(f"/spaces/office/timeline?{query}")
        assert answer.is_client_error
        assert cause in answer.json()["detail"]


def test_the_usual_week_is_on_the_spaces_own_clock(api):
    api.fit(as_csv(room("Bedroom").readings), timezone="Asia/Tokyo")  # its sleepers keep UTC, nine hours behind
    week = np.array(api.get("/spaces/office/usual-week").json()["occupied"], dtype=float)
    assert week.shape == (7, 24)
    assert np.nanmean(week[:, 10:15]) > 0.6
    assert np.nanmean(week[:, 0:5]) < 0.2


def test_an_untrained_space_has_traces_and_a_usual_week_from_its_priors(api):
    api.post("/readings?space=office", content=as_csv(room().readings)).raise_for_status()
    drawn = api.get("/spaces/office/timeline").json()
    assert (len(drawn["traces"]), drawn["bands"]) == (4, [])
    week = np.array(api.get("/spaces/office/usual-week").json()["occupied"], dtype=float)
    assert np.nanmean(week[:5, 9:16]) > 0.3 > np.nanmean(week[:, 0:5])
