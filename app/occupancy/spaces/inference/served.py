"""A stored version, ready to take a space's readings under today's names and units."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import Connection

from occupancy.estimator import LOOKBACK, Model
from occupancy.readings import Readings, Times, Vectors
from occupancy.readings.units import conversion, in_unit
from occupancy.store.readings import load_periods, load_readings
from occupancy.store.sensors import Sensor
from occupancy.store.spaces import Space
from occupancy.store.versions import get_version

Overlay = dict[str, tuple[float, str | None]]


@dataclass(frozen=True, slots=True)
class ServedModel:
    """feeds: for each sensor that the model listens to, the model's name for it and the unit it was trained in."""

    number: int
    model: Model
    sensors: dict[str, Sensor]
    feeds: dict[str, tuple[str, str | None]]

    @classmethod
    def of(
        cls, number: int, model: Model, units: dict[str, str], space: Space, sensors: dict[str, Sensor]
    ) -> "ServedModel":
        feeds = {}
        for trained in model.sensors:
            name = space.renames.get(trained, trained)
            if name in sensors and not sensors[name].excluded:
                # Readings that came before any unit was named are in the first one that was.
                feeds[name] = (trained, units.get(trained) or next((unit for _, unit in sensors[name].units), None))
        return cls(number, model, sensors, feeds)

    @classmethod
    def load(cls, connection: Connection, space: Space, sensors: dict[str, Sensor], number: int) -> "ServedModel":
        version, model = get_version(connection, space, number)
        return cls.of(number, Model.from_dict(model), version.units, space, sensors)

    @property
    def heard(self) -> list[Sensor]:
        return [self.sensors[name] for name in self.feeds]

    def history(self, connection: Connection, start: int, end: int) -> Readings:
        """The stored readings that decide the predictions from `start` to `end`. Pass them through `inputs`."""
        return load_readings(connection, self.heard, start - LOOKBACK, end)

    def history_for(self, connection: Connection, times: Times) -> Readings:
        """`history` for these moments alone, which may lie years apart."""
        return load_periods(connection, self.heard, times - LOOKBACK, times)

    def ignored(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name not in self.feeds]

    def inputs(self, readings: Readings) -> Readings:
        converted = {}
        for name, series in readings.items():
            if name in self.feeds:
                trained, unit = self.feeds[name]
                converted[trained] = in_unit(series, unit) if unit and series.units else series
        return converted

    def overlay_inputs(self, overlay: Overlay) -> dict[str, float]:
        return {
            self.feeds[name][0]: value * scale + offset
            for name, (value, unit) in overlay.items()
            if name in self.feeds
            for scale, offset in [self._conversion(name, unit)]
        }

    def vector_inputs(self, vectors: Vectors) -> Vectors:
        rows = vectors.select(tuple(self.feeds)).rows
        for column, name in enumerate(self.feeds):
            scale, offset = self._conversion(name, vectors.units.get(name))
            rows[:, column] = rows[:, column] * scale + offset
        return Vectors(tuple(trained for trained, _ in self.feeds.values()), rows)

    def _conversion(self, name: str, unit: str | None) -> tuple[float, float]:
        """A value with no unit is in the one that its sensor last reported."""
        return conversion(unit or self.sensors[name].unit, self.feeds[name][1])
