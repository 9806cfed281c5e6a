"""Whether what is named like a detector is one, and whether what is not so named is one after all."""

from dataclasses import replace

import numpy as np

from occupancy.readings import DAY
from occupancy.sensors import keywords
from occupancy.sensors.classify import may_be_radar
from occupancy.sensors.coding import Coding, is_on_off
from occupancy.sensors.judging.agreement import agreement
from occupancy.sensors.judging.behaviour import Behaviour, sees_only_movement
from occupancy.sensors.judging.room import Room
from occupancy.sensors.judging.verdict import Verdict, left_out
from occupancy.sensors.kinds import DETECTORS, OF_PEOPLE, Kind
from occupancy.sensors.names import own_name, plain, says, split_at
from occupancy.sensors.steps import opposite

_NO_THING = f"{keywords.DETECTOR} {keywords.SEATS} sensor"
_DAY_OR_NIGHT = "It is on for about half of every day, as a flag for day or night is."
_NEARLY_ALWAYS = "It is on nearly all the time, as a device's status or setting is."
_FOLLOWS = 0.75
_WHOLE_HOME = 4  # so many nameless sensors are spread over several rooms


def judge_detector(room: Room, name: str, verdict: Verdict) -> Verdict:
    if verdict.coding is None:
        values = room.readings[name].known().values
        rests = values.min() >= 0 and np.mean(values == values.min()) > 0.1 and np.ptp(values) > 0
        if rests and room.is_vouched_for(name) and not room.main_sensor(name):
            return verdict  # a level of activity, such as an hourly count
        return left_out("It is named after a detector, but its values are not those of one.")
    behaviour, main = room.behaviours[name], room.main_sensor(name)
    if name not in room.sure and (objection := _objection(room, name, main)):
        return left_out(objection)
    if verdict.kind is Kind.MOTION and may_be_radar(name) and behaviour.stays_on:
        return replace(verdict, kind=Kind.PRESENCE)
    if verdict.kind is Kind.PRESENCE and sees_only_movement(room.states[name], room.end):
        return replace(verdict, kind=Kind.MOTION)
    return verdict


def judge_nameless(room: Room, name: str, verdict: Verdict) -> Verdict:
    """An on/off sensor whose name says nothing is a switch, a contact or a detector."""
    behaviour, found = room.behaviours[name], agreement(room.states[name], room.witnesses(name))
    nameless = len(room.states.keys() & room.of_kinds([Kind.UNKNOWN]))
    if found and found.changes < 0.15 and nameless < _WHOLE_HOME:
        return left_out("Its name says nothing known, and it changes with no regard to the room's detectors.")
    if found and found.on < _FOLLOWS and behaviour.follows_the_day:
        return left_out(_DAY_OR_NIGHT)
    if behaviour.rests_on:
        return replace(verdict, kind=Kind.CONTACT) if len(behaviour.lengths) >= 3 else left_out(_NEARLY_ALWAYS)
    if len(room.of_kinds(OF_PEOPLE)) >= nameless and (behaviour.is_slow or len(behaviour.lengths) < 3):
        return Verdict(Kind.SWITCH) if is_on_off(room.readings[name]) else replace(verdict, kind=Kind.PRESENCE)
    if behaviour.rests_either_way:
        return replace(verdict, kind=Kind.CONTACT)
    return replace(verdict, kind=Kind.PRESENCE if behaviour.stays_on else Kind.MOTION)


def as_radar(room: Room, name: str) -> Verdict | None:
    """The class `presence` means at home, but some integrations give it to radars."""
    series = room.readings[name]
    if series.device_class != "presence" or not is_on_off(series) or says(name, keywords.NO_PERSON):
        return None
    found = agreement(series, room.witnesses(name))
    in_room = plain(room.name) in plain(name) and not Behaviour.of(series, room.end).rests_on
    return Verdict(Kind.PRESENCE, Coding()) if (found.is_close if found else in_room) else None


def as_reversed(room: Room, name: str) -> Verdict | None:
    """If it is off while it sees someone, as a detector for a burglar alarm is."""
    verdict = room.alone[name]
    if verdict.kind not in (Kind.MOTION, Kind.PRESENCE) or not verdict.coding or not _is_reversed(room, name):
        return None
    own = name in room.chosen or not room.main_sensor(name)
    return replace(verdict, coding=verdict.coding.reversed()) if own else None


def camera_person(room: Room, name: str) -> str | None:
    """If this is a camera's motion, which includes shadows, or one of its kinds of object: its entity for people."""
    if room.alone[name].kind not in (*DETECTORS, Kind.DEVICE_COUNT, Kind.UNKNOWN):
        return None
    for other in room.sure:
        named, suffix = split_at(other, keywords.PERSON)
        camera = named.rstrip("_").rpartition("_")[0]
        if camera and name != other and own_name(name).startswith(camera + "_"):
            *thing, last = own_name(name).removeprefix(camera).strip("_").split("_")
            of_thing = last in (suffix.strip("_"), "count") and not says("_".join(thing), _NO_THING)
            if (of_thing and thing) or [*thing, last] in (["motion"], ["motion", "detected"]):
                return other
    return None


def _is_reversed(room: Room, name: str) -> bool:
    behaviour = room.behaviours[name]
    if behaviour.span < DAY or behaviour.share < 0.5 or not room.is_plain(name):
        return False
    if found := agreement(opposite(room.states[name]), room.witnesses(name)):
        return found.is_close and found.on > 0.7
    often = len(behaviour.lengths) > 10 * behaviour.span / DAY and behaviour.lengths.max() > DAY / 8
    return bool(often and behaviour.rests_on and room.is_vouched_for(name))


def _objection(room: Room, name: str, main: str | None) -> str | None:
    behaviour, vouched = room.behaviours[name], room.is_vouched_for(name)
    if behaviour.rests_on:
        only_stuck = vouched and not main and room.is_plain(name)
        return None if only_stuck else _NEARLY_ALWAYS
    witnesses = room.witnesses(name) or ([room.states[main]] if main else [])
    is_mat = room.alone[name].kind is Kind.PRESSURE_MAT  # a sleeper hardly stirs the room's other detectors
    found = agreement(room.states[name], witnesses)
    # A flag that is only sent along with a detector's messages changes in step with it, but stays on in between.
    suspect = main or behaviour.follows_the_day
    if (found and found.is_close and (found.on > _FOLLOWS or not suspect)) or (is_mat and vouched):
        return None
    if main:
        return f"It seems to belong to the same device as {main!r}, and is not seen to follow it."
    if behaviour.follows_the_day:
        return _DAY_OR_NIGHT
    if behaviour.span >= DAY and behaviour.share > (0.35 if witnesses and not is_mat else 0.5):
        return "It is on for much of the time, and nothing else shows that people are there then."
    return None
