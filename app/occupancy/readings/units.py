"""Units that mean the same quantity, and conversion between them."""

import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

import numpy as np

from occupancy.readings.series import Series, Values
from occupancy.readings.vectors import Vectors

# unit: (standard unit, scale, offset), so that standard = value * scale + offset
_CONVERSIONS = {
    "°C": ("°C", 1.0, 0.0),
    "°F": ("°C", 5 / 9, -160 / 9),
    "K": ("°C", 1.0, -273.15),
    "mW": ("W", 1e-3, 0.0),
    "W": ("W", 1.0, 0.0),
    "kW": ("W", 1e3, 0.0),
    "MW": ("W", 1e6, 0.0),
    "mWh": ("kWh", 1e-6, 0.0),
    "Wh": ("kWh", 1e-3, 0.0),
    "kWh": ("kWh", 1.0, 0.0),
    "MWh": ("kWh", 1e3, 0.0),
    "mA": ("A", 1e-3, 0.0),
    "A": ("A", 1.0, 0.0),
    "ppb": ("ppm", 1e-3, 0.0),
    "ppm": ("ppm", 1.0, 0.0),
    "lx": ("lx", 1.0, 0.0),
    "klx": ("lx", 1e3, 0.0),
    "fc": ("lx", 10.764, 0.0),
    "μg/m3": ("μg/m3", 1.0, 0.0),
    "mg/m3": ("μg/m3", 1e3, 0.0),
}
_ROOM_TEMPERATURES = {"°C": (5, 40), "°F": (41, 104)}
# Case is forgiven, but not where it is all that tells milli from mega.
_SPELLINGS = {unit.lower(): unit for unit in _CONVERSIONS} | {
    "mw": "mW",
    "mwh": "mWh",
    "c": "°C",
    "oc": "°C",
    "degc": "°C",
    "celsius": "°C",
    "f": "°F",
    "of": "°F",
    "degf": "°F",
    "fahrenheit": "°F",
    "lux": "lx",
    "watt": "W",
    "watts": "W",
    "ug/m3": "μg/m3",
}


@lru_cache(maxsize=1024)
def unit_name(text: str) -> str:
    """One spelling for a unit: `℃`, `° c` and `degC` are all `°C`. An unknown unit stays as it is."""
    plain = unicodedata.normalize("NFKC", text).strip()
    unit = _SPELLINGS.get(plain.replace(" ", "").lower(), plain)
    return f"M{unit[1:]}" if plain.startswith("MW") and unit in ("mW", "mWh") else unit


def standard_unit(unit: str) -> str:
    return _CONVERSIONS[unit][0] if unit in _CONVERSIONS else unit


def conversion(source: str | None, target: str | None) -> tuple[float, float]:
    """(scale, offset) from `source` to `target`. The identity unless both are known units of one quantity."""
    if source not in _CONVERSIONS or target not in _CONVERSIONS or standard_unit(source) != standard_unit(target):
        return 1.0, 0.0
    (_, scale, offset), (_, target_scale, target_offset) = _CONVERSIONS[source], _CONVERSIONS[target]
    return scale / target_scale, (offset - target_offset) / target_scale


def room_scale(values: Values) -> str | None:
    """°C or °F, if nearly all of these are the temperatures of a room in it. No number is that in both."""
    known = values[np.isfinite(values)]
    if not len(known):
        return None
    low, high = np.quantile(known, [0.02, 0.98])
    return next((unit for unit, (cold, hot) in _ROOM_TEMPERATURES.items() if cold <= low <= high <= hot), None)


def in_unit(series: Series, target: str | None) -> Series:
    """The whole history in one unit, across any change of unit."""
    if not target or all(unit == target for _, unit in series.units):
        return series
    starts = np.array([start for start, _ in series.units])
    span = np.maximum(np.searchsorted(starts, series.times, side="right") - 1, 0)
    scale, offset = np.array([conversion(unit, target) for _, unit in series.units])[span].T
    return replace(series, values=series.values * scale + offset, units=((int(starts[0]), target),))


def columns_in_units(vectors: Vectors, units: Mapping[str, tuple[str | None, str | None]]) -> Values:
    """units: for each column that is wanted, the unit to assume if it names none, and the unit to give it."""
    steps = [conversion(vectors.units.get(name) or assumed, target) for name, (assumed, target) in units.items()]
    scale, offset = np.reshape(steps, (-1, 2)).T
    rows: Values = vectors.select(tuple(units)).rows * scale + offset
    return rows
