"""Rounds of questions. Their answers are labels, which name their round."""

from dataclasses import asdict, dataclass

from sqlalchemy import Connection, delete, insert, select, update

from occupancy.readings import now
from occupancy.store.tables import rounds

MAX_ROUNDS = 200
MAX_QUESTIONS = 200


@dataclass(frozen=True, slots=True)
class Round:
    """questions: the moments asked about. skipped: those of them that the person could not answer."""

    number: int
    created_at: int
    closes_at: int
    questions: list[int]
    skipped: list[int]

    @property
    def is_open(self) -> bool:
        return now() < self.closes_at


def list_rounds(connection: Connection, space_id: int) -> list[Round]:
    """Newest first."""
    query = select(rounds).where(rounds.c.space_id == space_id).order_by(rounds.c.number.desc())
    return [Round(*row[1:]) for row in connection.execute(query)]


def add_round(connection: Connection, space_id: int, new: Round) -> None:
    connection.execute(insert(rounds), asdict(new) | {"space_id": space_id})
    connection.execute(delete(rounds).where(rounds.c.space_id == space_id, rounds.c.number <= new.number - MAX_ROUNDS))


def save_round(connection: Connection, space_id: int, changed: Round) -> None:
    one = (rounds.c.space_id == space_id) & (rounds.c.number == changed.number)
    connection.execute(update(rounds).where(one).values(closes_at=changed.closes_at, skipped=changed.skipped))
