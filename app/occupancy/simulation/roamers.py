"""What moves about a home without being a person."""

from random import Random

from occupancy.simulation.days import Day
from occupancy.simulation.diary import Activity, Diary
from occupancy.simulation.plan import OUTSIDE, Home


def cat_diary(home: Home, days: list[Day], rng: Random) -> Diary:
    """It sleeps most of the day, on beds too, and prowls most at dawn and dusk. It stays in during a holiday."""
    favourites = home.rooms_for("living") + home.rooms_for("bedroom")
    cat = Diary(home, days[0].at(0), rng, favourites[0])
    for day in days:
        for until_hour, nap_minutes in ((4.5, 100), (8, 30), (17, 120), (22, 40), (24, 80)):
            while cat.now < day.at(until_hour):
                for _ in range(rng.randint(1, 5)):
                    cat.spend(rng.choice(home.rooms).name, Activity.CHORE, 1.2, 1)
                cat.spend(rng.choice(favourites), Activity.SLEEP, nap_minutes)
    return cat


def vacuum_diary(home: Home, days: list[Day], rng: Random) -> Diary:
    """It cleans the floor of its dock on three mornings a week, whoever is in, and now and then when it is told to."""
    dock = home.by_name[home.rooms_for("living")[0]]
    rooms = [room for room in home.rooms if room.floor == dock.floor]
    rooms = [room for room in rooms if OUTSIDE not in home.routes[dock.name][room.name]]
    vacuum = Diary(home, days[0].at(0), rng, dock.name)
    for day in days:
        scheduled = day.weekday in (0, 2, 4)
        if scheduled or rng.random() < 0.1:
            vacuum.remain(dock.name, Activity.DOCKED, day.at(10.5 if scheduled else rng.uniform(9, 18)))
            for room in rooms:
                vacuum.spend(room.name, Activity.WALK, room.cubic_metres / 4, 0.2)
            vacuum.spend(dock.name, Activity.WALK, 1)
    return vacuum
