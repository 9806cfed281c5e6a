"""How residents and their guests spend their days."""

from random import Random

from occupancy.readings import HOUR, MINUTE
from occupancy.simulation.days import Day
from occupancy.simulation.diary import Activity, Diary
from occupancy.simulation.plan import OUTSIDE, Home


def resident_diary(home: Home, number: int, days: list[Day], rng: Random) -> Diary:
    resident = _Resident(home, number, days[0].at(0), rng)
    for day in days:
        resident.live(day)
    return resident


def guest_diaries(home: Home, days: list[Day], rng: Random) -> list[Diary]:
    guests = [Diary(home, days[0].at(0), rng) for _ in range(max(day.guests for day in days))]
    lounge = home.rooms_for("living")[0]
    for day in (day for day in days if not day.holiday):
        arrival, departure = day.at(day.dinner - rng.uniform(0.1, 0.5)), day.at(day.dinner + rng.uniform(2, 3.5))
        for guest in guests[: day.guests]:
            guest.remain(OUTSIDE, Activity.AWAY, arrival)
            guest.remain(lounge, Activity.EAT, day.at(day.dinner))
            guest.spend(home.rooms_for("dining", "kitchen")[0], Activity.EAT, 40, 0.3)
            guest.remain(lounge, Activity.EAT, rng.randint(arrival, departure))
            guest.spend(home.rooms_for("toilet", "bathroom")[0], Activity.TOILET, 3)
            guest.remain(lounge, Activity.EAT, departure)
            guest.spend(OUTSIDE, Activity.AWAY, 1)
    return guests


class _Resident(Diary):
    def __init__(self, home: Home, number: int, now: int, rng: Random) -> None:
        self.number, self.person = number, home.people[number]
        self.bed = self.person.bedroom
        super().__init__(home, now, rng, self.bed)
        offices = home.rooms_for("office", "living")
        self.desk = offices[number % len(offices)] if number < 2 else self.bed
        self.kitchen, self.table = home.rooms_for("kitchen")[0], home.rooms_for("dining", "kitchen")[0]
        self.lounges = home.rooms_for("living")
        self.bathrooms = home.rooms_for("bathroom")
        self.toilets = home.rooms_for("toilet", "bathroom") + self.bathrooms

    def live(self, day: Day) -> None:
        if day.holiday:
            if self.place != OUTSIDE:
                self._get_up(day.at(self.rng.gauss(6.5, 0.2)))
            self.remain(OUTSIDE, Activity.AWAY, day.at(24 + 16))
            return
        if self.place != OUTSIDE:
            self._daytime(day)
        self._evening(day)

    def _daytime(self, day: Day) -> None:
        person, rng = self.person, self.rng
        day_off, draw = day.weekend or rng.random() < 0.04, rng.random()
        works = not day_off and draw < person.out_share + person.desk_share
        self._get_up(day.at(person.rises_at + (rng.gauss(0, 0.2) if works else rng.gauss(1.4, 0.7))))
        if works and draw < person.out_share:
            self.remain(OUTSIDE, Activity.AWAY, day.at(person.returns_at - 0.7) + self.minutes(40, 0.7))
        elif works:
            self._settle(self.desk, Activity.DESK, day.at(rng.gauss(12.4, 0.4)))
            self._meal(10, 20)
            if rng.random() < 0.4:
                self.spend(OUTSIDE, Activity.AWAY, 30)
            self._settle(self.desk, Activity.DESK, day.at(rng.gauss(17, 0.7)))
        elif day.outing and rng.random() < 0.85:
            self._pass_time(day.at(day.outing[0]))
            self.remain(OUTSIDE, Activity.AWAY, day.at(day.outing[1]))
        else:
            self._pass_time(day.at(rng.gauss(12.8, 0.6)), errands=True)
            self._meal(15, 20)
            if rng.random() < 0.2:
                self.spend(rng.choice([self.bed, self.lounges[0]]), Activity.SLEEP, 40)
            self._pass_time(day.at(17), errands=True)

    def _evening(self, day: Day) -> None:
        rng, dinner = self.rng, day.at(day.dinner)
        cooks = day.cook == self.number and not day.eats_out
        self._pass_time(dinner - (self.minutes(30, 0.5) if cooks else 0))
        if day.eats_out:
            self.remain(OUTSIDE, Activity.AWAY, dinner + 3 * HOUR)
        else:
            self.remain(self.kitchen, Activity.COOK, dinner)
            self.spend(self.table if day.guests or day.weekday != 4 else self.lounges[0], Activity.EAT, 28, 0.35)
            if rng.random() < 0.6:
                self.spend(self.kitchen, Activity.CHORE, 8)
            if day.guests:
                self._settle(self.lounges[0], Activity.EAT, dinner + 3 * HOUR)
            elif rng.random() < 0.12:
                self.spend(OUTSIDE, Activity.AWAY, 100, 0.5)
        self._pass_time(day.at(self.person.retires_at + day.lateness + rng.gauss(-0.3, 0.3)))
        self.spend(self._nearest(self.bathrooms), Activity.CHORE, 6)
        self.spend(self.bed, Activity.CHORE, 1.5)
        self.spend(self.bed, Activity.LIE, 14, 0.8)

    def _get_up(self, alarm: int) -> None:
        rng = self.rng
        while (woken := self.now + int(rng.expovariate(self.person.night_visits + 1e-9) * 8 * HOUR)) < alarm:
            self.remain(self.bed, Activity.SLEEP, woken)
            self._use_toilet()
            if rng.random() < 0.1:
                self.spend(self.lounges[0], Activity.READ, 25)
            self.spend(self.bed, Activity.LIE, 5, 0.9)
        self.remain(self.bed, Activity.SLEEP, alarm)
        self.spend(self.bed, Activity.LIE, 5, 0.9)
        self._use_toilet()
        if rng.random() < 0.7:
            self.spend(self._nearest(self.bathrooms), Activity.SHOWER, 9, 0.4)
        self.spend(self.bed, Activity.CHORE, 4)
        if rng.random() < 0.85:
            self._meal(5, 12)

    def _meal(self, cooking_minutes: float, eating_minutes: float) -> None:
        self.spend(self.kitchen, Activity.COOK, cooking_minutes)
        self.spend(self.rng.choice([self.table, self.kitchen, self.lounges[0]]), Activity.EAT, eating_minutes)

    def _pass_time(self, until: int, errands: bool = False) -> None:
        rng = self.rng
        while self.now < until:
            lounge = self.lounges[0] if rng.random() < 0.6 else rng.choice(self.lounges)
            pastimes = [
                (lounge, Activity.WATCH, 70),
                (lounge, Activity.READ, 40),
                (self.desk, Activity.DESK, 35),
                (self.bed, Activity.LIE, 20),
                (rng.choice(self.home.rooms).name, Activity.CHORE, 5),
                (OUTSIDE, Activity.AWAY, 50),
            ]
            place, activity, median = rng.choices(pastimes, [4, 2, 1 if self.number < 2 else 5, 0.5, 3, 2 * errands])[0]
            self._settle(place, activity, min(until, self.now + self.minutes(median, 0.8)))

    def _settle(self, place: str, activity: Activity, until: int) -> None:
        """Stay at something, but get up now and then."""
        while place != OUTSIDE and (restless := self.now + self.minutes(40, 0.9)) < until - 2 * MINUTE:
            self.remain(place, activity, restless)
            urge = self.rng.random()
            if urge < 0.4:
                self._use_toilet()
            elif urge < 0.75:
                self.spend(self.kitchen, Activity.CHORE, 1.2, 0.9)
            elif urge < 0.96:
                self.spend(self.rng.choice(self.home.rooms).name, Activity.CHORE, 0.6, 0.9)
            else:
                self.spend(OUTSIDE, Activity.AWAY, 1.5)  # the bins, or a parcel
        self.remain(place, activity, until)

    def _use_toilet(self) -> None:
        self.spend(self._nearest(self.toilets), Activity.TOILET, 3, 0.7)

    def _nearest(self, rooms: list[str]) -> str:
        return min(rooms, key=lambda room: len(self.home.routes[self.place][room]))
