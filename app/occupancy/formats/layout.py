"""Which column holds what, as far as the headings say."""

from dataclasses import dataclass
from functools import lru_cache

from occupancy.formats.headings import Role, role_of
from occupancy.formats.time_layout import TimeLayout


@dataclass(frozen=True, slots=True)
class Layout:
    """Column indices. A long table has `names` and one `value`; a wide one has a sensor in each of `measures`.

    times: every column that is named like a time, best first. `when` says how they make a row's time.
    names: the columns that together name a row's sensor or, in a wide table, its device.
    until: in a log of spells, where each one ends. Without a value or measures, a row says only that it was on.
    """

    times: tuple[int, ...]
    names: tuple[int, ...]
    value: int | None
    unit: int | None
    device_class: int | None
    place: int | None
    measures: tuple[int, ...]
    others: tuple[int, ...]
    when: TimeLayout | None = None
    until: TimeLayout | None = None


@lru_cache(maxsize=64)
def layout_of(header: tuple[str, ...]) -> Layout:
    roles = {index: role for index, heading in enumerate(header) if (role := role_of(heading))}
    ranked = sorted(roles, key=lambda index: roles[index][1])
    having = {role: [index for index in ranked if roles[index][0] is role] for role in Role}
    first = {role: indices[0] if indices else None for role, indices in having.items()}
    plain = [index for index, heading in enumerate(header) if index not in roles and heading.strip()]

    value, sensor = first[Role.VALUE], having[Role.SENSOR][:1]
    is_entity = bool(sensor) and roles[sensor[0]][1] == 0  # an entity id is whole by itself
    names = sensor if is_entity else having[Role.DEVICE][:1] + sensor
    if value is not None:
        names += [] if is_entity else having[Role.QUANTITY][:1]
    elif names and having[Role.QUANTITY] and not plain:
        value = first[Role.QUANTITY]  # as in time,sensor,measurement
    elif not plain:
        names, plain = [], names  # as in time,sensor
    # Beside a device, `state` is one more of its measures, as in time,device,state,power.
    if value is not None and (sensor or (names and having[Role.QUANTITY]) or not plain):
        measures, others = [], plain + having[Role.VALUE][1:]
    else:
        value, measures, others = None, sorted(plain + having[Role.VALUE] + having[Role.QUANTITY]), []
    described = first[Role.UNIT], first[Role.DEVICE_CLASS], first[Role.PLACE]
    return Layout(tuple(having[Role.TIME]), tuple(names), value, *described, tuple(measures), tuple(others))
