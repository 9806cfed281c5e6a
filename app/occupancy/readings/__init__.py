"""The one type of readings that formats produce, the store keeps and the estimator consumes."""

from occupancy.readings.labels import Labels
from occupancy.readings.names import sensor_name
from occupancy.readings.series import Readings, Series, Times, Values, merge_readings
from occupancy.readings.times import DAY, HOUR, MINUTE, SECOND, iso_time, iso_times, now
from occupancy.readings.vectors import Vectors

__all__ = [
    "DAY",
    "HOUR",
    "MINUTE",
    "SECOND",
    "Labels",
    "Readings",
    "Series",
    "Times",
    "Values",
    "Vectors",
    "iso_time",
    "iso_times",
    "merge_readings",
    "now",
    "sensor_name",
]
