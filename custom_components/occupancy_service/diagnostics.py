"""What a report of a fault needs. It holds the present states, but no key, address or history."""

from typing import Any

from homeassistant.components.diagnostics import async_redact_data
from homeassistant.const import CONF_API_KEY, CONF_URL
from homeassistant.core import HomeAssistant

from .client import ServiceError
from .coordinator import OccupancyConfigEntry


async def async_get_config_entry_diagnostics(hass: HomeAssistant, entry: OccupancyConfigEntry) -> dict[str, Any]:
    coordinator = entry.runtime_data
    spaces: list[dict[str, Any]] | str
    try:
        spaces = await coordinator.client.spaces()
    except ServiceError as error:
        spaces = error.code
    return {
        "entry": async_redact_data(entry.data, {CONF_API_KEY, CONF_URL}),
        "service_version": coordinator.catalog["version"],
        "connected": coordinator.last_update_success,
        "devices": list(coordinator.data.values()),
        "spaces": spaces,
    }
