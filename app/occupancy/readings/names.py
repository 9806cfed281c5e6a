"""One spelling for a sensor, however a file or a query writes it."""

import unicodedata
from functools import lru_cache

MAX_NAME_LENGTH = 255  # Home Assistant's own limit on an entity id


@lru_cache(maxsize=4096)
def sensor_name(text: str) -> str:
    """`" Living Room CO₂"` and `"living_room_co2"` are the same sensor."""
    printable = "".join(c if c.isprintable() else " " for c in unicodedata.normalize("NFKC", text))
    return "_".join(printable.lower().split())
