"""What is judged, and what comes of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from occupancy.readings import Readings, Series
from occupancy.readings.units import in_unit, standard_unit
from occupancy.sensors.coding import Coding
from occupancy.sensors.kinds import Kind
from occupancy.sensors.steps import bridged
from occupancy.sensors.words import is_word, without_words


@dataclass(frozen=True, slots=True)
class SpaceSensors:
    """kinds: those that the user has set, by sensor."""

    name: str
    readings: Readings
    kinds: Mapping[str, Kind] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Verdict:
    """coding: None for a number. reason: why it is left out, if it is."""

    kind: Kind
    coding: Coding | None = None
    reason: str | None = None

    def read(self, series: Series) -> Series:
        """As 1, 0 and NaN if it is on or off, and otherwise in the standard unit. No reading is doubted yet."""
        series = in_standard_unit(series)
        return bridged(self.coding.states(series)) if self.coding else without_words(series)

    def shown(self, series: Series) -> Series:
        """For a chart, in which the codes of words and the times of events would mean nothing."""
        coded = self.coding and (self.coding.counter or self.coding.events or is_word(series.values).any())
        return self.coding.states(series) if self.coding and coded else without_words(series)


def in_standard_unit(series: Series) -> Series:
    return in_unit(series, standard_unit(series.unit)) if series.unit else series


def left_out(reason: str) -> Verdict:
    return Verdict(Kind.IGNORED, reason=reason)
