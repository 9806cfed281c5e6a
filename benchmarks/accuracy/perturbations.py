"""The same spaces as they might have been recorded otherwise. Each gives None for a space that it cannot apply to."""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations

import numpy as np

from benchmarks.accuracy.spaces import Space
from occupancy.readings import DAY, MINUTE

_GERMAN = {
    "temperature": "Temperatur",
    "humidity": "Luftfeuchte",
    "illuminance": "Helligkeit",
    "sound_level": "Lautstärke",
    "sound": "Geräusch",
    "motion": "Bewegung",
    "wifi_devices": "WLAN Geräte",
    "power": "Leistung",
    "window": "Fenster",
    "front_door": "Haustür",
    "door": "Tür",
    "pressure_mat": "Druckmatte",
    "bed_": "Bett ",
    "cupboard": "Schrank",
    "drawer": "Schublade",
    "fridge": "Kühlschrank",
}


def rows(space: Space, kept: np.ndarray) -> Space:
    columns = {name: values[kept] for name, values in space.columns.items()}
    cut = int(kept[: space.cut].sum())
    return replace(space, times=space.times[kept], columns=columns, labels=space.labels[kept], cut=cut)


def only(space: Space, *words: str) -> Space | None:
    columns = {name: values for name, values in space.columns.items() if any(word in name for word in words)}
    return replace(space, columns=columns) if columns else None


def swapped(space: Space) -> Space:
    """Fit on the last rows, and score the first, which are moved whole weeks later."""
    count = len(space.times) - space.cut
    weeks = (space.times[-1] - space.times[0]) // (7 * DAY) + 1
    times = np.concatenate([space.times[count:], space.times[:count] + weeks * 7 * DAY])
    columns = {name: np.roll(values, -count) for name, values in space.columns.items()}
    return replace(space, times=times, columns=columns, labels=np.roll(space.labels, -count))


def named(space: Space) -> Space:
    """As a hub names them: `bedroom_co2`."""
    return replace(space, columns={f"{space.name}_{name}": values for name, values in space.columns.items()})


def joined(spaces: list[Space]) -> list[Space]:
    """Each two rooms of a building that were recorded together, as one space that is occupied when either is."""
    return [
        replace(
            first,
            name=f"{first.name} and {second.name}",
            columns=first.columns | {f"{name}_2": values for name, values in second.columns.items()},
            labels=first.labels + second.labels,
        )
        for first, second in combinations(spaces, 2)
        if first.building == second.building
        and np.array_equal(first.times, second.times)
        and not np.array_equal(first.labels, second.labels)
    ]


def _in_german(space: Space) -> Space:
    def translated(name: str) -> str:
        for english, german in _GERMAN.items():
            name = name.replace(english, german)
        return name

    return replace(space, columns={translated(name): values for name, values in space.columns.items()})


def _in_other_units(space: Space) -> Space:
    def converted(name: str, values: np.ndarray) -> np.ndarray:
        return values if np.nanmax(values) == 1 else values * 1.8 + 32 if "temperature" in name else values / 1000

    return replace(space, columns={name: converted(name, values) for name, values in space.columns.items()})


def _every_quarter_hour(space: Space) -> Space:
    return rows(space, np.diff(space.times // (15 * MINUTE), prepend=-1) > 0)


def _two_days(space: Space) -> Space:
    return rows(space, (space.times < space.times[0] + 2 * DAY) | (np.arange(len(space.times)) >= space.cut))


def _flaky(space: Space) -> Space:
    """Each sensor is silent in a fifth of all four-hour stretches."""
    rng = np.random.default_rng(0)
    stretch = (space.times - space.times[0]) // (DAY // 6)
    lost = rng.random((len(space.columns), stretch[-1] + 1))[:, stretch] < 0.2
    pairs = zip(space.columns.items(), lost, strict=True)
    return replace(space, columns={name: np.where(gone, np.nan, values) for (name, values), gone in pairs})


PERTURBATIONS: dict[str, Callable[[Space], Space | None]] = {
    "As recorded": lambda space: space,
    "Fitted on the last rows, scored on the first": swapped,
    "Other units": _in_other_units,
    "Names in German": _in_german,
    "Meaningless names": lambda s: replace(s, columns={f"s{i}": v for i, v in enumerate(s.columns.values())}),
    "Names that include the room's": named,
    "Changes only": lambda space: replace(space, changes_only=True),
    "A row every 15 minutes at most": _every_quarter_hour,
    "Each sensor silent a fifth of the time": _flaky,
    "Fitted on two days": _two_days,
    "Time zone not given": lambda space: replace(space, timezone="UTC"),
    "CO2 alone": lambda space: only(space, "co2"),
    "Temperature and humidity alone": lambda space: only(space, "temperature", "humidity"),
    "The same, with names that include the room's": lambda space: only(named(space), "temperature", "humidity"),
    "Motion and mats alone": lambda space: only(space, "motion", "_mat"),
    "Power alone": lambda space: only(space, "power"),
    "Sound alone": lambda space: only(space, "sound"),
    "Wi-Fi devices alone": lambda space: only(space, "wifi"),
}
