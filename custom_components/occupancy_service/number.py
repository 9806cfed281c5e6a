"""A room's least and most hold."""

from homeassistant.components.number import NumberDeviceClass, NumberEntity, NumberMode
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
    OccupancyNumber.add_all(Platform.NUMBER, entry, async_add_entities)


class OccupancyNumber(OccupancyEntity, NumberEntity):
    _attr_mode = NumberMode.BOX

    def _describe(self, description: Description) -> None:
        self._attr_device_class = try_parse_enum(NumberDeviceClass, description["device_class"])
        self._attr_native_unit_of_measurement = description["unit_of_measurement"]
        self._attr_native_min_value = description["min"]
        self._attr_native_max_value = description["max"]
        self._attr_native_step = description["step"]

    @property
    def native_value(self) -> float | None:
        value: float | None = self.reported
        return value

    async def async_set_native_value(self, value: float) -> None:
        await self.async_command(value)
