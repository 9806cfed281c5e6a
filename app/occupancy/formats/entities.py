"""Home Assistant entities whose state is not simply their reading."""

# A thermostat's mode and set point follow our own answer, so only what it measures is kept.
_MEASURED_ATTRIBUTES = {
    "climate": "current_temperature",
    "water_heater": "current_temperature",
    "humidifier": "current_humidity",
}
THERMOSTAT_NOTE = "Of a thermostat or humidifier, only the temperature or humidity that it measures is kept."


def measured_attribute(entity_id: str) -> str | None:
    domain, _, rest = entity_id.lower().partition(".")
    return _MEASURED_ATTRIBUTES.get(domain) if rest and "." not in rest else None


def reports_zones(name: str) -> bool:
    """Any state of these that is not `home` names some other place."""
    return name.startswith(("person.", "device_tracker."))
