"""Work out a home's layout: its places, its ways out, and how many people to follow."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from occupancy.features.grid import hour_of_day, week_slots
from occupancy.model.layout import TOP, Flags, Layout
from occupancy.model.priors import Purpose
from occupancy.readings import HOUR, MINUTE, Series, Times
from occupancy.sensors.channels import Channel
from occupancy.sensors.kinds import CONTACTS, Kind
from occupancy.sensors.names import is_for_rest, is_for_sleep, is_passage

MOST_WALKERS = 8
_NEAR = 3 * MINUTE
_ABSENCE = 2 * HOUR
_LONGEST_STAY = 16 * HOUR
_ENOUGH_ABSENCES = 4
_MANY_DETECTORS = 4
_ELSEWHERE = 0.25  # of a detector's events
_AT_ONCE = 10 * MINUTE


def find_layout(
    parents: dict[str, str | None], channels: list[Channel], cleaned: Mapping[Channel, Series], timezone: str
) -> Layout:
    """cleaned: the history of each on/off channel. Bedrooms are named later."""
    sensed = {channel.room for channel in channels if channel.kind not in (Kind.PERSON, Kind.VACUUM)}
    places = tuple(key for key in parents if key == TOP or key in sensed or key not in parents.values())
    layout = Layout(parents, places, (), True, 1, tuple(channel for channel in channels if channel.binary))
    events = [_events(channel, cleaned[channel]) for channel in layout.detectors]
    layout = replace(
        layout,
        measured=len(layout.channels) < len(channels),
        sticky=tuple(i for i, c in enumerate(layout.detectors) if _has_stuck(cleaned[c])),
    )
    exits = _exits(layout, events, timezone)
    if len(places) == 1 and not _is_a_home(layout, channels, events, exits):
        # Being at home is not being in this room.
        return replace(layout, whole=False, channels=tuple(c for c in layout.channels if c.kind is not Kind.PERSON))
    phones = layout.phones[:MOST_WALKERS]
    walkers = max(len(phones), _people_at_once(layout, events) if len(places) > 1 else 1)
    kept = tuple(channel for channel in layout.channels if channel.kind is not Kind.PERSON or channel in phones)
    return replace(
        layout, walkers=walkers, residents=max(len(phones), walkers if walkers > 2 else 1), exits=exits, channels=kept
    )


def purposes(layout: Layout, names: Mapping[str, str], channels: list[Channel]) -> list[Purpose]:
    """By place, from its own name or else from most of its sensors'."""
    found = []
    for place in layout.places:
        sensors = [channel.sensor for channel in channels if channel.space == place]
        hints = ((Purpose.SLEEP, is_for_sleep), (Purpose.PASSAGE, is_passage), (Purpose.REST, is_for_rest))
        named = [purpose for purpose, says in hints if says(names[place])]
        named += [purpose for purpose, says in hints if 2 * sum(map(says, sensors)) > len(sensors)]
        if len(layout.within(place)) > 1:
            named = [] if layout.in_space(place)[~layout.handled].any() else [Purpose.UNSEEN]
        elif layout.whole and len(layout.places) == 1:
            named = [Purpose.SLEEP]
        found.append(next(iter(named), Purpose.OTHER))
    return found


def _events(channel: Channel, series: Series) -> Times:
    steps = np.diff(series.values)
    times: Times = series.times[1:][(np.abs(steps) if channel.kind in CONTACTS else steps) == 1]
    return times


def _has_stuck(series: Series) -> bool:
    changes = series.known().changes()
    return bool((np.diff(changes.times)[changes.values[:-1] == 1] > _LONGEST_STAY).any())


def _merged(events: list[Times]) -> Times:
    return np.unique(np.concatenate([np.empty(0, np.int64), *events]))


def _near(times: Times, others: Times, reach: int = _NEAR) -> Flags:
    return others.searchsorted(times + reach, side="right") > others.searchsorted(times - reach)


def _exits(layout: Layout, events: list[Times], timezone: str) -> tuple[int, ...]:
    """The outside doors, if most absences begin at them. Long silences that begin by day are mostly absences.

    In a home that is one space, it may also be any sensor that is last before most and first after them.
    """
    times = _merged(events)
    long = np.flatnonzero(np.diff(times) > _ABSENCE)
    hours = hour_of_day(week_slots(times[long], timezone))
    long = long[(hours >= 6) & (hours < 20)]
    doors = np.flatnonzero(layout.of_kind(Kind.OUTSIDE_DOOR)).tolist()
    if len(long) < _ENOUGH_ABSENCES or _near(times[long], _merged([events[door] for door in doors])).mean() >= 0.4:
        return tuple(doors)
    if len(layout.places) > 1 or len(events) < _MANY_DETECTORS:
        return ()
    quarters = len(np.unique(times // (15 * MINUTE)))
    marks = [
        np.mean(_near(times[long], own) & _near(times[long + 1], own)) - len(np.unique(own // (15 * MINUTE))) / quarters
        for own in events
    ]
    return (int(np.argmax(marks)),) if max(marks) > 0.35 else ()


def _is_a_home(layout: Layout, channels: list[Channel], events: list[Times], exits: tuple[int, ...]) -> bool:
    """Of a space with no rooms. It has a way out or phones, and more than one room's worth of events."""
    indoors = [own for index, own in enumerate(events) if index not in exits]
    if not indoors:
        return bool(layout.phones) and (bool(exits) or all(channel.kind is not Kind.CO2 for channel in channels))
    main, doors = max(indoors, key=len), _merged([events[index] for index in exits])
    spread = any((~_near(own, main)).sum() > _ELSEWHERE * len(own) + 2 for own in [*indoors, doors])
    homely = any(channel.kind is Kind.OUTSIDE_DOOR or is_for_sleep(channel.sensor) for channel in layout.detectors)
    return spread and bool(
        exits or (layout.phones and len(indoors) > 1) or (homely and len(indoors) >= _MANY_DETECTORS)
    )


def _people_at_once(layout: Layout, events: list[Times]) -> int:
    """At least two. Rooms count as used at once if each has events all through the same stretch."""
    busy = []
    for place in range(len(layout.places)):
        thirds = np.unique(
            _merged([own for own, at in zip(events, layout.detector_places, strict=True) if at == place])
            * 3
            // _AT_ONCE
        )
        stretches, counts = np.unique(thirds // 3, return_counts=True)
        busy.append(stretches[counts == 3])
    rooms = np.unique(np.concatenate(busy), return_counts=True)[1]
    return int(np.clip(np.quantile(np.append(rooms, 0), 0.98), 2, MOST_WALKERS))
