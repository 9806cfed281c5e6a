"""Whether doubt goes to comfort or to saving energy."""

from homeassistant.components.select import SelectEntity
from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .client import Description
from .coordinator import OccupancyConfigEntry
from .entity import OccupancyEntity

PARALLEL_UPDATES = 0


async def async_setup_entry(
    hass: HomeAssistant, entry: OccupancyConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    OccupancySelect.add_all(Platform.SELECT, entry, async_add_entities)


class OccupancySelect(OccupancyEntity, SelectEntity):
    def _describe(self, description: Description) -> None:
        self._attr_options = description["options"]

    @property
    def current_option(self) -> str | None:
        option: str | None = self.reported
        return option

    async def async_select_option(self, option: str) -> None:
        await self.async_command(option)
