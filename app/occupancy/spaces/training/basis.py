"""A home at one moment, in brief: enough to tell later what has changed since."""

import hashlib
from dataclasses import dataclass, replace
from typing import TypeAlias

import orjson
from sqlalchemy import Connection

from occupancy.model import TOP
from occupancy.preparation.columns import LABEL, input_sensors
from occupancy.readings import Series, now
from occupancy.spaces.ingest.report import kind_of
from occupancy.store.homes import Home, load_home
from occupancy.store.labels import list_exclusions, list_labels, ready
from occupancy.store.sensors import Sensor, load_sensors
from occupancy.store.spaces import Space
from occupancy.store.vectors import count_vectors

HomeSensors: TypeAlias = dict[str, dict[str, Sensor]]  # by space, then by name


@dataclass(frozen=True, slots=True)
class Basis:
    """first, newest, readings and sensors describe the inputs. choices: a digest of each thing that users decide.

    Sensors go by `lasting_name`.
    """

    at: int
    first: int | None
    newest: int | None
    readings: int
    vectors: int
    sensors: list[str]
    label_columns: list[str]
    choices: dict[str, str]

    @classmethod
    def of_home(cls, connection: Connection, space: Space) -> "Basis":
        """Of the home that this space is in."""
        home = load_home(connection, space)
        return cls.of(connection, home, load_home_sensors(connection, home))

    @classmethod
    def of(cls, connection: Connection, home: Home, sensors: HomeSensors) -> "Basis":
        named, overrides, labels, excluded = {}, {}, [], []
        for space in home.spaces.values():
            room = (space.name,) if space.parent else ()
            for name, sensor in sensors[space.name].items():
                named[lasting_name(space, name)] = sensor
                overrides[lasting_name(space, name)] = (_chosen_kind(first_name(space, name), sensor), sensor.excluded)
            stated = list_labels(connection, space.id, ready())
            labels += sorted((x.start_at, x.end_at, x.occupied, x.people or 0, *room) for x in stated)
            excluded += sorted((x.start_at, x.end_at, *room) for x in list_exclusions(connection, space.id))
        top, inputs = home.top, input_sensors(named)
        columns = sorted(name for name, sensor in named.items() if sensor.device_class == LABEL and not sensor.excluded)
        choices: dict[str, object] = {
            "labels": (labels, columns),
            "settings": (top.timezone or "UTC", top.features, top.max_components, top.seed),
            "excluded periods": excluded,
            "sensors": {name: override for name, override in overrides.items() if any(override)},
        }
        if rooms := [space.name for space in home.spaces.values() if space.parent]:
            choices["rooms"] = {name: (parent_key(home, name), bool(input_sensors(sensors[name]))) for name in rooms}
        return cls(
            at=now(),
            first=min((sensor.first_at for sensor in inputs.values() if sensor.first_at is not None), default=None),
            newest=max((sensor.last_at for sensor in inputs.values() if sensor.last_at is not None), default=None),
            readings=sum(sensor.readings for sensor in inputs.values()),
            vectors=sum(count_vectors(connection, space.id) for space in home.spaces.values()),
            sensors=sorted(inputs),
            label_columns=columns,
            choices={subject: _digest(choice) for subject, choice in choices.items()},
        )

    @property
    def span(self) -> int:
        return 0 if self.first is None or self.newest is None else self.newest - self.first

    def changes_since(self, earlier: "Basis") -> list[str]:
        """What the user has changed, such as "labels"."""
        purged = not set(earlier.sensors) <= set(self.sensors) and self.label_columns == earlier.label_columns
        return [
            subject
            for subject in self.choices | earlier.choices
            if self.choices.get(subject) != earlier.choices.get(subject) or (purged and subject == "sensors")
        ]

    def has_other_readings_than(self, earlier: "Basis") -> bool:
        return (self.newest, self.readings, self.vectors) != (earlier.newest, earlier.readings, earlier.vectors)

    def time_since(self, earlier: "Basis") -> int:
        """By the readings' own clock."""
        return 0 if self.newest is None or earlier.newest is None else self.newest - earlier.newest


def load_home_sensors(connection: Connection, home: Home) -> HomeSensors:
    return {name: load_sensors(connection, space.id) for name, space in home.spaces.items()}


def key_of(home: Home, name: str) -> str:
    """What a model calls a space. The top one has no name there, so that a home can be imported under another."""
    return TOP if name == home.top.name else name


def parent_key(home: Home, name: str) -> str | None:
    parent = home.spaces[name].parent
    return None if parent is None else key_of(home, parent)


def lasting_name(space: Space, sensor: str) -> str:
    """Tells a sensor from the others of its home, and stays the same when it is renamed."""
    return f"{space.name}/{first_name(space, sensor)}" if space.parent else first_name(space, sensor)


def first_name(space: Space, name: str) -> str:
    return next((former for former, present in space.renames.items() if present == name), name)


def _chosen_kind(first: str, sensor: Sensor) -> str | None:
    """A renamed sensor may carry the kind that its first name implied, which is nobody's choice."""
    implied = first != sensor.name and kind_of(replace(sensor, name=first, kind=None), Series.of((), ()))
    return None if sensor.kind == implied else sensor.kind


def _digest(choice: object) -> str:
    return hashlib.blake2s(orjson.dumps(choice, option=orjson.OPT_SORT_KEYS), digest_size=8).hexdigest()
