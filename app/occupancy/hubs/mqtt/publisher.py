"""Publish entities as retained topics, with Home Assistant's discovery."""

import asyncio
from typing import Any

import orjson

from occupancy.hubs.connection import Ending, until_one_ends
from occupancy.hubs.entities import Answer, Publisher
from occupancy.hubs.mqtt.broker import open_client
from occupancy.hubs.names import PREFIX, Entities, fingerprint

_LEAVES = ("state", "probability", "details", "availability")


class MqttPublisher(Publisher):
    async def work(self) -> None:
        self._base: str = self.link.options["base_topic"]
        self._status = f"{self._base}/status"
        self._sent: dict[str, str] = {}
        await self.load_names()
        async with open_client(self.link, "out", offline_topic=self._status) as self._client:
            self.report()
            try:
                # No message ever comes here. Waiting for one is how a lost connection shows.
                await until_one_ends(self._client.messages.__anext__(), self.publish_changes())
            except asyncio.CancelledError:
                await self._take_leave()
                raise

    async def show(self, entities: Entities, answer: Answer | None) -> None:
        """Values go before "online" and discovery, so that an old retained one never shows."""
        topic = self._topic_of(entities)
        if answer:
            await self._retain(f"{topic}/state", "ON" if answer.occupied else "OFF")
            await self._retain(f"{topic}/probability", str(answer.percent))
            await self._retain(f"{topic}/details", orjson.dumps(answer.details).decode())
        await self._retain(f"{topic}/availability", "online" if answer else "offline")
        for config_topic, config in self._discovery(entities).items():
            await self._retain(config_topic, orjson.dumps(config).decode())

    async def remove(self, entities: Entities) -> None:
        for topic in (*self._discovery(entities), *(f"{self._topic_of(entities)}/{leaf}" for leaf in _LEAVES)):
            await self._retain(topic, "")

    async def all_shown(self) -> None:
        await self._retain(self._status, "online")

    async def _take_leave(self) -> None:
        """The broker sends no last will for a client that says goodbye."""
        if self.ending is not Ending.HANDED_OVER:
            await self._retain(self._status, "offline")
        if self.ending is Ending.REMOVED:
            for entities in self.published:
                await self.remove(entities)
            await self._retain(self._status, "")

    async def _retain(self, topic: str, payload: str) -> None:
        if self._sent.get(topic) != payload:
            self._sent[topic] = payload
            await self._client.publish(topic, payload, qos=1, retain=True)

    def _topic_of(self, entities: Entities) -> str:
        return f"{self._base}/{entities.slug}"

    def _discovery(self, entities: Entities) -> dict[str, dict[str, Any]]:
        topic, prefix = self._topic_of(entities), self.link.options["discovery_prefix"]
        unique_id = PREFIX + fingerprint(f"{self._base}/{entities.space}")
        shared = {
            "device": {"identifiers": [unique_id], "name": f"{entities.space} occupancy"},
            "availability": [{"topic": self._status}, {"topic": f"{topic}/availability"}],
            "availability_mode": "all",
        }
        occupancy = {
            "name": None,
            "unique_id": unique_id,
            "default_entity_id": entities.occupancy_id,
            "device_class": "occupancy",
            "state_topic": f"{topic}/state",
        }
        probability = {
            "name": "Probability",
            "unique_id": f"{unique_id}_probability",
            "default_entity_id": entities.probability_id,
            "unit_of_measurement": "%",
            "state_topic": f"{topic}/probability",
            "json_attributes_topic": f"{topic}/details",
        }
        return {
            f"{prefix}/binary_sensor/{unique_id}/config": shared | occupancy,
            f"{prefix}/sensor/{unique_id}/config": shared | probability,
        }
