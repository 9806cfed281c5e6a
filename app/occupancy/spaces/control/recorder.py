"""Keep the record of what was really answered, whether or not any hub is watching."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from datetime import datetime

from occupancy.errors import NotFoundError, UnavailableError
from occupancy.readings import SECOND
from occupancy.spaces.control.false_offs import MOMENTS, was_waved_at
from occupancy.spaces.inference.changes import Changes
from occupancy.spaces.inference.predictions import Row
from occupancy.spaces.inference.served import ServedModel
from occupancy.spaces.service import Service
from occupancy.store import answers
from occupancy.store.answers import Answer

_WITHHELD = "The hub had readings that had not arrived yet."
log = logging.getLogger(__name__)


@asynccontextmanager
async def recording_answers(service: Service, changes: Changes) -> AsyncIterator[None]:
    task = asyncio.create_task(_follow(service, changes))
    try:
        yield
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task


def record_answer(service: Service, name: str, answer: Answer) -> None:
    """Every API process reports every change. The first to do so writes it, and the others find it written."""
    with service.reading(name) as (connection, space):
        if not _follows(answers.last_answer(connection, space.id), answer):
            return
    with service.database.write() as connection:
        if (space_id := answers.lock_answers(connection, name)) is None:
            return
        if not _follows(last := answers.last_answer(connection, space_id), answer):
            return
        if last and last.at == answer.at:  # time stands still while a hub's clock is a little ahead of ours
            answer = replace(answer, at=answer.at + 1)
        answers.add_answers(connection, space_id, [answer])
        soon_after_off = last and answer.at - last.at <= MOMENTS and answers.went_off(connection, space_id, last)
    if last and soon_after_off and answer.occupied and not last.false_off:
        _note_if_false(service, name, last.at, answer.at)


def _follows(last: Answer | None, answer: Answer) -> bool:
    if last is None:
        return answer.occupied is not None
    return last.occupied != answer.occupied and last.at <= answer.at


def _note_if_false(service: Service, name: str, off: int, on: int) -> None:
    with service.reading(name) as (connection, space):
        if not was_waved_at(connection, ServedModel.load(connection, space), name, off, on):
            return
    with service.changing(name) as (connection, space):  # so that every process holds the room longer
        answers.mark_false_off(connection, space.id, off, "motion")


async def _follow(service: Service, changes: Changes) -> None:
    with changes.watch(for_entities=True, held_only=True) as watcher:
        while not changes.closed:
            if rows := {name: row for name, row in (await watcher.take()).items() if row}:
                await asyncio.to_thread(_record_all, service, rows)


def _record_all(service: Service, rows: dict[str, Row]) -> None:
    for name, row in rows.items():
        at = round(datetime.fromisoformat(row["at"]).timestamp() * SECOND)
        summary = (row["reason"] or _WITHHELD) if row["occupied"] is None else row.get("summary")
        try:
            record_answer(service, name, Answer(at, row["occupied"], summary, row["model_version"]))
        except (NotFoundError, UnavailableError):
            continue
        except Exception:
            log.exception("Could not record an answer")  # the others must go on
