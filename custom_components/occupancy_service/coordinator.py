"""Hold what the service last said of each space."""

import asyncio
import logging

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant, callback
from homeassistant.exceptions import ConfigEntryAuthFailed, ConfigEntryNotReady
from homeassistant.helpers.update_coordinator import DataUpdateCoordinator, UpdateFailed

from .client import Catalog, Client, Device, InvalidAuthError, ServiceError, WrongServiceError
from .const import DOMAIN, TITLE
from .devices import register_devices, wait_for_mqtt_to_yield

_FIRST_PAUSE_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 10
_LOGGER = logging.getLogger(__name__)

type OccupancyConfigEntry = ConfigEntry[OccupancyCoordinator]


class OccupancyCoordinator(DataUpdateCoordinator[dict[str, Device]]):
    """`data` is by slug. The service pushes it, so nothing is polled."""

    config_entry: OccupancyConfigEntry
    catalog: Catalog

    def __init__(self, hass: HomeAssistant, entry: OccupancyConfigEntry, client: Client) -> None:
        super().__init__(hass, _LOGGER, config_entry=entry, name=TITLE)
        self.client = client

    async def async_connect(self) -> None:
        """Called once, to set the entry up."""
        try:
            self.catalog = await self._greet()
        except ServiceError as error:
            failure = ConfigEntryAuthFailed if isinstance(error, InvalidAuthError) else ConfigEntryNotReady
            raise failure(
                translation_domain=DOMAIN, translation_key=error.code, translation_placeholders={"detail": error.detail}
            ) from error
        await wait_for_mqtt_to_yield(self.hass, self.catalog["devices"])
        self._show({device["slug"]: device for device in self.catalog["devices"]})

    async def async_follow(self) -> None:
        """Runs until the entry is unloaded, or its key is refused."""
        pause = _FIRST_PAUSE_SECONDS
        while True:
            try:
                if not self.last_update_success and self._differs(await self._greet()):
                    self.hass.config_entries.async_schedule_reload(self.config_entry.entry_id)
                    return
                await self._listen()
            except Exception as error:  # whatever ends the stream, no state may be left standing
                pause = _FIRST_PAUSE_SECONDS if self.last_update_success else min(2 * pause, _LONGEST_PAUSE_SECONDS)
                self.async_set_update_error(error)
                if isinstance(error, InvalidAuthError):
                    self.config_entry.async_start_reauth(self.hass)
                    return
            await asyncio.sleep(pause)

    async def _async_update_data(self) -> dict[str, Device]:
        """For the action `update_entity`, which must not make a lost stream's states look alive."""
        if not self.last_update_success:
            raise UpdateFailed(str(self.last_exception))
        return self.data

    async def _greet(self) -> Catalog:
        catalog = await self.client.catalog()
        if catalog["service_id"] != self.config_entry.unique_id:
            raise WrongServiceError
        await self.client.register()
        return catalog

    def _differs(self, catalog: Catalog) -> bool:
        """After an upgrade of the service, which may describe other entities."""
        return catalog["version"] != self.catalog["version"]

    async def _listen(self) -> None:
        devices: dict[str, Device] = {}
        complete = False
        async for event, content in self.client.events():
            if event == "device":
                devices = devices | {content["slug"]: content}
            elif event == "removed":
                devices = {slug: device for slug, device in devices.items() if device["space"] != content["space"]}
            elif event == "ready":
                complete = True
                if not self.last_update_success:
                    _LOGGER.info("The service answers again")
            if complete:
                self._show(devices)

    @callback
    def _show(self, devices: dict[str, Device]) -> None:
        if self.data is None or _layout(devices) != _layout(self.data):
            register_devices(self.hass, self.config_entry, devices, self.catalog["version"])
        self.async_set_updated_data(devices)


def _layout(devices: dict[str, Device]) -> dict[str, tuple[object, ...]]:
    """All that the registries hold."""
    return {
        slug: (device["name"], device["parent"], device["level"], device["area_id"], device["entity_ids"])
        for slug, device in devices.items()
    }
