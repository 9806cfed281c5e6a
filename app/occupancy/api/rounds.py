"""Rounds of questions."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from occupancy.access.roles import Role
from occupancy.api.dependencies import SPACE_PATH, Id, PathSpace, TheService, needs
from occupancy.api.labels import Statement
from occupancy.spaces import rounds
from occupancy.spaces.fields import View
from occupancy.spaces.rounds import FinishedRound, RoundAnswer, RoundView, UndoneRound
from occupancy.store.rounds import MAX_QUESTIONS

router = APIRouter(prefix=SPACE_PATH + "/rounds", tags=["Teaching"])

_HUB = [needs(Role.HUB)]


class NewRound(BaseModel, extra="forbid"):
    limit: int = Field(20, ge=1, le=MAX_QUESTIONS)


class NewAnswer(Statement):
    skipped: bool = Field(False, description="In place of an answer, when you cannot tell.")

    def may_say_nothing(self) -> bool:
        return self.skipped


class Rounds(View):
    rounds: list[RoundView]


@router.post("", status_code=201, dependencies=_HUB)
def start_round(service: TheService, space: PathSpace, new: NewRound | None = None) -> RoundView:
    """Ask about the stored moments that would teach most, leaving out those of other open rounds."""
    return rounds.start_round(service, space, (new or NewRound(limit=20)).limit)


@router.get("")
def list_rounds(service: TheService, space: PathSpace) -> Rounds:
    """Newest first."""
    return Rounds(rounds=rounds.list_rounds(service, space))


@router.get("/{round_id}")
def get_round(service: TheService, space: PathSpace, round_id: Id) -> RoundView:
    return rounds.get_round(service, space, round_id)


@router.put("/{round_id}/answers/{number}", dependencies=_HUB)
def answer_question(service: TheService, space: PathSpace, round_id: Id, number: Id, answer: NewAnswer) -> RoundView:
    """It is saved at once, and teaches when the round is finished."""
    said = None if answer.says_nothing else RoundAnswer(occupied=answer.is_occupied, count=answer.count)
    return rounds.answer_question(service, space, round_id, number, said)


@router.delete("/{round_id}/answers/{number}", dependencies=_HUB)
def undo_answer(service: TheService, space: PathSpace, round_id: Id, number: Id) -> RoundView:
    return rounds.undo_answer(service, space, round_id, number)


@router.post("/{round_id}/finish", dependencies=_HUB)
def finish_round(service: TheService, space: PathSpace, round_id: Id) -> FinishedRound:
    """Queue one training for all of its answers."""
    return rounds.finish_round(service, space, round_id)


@router.delete("/{round_id}", dependencies=_HUB)
def undo_round(service: TheService, space: PathSpace, round_id: Id) -> UndoneRound:
    """Remove its answers, and go back to the version from before it."""
    return rounds.undo_round(service, space, round_id)
