"""The link to an MQTT broker."""
