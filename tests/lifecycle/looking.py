"""What a user can see of a space."""

from datetime import datetime

from occupancy.readings import iso_time
from tests.lifecycle.scenes import DAYS, day, days, usual
from tests.support.rooms import room


def space(api, name="office"):
    answer = api.get(f"/spaces/{name}")
    assert answer.status_code == 200, answer.text
    return answer.json()


def sensors(api, name="office"):
    return {sensor["name"]: sensor for sensor in space(api, name)["sensors"]}


def versions(api, name="office"):
    return {version["version"]: version for version in api.get(f"/spaces/{name}/models").json()["models"]}


def stored(api, name="office"):
    return api.get(f"/spaces/{name}/readings.csv").text


def answers(api, name="office", body=None):
    """By default for two later days."""
    answer = api.post("/predict", params={"space": name}, content=body or days(usual(), 56, 58))
    assert answer.status_code == 200, answer.text
    probabilities = [row["probability"] for row in answer.json()["predictions"]]
    assert None not in probabilities[-100:]
    return probabilities


def label(api, moments, name="office"):
    """Tell the truth about these moments."""
    labels = [{"at": iso_time(at), "occupied": truly_occupied(iso_time(at))} for at in moments]
    assert api.post("/labels", params={"space": name}, json=labels).is_success


def some_moments(first=0, last=4):
    return [day(number + share) for number in range(first, last) for share in (0.1, 0.45, 0.6, 0.9)]


def truly_occupied(text):
    at = round(datetime.fromisoformat(text).timestamp() * 1000)
    return bool(room("Office", DAYS).truth.between(at, at).values[0])
