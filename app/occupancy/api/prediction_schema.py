"""A prediction as OpenAPI describes it. The routes build plain dicts, for speed."""

from typing import Literal

from pydantic import Field

from occupancy.spaces.fields import Timestamp, View
from occupancy.spaces.ingest.report import UploadReport


class Push(View):
    sensor: str
    push: float = Field(description="Above zero for occupied, below for empty.")
    text: str


class Prediction(View):
    space: str = Field(examples=["kitchen"])
    at: Timestamp | None
    occupied: bool | None = Field(description="Null when there is no answer. Missing never reads as empty.")
    settled: bool | None = Field(description="As `occupied`, but passing through does not count. For heating.")
    asleep: bool | None = Field(description="Somebody is in, and all who are in are asleep. Null if it cannot be told.")
    probability: float | None = Field(examples=[0.93])
    level: Literal["empty", "low", "medium", "high"] | None = Field(description="Relative to this space.")
    count: float | None = Field(description="The number of people, where it can be told.")
    cluster: int | None = Field(description="The mixture's component that fits best.")
    cluster_probability: float | None
    model_version: int | None = Field(description="Null while priors answer, before a version knows the space.")
    missing: list[str] = Field(description="The model's sensors that had no usable reading.")
    reason: str | None = Field(description="Why there is no answer.")
    flags: list[str] = Field(description="Reasons to doubt the model.")
    summary: str | None = Field(None, description="With explain=true: the cause, in one sentence.")
    explanation: list[Push] = Field([], description="With explain=true.", json_schema_extra={"readOnly": True})

    model_config = View.model_config | {"json_schema_serialization_defaults_required": False}


class RoomPrediction(Prediction):
    parent: str | None


class LivePrediction(RoomPrediction):
    ignored: list[str] = Field(description="Sensors in the request that the model does not use.")
    rooms: list[RoomPrediction] = Field([], description="For a floor or a home, every space below it.")


class Recorded(LivePrediction):
    upload: UploadReport


class Chance(View):
    at: Timestamp
    probability: float | None


class Forecast(View):
    space: str
    at: Timestamp
    next_occupied: Timestamp | None = Field(description="The next arrival, if one is expected in the period.")
    next_empty: Timestamp | None = Field(description="The next departure, if one is expected in the period.")
    forecast: list[Chance]
    model_version: int | None
    reason: str | None = Field(description="Why there is no forecast.")


class Predictions(View):
    space: str
    model_version: int | None
    ignored: list[str]
    predictions: list[Prediction]
