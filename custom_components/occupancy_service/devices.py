"""Keep Home Assistant's registries in step with the service's spaces."""

import asyncio
from contextlib import suppress

from homeassistant.config_entries import ConfigEntry
from homeassistant.const import CONF_URL
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er

from .client import Device
from .const import CONF_APP, DOMAIN

_HANDOVER_SECONDS = 10


def device_identifier(entry: ConfigEntry, slug: str) -> tuple[str, str]:
    return DOMAIN, f"{entry.unique_id}_{slug}"


def entity_unique_id(entry: ConfigEntry, slug: str, key: str) -> str:
    # A slug and a key may both hold underscores, but no hyphen.
    return f"{entry.unique_id}-{slug}-{key}"


def dashboard_url(entry: ConfigEntry, device: Device) -> str:
    """A browser reaches an app only through Home Assistant."""
    if app := entry.data.get(CONF_APP):
        return f"homeassistant://app/{app}"
    return f"{entry.data[CONF_URL]}/{device['dashboard_path']}"


@callback
def register_devices(hass: HomeAssistant, entry: ConfigEntry, devices: dict[str, Device], version: str) -> None:
    """Add and update `devices`, and remove whatever else the entry has."""
    registry = dr.async_get(hass)
    ids = {device["space"]: _register(hass, entry, device, version) for device in devices.values()}
    for device in devices.values():
        registry.async_update_device(ids[device["space"]], via_device_id=ids.get(device["parent"] or ""))
    for known in dr.async_entries_for_config_entry(registry, entry.entry_id):
        if known.id not in ids.values():
            registry.async_remove_device(known.id)

    entities = er.async_get(hass)
    wanted = {entity_unique_id(entry, slug, key) for slug, device in devices.items() for key in device["entity_ids"]}
    for entity in er.async_entries_for_config_entry(entities, entry.entry_id):
        if entity.unique_id not in wanted:
            entities.async_remove(entity.entity_id)


def _register(hass: HomeAssistant, entry: ConfigEntry, device: Device, version: str) -> str:
    registry, areas = dr.async_get(hass), ar.async_get(hass)
    identifier = device_identifier(entry, device["slug"])
    is_new = registry.async_get_device_by_identifier(identifier, entry.entry_id) is None
    known = registry.async_get_or_create(
        config_entry_id=entry.entry_id,
        identifiers={identifier},
        name=device["name"],
        model=device["level"].capitalize(),
        sw_version=version,
        entry_type=dr.DeviceEntryType.SERVICE,
        configuration_url=dashboard_url(entry, device),
    )
    # Not `suggested_area`, which goes by name and would make an area for a space that has none.
    area = areas.async_get_area(device["area_id"] or "") or areas.async_get_area_by_name(device["area"] or "")
    if is_new and area and known.area_id is None:
        registry.async_update_device(known.id, area_id=area.id)
    return known.id


async def wait_for_mqtt_to_yield(hass: HomeAssistant, devices: list[Device]) -> None:
    """The service is withdrawing its MQTT entities. Ours would otherwise get their ids with `_2` appended."""
    registry = er.async_get(hass)
    wanted = [entity_id for device in devices for entity_id in device["entity_ids"].values()]
    with suppress(TimeoutError):
        async with asyncio.timeout(_HANDOVER_SECONDS):
            while any(holder.platform == "mqtt" for holder in filter(None, map(registry.async_get, wanted))):
                await asyncio.sleep(0.1)
