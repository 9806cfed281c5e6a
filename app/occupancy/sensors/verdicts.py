"""The one place that decides what each sensor of a space is, or why it is left out.

A name only proposes a kind. The values must behave like it, and where the name is vague, agree with the room.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from occupancy.readings import DAY, Readings, Series
from occupancy.readings.units import in_unit, standard_unit
from occupancy.sensors import keywords
from occupancy.sensors.agreement import agreement
from occupancy.sensors.behaviour import Behaviour, higher_while_off, off_at_night
from occupancy.sensors.classify import is_vouched_for, kind_by_values, may_be_load, may_be_radar, why_ignored
from occupancy.sensors.coding import Coding, contact_coding, detector_coding, is_on_off, two_levels
from occupancy.sensors.kinds import CONTACTS, DETECTORS, OF_PEOPLE, Kind
from occupancy.sensors.names import is_for_sleep, own_name, plain, says, split_at
from occupancy.sensors.steps import bridged, span_of
from occupancy.sensors.words import is_word, without_words, word_code, word_codes

NEW_TRACKER = 2 * DAY  # after which a room that it has never named is taken to have no receiver
_NO_THING = f"{keywords.DETECTOR} {keywords.SEATS} sensor"


@dataclass(frozen=True, slots=True)
class SpaceSensors:
    """kinds: those that the user has set, by sensor."""

    name: str
    readings: Readings
    kinds: Mapping[str, Kind] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Verdict:
    """coding: None for a number. reason: why it is left out, if it is."""

    kind: Kind
    coding: Coding | None = None
    reason: str | None = None

    def read(self, series: Series) -> Series:
        """As 1, 0 and NaN if it is on or off, and otherwise in the standard unit. No reading is doubted yet."""
        series = in_standard_unit(series)
        return bridged(self.coding.states(series)) if self.coding else without_words(series)

    def shown(self, series: Series) -> Series:
        """For a chart, in which the codes of words and the times of events would mean nothing."""
        coded = self.coding and (self.coding.counter or self.coding.events or is_word(series.values).any())
        return self.coding.states(series) if self.coding and coded else without_words(series)


def judge_sensors(space: SpaceSensors, timezone: str = "UTC", rooms: Collection[str] = ()) -> dict[str, Verdict]:
    """rooms: the names of the home's other spaces, which a tracker may report."""
    readings = {name: in_standard_unit(series) for name, series in space.readings.items()}
    places = [word_code(name) for name in (space.name, *rooms)]
    alone = {name: _alone(name, series, space.kinds.get(name), places) for name, series in readings.items()}
    room = _Room(space, readings, alone, timezone)
    return {name: room.judge(name) for name in readings}


def in_standard_unit(series: Series) -> Series:
    return in_unit(series, standard_unit(series.unit)) if series.unit else series


def _left_out(reason: str) -> Verdict:
    return Verdict(Kind.IGNORED, reason=reason)


def _alone(name: str, series: Series, chosen: Kind | None, places: list[float]) -> Verdict:
    """From the sensor's own description and values."""
    kind, values = chosen or kind_by_values(name, series), series.known().values
    # A phone that says "home" names zones, and one of those may be called Office too.
    if not chosen and np.isin(values, places).any() and not (kind is Kind.PERSON and (values == 1).any()):
        kind = Kind.ROOM_TRACKER
    elif not chosen and kind is Kind.UNKNOWN and np.isin(values, word_codes(keywords.DOCKED)).any():
        kind = Kind.VACUUM
    elif not chosen and may_be_load(name, series) and not is_on_off(series) and two_levels(series):
        kind = Kind.PRESSURE_MAT
    match kind:
        case Kind.IGNORED:
            return _left_out("Its kind is set to ignored." if chosen else why_ignored(name, series))
        case Kind.VACUUM:
            return Verdict(kind, Coding(on=(1.0, *word_codes(keywords.CLEANING))))
        case Kind.ROOM_TRACKER if np.isin(values, places).any() or span_of(series) < NEW_TRACKER:
            return Verdict(kind, Coding(on=(places[0],)))
        case Kind.ROOM_TRACKER:
            return _left_out("It has named none of the home's rooms. Give the spaces the names that it reports.")
        case Kind.CONTACT if is_word(values).any():
            pass  # an appliance's programme moves on by itself
        case Kind.PERSON:
            return Verdict(kind, Coding())
        case Kind.MEDIA if chosen or is_on_off(series):
            return Verdict(kind, Coding(unavailable_is_off=not (values == 0).any()))
        case Kind.PRESSURE_MAT if not is_on_off(series) and (levels := two_levels(series)):
            return Verdict(kind, levels)
        case _ if kind in CONTACTS and (coding := contact_coding(series)):
            return Verdict(kind, coding)
        case _ if kind in DETECTORS and (coding := detector_coding(series)):
            return Verdict(kind, coding)
        case Kind.UNKNOWN if len(values) and (is_on_off(series) or _says_someone(series)):
            return Verdict(kind, detector_coding(series))
    if len(values) and is_word(values).mean() > 0.5:
        return _left_out("Its states are words that say nothing known of people, and name none of the home's rooms.")
    return Verdict(kind if chosen or kind not in (*CONTACTS, Kind.PRESSURE_MAT) else Kind.UNKNOWN)


def _says_someone(series: Series) -> bool:
    values = series.known().values
    return bool(np.isin(values, (0, 1, *word_codes(keywords.SOMEONE), *word_codes(keywords.NO_ONE))).all())


class _Room:
    """Judges each sensor beside the others."""

    def __init__(self, space: SpaceSensors, readings: Readings, alone: dict[str, Verdict], timezone: str) -> None:
        self._space, self._readings, self._alone, self._timezone = space, readings, alone, timezone
        self._end = max((int(series.times[-1]) for series in readings.values() if len(series)), default=0)
        self._states = {n: v.read(readings[n]) for n, v in alone.items() if v.coding}
        self._behaviours = {name: Behaviour.of(states, self._end) for name, states in self._states.items()}
        self._detectors = [name for name in self._states if alone[name].kind in DETECTORS]
        self._sure = [name for name in self._detectors if self._is_sure(name)]

    def judge(self, name: str) -> Verdict:
        verdict, chosen = self._alone[name], name in self._space.kinds
        if verdict.kind is Kind.IGNORED:
            return verdict if chosen else self._radar_after_all(name) or self._mat_after_all(name) or verdict
        if not chosen and (camera := self._camera_of(name)):
            return _left_out(f"The camera tells people from other things in {camera!r}, which is used in its place.")
        if verdict.coding and (verdict.kind is Kind.PRESSURE_MAT or self._is_under_bed(name)):
            verdict = self._as_mat(name, verdict.coding) or verdict
        if chosen and verdict.kind is not Kind.UNKNOWN:
            return verdict
        if verdict.kind in DETECTORS:
            return self._as_detector(name, verdict)
        if verdict.kind is Kind.UNKNOWN and verdict.coding:
            return self._by_behaviour(name, verdict)
        if verdict.kind is Kind.PERSON and not name.startswith(("person.", "zone.")):
            behaviour = self._behaviours[name]
            if behaviour.span >= 3 * DAY and behaviour.share > 0.97:
                return _left_out("It is hardly ever away, so it is taken for a device that stays at home.")
        return verdict

    def _is_sure(self, name: str) -> bool:
        """The user calls it a detector. Or the hub or the end of its name does, and its values raise no doubt."""
        if name in self._space.kinds:
            return True
        return (
            is_vouched_for(name, self._readings[name]) and self._is_plain(name) and not self._behaviours[name].rests_on
        )

    def _is_plain(self, name: str) -> bool:
        """It says on and off outright, and counts nothing."""
        values = self._readings[name].known().values
        return bool(len(np.unique(values)) <= 2 or is_word(values).any() or name.startswith("event."))

    def _witnesses(self, name: str) -> list[Series]:
        return [self._states[other] for other in self._sure if other != name]

    def _camera_of(self, name: str) -> str | None:
        """A camera has an entity for each kind of object, and its motion includes shadows."""
        if self._alone[name].kind not in (*DETECTORS, Kind.DEVICE_COUNT, Kind.UNKNOWN):
            return None
        for other in self._sure:
            named, suffix = split_at(other, keywords.PERSON)
            camera = named.rstrip("_").rpartition("_")[0]
            if camera and name != other and own_name(name).startswith(camera + "_"):
                *thing, last = own_name(name).removeprefix(camera).strip("_").split("_")
                of_thing = last in (suffix.strip("_"), "count") and not says("_".join(thing), _NO_THING)
                if of_thing if thing else last == "motion":
                    return other
        return None

    def _device_of(self, name: str) -> str | None:
        """The detector whose name this one's begins with, as the names of one device's entities do."""
        device, rest = split_at(name, keywords.DETECTOR)
        for other in self._detectors:
            theirs = own_name(other)
            shared = other in self._sure and device != "_" and theirs.startswith(device) and device.count("_") > 2
            if other != name and (shared or (device + rest[1:]).startswith(theirs)):
                return other
        return None

    def _as_detector(self, name: str, verdict: Verdict) -> Verdict:
        series = self._readings[name]
        if verdict.coding is None:
            values = series.known().values
            rests = values.min() >= 0 and np.mean(values == values.min()) > 0.1 and np.ptp(values) > 0
            if name in self._space.kinds or (rests and is_vouched_for(name, series) and not self._device_of(name)):
                return verdict  # a level of activity, such as an hourly count
            return _left_out("It is named after a detector, but its values are not those of one.")
        if name not in self._sure and not (verdict.kind is Kind.PRESSURE_MAT and verdict.coding.inverted):
            verdict = self._if_it_behaves(name, verdict, verdict.coding)
        if verdict.kind is Kind.MOTION and may_be_radar(name) and self._behaviours[name].stays_on:
            return replace(verdict, kind=Kind.PRESENCE)
        return verdict

    def _if_it_behaves(self, name: str, verdict: Verdict, coding: Coding) -> Verdict:
        states, behaviour, device = self._states[name], self._behaviours[name], self._device_of(name)
        vouched = is_vouched_for(name, self._readings[name])
        witnesses = self._witnesses(name) or ([self._states[device]] if device else [])
        if behaviour.rests_on:
            found = agreement(Series(states.times, 1 - states.values), witnesses)
            often = len(behaviour.lengths) > 10 * behaviour.span / DAY and behaviour.lengths.max() > DAY / 8
            if not device and (found.is_close if found else vouched and often):
                return replace(verdict, coding=replace(coding, inverted=not coding.inverted))  # wired as for an alarm
            if vouched and not device and self._is_plain(name):
                return verdict  # it may only be stuck
            return _left_out("It is on nearly all the time, as a device's status or setting is.")
        found = agreement(states, witnesses)
        if (found and found.is_close) or (verdict.kind is Kind.PRESSURE_MAT and not device):
            return verdict
        if device:
            return _left_out(f"It seems to belong to the same device as {device!r}, and is not seen to follow it.")
        if behaviour.follows_the_day:
            return _left_out("It is on for about half of every day, as a flag for day or night is.")
        if behaviour.span >= DAY and behaviour.share > (0.35 if found else 0.5):
            return _left_out("It is on for much of the time, and nothing else shows that people are there then.")
        return verdict

    def _is_under_bed(self, name: str) -> bool:
        return self._alone[name].kind in CONTACTS and name not in self._space.kinds and says(name, keywords.SEATS)

    def _mat_after_all(self, name: str) -> Verdict | None:
        """One that is wired to a leak sensor."""
        series = self._readings[name]
        return self._as_mat(name, Coding()) if may_be_load(name, series) and is_on_off(series) else None

    def _as_mat(self, name: str, coding: Coding) -> Verdict | None:
        """A mat on a door contact is closed, and so off, under a person. Nobody sits or lies for most of the day."""
        states = bridged(coding.states(self._readings[name]))
        behaviour = Behaviour.of(states, self._end)
        if behaviour.span < DAY or len(behaviour.lengths) < 2:
            return None
        if behaviour.share < 0.55:
            return Verdict(Kind.PRESSURE_MAT, coding) if behaviour.stays_on else None
        found = agreement(Series(states.times, 1 - states.values), self._witnesses(name))
        air = [self._readings[other] for other, verdict in self._alone.items() if verdict.kind is Kind.CO2]
        if (
            any(higher_while_off(states, co2) for co2 in air)
            or (found and found.is_close)
            or (is_for_sleep(name) and off_at_night(states, self._timezone))
            or (behaviour.share > 0.6 and np.median(behaviour.lengths) > DAY / 2)
        ):
            return Verdict(Kind.PRESSURE_MAT, replace(coding, inverted=not coding.inverted))
        return None

    def _by_behaviour(self, name: str, verdict: Verdict) -> Verdict:
        """An on/off sensor whose name says nothing."""
        behaviour, found = self._behaviours[name], agreement(self._states[name], self._witnesses(name))
        of_people = sum(other.kind in OF_PEOPLE for other in self._alone.values())
        nameless = sum(other.kind is Kind.UNKNOWN and bool(other.coding) for other in self._alone.values())
        if found and found.changes < 0.15 and nameless < 4:  # more of them are a whole home's
            return _left_out("Its name says nothing known, and it changes with no regard to the room's detectors.")
        if behaviour.rests_on and len(behaviour.lengths) >= 3:
            return replace(verdict, kind=Kind.CONTACT)
        if of_people >= nameless and (behaviour.is_slow or len(behaviour.lengths) < 3):
            return Verdict(Kind.SWITCH) if is_on_off(self._readings[name]) else replace(verdict, kind=Kind.PRESENCE)
        if behaviour.rests_either_way:
            return replace(verdict, kind=Kind.CONTACT)
        return replace(verdict, kind=Kind.PRESENCE if behaviour.stays_on else Kind.MOTION)

    def _radar_after_all(self, name: str) -> Verdict | None:
        """The class `presence` means at home, but some integrations give it to radars."""
        series = self._readings[name]
        if series.device_class != "presence" or not is_on_off(series) or says(name, keywords.NO_PERSON):
            return None
        behaviour, found = Behaviour.of(series, self._end), agreement(series, self._witnesses(name))
        in_room = plain(self._space.name) in plain(name) and not behaviour.rests_on
        return Verdict(Kind.PRESENCE, Coding()) if (found.is_close if found else in_room) else None
