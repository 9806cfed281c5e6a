"""Tell when a room went off on somebody, who then waved at its sensor."""

import numpy as np
from sqlalchemy import Connection

from occupancy.model import HomeReadings
from occupancy.readings import MINUTE, SECOND
from occupancy.sensors.kinds import Kind
from occupancy.spaces.inference.served import ServedModel
from occupancy.spaces.review.detectors import MOTION, active_within, activity, states

MOMENTS = MINUTE
_APPROACH = 30 * SECOND  # from the last sign of somebody next door until they are seen here
_RARE_ROUTE = 0.05  # of the moves from a room


def was_waved_at(connection: Connection, served: ServedModel, name: str, off: int, on: int) -> bool:
    """Whether the room's own detector brought it on again within moments, with no sign of anyone entering."""
    if on - off > MOMENTS:
        return False
    readings = served.history(connection, off, on)
    own = activity(served, readings, name, MOTION)
    if own is None or not len(waves := own.starts[(own.starts >= off) & (own.starts <= on)]):
        return False
    return not _was_entered(served, readings, name, waves.item(0) - _APPROACH, waves.item(0))


def _was_entered(served: ServedModel, readings: HomeReadings, name: str, start: int, end: int) -> bool:
    doors = states(served, readings, name, (Kind.DOOR, Kind.OUTSIDE_DOOR))
    if any(len(door.known().changes().between(start, end)) > 1 for door in doors):
        return True
    nearby = (activity(served, readings, room, (Kind.MOTION,)) for room in _neighbours(served, name))
    return any(active_within(spells, np.array([start]), np.array([end])).item() for spells in nearby if spells)


def _neighbours(served: ServedModel, name: str) -> list[str]:
    """Until they have been learnt, any room may be one."""
    model = served.model_for(name)
    shares = model.describe(served.key(name))["neighbours"] if model else {}
    others = [room for room in served.home.spaces if room != name]
    return [room for room in others if not shares or shares.get(served.key(room), 0) >= _RARE_ROUTE]
