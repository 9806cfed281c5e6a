"""A space at one moment, in brief: enough to tell later what has changed since."""

import hashlib
from dataclasses import dataclass, replace

import orjson
from sqlalchemy import Connection

from occupancy.readings import Series, now
from occupancy.spaces.ingest.report import LABEL, PREDICTION, kind_of
from occupancy.store.labels import list_exclusions, list_labels
from occupancy.store.sensors import Sensor, newest_time
from occupancy.store.spaces import Space
from occupancy.store.vectors import count_vectors


@dataclass(frozen=True, slots=True)
class Basis:
    """first, newest, readings and sensors describe the inputs. choices: a digest of each thing that users decide.

    Sensors go by their first names, so that renaming one changes nothing.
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
    def of(cls, connection: Connection, space: Space, sensors: dict[str, Sensor]) -> "Basis":
        inputs = input_sensors(sensors)
        named = {first_name(space, name): sensor for name, sensor in sensors.items()}
        columns = sorted(name for name, sensor in named.items() if sensor.device_class == LABEL and not sensor.excluded)
        overrides = {name: (_chosen_kind(name, sensor), sensor.excluded) for name, sensor in named.items()}
        labels = sorted((x.start_at, x.end_at, x.occupied, x.people or 0) for x in list_labels(connection, space.id))
        choices = {
            "labels": (labels, columns),
            "settings": (space.timezone or "UTC", space.features, space.max_components, space.seed),
            "excluded periods": sorted((x.start_at, x.end_at) for x in list_exclusions(connection, space.id)),
            "sensors": {name: override for name, override in overrides.items() if any(override)},
        }
        return cls(
            at=now(),
            first=min((sensor.first_at for sensor in inputs.values() if sensor.first_at is not None), default=None),
            newest=newest_time(inputs),
            readings=sum(sensor.readings for sensor in inputs.values()),
            vectors=count_vectors(connection, space.id),
            sensors=sorted(input_sensors(named)),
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
            for subject, digest in self.choices.items()
            if digest != earlier.choices.get(subject) or (purged and subject == "sensors")
        ]

    def has_other_readings_than(self, earlier: "Basis") -> bool:
        return (self.newest, self.readings, self.vectors) != (earlier.newest, earlier.readings, earlier.vectors)

    def time_since(self, earlier: "Basis") -> int:
        """By the readings' own clock."""
        return 0 if self.newest is None or earlier.newest is None else self.newest - earlier.newest


def input_sensors(sensors: dict[str, Sensor]) -> dict[str, Sensor]:
    """Those that a model may learn from."""
    return {name: s for name, s in sensors.items() if not s.excluded and s.device_class not in (LABEL, PREDICTION)}


def first_name(space: Space, name: str) -> str:
    return next((former for former, present in space.renames.items() if present == name), name)


def _chosen_kind(first: str, sensor: Sensor) -> str | None:
    """A renamed sensor may carry the kind that its first name implied, which is nobody's choice."""
    implied = first != sensor.name and kind_of(replace(sensor, name=first, kind=None), Series.of((), ()))
    return None if sensor.kind == implied else sensor.kind


def _digest(choice: object) -> str:
    return hashlib.blake2s(orjson.dumps(choice, option=orjson.OPT_SORT_KEYS), digest_size=8).hexdigest()
