"""What people say was true."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from occupancy.readings.series import Times, Values
from occupancy.readings.times import DAY

MAX_LABEL_DAYS = 300  # under a year, so that a mistyped one is caught
TOO_LONG = f"lasts over {MAX_LABEL_DAYS} days"
# As a label's time, it could mean that day or its first moment.
DATE_ALONE = re.compile(r"\d+[-./]\d+[-./]\d+|\d{8}|(?=.*[a-z]{3})(?!.*(:|\d ?[ap]\.?m\b)).*", re.IGNORECASE)


@dataclass(frozen=True, slots=True, eq=False)
class Labels:
    """Columns of length n, oldest statement first: where two disagree, the later one holds.

    A label for one moment has `start == end`. `counts` is NaN where no head count was given.
    """

    starts: Times
    ends: Times
    occupied: NDArray[np.bool_]
    counts: Values

    @classmethod
    def of(
        cls, starts: ArrayLike = (), ends: ArrayLike = (), occupied: ArrayLike = (), counts: ArrayLike = ()
    ) -> "Labels":
        return cls(
            np.asarray(starts, dtype=np.int64),
            np.asarray(ends, dtype=np.int64),
            np.asarray(occupied, dtype=np.bool_),
            np.asarray(counts, dtype=np.float64),
        )

    @classmethod
    def at(cls, moment: int, occupied: bool, count: float | None = None) -> "Labels":
        return cls.of([moment], [moment], [occupied], [np.nan if count is None else count])

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def too_long(self) -> NDArray[np.bool_]:
        return self.ends - self.starts > MAX_LABEL_DAYS * DAY

    def take(self, rows: NDArray[np.bool_]) -> "Labels":
        return Labels(self.starts[rows], self.ends[rows], self.occupied[rows], self.counts[rows])

    def followed_by(self, *later: "Labels") -> "Labels":
        columns = zip(*((x.starts, x.ends, x.occupied, x.counts) for x in (self, *later)), strict=True)
        return Labels(*map(np.concatenate, columns))
