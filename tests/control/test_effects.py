"""What each control does to the answer, from the request to the record."""

from contextlib import closing

import pytest

from occupancy.readings import DAY, HOUR, MINUTE, iso_time
from occupancy.spaces.service import Service
from tests.control.den import S
from tests.support.api import Api


def hold_after_a_visit(den):
    """In minutes, at three in the morning of the next day."""
    den.clock.now += DAY - den.clock.now % DAY + 3 * HOUR
    den.send()
    den.visit()
    return den.minutes_until_off()


def test_the_holds_bound_how_long_it_stays_on(den):
    usual = hold_after_a_visit(den)
    den.api.patch(S, json={"min_hold_seconds": (usual + 20) * 60})
    assert hold_after_a_visit(den) == pytest.approx(usual + 20, abs=1)
    den.api.patch(S, json={"min_hold_seconds": None, "max_hold_seconds": 50})
    assert hold_after_a_visit(den) == 1 < usual
    assert len(den.api.get("/jobs").json()["jobs"]) == 1


def test_comfort_holds_longer_than_energy(den):
    held = []
    for preference in ("energy", "balanced", "comfort"):
        den.api.patch(S, json={"preference": preference})
        held.append(hold_after_a_visit(den))
    assert held == sorted(set(held))


def test_a_sensor_that_only_holds_does_not_turn_the_room_on(den):
    den.api.patch(f"{S}/sensors/motion", json={"role": "hold"})
    assert den.send(minutes=1, motion="on")["occupied"] is False
    den.api.patch(f"{S}/sensors/motion", json={"role": None})
    assert den.now()["occupied"]


def test_a_sensor_can_mask_motion(den):
    den.api.patch(f"{S}/sensors/door", json={"role": "mask"})
    assert den.send(minutes=1, motion="on")["occupied"] is False
    den.send(minutes=1, motion="off", door="off")
    assert den.send(minutes=10, motion="on")["occupied"]


def test_heating_ignores_passing_through(den):
    passing = [den.send(minutes=1, motion="on"), den.send(seconds=30, motion="off"), den.send(seconds=20)]
    assert (passing[0]["occupied"], [answer["settled"] for answer in passing]) == (True, [False] * 3)
    for _ in range(4):
        den.visit()
    assert den.now()["settled"]


@pytest.mark.both_databases
def test_an_override_answers_at_once_survives_a_restart_and_ends_by_itself(den):
    den.api.put(f"{S}/override", json={"occupied": True, "minutes": 30})
    assert den.now()["occupied"]
    assert den.send(minutes=29)["occupied"]
    with closing(Service(den.api.service.settings)) as restarted, Api(restarted) as api:
        assert api.predict("den")["occupied"]
    assert den.minutes_until_off() <= 2
    den.api.put(f"{S}/override", json={"occupied": False, "minutes": 5})
    assert den.send(minutes=1, motion="on")["occupied"] is False
    den.api.delete(f"{S}/override")
    assert den.send(seconds=5, motion="on")["occupied"]


def test_an_override_answers_for_a_space_without_a_model(api):
    api.post("/readings?space=den", json={"temperature": 20})
    api.put(f"{S}/override", json={"occupied": True})
    assert api.predict("den")["occupied"]


def test_nobody_is_here_said_of_a_home_empties_its_rooms(api):
    assert api.post("/readings?space=den&parent=flat", json={"motion": "on"}).json()["occupied"]
    api.put("/spaces/flat/override", json={"occupied": False})
    assert (api.predict("flat")["occupied"], api.predict("den")["occupied"]) == (False, False)
    api.delete("/spaces/flat/override")
    api.put(f"{S}/override", json={"occupied": True})
    assert api.predict("flat")["occupied"]


def test_after_a_false_off_the_room_is_held_longer_at_that_time(den):
    usual = hold_after_a_visit(den)
    den.api.post(f"{S}/false-offs", json={"at": iso_time(den.clock.now)})
    den.clock.now += MINUTE
    assert hold_after_a_visit(den) > usual
