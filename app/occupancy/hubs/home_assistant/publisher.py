"""Publish entities through Home Assistant's REST API, for homes without a broker."""

import asyncio
import ssl
from typing import Any

import httpx

from occupancy.errors import UnauthorizedError, UnavailableError
from occupancy.hubs.connection import Ending, until_one_ends
from occupancy.hubs.entities import Answer, Publisher
from occupancy.hubs.home_assistant.session import open_session
from occupancy.hubs.names import Entities

# The attribute that tells our entities from others of the same id.
_MARK = "occupancy_space"


class ApiPublisher(Publisher):
    async def work(self) -> None:
        self._sent: dict[str, dict[str, Any]] = {}
        await self.load_names()
        # Home Assistant forgets these entities when it restarts. The session is there to notice that.
        async with (
            open_session(self.link.url, self.link.secret) as session,
            httpx.AsyncClient(
                base_url=f"{self.link.url}/api/states/",
                headers={"Authorization": f"Bearer {self.link.secret}"},
                verify=self.link.url.startswith("https") and ssl.create_default_context(),
                trust_env=False,  # a proxy would see the token
                timeout=10,
            ) as self._http,
        ):
            self.report()
            try:
                await until_one_ends(session.fail_when_closed(), self.publish_changes())
            except asyncio.CancelledError:
                await self._take_leave()
                raise

    async def show(self, entities: Entities, answer: Answer | None) -> None:
        await self._set(
            entities.occupancy_id,
            "unavailable" if answer is None else "on" if answer.occupied else "off",
            {"friendly_name": f"{entities.space} occupancy", "device_class": "occupancy", _MARK: entities.space},
        )
        await self._set(
            entities.probability_id,
            "unavailable" if answer is None else str(answer.percent),
            {"friendly_name": f"{entities.space} occupancy probability", "unit_of_measurement": "%"}
            | {_MARK: entities.space, **(answer.details if answer else {})},
        )

    async def remove(self, entities: Entities) -> None:
        for entity_id in (entities.occupancy_id, entities.probability_id):
            if await self._is_free(entity_id):
                await self._request("DELETE", entity_id)
                self._sent.pop(entity_id, None)

    async def _take_leave(self) -> None:
        for entities in self.published:
            if self.ending is Ending.REMOVED:
                await self.remove(entities)
            elif self.ending is Ending.UNAVAILABLE:
                await self.show(entities, None)

    async def _set(self, entity_id: str, state: str, attributes: dict[str, Any]) -> None:
        body = {"state": state, "attributes": attributes}
        if self._sent.get(entity_id) == body:
            return
        if await self._is_free(entity_id):
            self._sent[entity_id] = {}  # if this is cut short, what the hub shows is unknown
            await self._request("POST", entity_id, body)
            self._sent[entity_id] = body
        else:
            self.report(f"Home Assistant has another entity named {entity_id}. Give that one a different id.")

    async def _is_free(self, entity_id: str) -> bool:
        if entity_id in self._sent:
            return True
        response = await self._request("GET", entity_id)
        return response.status_code == 404 or _MARK in response.json()["attributes"]

    async def _request(self, method: str, entity_id: str, body: object = None) -> httpx.Response:
        try:
            response = await self._http.request(method, entity_id, json=body)
        except httpx.HTTPError as error:
            raise UnavailableError(f"Cannot reach Home Assistant at {self.link.url}.") from error
        if response.status_code == 401:
            raise UnauthorizedError(
                "Only an administrator's token can publish entities. Give one, or connect an MQTT broker."
            )
        if not response.is_success and (response.status_code != 404 or method == "POST"):
            raise UnavailableError(f"Home Assistant answered {response.status_code} for {entity_id}.")
        return response
