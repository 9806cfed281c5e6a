"""Controls and overrides as they are stored."""

import pytest

from occupancy.model.controls import Controls, Override
from occupancy.readings import MINUTE, iso_time
from tests.control.den import S, controls


@pytest.mark.both_databases
def test_controls_are_kept_and_need_no_training(den):
    api, given = den.api, {"min_hold_seconds": 120, "max_hold_seconds": 600, "preference": "comfort"}
    assert api.patch(S, json=given).json().items() >= given.items()
    assert api.patch(f"{S}/sensors/motion", json={"role": "hold", "name": "pir"}).json()["role"] == "hold"
    assert controls(api) == Controls(120_000, 600_000, "comfort", {"pir": "hold", "motion": "hold"})
    api.patch(S, json={"min_hold_seconds": None, "max_hold_seconds": None, "preference": "balanced"})
    api.patch(f"{S}/sensors/pir", json={"role": None})
    assert controls(api) == Controls()
    assert len(api.get("/jobs").json()["jobs"]) == 1


def test_bad_controls_are_refused_whole(api):
    api.post("/readings?space=den", json={"motion": "on"})
    api.patch(S, json={"max_hold_seconds": 60})
    for change in ({"min_hold_seconds": 61}, {"max_hold_seconds": -1}, {"preference": None}, {"preference": "dark"}):
        assert api.patch(S, json={"preference": "energy"} | change).status_code == 422, change
    assert controls(api) == Controls(max_hold=60_000)
    for override in ({"occupied": True, "minutes": 0}, {"occupied": True, "minutes": 1e9}, {"minutes": 5}):
        assert api.put(f"{S}/override", json=override).status_code == 422, override


def test_a_home_gives_its_preference_to_its_rooms(api):
    api.post("/readings?space=den&parent=flat", json={"motion": "on"})
    api.patch("/spaces/flat", json={"preference": "energy"})
    assert api.get(S).json()["preference"] == "energy"


@pytest.mark.both_databases
def test_an_override_replaces_the_one_before_and_ends_by_itself(den):
    api, start = den.api, den.clock.now
    api.put(f"{S}/override", json={"occupied": True, "minutes": 30})
    den.clock.now += 10 * MINUTE
    second = api.put(f"{S}/override", json={"occupied": False, "minutes": 5}).json()
    assert api.get(S).json()["override"] == api.get("/spaces").json()["spaces"][0]["override"] == second
    middle, end = start + 10 * MINUTE, start + 15 * MINUTE
    assert controls(api).overrides == (Override(start, middle, True), Override(middle, end, False))
    den.clock.now = end
    assert api.get(f"{S}/override").json() == {"override": None}
    taught = [(label["start"], label["occupied"], label["source"]) for label in den.labels()]
    assert taught == [(iso_time(start), True, "override"), (iso_time(middle + 2 * MINUTE), False, "override")]


@pytest.mark.parametrize("occupied", [True, False])
def test_an_override_that_is_taken_back_at_once_teaches_nothing(den, occupied):
    den.api.put(f"{S}/override", json={"occupied": occupied})
    den.clock.now += MINUTE // 2
    assert [den.api.delete(f"{S}/override").status_code for _ in range(2)] == [204, 204]
    assert (den.labels(), den.api.get(S).json()["override"]) == ([], None)
