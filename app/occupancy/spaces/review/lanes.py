"""A period of the answers of a home or a floor, and of each space in it, from one replay."""

import numpy as np
from pydantic import Field

from occupancy.spaces.fields import Timestamp, View
from occupancy.spaces.review.reduction import Steps, listed, shares_of
from occupancy.spaces.review.timeline import grid_of, replay
from occupancy.spaces.service import Service


class Lane(View):
    space: str
    parent: str | None
    occupied: Steps = Field(description="The share of the step.")
    probability: Steps
    asleep: Steps = Field(description="The share of the step.")


class Lanes(View):
    """Each list has one entry a step, null where nothing is known."""

    start: Timestamp
    end: Timestamp
    lanes: list[Lane] = Field(description="The space itself, then each space below it after its parent.")


def load_lanes(service: Service, name: str, start: int, end: int, steps: int) -> Lanes:
    served = service.live.current_home(name).served
    names = [name, *served.home.descendants(name)]
    with service.database.read() as connection:
        grid = grid_of(connection, served.home, name, start, end, steps)
        pages = list(replay(connection, served, names, grid.moments))

    def lane_of(space: str) -> Lane:
        said = [page[space] for page in pages if space in page]
        parts = [np.vstack([shares_of(page.occupied), page.probability, shares_of(page.asleep)]) for page in said]
        rows = np.hstack(parts) if parts else np.full((3, len(grid.moments)), np.nan)
        occupied, probability, asleep = (listed(grid.mean(row)) for row in rows)
        parent = served.home.spaces[space].parent
        return Lane(space=space, parent=parent, occupied=occupied, probability=probability, asleep=asleep)

    return Lanes(start=int(grid.edges[0]), end=int(grid.edges[-1]), lanes=[lane_of(space) for space in names])
