"""Readings arrive, and the database will not take them."""

from contextlib import contextmanager

import pytest

from occupancy.errors import UnavailableError

QUIET = {"motion": "off", "co2": 425, "illuminance": 0, "desk_power": 2}


@contextmanager
def disk_full(api):
    @contextmanager
    def refuse():
        raise UnavailableError("The database failed: database or disk is full.")
        yield

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(api.service.database, "_writing", refuse)
        yield


def send(api, **readings):
    return api.post("/readings?space=office", json=readings)


def test_motion_that_cannot_be_stored_still_turns_the_room_on_and_is_announced(office, service):
    assert send(office, **QUIET).json()["occupied"] is False
    service.live.listeners.append((announced := []).append)
    with disk_full(office):
        assert send(office, motion="on").status_code == 503
        assert office.predict()["occupied"] is True
    assert "office" in announced


def test_a_room_is_not_called_empty_until_readings_are_stored_again(office):
    send(office, **QUIET)
    with disk_full(office):
        send(office, co2=426)
        answer = office.predict()
    assert (answer["occupied"], answer["flags"]) == (None, ["not_stored"])
    assert send(office, co2=427).json()["occupied"] is False
