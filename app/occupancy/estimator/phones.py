"""People and their phones, which tell who is in a home and nothing of which room."""

from collections.abc import Collection

import numpy as np

from occupancy.estimator.triggers import Trigger
from occupancy.readings import MINUTE, Series, Times
from occupancy.sensors.kinds import Kind

_AWAY_SHARE = 0.03  # a tablet or a printer is hardly ever away
_LAG, _IN_STEP = 15 * MINUTE, 0.8


def is_carried(name: str, series: Series, kinds: dict[str, Kind]) -> bool:
    """Home or away, as a trigger is on or off. Beside CO2 alone, the space is more likely one room."""
    if kinds[name] is not Kind.DEVICE_COUNT or not len(known := series.known()):
        return False
    if _only_air(kinds.values()):
        return False
    if name.startswith(("person.", "zone.")):
        return True
    away = np.diff(known.times) @ (known.values[:-1] == 0)
    return bool(np.isin(known.values, (0, 1)).all() and away > _AWAY_SHARE * np.ptp(known.times))


def is_phone(trigger: Trigger) -> bool:
    return trigger.kind is Kind.DEVICE_COUNT


def pass_through(moves: Times, exits_used: Times) -> bool:
    """The phones come and go with the outside doors, and none drops off the network at night."""
    return _share_near(moves, exits_used) > _IN_STEP


def phones_suffice(moves: Times, exits_used: Times) -> bool:
    """And nobody comes or goes without one."""
    return pass_through(moves, exits_used) and _share_near(exits_used, moves) > _IN_STEP


def _only_air(kinds: Collection[Kind]) -> bool:
    return Kind.CO2 in kinds and not {Kind.MOTION, Kind.PRESENCE, Kind.PRESSURE_MAT, Kind.OUTSIDE_DOOR} & set(kinds)


def _share_near(times: Times, others: Times) -> float:
    near = others.searchsorted(times + _LAG) > others.searchsorted(times - _LAG)
    return float(near.mean()) if len(near) else 0.0
