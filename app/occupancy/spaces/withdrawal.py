"""When a change is undone, what was learnt from it is undone too."""

from sqlalchemy import Connection

from occupancy.spaces.jobs import JobView, queue_training
from occupancy.spaces.service import Service
from occupancy.spaces.training.basis import Basis
from occupancy.store import jobs, versions
from occupancy.store.homes import top_of
from occupancy.store.spaces import Space, update_space
from occupancy.store.upkeep import remember


def withdraw_versions(
    service: Service, connection: Connection, space: Space, since: int, trigger: str
) -> JobView | None:
    """Reject the versions that were trained since then, and let the one from before answer. The home must be locked.

    Returns the job that learns whatever else has changed meanwhile, if anything has.
    """
    top = top_of(connection, space)
    known = {version.number: version for version in versions.list_versions(connection, top.id)}
    spoilt = [number for number, version in known.items() if version.summary["basis"]["at"] >= since]
    versions.mark_rejected(connection, top.id, spoilt)
    sound = [number for number, version in known.items() if version.is_fallback and number not in spoilt]
    basis, active = Basis.of_home(connection, top), top.active_version
    if active in spoilt and sound and not top.pinned:
        active = sound[-1]
    elif active in spoilt and not basis.readings and not basis.vectors:
        versions.delete_versions(connection, top.id, list(known))
        active = None
    rejected = None if top.rejected_version in spoilt or active is None else top.rejected_version
    pinned = top.pinned and active is not None
    update_space(connection, top.id, active_version=active, rejected_version=rejected, pinned=pinned)
    remember(connection, top.id, attempt=None)
    learnt = None if active is None else Basis(**known[active].summary["basis"])
    outdated = not learnt or basis.changes_since(learnt) or basis.has_other_readings_than(learnt)
    retrain = outdated and not pinned and (basis.readings or basis.vectors)
    for job in jobs.list_jobs(connection, space_id=top.id, statuses=("running",) if retrain else jobs.UNFINISHED):
        jobs.end_job(connection, job.id, "cancelled")  # one that is running has already read what is undone
    return JobView.model_validate(queue_training(service, connection, top, trigger)) if retrain else None
