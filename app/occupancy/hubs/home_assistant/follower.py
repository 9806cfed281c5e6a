"""Follow the chosen areas: store each change as it happens, and fetch whatever was missed."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from occupancy.errors import NotFoundError, TooLargeError
from occupancy.formats.headings import measured_attribute
from occupancy.formats.home_assistant import read_history
from occupancy.hubs.connection import HEARTBEAT_SECONDS, Duty, until_one_ends
from occupancy.hubs.home_assistant.areas import read_house
from occupancy.hubs.home_assistant.choice import grown_layout
from occupancy.hubs.home_assistant.history import OVERLAP, await_recorder, copy_history
from occupancy.hubs.home_assistant.registry import RegistryWatch
from occupancy.hubs.home_assistant.session import Inbox, Session, open_session
from occupancy.readings import SECOND, Readings, now
from occupancy.sensors.classify import stated_kind
from occupancy.sensors.kinds import DETECTORS, HEARTBEAT
from occupancy.spaces.ingest.recording import record_readings
from occupancy.spaces.linking.latest import end_readings, latest_readings, record_heartbeat
from occupancy.spaces.linking.links import Linked
from occupancy.spaces.linking.names import sensor_of
from occupancy.spaces.linking.places import follow_places, is_area, mark_synced
from occupancy.spaces.linking.renaming import track_ids
from occupancy.store.links import Feed

_REVIEW_SECONDS = 300  # how often the areas are searched for entities that have become useful

# States as the history API gives them, by entity.
States = dict[str, list[dict[str, Any]]]


class Follower(Duty):
    async def work(self) -> None:
        try:
            async with open_session(self.link.url, self.link.secret) as session:
                self.set_behind(feed.space for feed in self.feeds if self.has_given_up or feed.space in self.behind)
                self._registry = await RegistryWatch.of(session)
                while True:
                    await self._follow(session, await self._choose_entities(session))
        except Exception:
            self.set_behind(feed.space for feed in self.feeds if not self.has_given_up)
            raise

    async def let_go(self, feeds: list[Feed]) -> None:
        for feed in feeds:
            await asyncio.to_thread(end_readings, self.service, feed.space, map(sensor_of, feed.synced))

    async def _choose_entities(self, session: Session) -> dict[int, list[str]]:
        """By feed."""
        house = await read_house(session)
        present = [(feed, house.places[feed.source]) for feed in self.feeds if feed.source in house.places]
        outdated = False
        for feed, area in present:
            ids = {entity.key: entity.entity_id for entity in area.entities}
            with suppress(NotFoundError):
                outdated |= await asyncio.to_thread(track_ids, self.service, feed, ids)
        if not outdated and (layout := grown_layout(house, self.link, {feed.source: feed for feed in self.feeds})):
            grow = partial(follow_places, self.service, layout.places, house.timezone, layout.link_options)
            await asyncio.to_thread(grow, unless_changed=Linked(self.link, self.feeds))
            outdated = True
        if outdated:  # the linker starts a successor, with the feeds as they are now
            self.wake_linker()
            await session.fail_when_closed()
        self._moved = {
            entity.entity_id
            for feed, area in present
            for entity in area.entities
            if any(entity.key in other.options.get("ids", ()) for other in self.feeds if other is not feed)
        }
        return {feed.id: [] for feed in self.feeds} | {feed.id: area.followed(feed) for feed, area in present}

    async def _follow(self, session: Session, chosen: dict[int, list[str]]) -> None:
        """Returns when the choice of entities has changed. Subscribing comes first, so that no gap is left."""
        spaces = {entity: feed.space for feed in self.feeds for entity in chosen[feed.id]}
        parts = [session.fail_when_closed]
        # An empty list would subscribe to everything.
        inbox = await session.subscribe("subscribe_entities", entity_ids=list(spaces)) if spaces else None
        if inbox:
            present: dict[str, dict[str, Any]] = {}
            await self._store_next(inbox, present, spaces, is_first=True)
            parts.append(lambda: self._store_changes(inbox, present, spaces))
        self.report()
        await until_one_ends(self._catch_up_and_review(session, chosen), *(part() for part in parts))
        if inbox:
            await session.unsubscribe(inbox)

    async def _store_changes(self, inbox: Inbox, present: dict[str, dict[str, Any]], spaces: dict[str, str]) -> None:
        while True:
            await self._store_next(inbox, present, spaces)

    async def _store_next(
        self, inbox: Inbox, present: dict[str, dict[str, Any]], spaces: dict[str, str], *, is_first: bool = False
    ) -> None:
        """All the events that are waiting go into one write for each space."""
        by_space: dict[str, States] = {}
        while True:
            for entity, state in apply_event(present, (await inbox.next())["event"]):
                by_space.setdefault(spaces[entity], {}).setdefault(entity, []).append(state)
            if inbox.queue.empty():
                break
        for space, states in by_space.items():
            await asyncio.to_thread(self._store, space, states, is_first)

    def _store(self, space: str, states: States, is_first: bool) -> None:
        # A deleted space stays deleted, and a full one is reported by the copying of history.
        with suppress(NotFoundError, TooLargeError):
            readings = read_history(states)
            if is_first:
                readings = _resumed(readings, latest_readings(self.service, space))
            if readings:
                record_readings(self.service, space, readings, create=False)

    async def _catch_up_and_review(self, session: Session, chosen: dict[int, list[str]]) -> None:
        if any(chosen.values()):
            await await_recorder(session)
        # Short gaps first, so that working rooms do not wait for a new one's weeks of history. New ones are marked
        # together, so that their home is trained once. A parent's answer needs its rooms.
        rooms = [index for index, feed in enumerate(self.feeds) if is_area(feed.source)]
        known = [index for index in rooms if self.feeds[index].synced]
        for group in (*([index] for index in known), [index for index in range(len(self.feeds)) if index not in known]):
            await self._catch_up(session, group, chosen)
        await until_one_ends(self._keep_beating(chosen), self._review(session, chosen))

    async def _catch_up(self, session: Session, group: list[int], chosen: dict[int, list[str]]) -> None:
        copied = []
        for index in group:
            feed = self.feeds[index]
            try:
                await copy_history(self.service, session, feed, chosen[feed.id], self._moved)
                copied.append(index)
            except NotFoundError:
                continue
            except TooLargeError as error:
                self.report(f"{feed.space}: {error}")
        await self._beat([self.feeds[index] for index in copied], chosen)
        for index in copied:
            with suppress(NotFoundError):
                await self._mark(index, chosen)
        self.set_behind(self.behind - {self.feeds[index].space for index in copied})

    async def _keep_beating(self, chosen: dict[int, list[str]]) -> None:
        while True:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            await self._beat(self.feeds, chosen)
            for index, feed in enumerate(self.feeds):
                if feed.synced.keys() == set(chosen[feed.id]):
                    await self._mark(index, chosen)

    async def _beat(self, feeds: list[Feed], chosen: dict[int, list[str]]) -> None:
        await asyncio.to_thread(record_heartbeat, self.service, [feed.space for feed in feeds if chosen[feed.id]])

    async def _review(self, session: Session, chosen: dict[int, list[str]]) -> None:
        while True:
            await self._registry.wait(_REVIEW_SECONDS)
            if await self._choose_entities(session) != chosen:
                return

    async def _mark(self, index: int, chosen: dict[int, list[str]]) -> None:
        feed = self.feeds[index]
        synced = await asyncio.to_thread(mark_synced, self.service, feed, chosen[feed.id], now() - OVERLAP)
        self.feeds[index] = replace(feed, synced=synced)


def _resumed(present: Readings, stored: Readings) -> Readings:
    """A value that has held all along takes the place of the "unavailable" that we stored when we lost sight of it.

    After a long gap, a detector that is still on says so again, because the model takes its "off" to have been missed.
    """
    beat, resumed = stored.get(HEARTBEAT), dict(present)
    was_away = beat is not None and (np.isnan(beat.values[-1]) or beat.times[-1] < now() - OVERLAP)
    for name, series in present.items():
        held, last = series.take(slice(-1, None)), stored.get(name)
        if last and np.isnan(last.values[-1]) and last.times[-1] > series.times[-1]:
            resumed[name] = replace(held, times=last.times)
        is_detector = name.startswith("binary_sensor.") and stated_kind(name, series) in DETECTORS
        if was_away and is_detector and held.values[0] == 1 and held.times[0] < now():
            resumed[name] = resumed[name].merged(replace(held, times=np.array([now()])))
    return resumed


def apply_event(present: dict[str, dict[str, Any]], event: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    """Update `present` from an event of `subscribe_entities`, and return the states that changed.

    An event adds (a), changes (c) or removes (r). A state has a value (s), attributes (a), and the times at which the
    value (lc) and anything at all (lu) last changed.
    """
    changed = []
    for entity, state in event.get("a", {}).items():
        present[entity] = {key: state[key] for key in ("s", "a", "lc")} | {"lu": state.get("lu", state["lc"])}
        changed.append(entity)
    for entity, difference in event.get("c", {}).items():
        old, new, dropped = present[entity], difference.get("+", {}), difference.get("-", {}).get("a", ())
        attributes = {key: value for key, value in old["a"].items() if key not in dropped} | new.get("a", {})
        times = {"lc": new.get("lc", old["lc"]), "lu": new.get("lu") or new.get("lc", old["lu"])}
        present[entity] = {"s": new.get("s", old["s"]), "a": attributes, **times}
        if "lc" in new or measured_attribute(entity) in new.get("a", ()):
            changed.append(entity)
    for entity in event.get("r", ()):
        present[entity] = {"s": "unavailable", "a": {}} | dict.fromkeys(("lc", "lu"), now() / SECOND)
        changed.append(entity)
    return [(entity, present[entity]) for entity in changed]
