"""Readings that lie ahead of the service's clock, as on a Raspberry Pi that has just started."""

from contextlib import contextmanager

import pytest

from occupancy.errors import UnavailableError
from occupancy.readings import DAY, HOUR, MINUTE, SECOND, iso_time
from occupancy.store.readings import load_readings
from occupancy.store.sensors import load_sensors
from tests.support.rooms import END


@contextmanager
def database_down(api):
    def refuse():
        raise UnavailableError("The database failed.")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(api.service.database, "read", refuse)
        yield


def send(api, at, **readings):
    return api.post("/readings?space=office", json={"timestamp": iso_time(at), **readings}).json()


def test_a_reading_from_the_future_waits_in_memory_for_its_time(office, clock):
    clock.now = END + MINUTE
    before = office.predict(co2=430)
    assert send(office, END + HOUR, motion="on")["occupied"] is True
    with database_down(office):
        assert office.predict(co2=430) == before
        assert before["occupied"] is False
        clock.now = END + HOUR
        assert office.predict(co2=430)["occupied"] is True


def test_a_slightly_early_reading_counts_beside_one_far_ahead(office, clock):
    clock.now = END + MINUTE
    send(office, END + HOUR, co2=430)
    assert send(office, clock.now + 5 * SECOND, motion="on")["occupied"] is True


@pytest.mark.parametrize("behind", [5 * HOUR, 3 * DAY + 14 * HOUR, 50 * 365 * DAY])
def test_a_clock_that_is_behind_the_readings_is_named_instead_of_answering_with_the_past(office, clock, behind):
    clock.now = END
    assert office.predict()["occupied"] is not None
    clock.now = END - behind
    answer = office.predict()
    assert (answer["occupied"], answer["flags"]) == (None, ["clock_behind"])
    assert "clock" in answer["reason"]
    assert "clock_behind" in office.predict(motion="on")["flags"]
    assert "clock" in office.get("/forecast?space=office").json()["reason"]
    assert office.predict(at=iso_time(END - DAY))["occupied"] is not None
    with database_down(office):
        assert office.predict() == answer
    clock.now = END
    assert office.predict()["occupied"] is not None


def test_while_the_clock_is_behind_new_readings_go_after_the_old_ones_in_their_order(office, clock):
    def rows():
        return sorted(office.get("/spaces/office/readings.csv").text.splitlines()[1:])

    before = rows()
    for step, value in enumerate((1201, 1202, 1203)):
        clock.now = END - 5 * HOUR + step * 2 * HOUR + step * 25 * MINUTE - HOUR // 20
        assert office.post("/readings?space=office", json={"co2": value}).json()["flags"] == ["clock_behind"]
    with office.service.reading("office") as (connection, space):
        co2 = load_readings(connection, load_sensors(connection, space.id).values())["co2"]
    assert co2.values[-3:].tolist() == [1201, 1202, 1203]
    assert len(rows()) == len(before) + 3


def test_one_device_with_a_wrong_clock_does_not_silence_the_room(office, clock):
    for minute in range(1, 10):
        clock.now = END + minute * MINUTE
        send(office, clock.now, motion="on", illuminance=300, desk_power=60)
        send(office, clock.now + HOUR, co2=430)
    assert office.predict()["occupied"] is True


def test_a_hub_whose_every_reading_is_ahead_is_not_answered_an_hour_late(office, clock):
    for minute in range(1, 10):
        clock.now = END + minute * MINUTE
        assert send(office, clock.now + HOUR, motion="on", illuminance=300, co2=900)["occupied"] is True
    assert office.predict()["flags"] == ["clock_behind"]
