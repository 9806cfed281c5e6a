"""What the sender can tell us that the body does not."""

from dataclasses import dataclass

from occupancy.errors import InvalidInputError
from occupancy.formats.limits import Budget
from occupancy.formats.zones import time_zone

DATE_ORDERS = ("dmy", "mdy", "ymd")
_DECIMAL_MARKS = {".": ".", "point": ".", ",": ",", "comma": ","}


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """`date_order` and `decimal` only settle cells that could be read in two ways.

    sensor: the name for a file or payload that names none.
    default_time: given to rows that have no time. Without it, a table with no times holds vectors.
    latest: readings after it are skipped.
    by_room: a column of rooms splits the upload. Without it, a sensor that is in two rooms is refused.
    times_suffice: a table of times alone is no error.
    lists_rows: whether to give `Upload.row_times`, which costs a long table half as much memory again.
    budget: for a caller that keeps the upload's memory counted while it works on the upload.
    """

    content_type: str | None = None
    content_encoding: str | None = None
    timezone: str | None = None
    date_order: str | None = None
    decimal: str | None = None
    sensor: str | None = None
    default_time: int | None = None
    latest: int | None = None
    by_room: bool = False
    times_suffice: bool = False
    lists_rows: bool = True
    budget: Budget | None = None

    def __post_init__(self) -> None:
        if self.date_order and self.date_order not in DATE_ORDERS:
            raise InvalidInputError(f"date_order is {self.date_order!r}, but must be dmy, mdy or ymd.")
        if self.decimal and self.decimal not in _DECIMAL_MARKS:
            raise InvalidInputError(f"decimal is {self.decimal!r}, but must be point or comma.")
        if self.timezone:
            time_zone(self.timezone)

    @property
    def decimal_mark(self) -> str | None:
        return _DECIMAL_MARKS.get(self.decimal or "")
