import numpy as np
import pytest

from occupancy.readings import DAY, HOUR, MINUTE, Series
from occupancy.sensors.outages import feed_alive
from occupancy.sensors.steps import Spells
from tests.sensors.scenes import ALWAYS, END, MOVES, NAN, START, STAYS, at, bursts, gauge, switched, then, until

MOTION = {"motion": switched(MOVES)}


def beats(step=5 * MINUTE, end=END):
    times = np.arange(START, end + 1, step)
    return Series.of(times, np.ones(len(times)))


def lasts(*spaces):
    """For how many hours after the last reading."""
    newest = max(series.known().times[-1] for readings in spaces for series in readings.values())
    return (feed_alive(spaces).times[-1] - newest) / HOUR


@pytest.mark.parametrize(
    ("others", "least", "most"),
    [
        ({"heartbeat": beats()}, 0.25, 0.3),
        ({"heartbeat": beats(HOUR)}, 3, 3.5),
        ({"heartbeat": beats(), "temperature": gauge(STAYS, 20, 21, 0.1, HOUR)}, 0.25, 0.3),
        ({"power": gauge(STAYS, 4, 90, 1)}, 0.9, 1.1),
        ({"power": gauge(STAYS, 0, 90, 0)}, 0.9, 1.1),
        ({"battery": gauge(STAYS, 90, 90, 0, HOUR)}, 3, 5),
        ({"pir": gauge(STAYS, 0, 1, 0)}, 0.9, 1.1),
        ({"temperature": gauge(STAYS, 20, 21, 0.1, 3 * HOUR)}, 12, 36),
    ],
)
def test_a_dead_hub_is_missed_within_a_few_beats(others, least, most):
    assert least <= lasts(MOTION | others) <= most
    assert feed_alive([MOTION | others]).values.tolist() == [1, 0]


@pytest.mark.parametrize(
    "readings",
    [
        MOTION,
        {"motion": switched(bursts(ALWAYS))},
        {"motion": Series.of(times := bursts(ALWAYS).starts, np.ones(len(times)))},
        MOTION | {"power": gauge(STAYS, 0, 90, 0).changes(), "door": switched(STAYS)},
        MOTION | {"lux": (lux := gauge(STAYS, 5, 300, 1)).take(STAYS.cover(lux.times) > 0)},
        MOTION | {"power": until(gauge(STAYS, 4, 90, 1), END - 4 * DAY)},
        MOTION | {"heartbeat": beats(end=END - 4 * DAY)},
    ],
    ids=["motion", "never still", "only on", "changes", "by day", "one sensor failed", "heartbeats were given up"],
)
def test_a_feed_of_changes_lasts_through_days_away(readings):
    assert lasts(readings) >= 5 * 24


def test_a_quiet_room_on_a_live_link_never_expires():
    alive = feed_alive([MOTION | {"heartbeat": beats(end=END + 60 * DAY)}])
    assert (alive.values.tolist(), at(alive, END + 60 * DAY)) == ([1, 0], [1])


def test_a_will_counts_at_once_and_any_reading_ends_it():
    alive = feed_alive([{"heartbeat": then(beats(), (MINUTE, NAN)), "motion": then(MOTION["motion"], (HOUR, 1))}])
    assert at(alive, END + MINUTE - 1, END + MINUTE, END + HOUR) == [1, 0, 1]


def test_one_link_of_two_is_enough():
    alive = feed_alive([{"heartbeat": then(beats(), (MINUTE, NAN))}, {"heartbeat": beats(end=END + DAY)}])
    assert at(alive, END + 2 * MINUTE, END + DAY) == [1, 1]


def test_a_second_outage_is_noticed_as_soon_as_the_first():
    power = gauge(STAYS, 4, 90, 1)
    outage = Spells(np.array([END - 10 * HOUR]), np.array([END - 5 * HOUR]))
    alive = feed_alive([{"power": power.take(outage.cover(power.times) == 0)}])
    assert at(alive, END - 8 * HOUR, END - HOUR, END + 2 * HOUR) == [0, 1, 0]


def test_a_hub_that_dies_on_its_first_day_is_missed():
    assert lasts({"power": until(gauge(STAYS, 4, 90, 0), START + 6 * HOUR)}) <= 1


def test_nothing_is_known_before_the_first_reading():
    assert not len(feed_alive([{}, {"motion": Series.of([START], [NAN])}]))
