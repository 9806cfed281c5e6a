"""The local calendar, and the plans that a household shares on each day."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from random import Random
from zoneinfo import ZoneInfo

from occupancy.readings import HOUR, SECOND
from occupancy.simulation.plan import Home


@dataclass(frozen=True, slots=True)
class Day:
    """Times of day are hours on the local clock. lateness: how much later than usual everyone goes to bed."""

    noon: int
    weekday: int
    of_year: int
    holiday: bool
    dinner: float
    cook: int
    eats_out: bool
    outing: tuple[float, float] | None
    guests: int
    lateness: float

    @property
    def weekend(self) -> bool:
        return self.weekday >= 5

    def at(self, hour: float) -> int:
        return self.noon + int((hour - 12) * HOUR)  # from noon, since clocks change at night


def plan_days(home: Home, start: int, end: int, rng: Random) -> list[Day]:
    """From the day before `start`, so that the history opens on a home that is already lived in."""
    first, last = (datetime.fromtimestamp(at // SECOND, ZoneInfo(home.timezone)) for at in (start, end))
    days = []
    for number in range(-1, (last.date() - first.date()).days + 2):
        noon = first.replace(hour=12, minute=0, second=0) + timedelta(days=number)
        free_evening = noon.weekday() in (4, 5)
        has_guests = rng.random() < home.guests_a_week * (0.3 if free_evening else 0.08)
        leaves = rng.uniform(10.5, 14.5)
        goes_out = noon.weekday() >= 5 and rng.random() < 0.6
        days.append(
            Day(
                noon=int(noon.timestamp()) * SECOND,
                weekday=noon.weekday(),
                of_year=noon.timetuple().tm_yday,
                holiday=number in home.holidays,
                dinner=rng.gauss(19, 0.5),
                cook=rng.randrange(len(home.people[:2])),
                eats_out=not has_guests and rng.random() < (0.25 if free_evening else 0.05),
                outing=(leaves, leaves + min(rng.lognormvariate(1, 0.5), 7)) if goes_out else None,
                guests=rng.randint(1, 3) if has_guests else 0,
                lateness=rng.gauss(0.8 if free_evening or has_guests else 0, 0.4),
            )
        )
    return days
