"""Grade a way of switching against what was probably true, minute by minute."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from occupancy.readings import DAY, MINUTE, Values


@dataclass(frozen=True, slots=True)
class Grade:
    """Totals over `days`. clearing: for each time that the room emptied, the minutes until the answer followed."""

    days: float
    false_offs: float
    on_empty: float
    off_occupied: float
    clearing: NDArray[np.intp]

    def per_day(self, total: float) -> float:
        return total / self.days if self.days else 0.0


def grade(on: NDArray[np.bool_], truth: Values) -> Grade:
    """truth: the chance that the room was occupied, or NaN where that is unknown. A doubtful minute counts in part."""
    known = np.isfinite(truth)
    offs = np.flatnonzero(on[:-1] & ~on[1:])
    departures = np.flatnonzero((truth[:-1] >= 0.5) & (truth[1:] < 0.5)) + 1
    # An answer that stays on until somebody returns has not cleared for that whole time.
    ends = np.append(np.flatnonzero(~on | ~(truth < 0.5)), len(on))
    return Grade(
        days=int(known.sum()) * MINUTE / DAY,
        false_offs=float(np.nansum(np.minimum(truth[offs], truth[offs + 1]))),
        on_empty=float((1 - truth[known & on]).sum()),
        off_occupied=float(truth[known & ~on].sum()),
        clearing=ends[ends.searchsorted(departures)] - departures,
    )
