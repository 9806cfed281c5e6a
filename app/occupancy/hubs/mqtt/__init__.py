"""The link to an MQTT broker."""

DEFAULT_TOPICS = {"base_topic": "occupancy", "discovery_prefix": "homeassistant"}
