"""One space's readings under the names and in the units that a model was trained with."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

from occupancy.preparation.columns import fed_sensors
from occupancy.readings import Readings, Vectors
from occupancy.readings.units import columns_in_units, conversion, in_unit
from occupancy.store.sensors import Sensor
from occupancy.store.spaces import Space

# By sensor, a value and its unit.
Overlay: TypeAlias = dict[str, tuple[float, str | None]]


@dataclass(frozen=True, slots=True)
class Feeds:
    """
    sensors: all that the space has.
    passed: for each sensor whose readings go to the model, the model's name for it and the unit that it expects.
        Those that the model does not use go too, because any reading shows that the feed is alive.
    used: for each sensor that the model uses, its name for it.
    """

    sensors: dict[str, Sensor]
    passed: dict[str, tuple[str, str | None]]
    used: dict[str, str]

    @classmethod
    def of(cls, space: Space, sensors: dict[str, Sensor], trained: Iterable[str], units: dict[str, str]) -> "Feeds":
        present = {space.renames.get(name, name): name for name in trained}
        used = {name: former for name, former in present.items() if name in sensors and not sensors[name].excluded}
        passed = {}
        for name in (*used, *fed_sensors(sensors)):
            # Readings that came before any unit was named are in the first one that was.
            first_unit = next((unit for _, unit in sensors[name].units), None)
            passed[name] = (used.get(name, name), units.get(used.get(name, name)) or first_unit)
        return cls(sensors, passed, used)

    @property
    def heard(self) -> list[Sensor]:
        return [self.sensors[name] for name in self.passed]

    def inputs(self, readings: Readings) -> Readings:
        passed = self.passed
        return {passed[name][0]: in_unit(s, passed[name][1]) for name, s in readings.items() if name in passed}

    def overlay_inputs(self, overlay: Overlay) -> dict[str, float]:
        """A value with no unit is in the one that its sensor last reported."""
        return {
            self.passed[name][0]: value * scale + offset
            for name, (value, unit) in overlay.items()
            if name in self.passed
            for scale, offset in [conversion(unit or self.sensors[name].unit, self.passed[name][1])]
        }

    def vector_inputs(self, vectors: Vectors) -> Vectors:
        units = {name: (self.sensors[name].unit, self.passed[name][1]) for name in self.used}
        return Vectors(tuple(self.used.values()), columns_in_units(vectors, units))
