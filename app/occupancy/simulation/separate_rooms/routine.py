"""Where a simulated resident is, minute by minute."""

import numpy as np
from numpy.typing import NDArray

AWAY, BEDROOM, KITCHEN, LIVING_ROOM, OFFICE, HALLWAY = range(6)
DAY_MINUTES = 1440

# (hour at which it starts, place)
_AT_WORK = [(6.8, KITCHEN), (7.6, AWAY), (17.4, LIVING_ROOM), (18.3, KITCHEN), (19.4, LIVING_ROOM), (22.7, BEDROOM)]
_HOME_OFFICE = [(7.2, KITCHEN), (8.3, OFFICE), (12.1, KITCHEN), (12.9, OFFICE), (16.8, AWAY), *_AT_WORK[3:]]
_DAY_OFF = [(8.5, KITCHEN), (9.6, LIVING_ROOM), (11.3, AWAY), (15.5, LIVING_ROOM), *_AT_WORK[3:]]


def whereabouts(first_day: int, days: int, office_share: float, rng: np.random.Generator) -> NDArray[np.int64]:
    """(days * 1440,) places, from midnight of `first_day`, which counts from the epoch."""
    places = np.full((days, DAY_MINUTES), BEDROOM)
    for day, minutes in enumerate(places):
        weekend = (first_day + day + 3) % 7 >= 5
        plan = _DAY_OFF if weekend else _HOME_OFFICE if rng.random() < office_share else _AT_WORK
        starts = np.sort([hour + rng.normal(0, 0.25) for hour, _ in plan])
        for start, (_, place) in zip((starts * 60).astype(int), plan, strict=True):
            minutes[start:] = place
            minutes[start : start + rng.integers(1, 4)] = HALLWAY
    return places.ravel()
