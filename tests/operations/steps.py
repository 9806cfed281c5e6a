"""What these tests do through the API, whether it is in this process or another."""

from functools import cache

from tests.support.rooms import as_csv, room
from tests.support.waiting import eventually

BUSY = {"motion": "on", "co2": 950, "at": "2030-01-01T12:00:00Z"}


@cache
def history():
    return as_csv(room(days=4).readings)


def queue(http, space="office", body=None, **options):
    """The job's id."""
    answer = http.post("/fit", params={"space": space, **options}, content=history() if body is None else body)
    assert answer.status_code == 202, answer.text
    return answer.json()["id"]


def status(http, job_id):
    return http.get(f"/jobs/{job_id}").json()["status"]


def ended(http, job_id):
    def look():
        job = http.get(f"/jobs/{job_id}").json()
        return job if job.get("finished_at") else None

    return eventually(look, 120)


def versions(http, space="office"):
    return sorted(model["version"] for model in http.get(f"/spaces/{space}/models").json()["models"])


def predict(http, space="office"):
    answer = http.get("/predict", params={"space": space, **BUSY})
    assert answer.status_code == 200, answer.text
    return answer.json()


def workers(http):
    return http.get("/ready").json().get("workers")
