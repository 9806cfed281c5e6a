"""Where one person, cat or robot has been, doing what. Whoever goes somewhere walks through the rooms between."""

from enum import IntEnum, auto
from random import Random

from occupancy.readings import MINUTE, SECOND
from occupancy.simulation.plan import OUTSIDE, Home


class Activity(IntEnum):
    AWAY = auto()
    WALK = auto()
    CHORE = auto()
    COOK = auto()
    EAT = auto()
    TOILET = auto()
    SHOWER = auto()
    DESK = auto()
    WATCH = auto()
    READ = auto()
    LIE = auto()
    SLEEP = auto()
    DOCKED = auto()


class Diary:
    """stays: (start, end, place, activity), without gaps. crossings: (time, from, to)."""

    def __init__(self, home: Home, now: int, rng: Random, place: str = OUTSIDE) -> None:
        self.home, self.now, self.rng, self.place = home, now, rng, place
        self.stays: list[tuple[int, int, str, Activity]] = []
        self.crossings: list[tuple[int, str, str]] = []

    def minutes(self, median: float, spread: float = 0.6) -> int:
        """A duration with a long tail."""
        return int(median * MINUTE * self.rng.lognormvariate(0, spread))

    def spend(self, place: str, activity: Activity, median_minutes: float, spread: float = 0.6) -> None:
        self._walk_to(place)
        self._stay(activity, self.minutes(median_minutes, spread))

    def remain(self, place: str, activity: Activity, until: int) -> None:
        if until > self.now:
            self._walk_to(place)
            self._stay(activity, until - self.now)

    def _walk_to(self, goal: str) -> None:
        for place in self.home.routes[self.place][goal]:
            if place == OUTSIDE:
                self._stay(Activity.CHORE, self.minutes(0.7))  # shoes and coat
            self.crossings.append((self.now, self.place, place))
            self.place = place
            if place != goal:
                self._stay(Activity.WALK, self.minutes(0.08, 0.5))

    def _stay(self, activity: Activity, length: int) -> None:
        end = self.now + max(length, SECOND)
        self.stays.append((self.now, end, self.place, activity))
        self.now = end
