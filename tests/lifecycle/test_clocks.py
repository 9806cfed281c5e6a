"""Readings that lie ahead of the service's clock, as on a Raspberry Pi that has just started."""

from contextlib import contextmanager

import pytest

from occupancy.errors import UnavailableError
from occupancy.readings import DAY, HOUR, MINUTE, SECOND, iso_time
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


@pytest.mark.parametrize("behind", [3 * DAY + 14 * HOUR, 5 * DAY + 14 * HOUR])
def test_after_the_clock_is_set_back_memory_answers_as_the_stored_history_does(office, clock, behind):
    clock.now = END
    office.predict()
    moments = [END - behind + step * 47 * MINUTE for step in range(16)]
    expected = [office.predict(at=iso_time(at + MINUTE))["occupied"] for at in moments]
    assert set(expected) == {True, False}
    clock.now = moments[0]
    office.predict()
    with database_down(office):
        for clock.now, occupied in zip(moments, expected, strict=True):
            assert office.predict()["occupied"] is occupied


def test_a_clock_that_is_days_behind_is_followed_to_the_end(office, clock):
    for clock.now in range(END - 6 * DAY + 10 * HOUR, END, DAY):
        answer = office.predict()
        assert answer == office.predict(at=answer["at"])
