"""A person's word on whether anyone is here."""

from homeassistant.components.button import ButtonEntity
from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .coordinator import OccupancyConfigEntry
from .entity import OccupancyEntity

PARALLEL_UPDATES = 0


async def async_setup_entry(
    hass: HomeAssistant, entry: OccupancyConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    OccupancyButton.add_all(Platform.BUTTON, entry, async_add_entities)


class OccupancyButton(OccupancyEntity, ButtonEntity):
    async def async_press(self) -> None:
        await self.async_command()
