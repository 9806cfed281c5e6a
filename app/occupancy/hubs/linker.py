"""Keep the stored links running. Every serving process has a linker, and the one with the lock does the work."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import TypeAlias

from sqlalchemy import Connection

from occupancy.errors import UnavailableError
from occupancy.hubs.connection import Duty, Ending
from occupancy.spaces.inference.changes import Changes
from occupancy.spaces.service import Service
from occupancy.store.links import Feed, Hub, Link, list_feeds, list_links, set_link_status
from occupancy.store.locks import named_lock

Plan: TypeAlias = dict[type[Duty], tuple[Link, list[Feed]]]

_POLL_SECONDS = 2
_REMOVAL_SECONDS = 1
log = logging.getLogger(__name__)


class Linker:
    def __init__(self, service: Service, changes: Changes) -> None:
        self._service, self._changes = service, changes
        self._lock = named_lock(service.database.engine, "links")
        self._duties: dict[type[Duty], Duty] = {}
        self._wake = asyncio.Event()
        self._stopping = False

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        task = asyncio.create_task(self._run())
        try:
            yield
        finally:
            self._stopping = True
            self.wake()
            await task
            await asyncio.gather(*(duty.stop(Ending.UNAVAILABLE) for duty in self._duties.values()))
            await asyncio.to_thread(self._lock.release)

    def wake(self) -> None:
        """Look at the stored links now. Other processes' changes are seen within seconds anyway."""
        self._wake.set()

    async def _run(self) -> None:
        while not self._stopping:
            self._wake.clear()
            try:
                plan = await asyncio.to_thread(self._plan)
                await self._carry_out(plan)
                await self._save_statuses(plan or {})
            except UnavailableError:
                pass  # nobody else can take the lock either, so what runs goes on
            except Exception:
                log.exception("Could not start the links to hubs")
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS):
                    await self._wake.wait()

    def _plan(self) -> Plan | None:
        """None if another process has the lock."""
        with self._service.database.read() as connection:
            links = list_links(connection)
            plan = _duties_of(connection, links) if links else {}
        return plan if not plan or self._lock.hold() else None

    async def _carry_out(self, plan: Plan | None) -> None:
        wanted = plan or {}
        followed = frozenset(feed.space for kind, (_, feeds) in wanted.items() if kind.catches_up for feed in feeds)
        was_following, removed = any(kind.catches_up for kind in self._duties), False
        for kind, duty in list(self._duties.items()):
            link, feeds = wanted.get(kind, (None, []))
            if link == duty.link and (feeds == duty.feeds or duty.adopt(feeds)):
                continue
            ending = Ending.HANDED_OVER if plan is None else _ending(duty.link, link)
            await self._duties.pop(kind).stop(ending)
            if plan is not None:
                await duty.let_go([old for old in duty.feeds if all(old.id != feed.id for feed in feeds)])
            removed |= ending is Ending.REMOVED and kind.publishes
        # A new choice of areas is no reason to make the other areas' entities flicker.
        self._changes.set_behind(followed & self._changes.behind if was_following else followed)
        if removed and wanted:
            await asyncio.sleep(_REMOVAL_SECONDS)  # for Home Assistant to free the ids that the next publisher takes
        for kind, (link, feeds) in wanted.items():
            if kind not in self._duties:
                self._duties[kind] = kind(self._service, self._changes, link, feeds)
                self._duties[kind].start(self.wake)

    async def _save_statuses(self, plan: Plan) -> None:
        for link in {link.hub: link for link, _ in plan.values()}.values():
            duties = [duty for duty in self._duties.values() if duty.link.hub == link.hub]
            connected = all(duty.connected for duty in duties)
            error = next((duty.error for duty in duties if duty.error), None)
            if (connected or error) and (connected, error) != (link.connected, link.error):
                await asyncio.to_thread(self._save_status, link, connected, error)

    def _save_status(self, link: Link, connected: bool, error: str | None) -> None:
        with self._service.database.write() as connection:
            set_link_status(connection, link, connected, error)


def _duties_of(connection: Connection, links: dict[str, Link]) -> Plan:
    # Imported here, as most services have no link.
    from occupancy.hubs.home_assistant.follower import Follower
    from occupancy.hubs.home_assistant.publisher import ApiPublisher
    from occupancy.hubs.mqtt.publisher import MqttPublisher
    from occupancy.hubs.mqtt.subscriber import Subscriber

    plan: Plan = {}
    if home_assistant := links.get(Hub.HOME_ASSISTANT):
        plan[Follower] = home_assistant, list_feeds(connection, Hub.HOME_ASSISTANT)
    if broker := links.get(Hub.MQTT):
        plan[MqttPublisher] = broker, []
        if topics := list_feeds(connection, Hub.MQTT):
            plan[Subscriber] = broker, topics
    elif home_assistant:
        plan[ApiPublisher] = home_assistant, []
    return plan


def _ending(old: Link, new: Link | None) -> Ending:
    """Entities stay only where the next connection will publish them again."""
    same_place = new is not None and (new.url, new.options) == (old.url, old.options)
    return Ending.UNAVAILABLE if same_place else Ending.REMOVED
