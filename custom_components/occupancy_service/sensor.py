"""Probability, people, next arrival and the reason."""

from datetime import datetime
from typing import Any

from homeassistant.components.sensor import SensorDeviceClass, SensorEntity
from homeassistant.const import MATCH_ALL, Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback
from homeassistant.helpers.typing import StateType
from homeassistant.util.enum import try_parse_enum

from .client import Description
from .coordinator import OccupancyConfigEntry
from .entity import OccupancyEntity

PARALLEL_UPDATES = 0


async def async_setup_entry(
    hass: HomeAssistant, entry: OccupancyConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    OccupancySensor.add_all(Platform.SENSOR, entry, async_add_entities)


class OccupancySensor(OccupancyEntity, SensorEntity):
    _unrecorded_attributes = frozenset({MATCH_ALL})

    def _describe(self, description: Description) -> None:
        self._attr_device_class = try_parse_enum(SensorDeviceClass, description["device_class"])
        self._attr_native_unit_of_measurement = description["unit_of_measurement"]

    @property
    def native_value(self) -> StateType | datetime:
        value: StateType = self.reported
        if self.device_class == SensorDeviceClass.TIMESTAMP and isinstance(value, str):
            return datetime.fromisoformat(value)
        return value

    @property
    def extra_state_attributes(self) -> dict[str, Any] | None:
        return self.device["details"] if self.translation_key == "probability" else None
