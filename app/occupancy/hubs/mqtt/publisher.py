"""Publish each space's entities as retained topics, and carry out the commands that come back."""

import asyncio
from contextlib import aclosing, suppress

import aiomqtt

from occupancy.errors import OccupancyError
from occupancy.hubs.commands import carry_out
from occupancy.hubs.connection import Duty, Ending, until_one_ends
from occupancy.hubs.devices import Device, watch_devices
from occupancy.hubs.mqtt.broker import open_client
from occupancy.hubs.mqtt.discovery import Topics
from occupancy.spaces.linking.identities import free_slug, slugs_of_deleted_spaces

_MAX_COMMAND_BYTES = 100


class Publisher(Duty):
    async def work(self) -> None:
        options = self.link.options
        dashboard_url = self.service.settings.dashboard_url or options.get("dashboard_url")
        self._topics = Topics(options["base_topic"], options["discovery_prefix"], dashboard_url)
        self._sent: dict[str, str] = {}
        self._slugs: dict[str, str] = {}
        async with open_client(self.link, "out", offline_topic=self._topics.status) as self._client:
            await self._client.subscribe(self._topics.commands, qos=1)
            self.report()
            try:
                await until_one_ends(self._obey(), self._publish_changes())
            finally:
                with suppress(aiomqtt.MqttError):  # the connection is lost, so the broker sends the will
                    await self._take_leave()

    async def _publish_changes(self) -> None:
        for space, slug in (await asyncio.to_thread(slugs_of_deleted_spaces, self.service)).items():
            await self._forget(space, slug)
        async with aclosing(watch_devices(self.service, self.changes)) as updates:
            async for devices, has_all in updates:
                for space, device in devices.items():
                    await (self._show(device) if device else self._forget(space, self._slugs.pop(space)))
                if has_all:  # nothing is left of what an earlier connection published
                    await self._retain({self._topics.status: "online"})

    async def _obey(self) -> None:
        """Waiting for a message is also how a lost connection shows."""
        async for message in self._client.messages:
            *_, slug, key, _ = message.topic.value.split("/")
            space = next((space for space, its_slug in self._slugs.items() if its_slug == slug), None)
            if space is None or message.retain or not message.payload:
                continue  # a retained command would press the button again at every connection
            value = message.payload[:_MAX_COMMAND_BYTES].decode(errors="replace").strip()
            try:
                await asyncio.to_thread(carry_out, self.service, space, key, value)
                self.report()
            except OccupancyError as error:
                self.report(f"A command for {space} was refused. {error}")

    async def _show(self, device: Device) -> None:
        self._slugs[device.space] = device.slug
        await self._retain(self._topics.states(device))
        configs = self._topics.configs(device) if self.link.options["discovery"] else {}
        await self._retain(dict.fromkeys(self._topics.all_configs(device.space), "") | configs)

    async def _forget(self, space: str, slug: str) -> None:
        await self._remove(space, slug)
        await asyncio.to_thread(free_slug, self.service, space)

    async def _remove(self, space: str, slug: str) -> None:
        await self._retain(dict.fromkeys((*self._topics.all_configs(space), *self._topics.all_states(slug)), ""))

    async def _take_leave(self) -> None:
        """The broker sends no last will for a client that says goodbye."""
        if self.ending is not Ending.HANDED_OVER:
            await self._retain({self._topics.status: "offline"})
        if self.ending is Ending.REMOVED:
            for space, slug in self._slugs.items():
                await self._remove(space, slug)
            await self._retain({self._topics.status: ""})

    async def _retain(self, payloads: dict[str, str]) -> None:
        """In this order, and only what has changed."""
        for topic, payload in payloads.items():
            if self._sent.get(topic) != payload:
                self._sent[topic] = payload
                await self._client.publish(topic, payload, qos=1, retain=True)
