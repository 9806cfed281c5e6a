"""What an open page asks every few seconds, to learn that the service is there and whether anything has changed."""

from fastapi import APIRouter, Response
from pydantic import Field

from occupancy.api.dependencies import TheService
from occupancy.spaces.fields import View
from occupancy.spaces.jobs import JobView
from occupancy.store.jobs import latest_jobs
from occupancy.store.spaces import list_spaces

router = APIRouter(include_in_schema=False)


class SpacePulse(View):
    name: str
    edition: str = Field(description="Differs after any change but a live reading.")


class Pulse(View):
    spaces: list[SpacePulse]
    jobs: list[JobView] = Field(description="The latest of each space, newest first.")


@router.get("/pulse")
def pulse(service: TheService, response: Response) -> Pulse:
    response.headers["Cache-Control"] = "no-store"
    with service.database.read() as connection:
        spaces, jobs = list_spaces(connection), latest_jobs(connection)
    return Pulse(
        spaces=[SpacePulse(name=space.name, edition=f"{space.created_at}.{space.base_revision}") for space in spaces],
        jobs=[JobView.model_validate(job) for job in jobs],
    )
