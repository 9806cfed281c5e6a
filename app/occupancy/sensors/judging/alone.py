"""What a sensor is by its own description and values."""

import numpy as np

from occupancy.readings import DAY, Series
from occupancy.sensors import keywords
from occupancy.sensors.classify import kind_by_values, may_be_load, why_ignored
from occupancy.sensors.coding import Coding, contact_coding, detector_coding, is_on_off, two_levels
from occupancy.sensors.judging.verdict import Verdict, left_out
from occupancy.sensors.kinds import CONTACTS, DETECTORS, Kind
from occupancy.sensors.names import says
from occupancy.sensors.steps import sampled, span_of
from occupancy.sensors.words import is_word, word_codes

NEW_TRACKER = 2 * DAY  # after which a room that it has never named is taken to have no receiver


def judge_alone(name: str, series: Series, chosen: Kind | None, places: list[float]) -> Verdict:
    """chosen: by the user. places: the codes of the names of its space, and then of the home's others."""
    kind, values = chosen or _kind(name, series, places), series.known().values
    match kind:
        case Kind.IGNORED:
            return left_out("Its kind is set to ignored." if chosen else why_ignored(name, series))
        case Kind.VACUUM:
            return Verdict(kind, Coding(on=(1.0, *word_codes(keywords.CLEANING))))
        case Kind.ROOM_TRACKER if not chosen and not _is_carried(name, series):
            return left_out("It names rooms, but seems to be a vacuum or something else that nobody carries.")
        case Kind.ROOM_TRACKER if np.isin(values, places).any() or span_of(series) < NEW_TRACKER:
            return Verdict(kind, Coding(on=(places[0],)))
        case Kind.ROOM_TRACKER:
            return left_out("It has named none of the home's rooms. Give the spaces the names that it reports.")
        case _ if name.startswith("event.") and kind in (*DETECTORS, *CONTACTS) and not np.isin(values, 1).any():
            return Verdict(kind, Coding(counter=True))
        case Kind.CONTACT if is_word(values).any():
            pass  # an appliance's programme moves on by itself
        case Kind.PERSON:
            return Verdict(kind, Coding())
        case Kind.MEDIA if chosen or is_on_off(series):
            return Verdict(kind, Coding(unavailable_is_off=not (values == 0).any()))
        case Kind.PRESSURE_MAT if not is_on_off(series) and not is_word(values).any():
            if coding := two_levels(series) or (
                Coding() if len(np.unique(values)) == 2 and values.min() == 0 else None
            ):
                return Verdict(kind, coding)
        case _ if kind in CONTACTS and (coding := contact_coding(series)):
            return Verdict(kind, coding)
        case _ if kind in DETECTORS and (coding := detector_coding(series)):
            return Verdict(kind, coding)
        case Kind.UNKNOWN if len(values) and (is_on_off(series) or _says_someone(series)):
            return Verdict(kind, detector_coding(series))
    if len(values) and is_word(values).mean() > 0.5:
        return left_out("Its states are words that say nothing known of people, and name none of the home's rooms.")
    return Verdict(kind if chosen or kind not in (*CONTACTS, Kind.PRESSURE_MAT) else Kind.UNKNOWN)


def _kind(name: str, series: Series, places: list[float]) -> Kind:
    kind, values = kind_by_values(name, series), series.known().values
    # A phone that says "home" names zones, and one of those may be called Office too.
    if np.isin(values, places).any() and kind is not Kind.IGNORED and not (kind is Kind.PERSON and (values == 1).any()):
        return Kind.ROOM_TRACKER
    if kind is Kind.UNKNOWN and np.isin(values, word_codes(keywords.DOCKED)).any():
        return Kind.VACUUM
    return Kind.PRESSURE_MAT if may_be_load(name, series) and not is_on_off(series) and two_levels(series) else kind


def _is_carried(name: str, series: Series) -> bool:
    """A robot vacuum and a tablet on the wall name their room too."""
    if says(name, keywords.VACUUMS):
        return False
    values = sampled(series, 1000)
    return (
        span_of(series) < NEW_TRACKER or np.unique(values[is_word(values)], return_counts=True)[1].max(initial=0) < 900
    )


def _says_someone(series: Series) -> bool:
    values = series.known().values
    return bool(np.isin(values, (0, 1, *word_codes(keywords.SOMEONE), *word_codes(keywords.NO_ONE))).all())
