"""What all answers have in common."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, PlainSerializer, WithJsonSchema

from occupancy.readings import iso_time

Timestamp = Annotated[
    int,
    PlainSerializer(iso_time, return_type=str, when_used="json"),
    WithJsonSchema({"type": "string", "format": "date-time", "examples": ["2027-01-02T18:05:00Z"]}),
]


class View(BaseModel):
    """What a use case answers with."""

    model_config = ConfigDict(from_attributes=True, json_schema_serialization_defaults_required=True)
