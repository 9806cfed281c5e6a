"""A thin client of the occupancy service, which keeps the model and the history."""

import logging

from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.typing import ConfigType

from .client import ServiceError, client_for
from .const import DOMAIN
from .coordinator import OccupancyConfigEntry, OccupancyCoordinator
from .sensor_health import clear_issues, watch_sensors
from .services import register_actions

CONFIG_SCHEMA = cv.config_entry_only_config_schema(DOMAIN)
PLATFORMS = [Platform.BINARY_SENSOR, Platform.BUTTON, Platform.NUMBER, Platform.SELECT, Platform.SENSOR]
_LOGGER = logging.getLogger(__name__)


async def async_setup(hass: HomeAssistant, config: ConfigType) -> bool:
    register_actions(hass)
    return True


async def async_setup_entry(hass: HomeAssistant, entry: OccupancyConfigEntry) -> None:
    entry.runtime_data = coordinator = OccupancyCoordinator(hass, entry, client_for(hass, entry.data))
    await coordinator.async_connect()
    await hass.config_entries.async_forward_entry_setups(entry, PLATFORMS)
    entry.async_create_background_task(hass, coordinator.async_follow(), f"{DOMAIN} events")
    entry.async_create_background_task(hass, watch_sensors(hass, entry), f"{DOMAIN} sensor health")


async def async_unload_entry(hass: HomeAssistant, entry: OccupancyConfigEntry) -> None:
    await hass.config_entries.async_unload_platforms_or_raise(entry, PLATFORMS)


async def async_remove_entry(hass: HomeAssistant, entry: OccupancyConfigEntry) -> None:
    clear_issues(hass, entry)
    try:
        await client_for(hass, entry.data).unregister()
    except ServiceError as error:
        _LOGGER.warning("The service will not announce its entities through MQTT again by itself. %s", error)
