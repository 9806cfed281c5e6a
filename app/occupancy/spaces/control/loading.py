"""Gather how a space is steered, in the form that the model takes."""

from sqlalchemy import Connection

from occupancy.model.controls import Controls, Override, Preference, SensorRole
from occupancy.readings import DAY, SECOND, now
from occupancy.store.answers import false_off_times
from occupancy.store.overrides import list_overrides
from occupancy.store.sensors import load_sensors
from occupancy.store.spaces import Space

FALSE_OFF_MEMORY = 28 * DAY


def load_controls(connection: Connection, space: Space) -> Controls:
    """A role is given under each name that its sensor has had, since a version knows it by any one of them."""
    roles = {name: SensorRole(s.role) for name, s in load_sensors(connection, space.id).items() if s.role}
    return Controls(
        min_hold=None if space.min_hold_seconds is None else space.min_hold_seconds * SECOND,
        max_hold=None if space.max_hold_seconds is None else space.max_hold_seconds * SECOND,
        preference=Preference(space.preference),
        roles=roles | {former: roles[name] for former, name in space.renames.items() if name in roles},
        overrides=tuple(Override(x.start_at, x.end_at, x.occupied) for x in list_overrides(connection, space.id)),
        false_offs=tuple(false_off_times(connection, space.id, now() - FALSE_OFF_MEMORY)),
    )
