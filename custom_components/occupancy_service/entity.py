"""What every entity has in common: it shows one key of one space, as the service describes it."""

from typing import Any

from homeassistant.const import EntityCategory, Platform
from homeassistant.core import callback
from homeassistant.helpers.device_registry import DeviceInfo
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback
from homeassistant.helpers.update_coordinator import CoordinatorEntity

from .client import Description, Device
from .coordinator import OccupancyConfigEntry, OccupancyCoordinator
from .devices import device_identifier, entity_unique_id


class OccupancyEntity(CoordinatorEntity[OccupancyCoordinator]):
    _attr_has_entity_name = True

    def __init__(self, coordinator: OccupancyCoordinator, device: Device, description: Description) -> None:
        super().__init__(coordinator)
        self.device, self._key = device, description["key"]
        self._needs_answer = description["needs_answer"]
        self._connected = coordinator.last_update_success
        entry = coordinator.config_entry
        self.entity_id = device["entity_ids"][self._key]  # the same as through MQTT, whatever the language
        self._attr_unique_id = entity_unique_id(entry, device["slug"], self._key)
        self._attr_device_info = DeviceInfo(identifiers={device_identifier(entry, device["slug"])})
        self._attr_translation_key = self._key
        if description["name"] is None:
            self._attr_name = None
        if category := description["entity_category"]:
            self._attr_entity_category = EntityCategory(category)
        self._describe(description)

    def _describe(self, description: Description) -> None:
        """Take what is particular to the platform."""

    @classmethod
    @callback
    def add_all(cls, platform: Platform, entry: OccupancyConfigEntry, add: AddConfigEntryEntitiesCallback) -> None:
        """Now, and whenever a space appears."""
        coordinator = entry.runtime_data
        descriptions = {one["key"]: one for one in coordinator.catalog["descriptions"] if one["platform"] == platform}
        added: set[tuple[str, str]] = set()

        @callback
        def add_new() -> None:
            nonlocal added
            devices = coordinator.data
            present = {(slug, key) for slug in devices for key in devices[slug]["entity_ids"] if key in descriptions}
            if new := sorted(present - added):
                add(cls(coordinator, devices[slug], descriptions[key]) for slug, key in new)
            added = present

        add_new()
        entry.async_on_unload(coordinator.async_add_listener(add_new))

    @property
    def available(self) -> bool:
        return self._connected and (self.device["available"] or not self._needs_answer)

    @property
    def reported(self) -> Any:
        return self.device["states"].get(self._key)

    async def async_added_to_hass(self) -> None:
        await super().async_added_to_hass()
        self._catch_up()

    async def async_command(self, value: float | str | None = None) -> None:
        await self.coordinator.client.command(self.device["space"], self._key, value)

    @callback
    def _handle_coordinator_update(self) -> None:
        if self._catch_up():
            self.async_write_ha_state()

    def _catch_up(self) -> bool:
        """False if the news was of another space."""
        device = self.coordinator.data.get(self.device["slug"], self.device)
        connected = self.coordinator.last_update_success
        changed = device is not self.device or connected != self._connected
        self.device, self._connected = device, connected
        return changed
