"""History as hubs and people save it, read into one type of readings; and CSV downloads of it."""

from occupancy.formats import home_assistant, zigbee2mqtt
from occupancy.formats.downloads import labels_csv, predictions_csv, readings_csv, vectors_csv
from occupancy.formats.limits import MAX_BODY_BYTES, MAX_SENSORS, Budget
from occupancy.formats.options import ReadOptions
from occupancy.formats.reader import Body, read_upload
from occupancy.formats.time_column import read_time
from occupancy.formats.upload import NO_TIME, Skip, Upload
from occupancy.formats.values import read_value

__all__ = [
    "MAX_BODY_BYTES",
    "MAX_SENSORS",
    "NO_TIME",
    "Body",
    "Budget",
    "ReadOptions",
    "Skip",
    "Upload",
    "home_assistant",
    "labels_csv",
    "predictions_csv",
    "read_time",
    "read_upload",
    "read_value",
    "readings_csv",
    "vectors_csv",
    "zigbee2mqtt",
]
