"""Notice when a space's answer really changes, for event streams and hubs alike. Idle while nobody watches."""

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TypeAlias

from occupancy.errors import NotFoundError, UnavailableError
from occupancy.spaces.inference.alarms import Alarms
from occupancy.spaces.inference.live_home import LiveHome
from occupancy.spaces.inference.onsets import Onsets
from occupancy.spaces.inference.predictions import STATES, Question, Row, predict_from_memory, predict_one
from occupancy.spaces.service import Service
from occupancy.store.spaces import space_names

# By space. None for one that was deleted.
Batch: TypeAlias = dict[str, Row | None]

DRIFT_SECONDS = 30
PROBABILITY_STEP = 0.05
_PAUSE_SECONDS = 0.005  # so that a burst of readings shares one evaluation of the whole home
_SWEEP_SECONDS, _LONGEST_SWEEP_SECONDS = 2, 60
_SWEEP_CPU_SHARE = 0.05
_EXPLAINED = Question(explain=True, rooms=False)
log = logging.getLogger(__name__)


class Watcher:
    """Keeps only each space's latest answer, so a slow reader costs no memory and holds up nobody."""

    def __init__(self, space: str | None, for_entities: bool, held_only: bool) -> None:
        self.space = space
        self.held_only = held_only
        self.for_entities = for_entities
        self.has_all = False  # every space's first answer has been put
        self.ready = asyncio.Event()
        self._batch: Batch = {}

    def put(self, name: str, row: Row | None) -> None:
        self._batch[name] = row
        self.ready.set()

    async def take(self) -> Batch:
        """May be empty: `has_all` and the closing of `Changes` wake a reader too."""
        await self.ready.wait()
        self.ready.clear()
        batch, self._batch = self._batch, {}
        return batch


@dataclass(frozen=True, slots=True)
class _Told:
    row: Row
    at: float


def is_news(told: Row, row: Row, seconds_later: float) -> bool:
    """A new state or model is news at once. Drift waits, because hubs record every update."""
    if any(told.get(key) != row.get(key) for key in ("occupied", "settled", "asleep", "model_version", "parent")):
        return True
    return seconds_later >= DRIFT_SECONDS and (
        abs((told["probability"] or 0) - (row["probability"] or 0)) >= PROBABILITY_STEP
        or round(told["count"] or 0) != round(row["count"] or 0)
        or any(told[key] != row[key] for key in ("level", "missing"))
    )


class Changes:
    """Use it on the event loop only. One task evaluates every space, so answers are never told out of order."""

    def __init__(self, service: Service) -> None:
        self.closed = False
        self._service = service
        self._loop = asyncio.get_running_loop()
        self._onsets = Onsets(service)
        self._watchers: set[Watcher] = set()
        self._told: dict[str, _Told] = {}
        self._touched: set[str] = set()
        self._behind: set[str] = set()
        self._retell: set[str] = set()
        self._wake = asyncio.Event()
        self._sweep_due = self._last_cost = 0.0
        self._sweep_seconds: float = _SWEEP_SECONDS
        self._alarms = Alarms(self._touch)
        self._task: asyncio.Task[None] | None = None
        service.live.listeners.append(self._touch_from_any_thread)

    @contextmanager
    def watch(
        self, space: str | None = None, *, for_entities: bool = False, held_only: bool = False
    ) -> Iterator[Watcher]:
        """Gives each space's present answer, then its changes.

        for_entities: no answer while a space is behind. held_only: load no space that is not in memory already.
        """
        watcher = Watcher(space, for_entities, held_only)
        for name, told in self._told.items():
            self._put(watcher, name, told.row)
        self._watchers.add(watcher)
        self._sweep_due = 0
        self._wake.set()
        self._task = self._task or asyncio.create_task(self._run())
        try:
            yield watcher
        finally:
            self._watchers.remove(watcher)
            self._told = {name: told for name, told in self._told.items() if self._is_watched(name)}
            if not self._watchers and self._task:
                self._task.cancel()
                self._task = None

    @property
    def behind(self) -> frozenset[str]:
        """Spaces whose hub has readings that are not here yet. Their answers must not switch anything."""
        return frozenset(self._behind)

    def set_behind(self, names: frozenset[str]) -> None:
        moved, self._behind = self._behind ^ names, set(names)
        moved |= {above for name in moved for above in self._ancestors(name)}
        self._retell |= moved
        for name in moved:
            self._touch(name)

    def close(self) -> None:
        """Tell readers to stop."""
        if not self.closed:
            self.closed = True
            self._service.live.listeners.remove(self._touch_from_any_thread)
        for watcher in self._watchers:
            watcher.ready.set()

    def _touch_from_any_thread(self, name: str) -> None:
        if self._watchers:
            self._loop.call_soon_threadsafe(self._touch, name)

    def _touch(self, name: str) -> None:
        self._touched.add(name)
        self._wake.set()

    def _is_watched(self, name: str) -> bool:
        is_known = name in self._told or self._service.live.holds(name)
        return any(watcher.space in (None, name) and (is_known or not watcher.held_only) for watcher in self._watchers)

    def _ancestors(self, name: str) -> list[str]:
        home = self._service.live.cached_home(name)
        return home.layout.ancestors(name) if home else []

    async def _run(self) -> None:
        while True:
            self._wake.clear()
            if self._touched:
                await self._evaluate_touched()
                await asyncio.sleep(_PAUSE_SECONDS)
            if (wait := self._sweep_due - time.monotonic()) > 0:
                with suppress(TimeoutError):
                    async with asyncio.timeout(wait):
                        await self._wake.wait()
            else:
                await self._sweep()

    async def _sweep(self) -> None:
        """Time alone changes answers. The more spaces there are, the rarer the sweep, so idling stays cheap.

        Then each home is also looked at just when its next change is due.
        """
        self._sweep_due = float("inf")
        served, names, cost = set(self._watchers), {*self._told, *self._service.live.held()}, 0.0
        try:
            if not all(watcher.held_only for watcher in served):
                names.update(await asyncio.to_thread(self._stored_names))
        except UnavailableError:
            served = set()
        while names:
            await self._evaluate_touched()
            cost += await self._evaluate_next(names)
            await asyncio.sleep(0)
        for watcher in served:
            if not watcher.has_all:
                watcher.has_all = True
                watcher.ready.set()
        # One costly sweep may have met a garbage collection, which must not keep every room lit for a minute.
        cost, self._last_cost = min(cost, self._last_cost), cost
        wanted = min(max(_SWEEP_SECONDS, cost / _SWEEP_CPU_SHARE), _LONGEST_SWEEP_SECONDS)
        # This sweep's alarms reach only as far as the period that it knew of.
        self._sweep_due = min(self._sweep_due, time.monotonic() + min(wanted, self._sweep_seconds))
        self._sweep_seconds = wanted

    def _stored_names(self) -> list[str]:
        with self._service.database.read() as connection:
            return space_names(connection)

    async def _evaluate_touched(self) -> None:
        while self._touched:
            await self._evaluate_next(self._touched)

    async def _evaluate_next(self, names: set[str]) -> float:
        """Take a space out of `names`, with the rest of its home, and evaluate them in one pass.

        Returns the CPU seconds that the next sweep will spend on them again.
        """
        started, name = time.thread_time(), names.pop()
        home = self._service.live.cached_home(name)
        members = [member for member in (home.spaces if home else [name]) if self._is_watched(member)]
        names.difference_update(home.spaces if home else ())
        rows = _present_rows(home) if home and any(member in self._told for member in members) else {}
        if home and rows and self._sweep_seconds > _SWEEP_SECONDS:
            self._alarms.set(home, 2 * self._sweep_seconds)
        cost = time.thread_time() - started
        for member in members:
            cost += await self._evaluate(member, home, rows.get(member))
        return cost

    async def _evaluate(self, name: str, home: LiveHome | None, row: Row | None) -> float:
        """row: its answer from memory, if there is one."""
        told, cost = self._told.get(name), 0.0
        if home is None and all(watcher.held_only for watcher in self._watchers if watcher.space in (None, name)):
            self._told.pop(name, None)
            return 0
        try:
            if not (home and row and told) or told.row["model_version"] != row["model_version"]:
                row, cost = await asyncio.to_thread(self._from_database, name, told)
            elif self._is_due(name, told, row):
                row = _summed_up(predict_from_memory(home, name, _EXPLAINED) or row)
        except NotFoundError:
            row = None
        except UnavailableError:
            return cost
        except Exception:
            log.exception("Could not evaluate a space")  # the others must go on
            return cost
        self._tell(name, row)
        return cost

    def _from_database(self, name: str, told: _Told | None) -> tuple[Row, float]:
        started = time.thread_time()
        row = _summed_up(predict_one(self._service, name, _EXPLAINED))
        if told is None or told.row["model_version"] != row["model_version"]:
            return row | {"since": self._onsets.of(name, row["occupied"])}, 0
        return row, time.thread_time() - started

    def _is_due(self, name: str, told: _Told, row: Row) -> bool:
        return name in self._retell or is_news(told.row, row, time.monotonic() - told.at)

    def _tell(self, name: str, row: Row | None) -> None:
        told, at = self._told.get(name), time.monotonic()
        audience = [watcher for watcher in self._watchers if watcher.for_entities and name in self._retell]
        self._retell.discard(name)
        if row is None:
            audience = list(self._watchers) if self._told.pop(name, None) else []
        elif told is None:
            audience, row = list(self._watchers), {"since": None} | row
            self._told[name] = _Told(row, at)
        elif is_news(told.row, row, at - told.at):
            since = told.row["since"] if told.row["occupied"] == row["occupied"] else row["at"]
            audience, row = list(self._watchers), {"since": since, "summary": None} | row
            self._told[name] = _Told(row, at)
        for watcher in audience:
            self._put(watcher, name, row)

    def _put(self, watcher: Watcher, name: str, row: Row | None) -> None:
        if watcher.space in (None, name):
            withheld = watcher.for_entities and any(name in (n, *self._ancestors(n)) for n in self._behind)
            watcher.put(name, row | dict.fromkeys(STATES) if row and withheld else row)


def _present_rows(home: LiveHome) -> dict[str, Row]:
    """By name. Empty where memory cannot answer, so that each space is asked about by itself."""
    try:
        top = predict_from_memory(home, home.layout.top.name, Question())
    except Exception:
        log.exception("Could not evaluate a home")  # the others must go on
        return {}
    return {row["space"]: row for row in (top, *top.pop("rooms", ()))} if top else {}


def _summed_up(row: Row) -> Row:
    """An event gives its cause in one sentence."""
    return {"summary": None} | {key: value for key, value in row.items() if key != "explanation"}
