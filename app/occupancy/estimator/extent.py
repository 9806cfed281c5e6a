"""Whether a space is one room or a whole home, from where its triggers fire."""

from collections.abc import Sequence

import numpy as np

from occupancy.estimator.events import last_active
from occupancy.estimator.phones import is_phone, pass_through
from occupancy.estimator.triggers import Role, Trigger
from occupancy.readings import MINUTE, Readings, Times
from occupancy.sensors.kinds import Kind

_NEAR = 3 * MINUTE
_ELSEWHERE = 0.25  # of a trigger's changes
_FLUKES = 2
_ENOUGH_MOMENTS = 20_000
_PLACELESS = (Kind.WINDOW, Kind.DEVICE_COUNT)  # these change with nobody near


def spans_rooms(triggers: Sequence[Trigger], changes: dict[str, Times], readings: Readings) -> bool:
    """Some trigger often tells of people while the one that misses least is quiet."""
    used = [t for t in triggers if t.kind not in _PLACELESS and len(changes.get(t.name, ()))]
    indoors = [t for t in used if t.kind is not Kind.OUTSIDE_DOOR]
    if len(used) < 2 or not indoors:
        return False

    def missed(trigger: Trigger, moments: Times) -> int:
        until = moments + _NEAR
        active = last_active(trigger, trigger.read(readings[trigger.name], until), until)
        return int(np.count_nonzero(active < moments - _NEAR))

    times = times_of(indoors, changes)
    sample = times[:: len(times) // _ENOUGH_MOMENTS + 1]
    main = min(indoors, key=lambda trigger: missed(trigger, sample))
    return any(missed(main, changes[t.name]) > _ELSEWHERE * len(changes[t.name]) + _FLUKES for t in used)


def phones_belong(triggers: Sequence[Trigger], changes: dict[str, Times], *, is_home: bool) -> bool:
    """Being at home is not being in the one room that a detector watches, unless its door is the home's."""
    if is_home or not any(t.role is Role.SEES and not is_phone(t) for t in triggers):
        return True
    doors = [t for t in triggers if t.kind is Kind.OUTSIDE_DOOR]
    return pass_through(times_of([t for t in triggers if is_phone(t)], changes), times_of(doors, changes))


def times_of(triggers: Sequence[Trigger], changes: dict[str, Times]) -> Times:
    """When any of them changed."""
    return np.unique(np.concatenate([np.empty(0, np.int64), *(changes[t.name] for t in triggers if t.name in changes)]))
