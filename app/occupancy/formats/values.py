"""One cell as a value: a number however it is written, a state, or unavailable."""

import difflib
import math
import re
import unicodedata
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from occupancy.errors import InvalidInputError
from occupancy.formats.upload import quoted
from occupancy.readings import Series
from occupancy.readings.units import standard_unit, unit_name
from occupancy.sensors.classify import stated_kind
from occupancy.sensors.keywords import NO_ONE, SOMEONE
from occupancy.sensors.kinds import CONTACTS, DETECTORS, Kind
from occupancy.sensors.words import word_code, word_codes

_ON = (
    "on true yes open opened opening closing tilted playing buffering home detected occupied present motion active "
    "unlocked unlocking wet running connected pressed above_horizon "
    "an ein ja wahr offen erkannt vrai oui ouvert aan waar verdadero sí abierto vero aperto"
)
_OFF = (
    "off false no closed close idle paused stopped standby not_home away clear cleared not_detected unoccupied vacant "
    "empty absent no_motion inactive locked locking dry not_running disconnected released below_horizon "
    "aus nein falsch geschlossen zu faux non fermé uit nee onwaar dicht falso cerrado chiuso"
)
_UNAVAILABLE = (
    "unavailable unknown null none nan -nan na n/a n.a. nil undef undefined missing offline <na> \\n - -- – — ? "
    "#n/a #nv #value! #div/0! #ref! #num! #name? #null!"
)
_STATES = (
    dict.fromkeys(_ON.split(), 1.0) | dict.fromkeys(_OFF.split(), 0.0) | dict.fromkeys(_UNAVAILABLE.split(), math.nan)
)
_STANDARD_UNITS = {"°C", "W", "kWh", "A", "ppm", "lx", "μg/m3"}
_OTHER_UNITS = {
    unit.lower(): unit
    for unit in re.findall(
        r"\S+",
        "% ° dB dBA dB(A) dBm V mV VA var Hz Pa hPa kPa mbar bar inHg mmHg psi g/m3 g/kg kg/kg m3 m3/h ft3 L L/min gal "
        "mm cm m km m/s km/h mph ms s min h g kg lb lm W/m2 lqi",
    )
} | {"%rh": "%", "rh%": "%", "percent": "%"}

_WORD = re.compile(r"[^\W\d_][\w '’./-]{0,63}")
_MAY_USE_WORDS = (*DETECTORS, *CONTACTS, Kind.DEVICE_COUNT, Kind.UNKNOWN)
_NOBODY_OR_NOTHING = "none"  # what many radars call an empty room. A template's missing value is written `None`.
_HABITUAL = 3  # cells with one word, which is then no slip

_NUMBER = re.compile(r"([-+]?)\s?([.,]?[0-9](?:[0-9.,]|[ '’](?=[0-9]{3}))*)([eE][-+]?[0-9]+)?\s*(.*)")
PLAIN_NUMBER = re.compile(r"-?[0-9]{1,20}(?:\.(?:[0-9]{1,2}|[0-9]{4,}))?")
_ACCOUNTING_NEGATIVE = re.compile(r"\(([0-9.,]+)\)|([0-9.,]*[0-9])-")
_WHOLE = r"[1-9][0-9]{0,2}(?:(?:%s[0-9]{2,3})*%s[0-9]{3})"
_WRITTEN_WITH = {
    mark: re.compile(rf"([0-9]*|{_WHOLE % (group, group)})(?:[{mark}]([0-9]*))?")
    for mark, group in ((".", "[, '’]"), (",", "[. '’]"))
}


class Value(NamedTuple):
    """A cell's number if the decimal mark is a point, and if it is a comma. None where it cannot be that."""

    with_point: float | None
    with_comma: float | None
    unit: str | None = None

    @property
    def is_ambiguous(self) -> bool:
        return (
            self.with_point is not None and self.with_comma is not None and abs(self.with_point - self.with_comma) > 0
        )

    def number(self, mark: str) -> float:
        """`mark` matters only for a cell such as 1,234."""
        preferred, other = (self.with_point, self.with_comma) if mark == "." else (self.with_comma, self.with_point)
        return preferred if preferred is not None else other if other is not None else math.nan


def parse_value(text: str) -> Value | None:
    """None if the text is neither a number, with or without a unit, nor a known state."""
    if len(text) > 400:
        return None
    if PLAIN_NUMBER.fullmatch(text):
        number = float(text)
        return Value(number, None if "." in text else number)
    plain = unicodedata.normalize("NFKC", text).strip().strip("\"'").replace("−", "-")
    if plain == _NOBODY_OR_NOTHING:
        return None
    state = _STATES.get(plain.lower().replace(" ", "_"))
    if state is not None:
        return Value(state, state)
    if negative := _ACCOUNTING_NEGATIVE.fullmatch(plain):
        plain = "-" + (negative[1] or negative[2])
    match = _NUMBER.fullmatch(plain)
    if match is None:
        return None
    sign, digits, exponent, suffix = match.groups("")
    unit = known_unit(suffix) if suffix else None
    with_point, with_comma = _number(sign, digits, exponent, "."), _number(sign, digits, exponent, ",")
    if (suffix and unit is None) or (with_point is None and with_comma is None):
        return None
    return Value(with_point, with_comma, unit)


def word_value(sensor: str, device_class: str | None, text: str, cells: int = 1) -> float | None:
    """The value of a text that `parse_value` does not know, or None if it is a mistake for this sensor.

    An event's state is its time, and becomes seconds since 1970. A word becomes its code.
    cells: how many of the sensor's cells in the upload hold this text.
    """
    text = text.strip()
    kind = stated_kind(sensor, Series.of((), (), device_class=device_class))
    if text.strip("\"'") == _NOBODY_OR_NOTHING:
        return 0.0 if kind in DETECTORS and not sensor.startswith("binary_sensor.") else math.nan
    if sensor.startswith("person."):
        return 0.0  # in some other zone than home
    if (sensor.startswith("event.") or kind in DETECTORS) and (moment := _moment(text)) is not None:
        return moment
    if sensor.startswith("device_tracker."):
        return word_code(text)  # a zone, or for some a room
    if not _WORD.fullmatch(text):
        return None
    if kind in (Kind.ROOM_TRACKER, Kind.VACUUM) or device_class == "enum":
        return word_code(text)
    if kind not in _MAY_USE_WORDS:
        return None
    if kind in DETECTORS and word_code(text) in word_codes(f"{SOMEONE} {NO_ONE}"):
        return word_code(text)
    slip = kind in (*DETECTORS, *CONTACTS) and difflib.get_close_matches(text.lower(), _STATES, 1, 0.8)
    from_hub = sensor.startswith("sensor.")
    return word_code(text) if (from_hub and not slip) or cells >= _HABITUAL else None


def is_no_name(text: str) -> bool:
    """States such as `motion` and `open` are names too. Numbers and the plainest states are not."""
    return parse_value(text) is not None and (not text.isalpha() or text.lower() in ("on", "off", "null"))


def read_value(text: str, sensor: str = "") -> tuple[float, str | None]:
    """The number (NaN for unavailable) and the unit in a text such as `21.5 °C` or `on`."""
    value = parse_value(text if text.strip() else "unavailable")
    if value is None:
        if (word := word_value(sensor, None, text)) is not None:
            return word, None
        raise InvalidInputError(f"{quoted(text)} is neither a number nor a state such as on, off or unavailable.")
    if value.is_ambiguous and "," in text:
        raise InvalidInputError(
            f"{quoted(text)} could be {value.with_point:g} or {value.with_comma:g}. Write one of them."
        )
    return value.number("."), value.unit


@lru_cache(maxsize=1024)
def known_unit(text: str) -> str | None:
    unit = unit_name(text)
    return unit if standard_unit(unit) in _STANDARD_UNITS else _OTHER_UNITS.get(unit.lower().replace(" ", ""))


def _moment(text: str) -> float | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment.timestamp() if moment.tzinfo else None


def _number(sign: str, digits: str, exponent: str, mark: str) -> float | None:
    match = _WRITTEN_WITH[mark].fullmatch(digits)
    if match is None or (exponent and match[1] and not match[1].isdigit()):
        return None
    whole = match[1] if match[1].isdigit() else "".join(filter(str.isdigit, match[1]))
    number = float(f"{sign}{whole}.{match[2] or 0}{exponent}")
    return number if math.isfinite(number) else None
