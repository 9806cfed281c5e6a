"""Notice when entities and areas are added, removed, renamed or moved in Home Assistant."""

import asyncio

from occupancy.hubs.connection import until_one_ends
from occupancy.hubs.home_assistant.session import Inbox, Session

_TELLING = {"entity_id", "area_id", "device_id", "disabled_by"}
_SETTLE_SECONDS = 2  # a device's entities come one by one, and their states after them


class RegistryWatch:
    def __init__(self, inboxes: list[Inbox]) -> None:
        self._inboxes = inboxes

    @classmethod
    async def of(cls, session: Session) -> "RegistryWatch":
        events = [f"{of}_registry_updated" for of in ("entity", "device", "area")]
        return cls([await session.subscribe("subscribe_events", event_type=event) for event in events])

    async def wait(self, seconds: float) -> None:
        """Until something has changed since the last call, or for this long."""
        await until_one_ends(asyncio.sleep(seconds), *map(_next_change, self._inboxes))
        await asyncio.sleep(_SETTLE_SECONDS)
        for inbox in self._inboxes:
            while not inbox.queue.empty():
                await inbox.next()


async def _next_change(inbox: Inbox) -> None:
    while True:
        change = (await inbox.next())["event"]["data"]
        if change["action"] != "update" or "changes" not in change or _TELLING.intersection(change["changes"]):
            return
