"""Model versions."""

from typing import Annotated

from fastapi import APIRouter, Query

from occupancy.access.roles import Role
from occupancy.api.dependencies import MAX_ID, SPACE_PATH, Id, PathSpace, QueryPeriod, TheService, needs
from occupancy.spaces import versions
from occupancy.spaces.fields import View
from occupancy.spaces.review import comparison
from occupancy.spaces.review.comparison import Comparison
from occupancy.spaces.versions import VersionDetail, VersionView

router = APIRouter(prefix=SPACE_PATH, tags=["Models"])

_ADMIN = [needs(Role.ADMIN)]


class Versions(View):
    models: list[VersionView]


@router.get("/models")
def list_versions(service: TheService, space: PathSpace) -> Versions:
    """Oldest first."""
    return Versions(models=versions.list_versions(service, space))


@router.get("/models/{version}")
def get_version(service: TheService, space: PathSpace, version: Id) -> VersionDetail:
    return versions.get_version(service, space, version)


@router.delete("/models/{version}", status_code=204, dependencies=_ADMIN)
def delete_version(service: TheService, space: PathSpace, version: Id) -> None:
    """Any but the active one."""
    versions.delete_version(service, space, version)


@router.post("/models/{version}/activate", dependencies=_ADMIN)
def activate(service: TheService, space: PathSpace, version: Id) -> VersionView:
    """Make it the one that answers. If the space is pinned, the pin moves to it. An older one is going back."""
    return versions.activate(service, space, version)


@router.post("/models/{version}/pin", dependencies=_ADMIN)
def pin(service: TheService, space: PathSpace, version: Id) -> VersionView:
    """Make it the one that answers, whatever is trained later."""
    return versions.activate(service, space, version, pin=True)


@router.delete("/pin", status_code=204, dependencies=_ADMIN)
def unpin(service: TheService, space: PathSpace) -> None:
    versions.unpin(service, space)


@router.post("/rollback", dependencies=_ADMIN)
def roll_back(
    service: TheService,
    space: PathSpace,
    from_version: Annotated[int | None, Query(ge=0, le=MAX_ID, description="Only if this one is still active.")] = None,
) -> VersionView:
    """Go back to the newest earlier version that has been active. New versions are then held back."""
    return versions.roll_back(service, space, from_version)


@router.delete("/rejection", status_code=204, dependencies=_ADMIN)
def resume_updates(service: TheService, space: PathSpace) -> None:
    """After going back, let new versions take over again."""
    versions.resume_updates(service, space)


@router.get("/compare")
def compare(
    service: TheService,
    space: PathSpace,
    period: QueryPeriod,
    a: Annotated[int | None, Query(ge=0, le=MAX_ID, description="The default is the active version.")] = None,
    b: Annotated[int | None, Query(ge=0, le=MAX_ID, description="The default is the newest other one.")] = None,
) -> Comparison:
    """Replay stored readings, by default the last week's, through two versions and a plain motion timeout."""
    return comparison.compare(service, space, a, b, *period)
