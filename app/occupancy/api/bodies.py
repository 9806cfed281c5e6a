"""Request bodies that hold readings, and the options that say how to read them."""

import re
from typing import Any, Literal, Self

from fastapi import Request
from pydantic import BaseModel, Field, ValidationError, field_validator

from occupancy.api.dependencies import query_parameters
from occupancy.api.problems import describe_invalid
from occupancy.errors import InvalidInputError
from occupancy.formats import ReadOptions
from occupancy.readings.names import space_name, timezone_name

_SPACE_IN_JSON = re.compile(rb'"space"\s*:\s*"')
_TEXT = {"type": "string"}
UPLOAD_BODY: dict[str, Any] = {
    "requestBody": {
        "description": "A table, or a hub's export. The format is told from the content.",
        "content": {
            "application/json": {
                "schema": {"type": "object"},
                "example": {"readings": [{"timestamp": "2027-01-02T18:05:00Z", "co2": 612, "motion": "on"}]},
            },
            "text/csv": {"schema": _TEXT, "example": "timestamp,co2,motion\n2027-01-02T18:05:00Z,612,on\n"},
            "multipart/form-data": {"schema": {"type": "object", "properties": {"file": _TEXT | {"format": "binary"}}}},
        },
    }
}


class PlainQuery(BaseModel, extra="forbid"):
    """For routes that skip FastAPI's own checks. `parameters` describes them."""

    @classmethod
    def of(cls, request: Request) -> Self:
        try:
            return cls.model_validate(query_parameters(request))
        except ValidationError as error:
            raise InvalidInputError(describe_invalid(error)) from error

    @classmethod
    def parameters(cls) -> list[dict[str, Any]]:
        fields = cls.model_json_schema()["properties"].items()
        return [{"name": name, "in": "query", "description": s["description"], "schema": s} for name, s in fields]


class ReadQuery(PlainQuery):
    space: str = Field("default", description="A room, or a whole home.")
    timezone: str | None = Field(None, description="For times without an offset, such as Europe/Berlin.")
    date_order: Literal["dmy", "mdy", "ymd"] | None = Field(None, description="Settles a date such as 03/04/2026.")
    decimal: Literal["point", "comma"] | None = Field(None, description="Settles a number such as 1,250.")
    sensor: str | None = Field(None, description="The sensor's or device's name, where the body gives none.")

    @field_validator("timezone")
    @classmethod
    def _known(cls, text: str | None) -> str | None:
        return timezone_name(text) if text else None

    def space_for(self, body: bytes) -> str:
        """Readings that name their space in the body must not end up in the default one."""
        if self.space == "default" and _SPACE_IN_JSON.search(body, 0, 1024):
            raise InvalidInputError('The body has a "space". Give it in the URL, as ?space=NAME.')
        return space_name(self.space)

    def read_options(self, request: Request, **more: Any) -> ReadOptions:
        given: dict[str, Any] = {"timezone": self.timezone, "date_order": self.date_order, "decimal": self.decimal}
        return ReadOptions(
            content_type=request.headers.get("content-type"),
            content_encoding=request.headers.get("content-encoding"),
            sensor=self.sensor,
            **given | more,
        )

    @classmethod
    def openapi(cls) -> dict[str, Any]:
        return UPLOAD_BODY | {"parameters": cls.parameters()}


class StoreQuery(ReadQuery):
    parent: str | None = Field(None, description="The floor or home to put the space in. It is made if need be.")

    @field_validator("parent")
    @classmethod
    def _named(cls, text: str | None) -> str | None:
        return space_name(text) if text else None
