"""The actions. They take a device, not an entity, so that they also work while a space has no answer."""

from datetime import timedelta
from functools import partial

import probatio
from homeassistant.const import ATTR_DEVICE_ID
from homeassistant.core import HomeAssistant, ServiceCall, ServiceResponse, SupportsResponse, callback
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers import device_registry as dr

from .client import Client
from .const import DOMAIN
from .coordinator import OccupancyConfigEntry
from .devices import device_identifier

_OVERRIDE = probatio.Schema(
    {
        probatio.Required(ATTR_DEVICE_ID): cv.string,
        probatio.Optional("duration", default={"hours": 1}): probatio.All(
            cv.time_period, probatio.Range(min=timedelta(seconds=1), max=timedelta(days=30))
        ),
    }
)
_FORECAST = probatio.Schema(
    {
        probatio.Required(ATTR_DEVICE_ID): cv.string,
        probatio.Optional("hours", default=4): cv.positive_int,
        probatio.Optional("step", default=60): cv.positive_int,
    }
)


@callback
def register_actions(hass: HomeAssistant) -> None:
    hass.services.async_register(DOMAIN, "i_am_here", partial(_override, True), _OVERRIDE)
    hass.services.async_register(DOMAIN, "nobody_is_here", partial(_override, False), _OVERRIDE)
    hass.services.async_register(DOMAIN, "get_forecast", _forecast, _FORECAST, SupportsResponse.ONLY)


async def _override(occupied: bool, call: ServiceCall) -> None:
    client, space = _target(call)
    await client.override(space, occupied, call.data["duration"] / timedelta(minutes=1))


async def _forecast(call: ServiceCall) -> ServiceResponse:
    client, space = _target(call)
    return await client.forecast(space, call.data["hours"], call.data["step"])


def _target(call: ServiceCall) -> tuple[Client, str]:
    wanted = dr.async_get(call.hass).async_get(call.data[ATTR_DEVICE_ID])
    entries: list[OccupancyConfigEntry] = call.hass.config_entries.async_loaded_entries(DOMAIN)
    for entry in entries:
        for slug, device in entry.runtime_data.data.items():
            if wanted and device_identifier(entry, slug) in wanted.identifiers:
                return entry.runtime_data.client, device["space"]
    raise ServiceValidationError(translation_domain=DOMAIN, translation_key="unknown_device")
