"""Overrule a space's answer, and look back on what it answered."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from occupancy.access.roles import Role
from occupancy.api.dependencies import SPACE_PATH, PathSpace, QueryPeriod, TheService, needs
from occupancy.formats import read_time
from occupancy.spaces.control import answers, overrides
from occupancy.spaces.control.answers import AnswerView
from occupancy.spaces.control.overrides import DEFAULT_MINUTES, MAX_MINUTES, OverrideView
from occupancy.spaces.fields import View
from occupancy.spaces.review.report import Report, report
from occupancy.spaces.service import Service

router = APIRouter(prefix=SPACE_PATH, tags=["Control"])

_HUB = [needs(Role.HUB)]


class NewOverride(BaseModel, extra="forbid"):
    occupied: bool
    minutes: float = Field(DEFAULT_MINUTES, gt=0, le=MAX_MINUTES)


class RunningOverride(View):
    override: OverrideView | None


class Answers(View):
    answers: list[AnswerView]


class FalseOff(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    at: str | None = Field(None, description="The time of a recorded off. The default is the latest.")


@router.get("/override")
def get_override(service: TheService, space: PathSpace) -> RunningOverride:
    return RunningOverride(override=overrides.get_override(service, space))


@router.put("/override", dependencies=_HUB)
def set_override(service: TheService, space: PathSpace, override: NewOverride) -> OverrideView:
    """Say "I am here" or "nobody is here". It answers at once, ends by itself, and leaves a label."""
    return overrides.set_override(service, space, override.occupied, override.minutes)


@router.delete("/override", status_code=204, dependencies=_HUB)
def end_override(service: TheService, space: PathSpace) -> None:
    overrides.end_override(service, space)


@router.get("/answers")
def list_answers(
    service: TheService,
    space: PathSpace,
    period: QueryPeriod,
    occupied: Annotated[bool | None, Query(description="False lists only the times that it went off.")] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> Answers:
    """Each change of the answer as it was really given, with its reason. Newest first."""
    return Answers(answers=answers.list_answers(service, space, *period, occupied, limit))


@router.post("/false-offs", dependencies=_HUB)
def confirm_false_off(service: TheService, space: PathSpace, off: FalseOff | None = None) -> AnswerView:
    """Say "I was still there". The room is then held longer at that time of day."""
    return answers.confirm_false_off(service, space, _time(service, space, off.at) if off and off.at else None)


@router.delete("/false-offs", status_code=204, dependencies=_HUB)
def retract_false_off(service: TheService, space: PathSpace, at: str) -> None:
    """Say that the room was right to go off at that time after all."""
    answers.retract_false_off(service, space, _time(service, space, at))


@router.get("/report")
def get_report(service: TheService, space: PathSpace, period: QueryPeriod) -> Report:
    """An estimate of how the service has done beside plain motion timeouts, by default over the last 14 days."""
    return report(service, space, *period)


def _time(service: Service, space: str, text: str) -> int:
    return read_time(text, service.live.get(space).space.timezone)
