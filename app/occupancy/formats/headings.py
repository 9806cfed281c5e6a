"""What a column's heading says: its role in the table, or a sensor's name and unit."""

import re
import unicodedata
from enum import Enum, auto
from functools import lru_cache

from occupancy.formats.values import is_no_name, known_unit
from occupancy.readings import sensor_name
from occupancy.readings.names import MAX_NAME_LENGTH


class Role(Enum):
    TIME = auto()
    SENSOR = auto()
    DEVICE = auto()
    QUANTITY = auto()
    VALUE = auto()
    UNIT = auto()
    DEVICE_CLASS = auto()
    PLACE = auto()
    ROW_NUMBER = auto()
    ZONE = auto()


# Without case, accents or punctuation. Where a table has two of one role, the earlier word wins.
_WORDS = {
    Role.TIME: "lastchanged timestamp datetime at time ts date lastupdated lastchangedts lastupdatedts lastreported "
    "timeutc timestamputc datetimeutc utc utctime localtime timelocal timestamplocal dateandtime epoch epochms unix "
    "unixtime unixtimestamp timestampms timems createdat recordedat measuredat zeitstempel zeitpunkt datumzeit "
    "datumuhrzeit zeit uhrzeit datum horodatage dateheure heure tijd tijdstip fechahora fecha hora ora tid dato",
    Role.SENSOR: "entityid sensor sensorid sensorname entity statisticid item itemname capteur topic name friendlyname",
    Role.DEVICE: "device deviceid devicename node nodeid gerat",
    Role.QUANTITY: "measurement metric variable parameter quantity field property type sensortype key",
    Role.VALUE: "value state reading val wert messwert zustand valeur etat waarde valor valore",
    Role.UNIT: "unit units unitofmeasurement uom einheit unite eenheid unidad",
    Role.DEVICE_CLASS: "deviceclass",
    Role.PLACE: "room space location area raum",
    Role.ROW_NUMBER: "index idx row rownumber rowid id no nr unnamed0 entryid",
    Role.ZONE: "timezone tz utcoffset tzoffset zeitzone",
}
_ROLES = {word: (role, rank) for role, words in _WORDS.items() for rank, word in enumerate(words.split())}
_BRACKETED = re.compile(r"(.*?\S)[\s_]*[(\[]([^\[\]()]*(?:\(A\))?)[)\]]")
_TRAILING_UNIT = re.compile(r"(.*?[^\s,/])(?: in|,| /)? ?(°\s?[CF]|%|(?<= )(?:ppm|ppb|lx|kWh|kW|dB|dBA|hPa))")

# A thermostat's mode and set point follow our own answer, so only what it measures is kept.
_MEASURED_ATTRIBUTES = {
    "climate": "current_temperature",
    "water_heater": "current_temperature",
    "humidifier": "current_humidity",
}
THERMOSTAT_NOTE = "Of a thermostat or humidifier, only the temperature or humidity that it measures is kept."

# A spreadsheet runs a cell that starts with one of these, and in some countries starts a new cell at a semicolon.
_NEEDS_QUOTE = re.compile(r"""(^|[;\t\r\n])(?=[=+\-@'"\s])""")
_QUOTE = re.compile(r"(^|[;\t\r\n])'")


@lru_cache(maxsize=4096)
def role_of(heading: str) -> tuple[Role, int] | None:
    """The role, and the heading's rank among that role's words."""
    text = heading.strip()
    if text.startswith("'") or len(text) > 80:
        return None
    if text == "#":
        return Role.ROW_NUMBER, 0
    bracketed = _BRACKETED.fullmatch(text)
    letters = unicodedata.normalize("NFKD", bracketed[1] if bracketed else text).casefold()
    role = _ROLES.get("".join(filter(str.isalnum, letters)))
    return role if not bracketed or (role and role[0] in (Role.TIME, Role.VALUE)) else None


def has_role(heading: str, *roles: Role) -> bool:
    role = role_of(heading)
    return role is not None and role[0] in roles


@lru_cache(maxsize=4096)
def holds_words(heading: str) -> bool:
    """Such a column's `007` is not 7."""
    return has_role(heading, Role.SENSOR, Role.DEVICE, Role.UNIT, Role.DEVICE_CLASS, Role.PLACE, Role.QUANTITY)


@lru_cache(maxsize=4096)
def name_and_unit(heading: str) -> tuple[str, str | None]:
    """`Temp (°C)` is `temp` in °C, but `Temp (hall)` is all name. The name is empty if it is unusable."""
    text, unit = heading.strip(), None
    if len(text) > 2 * MAX_NAME_LENGTH + 80:
        return "", None
    if text.startswith("'"):
        text, _, written = unescape(text).partition(" [")
        unit = written.removesuffix("]") or None
    elif (match := _with_unit(unicodedata.normalize("NFKC", text))) and known_unit(match[2]):
        text, unit = match[1], known_unit(match[2])
    name = sensor_name(text)
    return (name, unit) if len(name) <= MAX_NAME_LENGTH else ("", None)


def literal_heading(name: str, unit: str | None = None) -> str:
    """A heading that `name_and_unit` reads back exactly, and that no spreadsheet runs."""
    text = name if unit is None else f"{name} [{unit}]"
    is_plain = name[0].isalpha() and escape(text) == text and role_of(text) is None
    if is_plain and not is_no_name(text) and name_and_unit(text) == (name, unit):
        return text
    return escape(text) if _NEEDS_QUOTE.match(text) else "'" + escape(text)


def _with_unit(text: str) -> re.Match[str] | None:
    return _BRACKETED.fullmatch(text) or _TRAILING_UNIT.fullmatch(text)


def escape(text: str) -> str:
    return _NEEDS_QUOTE.sub(r"\1'", text)


def unescape(text: str) -> str:
    return _QUOTE.sub(r"\1", text)


@lru_cache(maxsize=1024)
def plain_word(text: str) -> str:
    """A cell's unit, device class or room. Empty if it has none."""
    return "" if text.lower() in ("null", "none", "nan") else "".join(filter(str.isprintable, unescape(text)[:64]))


def measured_attribute(entity_id: str) -> str | None:
    domain, _, rest = entity_id.lower().partition(".")
    return _MEASURED_ATTRIBUTES.get(domain) if rest and "." not in rest else None
