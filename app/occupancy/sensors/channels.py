"""From a home's sensors to the channels that its model reads."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from occupancy.readings import Series
from occupancy.sensors.channel import Channel
from occupancy.sensors.classify import may_be_radar
from occupancy.sensors.coding import Coding
from occupancy.sensors.judging.alone import NEW_TRACKER
from occupancy.sensors.kinds import DETECTORS, Kind
from occupancy.sensors.limits import learn_hold, learn_limits
from occupancy.sensors.names import is_for_sleep
from occupancy.sensors.scale import learn_scale
from occupancy.sensors.steps import span_of
from occupancy.sensors.verdicts import SpaceSensors, Verdict, in_standard_unit, judge_sensors
from occupancy.sensors.words import word_code

__all__ = ["Channel", "SpaceSensors", "channel_of", "find_channels"]


def find_channels(spaces: Mapping[str, SpaceSensors], timezone: str) -> tuple[list[Channel], dict[str, dict[str, str]]]:
    """The channels, and by space and sensor the reason why each of the others is left out. Heartbeats are neither."""
    channels: list[Channel] = []
    left_out: dict[str, dict[str, str]] = {key: {} for key in spaces}
    rooms = {key: space.name or key for key, space in spaces.items()}
    for key, space in spaces.items():
        for name, verdict in sorted(judge_sensors(space, timezone, rooms.values()).items()):
            series = space.readings[name]
            if verdict.reason:
                left_out[key][name] = verdict.reason
            elif verdict.kind is Kind.ROOM_TRACKER:
                channels += _of_tracker(key, name, series, rooms)
            elif verdict.kind is not Kind.HEARTBEAT:
                channels.append(channel_of(key, name, series, verdict, rooms[key]))
    return channels, left_out


def channel_of(key: str, name: str, series: Series, verdict: Verdict, room_name: str = "") -> Channel:
    kind, coding, series = verdict.kind, verdict.coding, in_standard_unit(series)
    if coding is None:
        return Channel(key, name, key, kind, False, unit=series.unit, scale=learn_scale(kind, series))
    states = verdict.read(series)
    sleep = is_for_sleep(name) or is_for_sleep(room_name)
    limits = learn_limits(kind, states, long_stays=may_be_radar(name) if kind is Kind.MOTION else sleep)
    hold = learn_hold(states) if kind in DETECTORS else 0.0
    return Channel(key, name, key, kind, True, hold, series.unit, coding, limits)


def _of_tracker(key: str, name: str, series: Series, rooms: dict[str, str]) -> Iterator[Channel]:
    """A room that it has not named in days has no receiver, so that its silence there says nothing."""
    new = span_of(series) < NEW_TRACKER
    for room, room_name in rooms.items():
        code = word_code(room_name)
        if (series.values == code).any() or (new and (room or len(rooms) == 1)):
            yield replace(channel_of(key, name, series, Verdict(Kind.ROOM_TRACKER, Coding(on=(code,)))), room=room)
