"""What a sensor's device class, unit, name and values propose that it measures."""

import re
from functools import lru_cache, partial

import numpy as np

from occupancy.readings import HOUR, MINUTE, Series, Values
from occupancy.readings.units import standard_unit
from occupancy.sensors import keywords
from occupancy.sensors.kinds import DETECTORS, HEARTBEAT, Kind, family_of
from occupancy.sensors.names import last_named, plain, says, split_at
from occupancy.sensors.words import is_word

_BY_VALUES = (Kind.UNKNOWN, Kind.LIGHT, Kind.ENERGY, Kind.POWER, Kind.DEVICE_COUNT)
_CO2_IN_PPM = Kind.CO2, "ppm"
_SLEEPING = f"{keywords.SLEEP} sleep*"
_AFTER_KIND = " ".join((keywords.FILLERS, keywords.SLEEP, keywords.REST, keywords.PASSAGE, keywords.OTHER_ROOMS))


def kind_by_values(name: str, series: Series) -> Kind:
    """The device class is believed first, then the unit, the name, and last the shape of the values."""
    kind = stated_kind(name, series)
    if kind is Kind.ROOM_TRACKER and series.known().values.any() and not is_word(series.values).any():
        kind = Kind.UNKNOWN  # it is only named after its room
    if kind not in _BY_VALUES:
        return kind
    series = series.take(np.isfinite(series.values) & ~is_word(series.values))
    values = series.values
    if len(values) < 2 or values.min() == values.max():
        return kind
    on_off = ((values == 0) | (values == 1)).all()
    if kind is Kind.DEVICE_COUNT:
        return Kind.PERSON if on_off and not says(name, "count") else kind
    if on_off:
        return kind if kind is Kind.UNKNOWN else Kind.SWITCH
    if kind is not Kind.LIGHT and _only_counts_up(values):
        return Kind.ENERGY
    if kind is Kind.ENERGY:
        return Kind.POWER if (np.diff(values) < 0).sum() > 0.2 * np.count_nonzero(np.diff(values)) else kind
    return _kind_by_shape(series) if kind is Kind.UNKNOWN else kind


def stated_kind(name: str, series: Series) -> Kind:
    """Without a look at the values."""
    return _stated(name, series.unit, series.device_class)[0]


def why_ignored(name: str, series: Series) -> str:
    return _stated(name, series.unit, series.device_class)[1]


def names_truth(name: str) -> bool:
    """As `occupancy_label` does, and `label_printer_power` does not."""
    return last_named(name, keywords.WORDS | {Kind.IGNORED: keywords.TRUTH}) is Kind.IGNORED


def may_be_truth(name: str, *, in_table: bool) -> bool:
    """To a hub, `occupancy` is a motion sensor. In a table it is as often what somebody counted."""
    return bool(re.search(keywords.TRUTH_IN_TABLES if in_table else keywords.TRUTH_ANYWHERE, plain(name)))


def is_vouched_for(name: str, series: Series, kind: Kind) -> bool:
    """By its class or unit, or by a name that ends in a word for the kind. `hall_motion_status` is not."""
    if _listed(series.device_class, keywords.DEVICE_CLASSES) in family_of(kind) or (kind, series.unit) == _CO2_IN_PPM:
        return True
    named, rest = split_at(name, _words_for(kind))
    return named != "_" and all(word.isdigit() or says(word, _AFTER_KIND) for word in rest.split("_") if word)


def device_name(name: str, kind: Kind) -> str:
    """In plain spelling, up to and with the last word for the kind."""
    return split_at(name, _words_for(kind))[0]


def may_be_radar(name: str) -> bool:
    """Infrared sensors and radars both call what they report occupancy."""
    return says(name, "occupancy") and not says(plain(name).replace("_occupancy", ""), keywords.WORDS[Kind.MOTION])


def may_be_load(name: str, series: Series) -> bool:
    """What a bed or a seat bears, which is given in any unit: kilograms, volts, ohms or hectopascals."""
    text = keywords.CARRIERS.sub("", plain(name))
    bearing = (last_named(text, keywords.WORDS) or last_named(text, keywords.THINGS)) is Kind.PRESSURE_MAT
    bearing |= not last_named(text, keywords.WORDS) and says(text, keywords.FORCES) and says(text, _SLEEPING)
    measures = _listed(series.device_class, keywords.DEVICE_CLASSES) or _listed(series.unit, keywords.UNITS)
    return bearing and measures in (None, Kind.IGNORED) and not says(text, keywords.HOUSEKEEPING)


@lru_cache(maxsize=4096)
def _stated(name: str, unit: str | None, device_class: str | None) -> tuple[Kind, str]:
    """The kind, and the reason if that is `ignored`."""
    if name == HEARTBEAT:
        return Kind.HEARTBEAT, ""
    domain = name.partition(".")[0] if "." in name else None
    named = Kind.IGNORED if names_truth(name) else last_named(name, keywords.WORDS) or last_named(name, keywords.THINGS)
    by_class, by_domain = _listed(device_class, keywords.DEVICE_CLASSES), _listed(domain, keywords.DOMAINS)
    by_unit = _listed(unit and standard_unit(unit), keywords.UNITS)
    kind = by_class or by_domain or by_unit or named or _by_last_word(name, domain)
    kind = kind or (Kind.CO2 if unit == "ppm" else Kind.CONTACT if domain == "event" else Kind.UNKNOWN)
    if by_domain is Kind.IGNORED or (domain == "zone" and name != "zone.home"):
        return Kind.IGNORED, f"An entity of the domain {domain!r} does not tell who is in a room."
    if by_class is Kind.IGNORED:
        return Kind.IGNORED, f"Its hub describes it as {device_class!r}, which does not tell of people."
    if device_class == "presence" and domain and not says(name, keywords.RADARS):
        return (
            Kind.IGNORED,
            "Its class, presence, means at home, and pets have it too. If it is a person, set its kind.",
        )
    if kind is Kind.IGNORED and by_unit is Kind.IGNORED:
        return kind, f"Its unit, {unit}, measures nothing that people change."
    if by_domain in (Kind.PERSON, Kind.VACUUM) and not says(name, keywords.NO_PERSON):
        return by_domain, ""
    if kind is Kind.IGNORED and names_truth(name):
        return kind, "Its name says that it holds labels, which are no readings."
    if kind is Kind.IGNORED or _is_ruled_out(name, kind, classed=bool(by_class)):
        return Kind.IGNORED, "Its name says that it is a setting, a device's own state, or something other than people."
    kind = _narrowed(name, kind, named, classed=bool(by_class))
    if kind not in (Kind.OUTSIDE_DOOR, Kind.DOOR, Kind.WINDOW, Kind.CONTACT) and says(name, keywords.OUTDOORS):
        return Kind.IGNORED, "Its name says that it is outdoors."
    return kind, ""


def _by_last_word(name: str, domain: str | None) -> Kind | None:
    """As in `phone_area` and `robot_vacuum`."""
    if domain == "binary_sensor":
        return None
    last = plain(name).split("_")[-2]
    return Kind.ROOM_TRACKER if says(last, keywords.TRACKERS) else Kind.VACUUM if says(last, keywords.VACUUMS) else None


def _narrowed(name: str, kind: Kind, named: Kind | None, *, classed: bool) -> Kind:
    """Hubs' classes are broad, and the name may say which of several kinds it is."""
    if kind in (Kind.DOOR, Kind.CONTACT):
        if says(name, keywords.FURNITURE):
            return Kind.CONTACT
        if named is Kind.WINDOW and not says(name, keywords.WORDS[Kind.DOOR]):
            return named  # Zigbee2MQTT gives the class "door" to every contact
        if kind is Kind.DOOR or says(name, keywords.WORDS[Kind.DOOR]):
            return Kind.OUTSIDE_DOOR if says(name, keywords.WAY_OUT) and not says(name, keywords.INDOORS) else Kind.DOOR
        return Kind.PRESSURE_MAT if named is Kind.PRESSURE_MAT and says(name, keywords.WORDS[named]) else kind
    if kind is named is Kind.MEDIA and says(plain(name).split("_")[-2], keywords.THINGS[Kind.CONTACT]):
        return Kind.CONTACT  # on the TV's cabinet
    if kind is Kind.PRESENCE and named in (Kind.MOTION, Kind.PRESSURE_MAT) and not _is_radar(name):
        return named  # hubs give the class "occupancy" to plain infrared sensors too
    if kind is Kind.MOTION and not classed and says(name, keywords.WORDS[Kind.PRESENCE]):
        return Kind.PRESENCE
    return kind


def _is_ruled_out(name: str, kind: Kind, *, classed: bool) -> bool:
    """Its name says that it tells of something other than people."""
    has = partial(says, keywords.HARMLESS.sub("", plain(name)))
    if has(keywords.HOUSEKEEPING) or (has(keywords.GENERATION) and not has(keywords.CONSUMPTION)):
        return True
    if has(keywords.UNLESS_METERED) and kind not in (Kind.ENERGY, Kind.POWER):
        return True
    astray = has(keywords.NO_PERSON) or (not classed and has(keywords.NO_DETECTION))
    return astray and kind in (Kind.MOTION, Kind.PRESENCE, Kind.UNKNOWN, Kind.PERSON, Kind.ROOM_TRACKER)


def _is_radar(name: str) -> bool:
    """As `presence_lite_occupancy` is, and `presence_one_pir` is not."""
    return last_named(plain(name).replace("_occupancy", ""), keywords.WORDS) is Kind.PRESENCE


@lru_cache
def _words_for(kind: Kind) -> str:
    tables = keywords.WORDS, keywords.THINGS
    words = [table[other] for table in tables for other in family_of(kind) if other in table]
    return " ".join([*words, keywords.PERSON] if kind in DETECTORS else words)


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
