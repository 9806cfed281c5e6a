"""A simulated flat, and the calls that the tests of homes make on it."""

from functools import cache

from occupancy.readings import DAY, MINUTE, iso_time
from occupancy.simulation import HOMES, history_csv, simulate
from tests.support.rooms import END

TRAINED_UNTIL = END - DAY


@cache
def run():
    return simulate(HOMES["single"], days=6, seed=1, end=END)


def history(*rooms, after=0, until=TRAINED_UNTIL):
    """Of these rooms, or of the whole flat with a column for the room."""
    readings = run().reported(after, until)
    return history_csv({room: readings[room] for room in rooms} if rooms else readings, room_column=not rooms)


def moments(start=END - 2 * DAY, end=TRAINED_UNTIL, step=37 * MINUTE):
    return [iso_time(at) for at in range(start, end, step)]


def batch(api, space, times=None, **options):
    body = "\n".join(["timestamp", *(times or moments())])
    answer = api.post("/predict", params={"space": space, **options}, content=body)
    assert answer.status_code == 200, answer.text
    return answer.json()["predictions"]


def space(api, name):
    return api.get(f"/spaces/{name}").json()


def move(api, name, parent):
    return api.patch(f"/spaces/{name}", json={"parent": parent})


def stored(api, name):
    return api.get(f"/spaces/{name}/readings.csv").text


def version_numbers(api, name):
    return [version["version"] for version in api.get(f"/spaces/{name}/models").json()["models"]]
