"""Keep the stored links running. Every serving process has a linker, and the one with the lock does the work."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import TypeAlias

from occupancy.errors import UnavailableError
from occupancy.hubs.configured import current_links, store_configured_links
from occupancy.hubs.connection import Duty, Ending
from occupancy.spaces.inference.changes import Changes
from occupancy.spaces.linking.latest import end_heartbeat
from occupancy.spaces.linking.links import Linked, store_status
from occupancy.spaces.service import Service
from occupancy.store.links import Hub, Link
from occupancy.store.locks import named_lock

Plan: TypeAlias = dict[type[Duty], Linked]

_POLL_SECONDS = 2
log = logging.getLogger(__name__)


class Linker:
    def __init__(self, service: Service, changes: Changes) -> None:
        self._service, self._changes = service, changes
        self._lock = named_lock(service.database.engine, "links")
        self._duties: dict[type[Duty], Duty] = {}
        self._wake = asyncio.Event()
        self._stopping = False
        self.has_started = asyncio.Event()  # before that, nobody knows which spaces are behind

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        await asyncio.to_thread(store_configured_links, self._service)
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
            self.has_started.set()
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS):
                    await self._wake.wait()

    def _plan(self) -> Plan | None:
        """None if another process has the lock."""
        links = current_links(self._service)
        plan = _duties_of(links) if links else {}
        return plan if not plan or self._lock.hold() else None

    async def _carry_out(self, plan: Plan | None) -> None:
        wanted, were_behind = plan or {}, {}
        for kind, duty in list(self._duties.items()):
            link, feeds = wanted.get(kind, (None, []))
            if link == duty.link and (feeds == duty.feeds or duty.adopt(feeds)):
                continue
            were_behind[kind] = duty.behind
            await duty.stop(Ending.HANDED_OVER if plan is None else _ending(duty.link, link))
            del self._duties[kind]
            if plan is not None:
                await duty.let_go([old for old in duty.feeds if all(old.id != feed.id for feed in feeds)])
                unfed = {old.space for old in duty.feeds} - {feed.space for _, fed in plan.values() for feed in fed}
                await asyncio.to_thread(end_heartbeat, self._service, unfed)
        for kind, (link, feeds) in wanted.items():
            if kind not in self._duties:
                duty = self._duties[kind] = kind(self._service, self._changes, link, feeds)
                # A new choice of areas is no reason to make the other areas' entities flicker.
                duty.behind &= were_behind.get(kind, duty.behind)
                duty.start(self.wake, self._tell_behind)
        self._tell_behind()

    def _tell_behind(self) -> None:
        self._changes.set_behind(frozenset().union(*(duty.behind for duty in self._duties.values())))

    async def _save_statuses(self, plan: Plan) -> None:
        for link in {link.hub: link for link, _ in plan.values()}.values():
            duties = [duty for duty in self._duties.values() if duty.link.hub == link.hub]
            connected = all(duty.connected for duty in duties)
            error = next((duty.error for duty in duties if duty.error), None)
            if (connected or error) and (connected, error) != (link.connected, link.error):
                await asyncio.to_thread(store_status, self._service, link, connected, error)


def _duties_of(links: dict[str, Linked]) -> Plan:
    # Imported here, as most services have no link.
    from occupancy.hubs.home_assistant.follower import Follower
    from occupancy.hubs.mqtt.publisher import Publisher
    from occupancy.hubs.mqtt.subscriber import Subscriber

    plan: Plan = {}
    if home_assistant := links.get(Hub.HOME_ASSISTANT):
        plan[Follower] = home_assistant
    if broker := links.get(Hub.MQTT):
        # Beside the integration, discovery would give every entity twice.
        options = broker.link.options | {"discovery": Hub.INTEGRATION not in links}
        plan[Publisher] = Linked(replace(broker.link, options=options), [])
        if broker.feeds:
            plan[Subscriber] = broker
    return plan


def _ending(old: Link, new: Link | None) -> Ending:
    """Entities stay only where the next connection will publish them again."""
    places = [(link.url, *map(link.options.get, ("base_topic", "discovery_prefix"))) for link in (old, new) if link]
    return Ending.UNAVAILABLE if places[1:] == places[:1] else Ending.REMOVED
