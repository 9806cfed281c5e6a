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
}
_ROLES = {word: (role, rank) for role, words in _WORDS.items() for rank, word in enumerate(words.split())}
_ZONE = re.compile(r"(?<![a-z])(?:utc|gmt)(?![a-z]) ?(?:([-+]\d\d?):?(\d\d)?)?", re.IGNORECASE)
_BRACKETED = re.compile(r"(.*?\S)[\s_]*[(\[]([^\[\]()]*(?:\(A\))?)[)\]]")
_TRAILING_UNIT = re.compile(r"(.*?[^\s,/])(?: in|,| /)? ?(°\s?[CF]|%|(?<= )(?:ppm|ppb|lx|kWh|kW|dB|dBA|hPa))")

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


def zone_in(heading: str) -> str | None:
    """The time zone in a heading such as `Time (UTC)` or `Date Time, GMT-05:00`."""
    match = _ZONE.search(heading)
    if match is None:
        return None
    if not match[1]:
        return "UTC"
    # Zones of a fixed offset exist for whole hours, and are named with the opposite sign.
    return f"Etc/GMT{-int(match[1]):+d}" if match[2] in (None, "00") and -12 <= int(match[1]) <= 14 else None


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
