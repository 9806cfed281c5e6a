"""The records that tell when a home was empty are not kept for good."""

from sqlalchemy import Connection

from occupancy.readings import DAY
from occupancy.store.answers import delete_answers
from occupancy.store.overrides import delete_old_overrides
from occupancy.store.spaces import Space
from occupancy.store.uploads import delete_old_uploads

RECORD_DAYS, UPLOAD_DAYS = 90, 30


def forget_old_records(connection: Connection, space: Space, at: int) -> None:
    """None outlives the space's retention."""

    def cutoff(days: int) -> int:
        return at - min(days, space.retention_days or days) * DAY

    delete_answers(connection, space.id, end=cutoff(RECORD_DAYS))
    delete_old_overrides(connection, space.id, cutoff(RECORD_DAYS))
    delete_old_uploads(connection, space.id, cutoff(UPLOAD_DAYS))
