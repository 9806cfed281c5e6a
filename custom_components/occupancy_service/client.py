"""The service's HTTP API."""

import json
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from http import HTTPStatus
from typing import Any, TypedDict
from urllib.parse import quote

import aiohttp
from homeassistant.const import CONF_API_KEY, CONF_URL, CONF_VERIFY_SSL
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError
from homeassistant.helpers.aiohttp_client import async_get_clientsession
from yarl import URL

from .const import DOMAIN

PATIENCE_SECONDS = 20
# The service writes to an idle stream every 15 s, so one that is silent for this long is frozen or cut off.
SILENCE_SECONDS = 45


class Description(TypedDict):
    """One kind of entity. The service gives MQTT discovery the same."""

    key: str
    platform: str
    name: str | None
    needs_answer: bool
    device_class: str | None
    unit_of_measurement: str | None
    entity_category: str | None
    # A select has the first, and a number the others. Elsewhere they are null.
    options: list[str]
    min: float
    max: float
    step: float


class Device(TypedDict):
    """A room, a floor or a home, with the present states of its entities."""

    space: str
    slug: str
    name: str
    parent: str | None
    level: str
    area_id: str | None
    area: str | None
    dashboard_path: str
    entity_ids: dict[str, str]
    available: bool
    states: dict[str, Any]
    details: dict[str, Any]


class Catalog(TypedDict):
    service_id: str
    version: str
    descriptions: list[Description]
    devices: list[Device]


class ServiceError(HomeAssistantError):
    """`code` names the message among the translations, both of exceptions and of the config flow's errors."""

    code: str

    def __init__(self, detail: str = "") -> None:
        super().__init__(
            translation_domain=DOMAIN, translation_key=self.code, translation_placeholders={"detail": detail}
        )
        self.detail = detail


class CannotConnectError(ServiceError):
    code = "cannot_connect"


class NotTheServiceError(ServiceError):
    code = "not_the_service"


class WrongServiceError(ServiceError):
    code = "wrong_service"


class InvalidAuthError(ServiceError):
    code = "invalid_auth"


class ReadOnlyKeyError(InvalidAuthError):
    code = "read_only_key"


class RefusedError(ServiceError, ServiceValidationError):
    code = "refused"


class Client:
    def __init__(self, session: aiohttp.ClientSession, url: str, key: str) -> None:
        self._session = session
        self._url = URL(url)
        self._headers = {"Authorization": f"Bearer {key}"}

    async def check_health(self) -> None:
        """Needs no key."""
        await self._call("GET", "health")

    async def catalog(self) -> Catalog:
        try:
            catalog: Catalog = await self._call("GET", "entities")
        except RefusedError as error:  # a release that is too old
            raise NotTheServiceError from error
        if not isinstance(catalog, dict) or "service_id" not in catalog:
            raise NotTheServiceError
        return catalog

    async def events(self) -> AsyncIterator[tuple[str, Any]]:
        """Each server-sent event's name and data. It only ever ends with an error."""
        timeout = aiohttp.ClientTimeout(connect=PATIENCE_SECONDS, sock_read=SILENCE_SECONDS)
        async with self._request("GET", "entities", "events", timeout=timeout) as response:
            name = ""
            async for line in response.content:
                field, _, value = line.decode().partition(":")
                if field == "event":
                    name = value.strip()
                elif field == "data":
                    yield name, json.loads(value)
        raise CannotConnectError("It closed the connection")

    async def register(self) -> None:
        """The service then withdraws the entities that it announced through MQTT."""
        await self._call("PUT", "hubs", "integration")

    async def unregister(self) -> None:
        await self._call("DELETE", "hubs", "integration")

    async def spaces(self) -> list[dict[str, Any]]:
        return list((await self._call("GET", "spaces"))["spaces"])

    async def command(self, space: str, key: str, value: float | str | None = None) -> None:
        await self._call("PUT", "spaces", space, "entities", key, json={} if value is None else {"value": value})

    async def override(self, space: str, occupied: bool, minutes: float) -> None:
        await self._call("PUT", "spaces", space, "override", json={"occupied": occupied, "minutes": minutes})

    async def forecast(self, space: str, hours: int, step: int) -> dict[str, Any]:
        return dict(await self._call("GET", "forecast", params={"space": space, "hours": hours, "step": step}))

    async def _call(self, method: str, *path: str, **options: Any) -> Any:
        timeout = aiohttp.ClientTimeout(total=PATIENCE_SECONDS)
        async with self._request(method, *path, timeout=timeout, **options) as response:
            return None if response.status == HTTPStatus.NO_CONTENT else await response.json()

    @asynccontextmanager
    async def _request(self, method: str, *path: str, **options: Any) -> AsyncIterator[aiohttp.ClientResponse]:
        url = self._url.joinpath(*(quote(part, safe="") for part in path), encoded=True)
        try:
            async with self._session.request(
                method, url, headers=self._headers, allow_redirects=False, **options
            ) as response:
                if response.status >= HTTPStatus.MULTIPLE_CHOICES:
                    raise await _refusal(response)
                yield response
        except (aiohttp.ContentTypeError, json.JSONDecodeError) as error:
            raise NotTheServiceError from error
        except (aiohttp.ClientError, TimeoutError) as error:
            raise CannotConnectError(str(error) or "It did not answer in time") from error


def client_for(hass: HomeAssistant, data: Mapping[str, Any]) -> Client:
    """`data` is a config entry's."""
    session = async_get_clientsession(hass, verify_ssl=data.get(CONF_VERIFY_SSL, True))
    return Client(session, data[CONF_URL], data.get(CONF_API_KEY, ""))


async def _refusal(response: aiohttp.ClientResponse) -> ServiceError:
    from_service = response.content_type == "application/problem+json"
    detail = (await response.json(content_type=None))["detail"] if from_service else f"HTTP {response.status}"
    if response.status >= HTTPStatus.INTERNAL_SERVER_ERROR or response.status == HTTPStatus.TOO_MANY_REQUESTS:
        return CannotConnectError(detail.rstrip("."))
    if not from_service:
        return NotTheServiceError()
    kinds: dict[int, type[ServiceError]] = {
        HTTPStatus.UNAUTHORIZED: InvalidAuthError,
        HTTPStatus.FORBIDDEN: ReadOnlyKeyError,
    }
    return kinds.get(response.status, RefusedError)(detail)
