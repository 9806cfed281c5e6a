"""Identifiers for hubs that do not take free text."""

import hashlib
import re
import unicodedata
from collections.abc import Container

from occupancy.formats.headings import measured_attribute

# Starts the id and the unique id of every entity that carries our answer, so that none is read back as a sensor.
PREFIX = "occupancy_"


def fingerprint(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:12]


def slug(name: str, taken: Container[str] = ()) -> str:
    """`Küche & Bad` becomes `kuche_bad`. Names that leave no letters, or one that is taken, get their fingerprint."""
    letters = "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
    plain = "_".join(re.findall("[a-z0-9]+", letters[:80]))
    return plain if plain and plain not in taken else f"{plain}_{fingerprint(name)}".lstrip("_")


def sensor_of(entity_id: str) -> str:
    """The name that an entity's readings are stored under."""
    attribute = measured_attribute(entity_id)
    return f"{entity_id}.{attribute}" if attribute else entity_id
