"""The one place that decides what each sensor of a space is, or why it is left out.

A name only proposes a kind. The values must behave like it, and where the name is vague, agree with the room.
"""

from collections.abc import Collection

from occupancy.sensors.judging.alone import judge_alone
from occupancy.sensors.judging.detectors import as_radar, as_reversed, camera_person, judge_detector, judge_nameless
from occupancy.sensors.judging.mats import as_mat
from occupancy.sensors.judging.namesakes import objection
from occupancy.sensors.judging.room import Room
from occupancy.sensors.judging.verdict import SpaceSensors, Verdict, in_standard_unit, left_out
from occupancy.sensors.kinds import DETECTORS, Kind
from occupancy.sensors.words import word_code

__all__ = ["SpaceSensors", "Verdict", "in_standard_unit", "judge_sensors"]


def judge_sensors(space: SpaceSensors, timezone: str = "UTC", rooms: Collection[str] = ()) -> dict[str, Verdict]:
    """rooms: the names of the home's other spaces, which a tracker may report."""
    readings = {name: in_standard_unit(series) for name, series in space.readings.items()}
    places = [word_code(name) for name in (space.name, *rooms)]
    alone = {name: judge_alone(name, series, space.kinds.get(name), places) for name, series in readings.items()}
    room = Room(space, readings, alone, timezone)
    return {name: as_mat(room, name) or as_reversed(room, name) or _in_room(room, name) for name in readings}


def _in_room(room: Room, name: str) -> Verdict:
    verdict = room.alone[name]
    if room.chosen.get(name, Kind.UNKNOWN) is not Kind.UNKNOWN:
        return verdict
    if verdict.kind is Kind.IGNORED:
        return as_radar(room, name) or verdict
    if person := camera_person(room, name):
        return left_out(f"The camera tells people from other things in {person!r}, which is used in its place.")
    if verdict.kind in DETECTORS:
        return judge_detector(room, name, verdict)
    if verdict.kind is Kind.UNKNOWN and verdict.coding:
        return judge_nameless(room, name, verdict)
    return left_out(reason) if (reason := objection(room, name)) else verdict
