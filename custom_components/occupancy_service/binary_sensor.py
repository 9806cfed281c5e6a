"""Occupied, settled and asleep."""

from homeassistant.components.binary_sensor import BinarySensorDeviceClass, BinarySensorEntity
from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback
from homeassistant.util.enum import try_parse_enum

from .client import Description
from .coordinator import OccupancyConfigEntry
from .entity import OccupancyEntity

PARALLEL_UPDATES = 0


async def async_setup_entry(
    hass: HomeAssistant, entry: OccupancyConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    OccupancyBinarySensor.add_all(Platform.BINARY_SENSOR, entry, async_add_entities)


class OccupancyBinarySensor(OccupancyEntity, BinarySensorEntity):
    def _describe(self, description: Description) -> None:
        self._attr_device_class = try_parse_enum(BinarySensorDeviceClass, description["device_class"])

    @property
    def is_on(self) -> bool | None:
        return None if self.reported is None else bool(self.reported)
