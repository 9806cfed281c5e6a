"""Raise a repair for each sensor that the service finds stuck or dead."""

import asyncio
from collections.abc import Container
from contextlib import suppress
from typing import Any

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import issue_registry as ir

from .client import ServiceError
from .const import DOMAIN
from .coordinator import OccupancyConfigEntry

# The service takes hours to be sure of a fault, so there is no hurry.
_INTERVAL_SECONDS = 15 * 60
_ISSUES = {"stuck": "sensor_stuck", "stale": "sensor_dead"}


async def watch_sensors(hass: HomeAssistant, entry: OccupancyConfigEntry) -> None:
    while True:
        with suppress(ServiceError):  # the coordinator reports a lost service
            _update_issues(hass, entry, await entry.runtime_data.client.spaces())
        await asyncio.sleep(_INTERVAL_SECONDS)


@callback
def clear_issues(hass: HomeAssistant, entry: OccupancyConfigEntry, keep: Container[str] = ()) -> None:
    for domain, issue_id in list(ir.async_get(hass).issues):
        if domain == DOMAIN and issue_id.startswith(entry.entry_id) and issue_id not in keep:
            ir.async_delete_issue(hass, DOMAIN, issue_id)


@callback
def _update_issues(hass: HomeAssistant, entry: OccupancyConfigEntry, spaces: list[dict[str, Any]]) -> None:
    faulty = {
        f"{entry.entry_id}/{space['name']}/{sensor['name']}": (space["name"], sensor)
        for space in spaces
        for sensor in space["sensors"]
        if sensor["health"] in _ISSUES and not sensor["excluded"]
    }
    clear_issues(hass, entry, keep=faulty)
    for issue_id, (space, sensor) in faulty.items():
        state = hass.states.get(sensor["name"])
        ir.async_create_issue(
            hass,
            DOMAIN,
            issue_id,
            is_fixable=False,
            severity=ir.IssueSeverity.WARNING,
            translation_key=_ISSUES[sensor["health"]],
            translation_placeholders={
                "sensor": state.name if state else sensor["name"],
                "space": space,
                "detail": sensor["health_detail"] or "",
            },
        )
