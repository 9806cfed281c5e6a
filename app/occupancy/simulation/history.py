"""Write simulated readings as Home Assistant's history download."""

import csv
import io
import math

from occupancy.readings import Readings, iso_times

_STATES = {
    "binary_sensor": ("off", "on"),
    "media_player": ("off", "playing"),
    "person": ("not_home", "home"),
    "vacuum": ("docked", "cleaning"),
}


def history_csv(readings: dict[str, Readings], room_column: bool = False) -> bytes:
    """readings: by space. The home's own sensors have an empty `room`. As in a real download, there are no units."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["entity_id", "state", "last_changed", *["room"] * room_column])
    for space, sensors in readings.items():
        room = [space] * room_column
        for entity, series in sensors.items():
            words = _STATES.get(entity.partition(".")[0])
            rows = zip(series.values.tolist(), iso_times(series.times), strict=True)
            writer.writerows([entity, _state(value, words), at, *room] for value, at in rows)
    return text.getvalue().encode()


def _state(value: float, words: tuple[str, str] | None) -> str:
    if math.isnan(value):
        return "unavailable"
    return words[int(value)] if words else f"{value:g}"
