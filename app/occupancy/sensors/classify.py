"""What a sensor measures, from its device class, unit, name and values."""

import re
import unicodedata
from functools import lru_cache, partial

import numpy as np

from occupancy.readings import HOUR, MINUTE, Series, Values
from occupancy.readings.units import standard_unit
from occupancy.sensors import keywords
from occupancy.sensors.kinds import Kind


def sensor_kind(name: str, series: Series) -> Kind:
    """The device class is believed first, then the unit, the name, and last the shape of the values."""
    kind = stated_kind(name, series)
    if kind not in (Kind.UNKNOWN, Kind.LIGHT, Kind.ENERGY, Kind.POWER):
        return kind
    values = series.values[np.isfinite(series.values)]
    if len(values) < 2 or values.min() == values.max():
        return kind
    if ((values == 0) | (values == 1)).all():
        return kind if kind is Kind.UNKNOWN else Kind.SWITCH
    if kind is not Kind.LIGHT and _only_counts_up(values):
        return Kind.ENERGY
    if kind is Kind.ENERGY:
        return Kind.POWER if (np.diff(values) < 0).sum() > 0.2 * np.count_nonzero(np.diff(values)) else kind
    return _kind_by_shape(series) if kind is Kind.UNKNOWN else kind


def stated_kind(name: str, series: Series) -> Kind:
    """Without a look at the values."""
    return _declared_kind(name, series.unit, series.device_class)


def names_truth(name: str) -> bool:
    """As `occupancy_label` does, and `label_printer_power` does not."""
    return _last_named(_plain(name), keywords.WORDS | {Kind.IGNORED: keywords.TRUTH}) is Kind.IGNORED


def is_for_sleep(name: str) -> bool:
    return _says(_plain(name), keywords.SLEEP)


@lru_cache(maxsize=4096)
def _declared_kind(name: str, unit: str | None, device_class: str | None) -> Kind:
    text = _plain(name)
    named = (
        Kind.IGNORED if names_truth(name) else _last_named(text, keywords.WORDS) or _last_named(text, keywords.THINGS)
    )
    by_class = _listed(device_class, keywords.DEVICE_CLASSES)
    by_unit = _listed(unit and standard_unit(unit), keywords.UNITS)
    by_domain = _listed(name.partition(".")[0] if "." in name else None, keywords.DOMAINS)
    kind = by_class or by_domain or by_unit or named or (Kind.CO2 if unit == "ppm" else Kind.UNKNOWN)
    elsewhere = kind is Kind.DEVICE_COUNT and name.startswith("zone.") and name != "zone.home"
    if by_domain is Kind.IGNORED or elsewhere or _is_ruled_out(text, kind, classed=bool(by_class)):
        return Kind.IGNORED
    if kind in (Kind.DOOR, Kind.CONTACT):
        if _says(text, keywords.FURNITURE):
            return Kind.CONTACT
        if named is Kind.WINDOW and not _says(text, keywords.WORDS[Kind.DOOR]):
            return named  # Zigbee2MQTT gives the class "door" to every contact
        if kind is Kind.DOOR or _says(text, keywords.WORDS[Kind.DOOR]):
            return (
                Kind.OUTSIDE_DOOR if _says(text, keywords.WAY_OUT) and not _says(text, keywords.INDOORS) else Kind.DOOR
            )
        return kind
    if kind is Kind.PRESENCE and named is Kind.MOTION and _is_radar(text):
        return kind
    if kind is Kind.PRESENCE and named in (Kind.MOTION, Kind.PRESSURE_MAT):
        return named  # hubs give the class "occupancy" to plain infrared sensors too
    if kind is Kind.MOTION and not by_class and _says(text, keywords.WORDS[Kind.PRESENCE]):
        return Kind.PRESENCE
    return Kind.IGNORED if kind is not Kind.OUTSIDE_DOOR and _says(text, keywords.OUTDOORS) else kind


def _is_ruled_out(text: str, kind: Kind, *, classed: bool) -> bool:
    """Its name says that it tells of something other than people."""
    says = partial(_says, keywords.HARMLESS.sub("", text))
    if says(keywords.HOUSEKEEPING) or (says(keywords.GENERATION) and not says(keywords.CONSUMPTION)):
        return True
    if says(keywords.UNLESS_METERED) and kind not in (Kind.ENERGY, Kind.POWER):
        return True
    astray = says(keywords.NO_PERSON) or (not classed and says(keywords.NO_DETECTION))
    return astray and kind in (Kind.MOTION, Kind.PRESENCE, Kind.UNKNOWN)


def _is_radar(text: str) -> bool:
    """As `presence_lite_occupancy` is, and `presence_one_pir` is not."""
    return _last_named(text.replace("_occupancy", ""), keywords.WORDS) is Kind.PRESENCE


def _plain(name: str) -> str:
    """`sensor.KücheTür2` becomes `_sensor_kuche_tur2_`."""
    words = re.sub("(?<=[a-z]{3})(?=[A-Z])", " ", name)
    letters = unicodedata.normalize("NFKD", words.casefold().replace("ø", "o").replace("æ", "ae"))
    return "_" + "_".join(re.findall("[a-z0-9]+", "".join(c for c in letters if not unicodedata.combining(c)))) + "_"


@lru_cache(maxsize=64)
def _pattern(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<=_)(?:{'|'.join(words.replace('*', '[a-z0-9]*').split())})\d*(?=_)")


def _says(text: str, words: str) -> bool:
    return _pattern(words).search(text) is not None


def _last_named(text: str, table: dict[Kind, str]) -> Kind | None:
    """Names run from place to device to quantity, as in `hall_motion_temperature`, so the last word decides."""
    ends = {kind: match.end() for kind, words in table.items() for match in _pattern(words).finditer(text)}
    return max(ends, key=ends.__getitem__, default=None)


def _listed(word: str | None, table: dict[Kind, str]) -> Kind | None:
    return next((kind for kind, words in table.items() if word in words.split()), None)


def _only_counts_up(values: Values) -> bool:
    """A meter rises in many small steps, and falls only when it is reset."""
    steps = np.diff(values)
    falls = steps < 0
    return bool((steps > 0).sum() >= 20 * (1 + falls.sum()) and (values[1:][falls] < 0.5 * values[:-1][falls]).all())


def _kind_by_shape(series: Series) -> Kind:
    """CO2 moves slowly, and every day climbs well above a floor that is far from zero. No test here needs a unit."""
    known = series.known()
    quarters = np.unique(known.times // (15 * MINUTE)) * (15 * MINUTE)
    if quarters[-1] - quarters[0] < 12 * HOUR or len(quarters) < 24:
        return Kind.UNKNOWN
    values = known.values[np.searchsorted(known.times, quarters[1:], side="right") - 1]
    floor, top = np.quantile(values, [0.02, 0.98])
    if floor <= 0 or not 1.25 * floor < top < 12 * floor:
        return Kind.UNKNOWN
    days = np.split(values, np.flatnonzero(np.diff(quarters[1:] // (24 * HOUR))) + 1)
    swing = np.quantile([np.ptp(day) for day in days], 0.6)
    steps = np.abs(np.diff(values))
    smooth = np.quantile(steps, 0.9) < 0.35 * (top - floor) and np.mean(steps > 0) > 0.5
    return Kind.CO2 if smooth and swing > 0.28 * np.median(values) else Kind.UNKNOWN
