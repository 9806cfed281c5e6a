"""Each space as a device with the states of its entities, and the changes that are worth telling a hub."""

import asyncio
import logging
import time
from collections.abc import AsyncGenerator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

from pydantic import Field

from occupancy.errors import OccupancyError, UnavailableError
from occupancy.hubs.entities import DESCRIPTIONS
from occupancy.spaces.fields import View
from occupancy.spaces.inference.changes import Batch, Changes
from occupancy.spaces.inference.forecasts import forecast
from occupancy.spaces.inference.predictions import Row
from occupancy.spaces.linking.identities import Identity, load_identities
from occupancy.spaces.service import Service

_TICK_SECONDS = 1
_FORECAST_SECONDS = 15 * 60
_FORECAST_HOURS, _FORECAST_STEP = 24, 15
_MAX_STATE_LENGTH = 255  # Home Assistant's
_CATCHING_UP = "The hub's latest readings have not arrived yet."
log = logging.getLogger(__name__)


class Device(View):
    space: str
    slug: str = Field(description="It never changes.")
    name: str
    parent: str | None
    level: Literal["room", "floor", "home"]
    area_id: str | None = Field(description="Of the area in Home Assistant that the link follows for it.")
    area: str | None = Field(description="The name of the area to suggest for it.")
    dashboard_path: str
    entity_ids: dict[str, str] = Field(description="By key, for each entity that it has.")
    available: bool = Field(description="Whether it has an answer.")
    states: dict[str, Any] = Field(description="By key. Null is unknown.")
    details: dict[str, Any] = Field(description="The attributes of its probability.")


class Update(NamedTuple):
    """devices: those that changed, with None for a deleted one. has_all: each has been given at least once."""

    devices: dict[str, Device | None]
    has_all: bool


@dataclass(slots=True)
class _Answer:
    """reason: that of the last change of state, as "No motion for 26 minutes" would otherwise be news each minute."""

    row: Row
    reason: str | None
    next_arrival: str | None = None
    forecast_due: float = 0


async def watch_devices(service: Service, changes: Changes) -> AsyncGenerator[Update]:
    """Gives every device, then their changes, and an empty update each second. Close it when done."""
    devices = _Devices(service)
    with changes.watch(for_entities=True) as watcher:
        while not changes.closed:
            with suppress(TimeoutError):
                async with asyncio.timeout(0 if devices.awaiting_forecasts() else _TICK_SECONDS):
                    await watcher.ready.wait()
            batch, has_all = await watcher.take() if watcher.ready.is_set() else {}, watcher.has_all
            yield Update(await devices.update(batch), has_all)


class _Devices:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._answers: dict[str, _Answer] = {}
        self._identities: dict[str, Identity] = {}
        self._given: dict[str, Device] = {}

    def awaiting_forecasts(self) -> list[str]:
        at = time.monotonic()
        return [name for name, answer in self._answers.items() if answer.forecast_due <= at]

    async def update(self, batch: Batch) -> dict[str, Device | None]:
        """A new answer goes out at once. Forecasts take more work, and follow one at a time."""
        first = [name for name, row in batch.items() if row and name not in self._answers]
        for name, row in batch.items():
            self._take(name, row)
        forecasted = first if batch else self.awaiting_forecasts()[:1]
        for name in forecasted:
            answer = self._answers[name]
            is_empty, answer.forecast_due = answer.row["occupied"] is False, time.monotonic() + _FORECAST_SECONDS
            answer.next_arrival = await asyncio.to_thread(_next_arrival, self._service, name) if is_empty else None
        touched = {*batch, *forecasted}
        if first or None in batch.values() or any(map(self._was_edited, self._answers)):
            with suppress(UnavailableError):  # the answers go on from memory
                self._identities = await asyncio.to_thread(load_identities, self._service)
                touched |= self._answers.keys()
        return self._changed(touched)

    def _take(self, name: str, row: Row | None) -> None:
        before = self._answers.get(name)
        if row is None:
            self._answers.pop(name, None)
        elif before and all(before.row[key] == row[key] for key in ("occupied", "settled", "asleep")):
            before.row = row
        else:
            self._answers[name] = _Answer(row, row.get("summary"))

    def _was_edited(self, name: str) -> bool:
        live, known = self._service.live.cached(name), self._identities.get(name)
        return live is not None and (known is None or live.space.base_revision > known.space.base_revision)

    def _changed(self, names: set[str]) -> dict[str, Device | None]:
        changed: dict[str, Device | None] = {}
        for name in sorted(names):
            if name not in self._answers:
                if self._given.pop(name, None):
                    changed[name] = None
            elif identity := self._identities.get(name):
                device = _device(identity, self._answers[name])
                if device != self._given.get(name):
                    changed[name] = self._given[name] = device
        return changed


def _next_arrival(service: Service, name: str) -> str | None:
    try:
        arrival: str | None = forecast(service, name, None, _FORECAST_HOURS, _FORECAST_STEP)["next_occupied"]
    except OccupancyError:
        return None
    except Exception:  # the answers must go on without it
        log.exception("Could not forecast a space")
        return None
    return arrival


def _device(identity: Identity, answer: _Answer) -> Device:
    space, row = identity.space, answer.row
    is_room, available = identity.level == "room", row["occupied"] is not None
    reason = answer.reason if available else row["reason"] or _CATCHING_UP
    states = {
        "occupied": row["occupied"],
        "settled": row["settled"],
        "asleep": row["asleep"],
        "probability": round(100 * row["probability"]) if available else None,
        "people": None if row["count"] is None else round(row["count"]),
        "next_arrival": answer.next_arrival,
        "reason": reason and reason[:_MAX_STATE_LENGTH],
        "min_hold": round((space.min_hold_seconds or 0) / 60, 2),
        "max_hold": round((space.max_hold_seconds or 0) / 60, 2),
        "preference": space.preference,
    }
    entities = [entity for entity in DESCRIPTIONS if is_room or not entity.rooms_only]
    return Device(
        space=space.name,
        slug=identity.slug,
        name=f"{space.name} occupancy",
        parent=space.parent,
        level=identity.level,
        area_id=identity.area_id,
        area=space.name if is_room else None,
        dashboard_path=f"#/spaces/{quote(space.name, safe='')}",
        entity_ids={entity.key: entity.entity_id(identity.slug) for entity in entities},
        available=available,
        states={e.key: states[e.key] if available or not e.needs_answer else None for e in entities if e.has_state},
        details={key: row[key] for key in ("level", "count", "model_version", "missing")},
    )
