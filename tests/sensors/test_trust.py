"""When a sensor stops being believed, and what does not disturb it."""

import numpy as np
import pytest

from occupancy.readings import DAY, HOUR, MINUTE, SECOND, Series
from occupancy.sensors.outages import feed_alive
from occupancy.sensors.steps import Spells, held
from tests.sensors.scenes import (
    END,
    MOVES,
    NAN,
    NIGHTS,
    START,
    STAYS,
    at,
    bursts,
    channel,
    gauge,
    switched,
    then,
    until,
)

MOTION = switched(MOVES)
POWER = gauge(STAYS, 4, 90, 0.5)


@pytest.mark.parametrize("name", ["motion", "door", "bed_mat", "person.ann", "media_player.tv"])
@pytest.mark.parametrize("state", [0, 1])
def test_a_brief_dropout_changes_nothing(name, state):
    plain = then(switched(STAYS), (0, state))
    broken = then(plain, (10 * MINUTE, NAN), (10 * MINUTE + 10 * SECOND, state))
    expected, cleaned = (channel(name, switched(STAYS)).clean(series) for series in (plain, broken))
    np.testing.assert_array_equal([cleaned.times, cleaned.values], [expected.times, expected.values])


def test_a_long_dropout_is_unknown_and_never_off():
    cleaned = channel("motion", MOTION).clean(then(MOTION, (0, 1), (MINUTE, NAN), (HOUR, 0)))
    assert at(cleaned, END + 3 * MINUTE, END + 7 * MINUTE, END + HOUR) == [1, None, 0]


def test_a_number_holds_through_a_brief_dropout():
    cleaned = channel("power", POWER).clean(then(POWER, (0, 90), (MINUTE, NAN), (2 * MINUTE, 80), (HOUR, NAN)))
    assert at(cleaned, END + MINUTE, END + 2 * HOUR) == [90, None]


@pytest.mark.parametrize(
    ("name", "spells", "believed", "doubted"),
    [("motion", MOVES, 0.5, 1.1), ("motion", STAYS, 6, 9), ("presence", STAYS, 6, 9), ("bed_mat", NIGHTS, 13, 15)],
)
def test_an_on_is_believed_for_as_long_as_its_own_history_allows(name, spells, believed, doubted):
    cleaned = channel(name, switched(spells)).clean(then(switched(spells), (0, 1), (2 * DAY, 0)))
    assert at(cleaned, END + believed * HOUR, END + doubted * HOUR, END + 2 * DAY + MINUTE) == [1, None, 0]


def test_a_motion_sensor_that_has_stuck_before_is_soon_doubted():
    history = MOTION.take((MOTION.times <= MOVES.starts[200]) | (MOTION.times > MOVES.starts[200] + DAY))
    assert at(channel("motion", history).clean(then(history, (0, 1))), END + 5 * MINUTE, END + 15 * MINUTE) == [1, None]


@pytest.mark.parametrize(
    ("pause", "hold"), [((1, 1), 60), ((5, 400), 30), ((1500, 1500), 60)], ids=["brief", "random", "clockwork"]
)
@pytest.mark.parametrize("learnt", [False, True])
def test_a_flapping_detector_is_not_believed_until_it_rests(pause, hold, learnt):
    flapping = switched(bursts(Spells(np.array([END]), np.array([END + 4 * DAY])), pause, hold))
    series = MOTION.merged(flapping)
    cleaned = channel("motion", series if learnt else MOTION).clean(series)
    assert np.isnan(held(cleaned, np.arange(END + DAY, END + 4 * DAY, MINUTE))).all()
    assert at(cleaned, END + 4 * DAY + HOUR) == [0]
    assert np.isfinite(until(cleaned, END).values).all()


def test_a_blink_does_not_renew_an_on():
    flapping = switched(bursts(Spells(np.array([END]), np.array([END + DAY])), (1, 1)))
    assert at(channel("motion", MOTION).clean(MOTION.merged(flapping)), END + 2 * HOUR) == [None]


def test_an_on_from_before_an_outage_must_be_said_again():
    radar = then(switched(STAYS), (0, 1), (2 * HOUR, 1))
    beats = np.arange(END - HOUR, END + 5 * HOUR, 4 * MINUTE)
    beats = beats[(beats < END + 10 * MINUTE) | (beats > END + HOUR)]
    alive = feed_alive([{"presence": radar, "heartbeat": Series.of(beats, np.ones(len(beats)))}])
    cleaned = channel("presence", switched(STAYS)).clean(radar, alive)
    assert at(cleaned, END + 20 * MINUTE, END + 90 * MINUTE, END + 2 * HOUR) == [1, None, 1]


def test_a_polled_detector_that_falls_silent_is_unknown():
    polled = gauge(STAYS, 0, 1, 0)
    assert at(channel("motion", polled).clean(polled), END + HOUR, END + 4 * HOUR) == [0, None]


@pytest.mark.parametrize("standby", [4, 0])
@pytest.mark.parametrize(("before", "after"), [(1, 1e-3), (1e-3, 1)])
@pytest.mark.parametrize("learnt", [False, True])
def test_power_keeps_its_scale_when_its_unit_changes_unannounced(standby, before, after, learnt):
    watts, cut = gauge(STAYS, standby, 90, standby / 8), START + 9 * DAY
    series = Series(watts.times, watts.values * np.where(watts.times < cut, before, after))
    cleaned = channel("desk_power", series if learnt else until(series, cut - 1)).clean(series)
    np.testing.assert_allclose(cleaned.values, watts.values * before)


@pytest.mark.parametrize("watts", [0, 0.1, 0.04, 2400])
def test_a_plug_that_is_switched_off_or_gets_a_heater_is_read_as_it_is(watts):
    assert at(channel("power", POWER).clean(then(POWER, (0, watts))), END) == [watts]


@pytest.mark.parametrize("factor", [1e-3, 1e3])
def test_a_meter_keeps_its_scale_too(factor):
    total = POWER.values.cumsum()
    series = Series(POWER.times, total * np.where(POWER.times < START + 9 * DAY, 1, factor))
    np.testing.assert_allclose(channel("energy", series).clean(series).values, total)


def test_a_meter_that_is_reset_each_day_is_read_as_it_is():
    series = Series(POWER.times, POWER.values.reshape(14, -1).cumsum(axis=1).ravel())
    np.testing.assert_array_equal(channel("energy", series).clean(series).values, series.values)


def test_units_are_converted():
    series = Series.of([START, END], [90, 0.09], ((START, "W"), (END, "kW")))
    assert at(channel("x", until(series, START)).clean(series), START, END) == [90, 90]
