"""What is said of a moment depends on the readings until then, and on no more than three days of them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from occupancy.readings import DAY, HOUR, MINUTE, SECOND, Series
from occupancy.sensors.channels import Channel, SpaceSensors, find_channels
from occupancy.sensors.faults import find_faults, frozen_spells
from occupancy.sensors.kinds import Kind
from occupancy.sensors.outages import feed_alive
from occupancy.sensors.scale import Scale
from occupancy.sensors.steps import held
from occupancy.sensors.verdicts import judge_sensors
from occupancy.sensors.words import word_code
from tests.sensors.scenes import NAN, START, until

NAMES = [
    *("motion", "motion_state", "event.motion", "presence", "bed_mat", "door", "media_player.tv", "person.ann"),
    *("phone_area", "vacuum.robot", "power", "co2", "x1", "heartbeat", "cam_person_occupancy", "cam_motion"),
]
STATES = [(0, 1), (1,), (0, 8), (4, 90, 0.004), (22, 23), (word_code("study"), word_code("cleaning"), 0), (-1e12, 1e12)]


@st.composite
def histories(draw):
    """Stretches with a pace of their own: chatter, polling, silence and dropouts."""
    rng, states = np.random.default_rng(draw(st.integers(0, 2**16))), draw(st.sampled_from(STATES))
    gaps, values = [np.empty(0)], [np.empty(0)]
    for _ in range(draw(st.integers(0, 5))):
        pace = draw(st.sampled_from([10 * SECOND, 5 * MINUTE, 20 * MINUTE, 3 * HOUR, 2 * DAY]))
        count = min(draw(st.sampled_from([1, 3, 40, 400])), 8 * DAY // pace)
        gaps.append(np.full(count, pace) if draw(st.booleans()) else rng.exponential(pace, count) + 1)
        pattern = np.resize(states, count) if draw(st.booleans()) else rng.choice(states, count)
        values.append(np.where(rng.random(count) < draw(st.sampled_from([0, 0, 0.2])), NAN, pattern))
    return Series.of(START + np.concatenate(gaps).cumsum(), np.concatenate(values))


spaces = st.dictionaries(st.sampled_from(NAMES), histories(), min_size=1, max_size=4)


def moments(*all_series):
    times = np.concatenate([[START], *(series.times for series in all_series)])
    return np.random.default_rng(0).choice(np.concatenate([times, times - 1, times + HOUR, times + 4 * DAY]), 12)


def same_at(one, other, at):
    np.testing.assert_array_equal(held(one, np.array([at])), held(other, np.array([at])))


@given(spaces, st.dictionaries(st.sampled_from(NAMES), st.sampled_from(Kind), max_size=2))
def test_any_history_gives_channels_that_can_be_stored_and_faults_that_can_be_found(readings, kinds):
    space, adapter = SpaceSensors("study", readings, kinds), TypeAdapter(list[Channel])
    channels, left_out = find_channels({"": space}, "UTC")
    assert adapter.validate_json(adapter.dump_json(channels)) == channels
    verdicts = judge_sensors(space)
    told = {channel.sensor for channel in channels} | left_out[""].keys()
    assert told == {name for name, verdict in verdicts.items() if verdict.kind is not Kind.HEARTBEAT}
    assert all(fault.since <= START + 9 * DAY for fault in find_faults(readings, verdicts, START + 9 * DAY).values())
    assert all(start < end for name in readings for start, end in frozen_spells(readings[name], verdicts[name]))


@given(spaces)
def test_clean_needs_no_later_reading_and_no_older_than_three_days(readings):
    for channel in find_channels({"": SpaceSensors("study", readings)}, "UTC")[0]:
        series = readings[channel.sensor]
        whole = channel.clean(series)
        assert (np.diff(whole.times) > 0).all()
        assert not channel.binary or (set(whole.known().values) <= {0, 1} and len(whole.changes()) == len(whole))
        for at in moments(series, whole):
            same_at(channel.clean(until(series, at)), whole, at)
            if channel.binary and not channel.limits.silence:  # the one reading that holds does not show a repeat
                same_at(channel.clean(series.between(at - 3 * DAY, at)), whole, at)


@given(spaces)
def test_feed_alive_needs_no_later_reading_and_only_three_days_before_the_newest(readings):
    whole = feed_alive([readings])
    for at in moments(whole, *readings.values()):
        past = {name: until(series, at) for name, series in readings.items()}
        same_at(feed_alive([past]), whole, at)
        newest = max((series.known().times[-1] for series in past.values() if len(series.known())), default=at)
        same_at(feed_alive([{name: s.between(newest - 3 * DAY, at) for name, s in past.items()}]), whole, at)


@pytest.mark.parametrize("seed", range(8))
def test_cleaning_a_number_further_equals_cleaning_it_whole(seed):
    rng = np.random.default_rng(seed)
    channel = Channel("", "power", "", Kind.POWER, False, scale=Scale(standby=2.0, peak=900.0))
    watts_and_kilowatts = [0, 0, 2, 2.5, 60, 800, 0.0021, 0.06, 0.8, np.nan, word_code("error")]
    times = rng.choice([1000, MINUTE, 7 * MINUTE], 200).cumsum() + np.where(rng.random(200) < 0.1, -9 * MINUTE, 0)
    series = cleaned = Series.of([], [])
    for at, value in zip(times.tolist(), rng.choice(watts_and_kilowatts, 200), strict=True):
        series = series.merged(Series.of([at], [value]))
        cleaned, whole = channel.clean_further(cleaned, series, at), channel.clean(series)
        np.testing.assert_array_equal([cleaned.times, cleaned.values], [whole.times, whole.values])
