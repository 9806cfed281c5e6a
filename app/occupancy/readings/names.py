"""One spelling for a sensor, a space or a time zone, however a file or a query writes it."""

import unicodedata
from functools import cache, lru_cache
from zoneinfo import available_timezones

from occupancy.errors import InvalidInputError

MAX_NAME_LENGTH = 255  # Home Assistant's own limit on an entity id
MAX_SPACE_NAME = 200


@lru_cache(maxsize=4096)
def sensor_name(text: str) -> str:
    """`" Living Room CO₂"` and `"living_room_co2"` are the same sensor."""
    printable = "".join(c if c.isprintable() else " " for c in unicodedata.normalize("NFKC", text))
    return "_".join(printable.lower().split())


@lru_cache(maxsize=4096)
def space_name(text: str) -> str:
    name = unicodedata.normalize("NFC", text).strip()
    if not 0 < len(name) <= MAX_SPACE_NAME:
        raise InvalidInputError(f"A space's name must have 1 to {MAX_SPACE_NAME} characters.")
    # Browsers and clients drop a path segment of dots, so such a space could never be reached.
    if name in (".", "..") or any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise InvalidInputError(f"{name!r} cannot name a space: use printable text that is more than dots.")
    return name


def timezone_name(text: str) -> str:
    if name := _timezones().get(text.strip().lower().replace(" ", "_")):
        return name
    raise InvalidInputError(f"The timezone {text!r} is unknown. Give an IANA name, such as Europe/Berlin.")


@cache
def _timezones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones() - {"localtime", "Factory"}}
