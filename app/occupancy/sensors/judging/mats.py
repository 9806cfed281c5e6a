"""Mats under beds and seats, which people wire to whatever sensor they have."""

import numpy as np

from occupancy.readings import DAY
from occupancy.sensors import keywords
from occupancy.sensors.classify import may_be_load
from occupancy.sensors.coding import Coding, is_on_off
from occupancy.sensors.judging.agreement import agrees
from occupancy.sensors.judging.behaviour import Behaviour, higher_while_off, off_at_night
from occupancy.sensors.judging.room import Room
from occupancy.sensors.judging.verdict import Verdict
from occupancy.sensors.kinds import CONTACTS, Kind
from occupancy.sensors.names import is_for_sleep, says
from occupancy.sensors.steps import bridged, opposite

_OPENINGS = f"{keywords.WORDS[Kind.WINDOW]} {keywords.FURNITURE}"


def as_mat(room: Room, name: str) -> Verdict | None:
    """If it is seen to be a mat on a door contact or a leak sensor, or one that is off under a person."""
    verdict, series = room.alone[name], room.readings[name]
    coding = verdict.coding
    if name in room.chosen or verdict.kind is Kind.PRESSURE_MAT:
        possible = verdict.kind is Kind.PRESSURE_MAT
    elif verdict.kind in CONTACTS:
        possible = says(name, keywords.SEATS) and not says(name, _OPENINGS) and not says(name, "room")
    else:
        possible, coding = verdict.kind is Kind.IGNORED and may_be_load(name, series) and is_on_off(series), Coding()
    if not possible or coding is None:
        return None
    states = bridged(coding.states(series))
    behaviour = Behaviour.of(states, room.end)
    if behaviour.span < DAY or len(behaviour.lengths) < 2:
        return None
    if behaviour.share < 0.55:  # nobody sits or lies for most of the day
        return (
            Verdict(Kind.PRESSURE_MAT, coding) if behaviour.stays_on and verdict.kind is not Kind.PRESSURE_MAT else None
        )
    reversed_ = Behaviour.of(opposite(states), room.end).stays_on and (
        any(higher_while_off(states, room.readings[co2]) for co2 in room.of_kinds([Kind.CO2]))
        or agrees(opposite(states), room.witnesses(name))
        or (is_for_sleep(name) and off_at_night(states, room.timezone))
        or (behaviour.share > 0.6 and np.median(behaviour.lengths) > DAY / 2)
    )
    mistaken = verdict.kind is Kind.PRESSURE_MAT and not room.is_vouched_for(name) and room.main_sensor(name)
    return Verdict(Kind.PRESSURE_MAT, coding.reversed()) if reversed_ and not mistaken else None
