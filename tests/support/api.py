"""The application inside the test's own process, with jobs run on demand."""

from starlette.testclient import TestClient

from occupancy.server.application import create_application
from occupancy.spaces.training.job import run_job
from occupancy.store.jobs import list_jobs
from tests.support.processes import KEY


class Api(TestClient):
    def __init__(self, service):
        super().__init__(create_application(service), headers={"Authorization": f"Bearer {KEY}"})
        self.service = service

    def run_jobs(self):
        with self.service.database.read() as connection:
            waiting = list_jobs(connection, statuses=("queued",))
        for job in reversed(waiting):
            run_job(self.service, job.id)

    def fit(self, body=b"", space="office", **options):
        """Upload and train. Returns the ended job."""
        queued = self.post("/fit", params={"space": space, **options}, content=body)
        assert queued.status_code == 202, queued.text
        self.run_jobs()
        return queued.json() | self.get(queued.headers["location"]).json()

    def predict(self, space="office", **readings):
        answer = self.get("/predict", params={"space": space, **readings})
        assert answer.status_code == 200, answer.text
        return answer.json()
