""" "I am here" and "nobody is here": a person's word, which answers at once, ends by itself and teaches."""

from sqlalchemy import Connection

from occupancy.errors import InvalidInputError
from occupancy.readings import MINUTE, Labels, now
from occupancy.spaces.fields import Timestamp, View
from occupancy.spaces.service import Service
from occupancy.store import answers, labels, overrides
from occupancy.store.overrides import Override

DEFAULT_MINUTES, MAX_MINUTES = 60, 30 * 24 * 60

_TIME_TO_LEAVE = 2 * MINUTE
_SLIP = MINUTE  # an override that is taken back this soon was a mistake
_PROTEST = 2 * MINUTE  # "I am here" this soon after an off says that the off was wrong


class OverrideView(View):
    occupied: bool
    start: Timestamp
    end: Timestamp

    @classmethod
    def of(cls, override: Override | None) -> "OverrideView | None":
        return cls(occupied=override.occupied, start=override.start_at, end=override.end_at) if override else None


def get_override(service: Service, name: str) -> OverrideView | None:
    with service.reading(name) as (connection, space):
        return OverrideView.of(overrides.running_overrides(connection, now()).get(space.id))


def set_override(service: Service, name: str, occupied: bool, minutes: float = DEFAULT_MINUTES) -> OverrideView:
    """It replaces one that is running."""
    if not 0 < minutes <= MAX_MINUTES:
        raise InvalidInputError(f"An override must last more than 0 minutes, and at most {MAX_MINUTES:,} (30 days).")
    with service.changing(name) as (connection, space):
        start = now()
        end = start + max(round(minutes * MINUTE), 1)
        _end(connection, space.id, start)
        overrides.add_overrides(connection, space.id, [Override(start, end, occupied)])
        # The minutes are a guess, so only the beginning teaches. "Nobody is here" is often said on the way out.
        if (sure := start if occupied else start + _TIME_TO_LEAVE) < end:
            labels.add_labels(connection, space.id, Labels.at(sure, occupied), "override")
        last = answers.last_answer(connection, space.id)
        if occupied and last and start - last.at <= _PROTEST and answers.went_off(connection, space.id, last):
            answers.mark_false_off(connection, space.id, last.at, "person")
    return OverrideView(occupied=occupied, start=start, end=end)


def end_override(service: Service, name: str) -> None:
    with service.changing(name) as (connection, space):
        _end(connection, space.id, now())


def _end(connection: Connection, space_id: int, at: int) -> None:
    if running := overrides.running_overrides(connection, at).get(space_id):
        unsure = labels.from_source("override") & labels.touching(max(at - _SLIP, running.start_at), running.end_at)
        labels.delete_labels(connection, labels.list_labels(connection, space_id, unsure))
    overrides.end_overrides(connection, space_id, at)
