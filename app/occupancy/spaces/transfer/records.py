"""The part of an export that holds a space's overrides, its real answers and its rounds of questions."""

from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator
from sqlalchemy import Connection

from occupancy.spaces.transfer.archive import Count, Text, Time
from occupancy.store.answers import MAX_ANSWERS, Answer, Witness, add_answers, list_answers
from occupancy.store.overrides import MAX_OVERRIDES, Override, add_overrides, list_overrides
from occupancy.store.rounds import MAX_QUESTIONS, MAX_ROUNDS, Round, add_round, list_rounds

MAX_RECORDS_BYTES = 4 * 2**20

_Moments = Annotated[list[Time], Field(max_length=MAX_QUESTIONS)]


class _Override(BaseModel, from_attributes=True):
    start_at: Time
    end_at: Time
    occupied: bool


class _Answer(BaseModel, from_attributes=True):
    at: Time
    occupied: bool | None
    summary: Text | None
    model_version: Count | None
    false_off: Witness | None


class _Round(BaseModel, from_attributes=True):
    number: Count
    created_at: Time
    closes_at: Time
    questions: _Moments
    skipped: _Moments


class Records(BaseModel):
    overrides: list[_Override] = Field(max_length=MAX_OVERRIDES, fail_fast=True)
    answers: list[_Answer] = Field(max_length=MAX_ANSWERS, fail_fast=True)
    rounds: list[_Round] = Field(max_length=MAX_ROUNDS, fail_fast=True)

    @model_validator(mode="after")
    def _lists_each_once(self) -> Self:
        keys = [x.start_at for x in self.overrides], [x.at for x in self.answers], [x.number for x in self.rounds]
        if any(len(set(listed)) < len(listed) for listed in keys):
            raise ValueError("an override, an answer or a round is listed twice")
        return self

    @classmethod
    def load(cls, connection: Connection, space_id: int) -> "Records":
        overrides, answers = list_overrides(connection, space_id), list_answers(connection, space_id)
        return cls.model_validate(
            {"overrides": overrides, "answers": answers, "rounds": list_rounds(connection, space_id)}
        )

    def store(self, connection: Connection, space_id: int) -> None:
        add_overrides(connection, space_id, [Override(**dict(record)) for record in self.overrides])
        add_answers(connection, space_id, [Answer(**dict(record)) for record in self.answers])
        for record in self.rounds:
            add_round(connection, space_id, Round(**dict(record)))
