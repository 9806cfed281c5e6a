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
    probability: float | None = Field(examples=[0.93])
    level: Literal["empty", "low", "medium", "high"] | None = Field(description="Relative to this space.")
    count: float | None = Field(description="People. Null until a label has given a count.")
    cluster: int | None = Field(description="The mixture's component that fits best.")
    cluster_probability: float | None
    model_version: int | None
    missing: list[str] = Field(description="The model's sensors that had no usable reading.")
    reason: str | None = Field(description="Why there is no answer.")
    flags: list[str] = Field(description="Reasons to doubt the model.")
    explanation: list[Push] = Field([], description="With explain=true.", json_schema_extra={"readOnly": True})

    model_config = View.model_config | {"json_schema_serialization_defaults_required": False}


class LivePrediction(Prediction):
    ignored: list[str] = Field(description="Sensors in the request that the model does not use.")


class Recorded(LivePrediction):
    upload: UploadReport


class Predictions(View):
    space: str
    model_version: int | None
    ignored: list[str]
    predictions: list[Prediction]
