"""Which old readings, versions and jobs can go."""

from itertools import pairwise

from occupancy.readings import DAY, HOUR, iso_time
from occupancy.spaces.training.basis import Basis
from occupancy.store.jobs import Job
from occupancy.store.spaces import Space
from occupancy.store.versions import Version

_NEWEST = 20
_RECENT, _MOST_RECENT = 2 * DAY, 100
_DAILY = 30 * DAY
_MILESTONES = 50
_JOB_LIFE, _MOST_JOBS = 7 * DAY, 500


def retention_cutoff(space: Space, newest: int | None, at: int) -> int | None:
    """Readings from before it are not kept. None if all are."""
    if space.retention_days is None or newest is None:
        return None
    # A hub's wrong clock must not expire anything early. Whole hours, so that a live space is not cut each minute.
    return (min(newest, at) - space.retention_days * DAY) // HOUR * HOUR


def spare_versions(versions: list[Version], space: Space, at: int) -> list[int]:
    """versions: oldest first."""
    active = space.active_version
    served = [version for version in versions if version.promoted and not version.rejected]
    kept = [
        *versions[-_NEWEST:],
        *(version for version in versions[-_MOST_RECENT:] if at - version.created_at < _RECENT),
        *(version for version in versions if version.chosen or version.number in (active, space.rejected_version)),
        *[version for version in versions if version.trigger == "request"][-_MILESTONES:],
        *served[:1],
        *[version for version in served if version.number < (active or 0)][-1:],  # where a rollback leads
        *{version.created_at // DAY: version for version in served if at - version.created_at < _DAILY}.values(),
        *{iso_time(version.created_at)[:7]: version for version in served}.values(),
        *[before for before, after in pairwise(served) if _basis(after).changes_since(_basis(before))][-_MILESTONES:],
    ]
    return sorted({version.number for version in versions} - {version.number for version in kept})


def spare_jobs(jobs: list[Job], at: int) -> list[str]:
    """jobs: newest first."""
    return [
        job.id
        for rank, job in enumerate(jobs)
        if job.finished_at is not None and rank >= _NEWEST and (at - job.finished_at > _JOB_LIFE or rank >= _MOST_JOBS)
    ]


def _basis(version: Version) -> Basis:
    return Basis(**version.summary["basis"])
