"""Work out a home's layout: its places, its ways out, and how many people to follow."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from occupancy.features.grid import hour_of_day
from occupancy.model.layout import TOP, Flags, Layout
from occupancy.model.night import home_clock
from occupancy.model.priors import Purpose
from occupancy.readings import DAY, HOUR, MINUTE, Series, Times
from occupancy.sensors.channels import Channel
from occupancy.sensors.kinds import CONTACTS, Kind
from occupancy.sensors.names import is_for_rest, is_for_sleep, is_passage
from occupancy.sensors.steps import held

MOST_WALKERS = 8
_NEAR = 3 * MINUTE
_ABSENCE = 2 * HOUR
_LONGEST_STAY = 16 * HOUR
_ENOUGH_ABSENCES = 4
_MANY_DETECTORS = 4
_ELSEWHERE = 0.25  # of a detector's events
_QUIET_SPELL = 15 * MINUTE
_ENOUGH_STAYS, _RESTFUL = 10, 0.3
_MOST_OF_A_HOME = 3  # rooms
_AT_ONCE = 10 * MINUTE
_CROWDED = 0.9  # a quantile. Now and then, two people who go to and fro keep three rooms busy.


def find_layout(
    parents: dict[str, str | None], channels: list[Channel], cleaned: Mapping[Channel, Series], timezone: str
) -> Layout:
    """cleaned: the history of each on/off channel."""
    sensed = {channel.room for channel in channels if channel.kind not in (Kind.PERSON, Kind.VACUUM)}
    places = tuple(key for key in parents if key == TOP or key in sensed or key not in parents.values())
    layout = Layout(parents, places, (), True, 1, tuple(channel for channel in channels if channel.binary))
    events = [_events(channel, cleaned[channel]) for channel in layout.detectors]
    layout = replace(
        layout,
        clock=home_clock(layout, events, cleaned, timezone),
        measured=len(layout.channels) < len(channels),
        sticky=tuple(i for i, c in enumerate(layout.detectors) if _has_stuck(cleaned[c])),
    )
    exits = _exits(layout, events)
    if len(places) == 1 and not _is_a_home(layout, channels, events, exits):
        # Being at home is not being in this room.
        if _shuts_in_sleepers(layout, events, cleaned):
            layout = replace(layout, bedrooms=places, sleeps_shut=True)
        return replace(
            layout,
            whole=False,
            channels=tuple(c for c in layout.channels if c.kind is not Kind.PERSON),
        )
    phones = layout.phones[:MOST_WALKERS]
    walkers = max(len(phones), 1)
    bedrooms = _slept_in(layout, events) if len(places) > 1 else ()
    if len(places) > 1:
        most = max(walkers, _people_at_once(layout, events), len(bedrooms) + 1)
        most = max(walkers, 2) if _has_pet(layout, events, cleaned) else most
        walkers = min(most + most % 2, MOST_WALKERS)
    kept = tuple(channel for channel in layout.channels if channel.kind is not Kind.PERSON or channel in phones)
    return replace(
        layout, walkers=walkers, bedrooms=bedrooms, residents=max(len(phones), walkers - 1), exits=exits, channels=kept
    )


def purposes(
    layout: Layout, names: Mapping[str, str], channels: list[Channel], cleaned: Mapping[Channel, Series]
) -> list[Purpose]:
    """By place: from its own name, or else from most of its sensors', or else from how it is used."""
    found, used = [], _uses(layout, [_events(channel, cleaned[channel]) for channel in layout.detectors])
    for place, use in zip(layout.places, used, strict=True):
        sensors = [channel.sensor for channel in channels if channel.space == place]
        hints = ((Purpose.SLEEP, is_for_sleep), (Purpose.PASSAGE, is_passage), (Purpose.REST, is_for_rest))
        named = [purpose for purpose, says in hints if says(names[place])]
        named += [purpose for purpose, says in hints if 2 * sum(map(says, sensors)) > len(sensors)]
        named += [Purpose.SLEEP] * (place in layout.bedrooms)
        if len(layout.within(place)) > 1:
            named = [] if layout.in_space[place][~layout.handled].any() else [Purpose.UNSEEN]
        elif layout.whole and len(layout.places) == 1:
            named = [Purpose.SLEEP]
        found.append(next(iter(named), use))
    if Purpose.UNSEEN in found and layout.in_place.any(axis=0).sum() < _MOST_OF_A_HOME:
        found[found.index(Purpose.UNSEEN)] = Purpose.REST if Purpose.SLEEP in found else Purpose.SLEEP
    return found


def _uses(layout: Layout, events: list[Times]) -> list[Purpose]:
    """People rest where long silences by day both begin and end. A room with no detector could be anything."""
    times = _merged(events)
    long = np.flatnonzero(np.diff(times) > _QUIET_SPELL)
    long = long[hour_of_day(layout.clock.slots(times[long])) >= 8]
    stays = np.array(
        [(np.isin(times[long], own) & np.isin(times[long + 1], own)).sum() for own in _by_place(layout, events)]
    )
    if len(layout.places) == 1 or stays.sum() < _ENOUGH_STAYS:
        return [Purpose.OTHER] * len(stays)
    sensed, restful = layout.in_place.sum(axis=0), stays > _RESTFUL * stays.max()
    return [
        Purpose.REST if rests else Purpose.BRIEF if known else Purpose.OTHER
        for rests, known in zip(restful, sensed, strict=True)
    ]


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


def _exits(layout: Layout, events: list[Times]) -> tuple[int, ...]:
    """The outside doors, if most absences begin at them. Long silences that begin by day are mostly absences.

    In a home that is one space, it may also be any sensor that is last before most and first after them.
    """
    times = _merged(events)
    long = np.flatnonzero(np.diff(times) > _ABSENCE)
    hours = hour_of_day(layout.clock.slots(times[long]))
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
    homely |= len(indoors) >= 2 * _MANY_DETECTORS
    return spread and bool(
        exits or (layout.phones and len(indoors) > 1) or (homely and len(indoors) >= _MANY_DETECTORS)
    )


def _slept_in(layout: Layout, events: list[Times]) -> tuple[str, ...]:
    """The places that, on most nights, stir while the rest of the home stays quiet. A visit would show on its way."""
    times, by_place = _merged(events), _by_place(layout, events)
    last = times[:-1][np.diff(times) > _QUIET_SPELL]
    hours = hour_of_day(layout.clock.slots(last))
    nights = (last - hours * HOUR + 12 * HOUR) // DAY + (hours == 23)
    last, nights = last[(hours < 6) | (hours == 23)], nights[(hours < 6) | (hours == 23)]
    enough = max(len(np.unique(nights)) / 2, _ENOUGH_ABSENCES)
    stirred = np.array([_near(last, own) for own in by_place])
    alone = zip(layout.places, stirred & (stirred.sum(axis=0) == 1), strict=True)
    return tuple(place for place, own in alone if len(np.unique(nights[own])) > enough)


def _shuts_in_sleepers(layout: Layout, events: list[Times], cleaned: Mapping[Channel, Series]) -> bool:
    """Of a lone room: again and again, hours of silence begin at its door, and others pass with it shut and unused."""
    doors, times = np.flatnonzero(layout.of_kind(Kind.DOOR)).tolist(), _merged(events)
    long, used = np.flatnonzero(np.diff(times) > _ABSENCE), _merged([events[door] for door in doors])
    shut = np.all([held(cleaned[layout.detectors[door]], times[long]) == 0 for door in doors], axis=0)
    left = _near(times[long], used)
    slept = shut & ~left & ~_near(times[long + 1], used)
    return bool(min(left.sum(), slept.sum()) > max(len(long) / 4, _ENOUGH_ABSENCES))


def _has_pet(layout: Layout, events: list[Times], cleaned: Mapping[Channel, Series]) -> bool:
    """Something moves in most hours in which every phone is out. A spare walker would follow it about as a person."""
    moves = _merged([events[index] for index in np.flatnonzero(layout.motion)])
    if not layout.phones or not len(moves):
        return False
    hours = np.arange(moves[0], moves[-1], HOUR)
    out = np.all(
        [held(cleaned[phone], hours + shift) == 0 for phone in layout.phones for shift in (-HOUR, 0, HOUR)], axis=0
    )
    return bool(out.any() and _near(hours[out], moves, HOUR // 2).mean() > 0.3)


def _by_place(layout: Layout, events: list[Times]) -> list[Times]:
    return [_merged([events[index] for index in np.flatnonzero(column)]) for column in layout.in_place.T]


def _people_at_once(layout: Layout, events: list[Times]) -> int:
    """At least two. Rooms count as used at once if each has events all through the same stretch."""
    busy = []
    for own in _by_place(layout, events):
        thirds = np.unique(own * 3 // _AT_ONCE)
        stretches, counts = np.unique(thirds // 3, return_counts=True)
        busy.append(stretches[counts == 3])
    rooms = np.unique(np.concatenate(busy), return_counts=True)[1]
    return int(np.clip(np.quantile(np.append(rooms, 0), _CROWDED), 2, MOST_WALKERS))
