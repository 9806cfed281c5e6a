"""The one type of readings that formats produce, the store keeps and the estimator consumes."""

from app.readings.labels import Labels
from app.readings.names import sensor_name
from app.readings.series import Readings, Series, Times, Values, merge_readings
from app.readings.times import DAY, HOUR, MINUTE, SECOND, iso_time, iso_times, now
from app.readings.vectors import Vectors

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
