"""Names, times and time zones as users give and get them."""

import unicodedata
from functools import cache, lru_cache
from typing import Annotated
from zoneinfo import available_timezones

from pydantic import BaseModel, ConfigDict, PlainSerializer, WithJsonSchema

from occupancy.errors import InvalidInputError
from occupancy.readings import iso_time

MAX_SPACE_NAME = 200

Timestamp = Annotated[
    int,
    PlainSerializer(iso_time, return_type=str, when_used="json"),
    WithJsonSchema({"type": "string", "format": "date-time", "examples": ["2027-01-02T18:05:00Z"]}),
]


class View(BaseModel):
    """What a use case answers with."""

    model_config = ConfigDict(from_attributes=True, json_schema_serialization_defaults_required=True)


@lru_cache(maxsize=4096)
def space_name(text: str) -> str:
    name = unicodedata.normalize("NFC", text).strip()
    if not 0 < len(name) <= MAX_SPACE_NAME:
        raise InvalidInputError(f"A space's name must have 1 to {MAX_SPACE_NAME} characters.")
    # Browsers and clients drop a path segment of dots, so such a space could never be reached.
    if name in (".", "..") or any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise InvalidInputError(f"{name!r} cannot name a space: use printable text that is more than dots.")
    return name


def timezone_name(text: str) -> str:
    if name := _timezones().get(text.strip().lower().replace(" ", "_")):
        return name
    raise InvalidInputError(f"The timezone {text!r} is unknown. Give an IANA name, such as Europe/Berlin.")


@cache
def _timezones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones() - {"localtime", "Factory"}}
