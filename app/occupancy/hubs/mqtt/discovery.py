"""A device's topics, and the configurations that announce its entities to Home Assistant."""

from dataclasses import dataclass
from typing import Any

import orjson

from occupancy.hubs.devices import Device
from occupancy.hubs.entities import DESCRIPTIONS, OCCUPIED, Description
from occupancy.spaces.linking.names import PREFIX, fingerprint

_AS_DESCRIBED = {"device_class", "unit_of_measurement", "entity_category", "icon", "options", "min", "max", "step"}


@dataclass(frozen=True, slots=True)
class Topics:
    base: str
    discovery_prefix: str
    dashboard_url: str | None

    @property
    def status(self) -> str:
        return f"{self.base}/status"

    @property
    def commands(self) -> str:
        return f"{self.base}/+/+/set"

    def states(self, device: Device) -> dict[str, str]:
        """Values come before "online", so that an old retained one never shows."""
        shown = [e for e in DESCRIPTIONS if e.key in device.states and (device.available or not e.needs_answer)]
        payloads = {self._state(device.slug, entity): _payload(device.states[entity.key]) for entity in shown}
        if not device.available:
            return {self._availability(device.slug): "offline"} | payloads
        details = orjson.dumps(device.details).decode()
        return payloads | {self._details(device.slug): details, self._availability(device.slug): "online"}

    def configs(self, device: Device) -> dict[str, str]:
        return {
            self._config(device.space, entity): orjson.dumps(self._announcement(device, entity)).decode()
            for entity in DESCRIPTIONS
            if entity.key in device.entity_ids
        }

    def all_configs(self, space: str) -> list[str]:
        return [self._config(space, entity) for entity in DESCRIPTIONS]

    def all_states(self, slug: str) -> list[str]:
        states = [self._state(slug, entity) for entity in DESCRIPTIONS if entity.has_state]
        return [self._availability(slug), self._details(slug), *states]

    def _announcement(self, device: Device, entity: Description) -> dict[str, Any]:
        about = {
            "identifiers": [self._unique_id(device.space)],
            "name": device.name,
            "model": device.level.capitalize(),
            "suggested_area": device.area,
            "configuration_url": self._page(device),
        }
        own_availability = [self._availability(device.slug)] if entity.needs_answer else []
        config = entity.model_dump(include=_AS_DESCRIBED) | {
            "unique_id": self._unique_id(device.space) + entity.suffix,
            "default_entity_id": device.entity_ids[entity.key],
            "device": {key: value for key, value in about.items() if value},
            "availability": [{"topic": topic} for topic in (self.status, *own_availability)],
            "availability_mode": "all",
            "state_topic": self._state(device.slug, entity) if entity.has_state else None,
            "command_topic": f"{self.base}/{device.slug}/{entity.key}/set" if entity.takes_commands else None,
            "json_attributes_topic": self._details(device.slug) if entity.key == "probability" else None,
            "mode": "box" if entity.platform == "number" else None,
        }
        return {"name": entity.name} | {key: value for key, value in config.items() if value is not None}

    def _page(self, device: Device) -> str | None:
        url = self.dashboard_url
        return f"{url.rstrip('/')}/{device.dashboard_path}" if url and url.startswith("http") else url

    def _unique_id(self, space: str) -> str:
        return PREFIX + fingerprint(f"{self.base}/{space}")

    def _config(self, space: str, entity: Description) -> str:
        # Before there were more, a device's two entities had no suffix here.
        suffix = "" if entity.key == "probability" else entity.suffix
        return f"{self.discovery_prefix}/{entity.platform}/{self._unique_id(space)}{suffix}/config"

    def _state(self, slug: str, entity: Description) -> str:
        return f"{self.base}/{slug}/{'state' if entity is OCCUPIED else entity.key}"

    def _availability(self, slug: str) -> str:
        return f"{self.base}/{slug}/availability"

    def _details(self, slug: str) -> str:
        return f"{self.base}/{slug}/details"


def _payload(state: object) -> str:
    """Home Assistant reads `None` as unknown."""
    return ("ON" if state else "OFF") if isinstance(state, bool) else str(state)
