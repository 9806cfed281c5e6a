"""Take labels or parts of them away, and put them back exactly. The space must be locked."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from sqlalchemy import Connection, delete, insert, select

from occupancy.readings.times import EARLIEST, LATEST
from occupancy.store.labels import Label, delete_labels, list_labels
from occupancy.store.tables import label_removals, labels

MAX_REMOVALS = 100


def remove_labels(
    connection: Connection, space_id: int, old: Sequence[Label], start: int = EARLIEST, end: int = LATEST
) -> int:
    """Cut the period out of these labels, all of which touch it. Returns the id that `restore_removal` takes."""
    delete_labels(connection, old)
    before = [replace(x, end_at=start - 1) for x in old if x.start_at < start]
    after = [replace(x, start_at=end + 1) for x in old if x.end_at > end]
    _insert(connection, space_id, before + after)
    cut_out = [asdict(replace(x, start_at=max(x.start_at, start), end_at=min(x.end_at, end))) for x in old]
    new = insert(label_removals).values(space_id=space_id, labels=cut_out).returning(label_removals.c.id)
    removal: int = connection.execute(new).scalar_one()
    ours = select(label_removals.c.id).where(label_removals.c.space_id == space_id)
    spare = ours.order_by(label_removals.c.id.desc()).offset(MAX_REMOVALS)
    connection.execute(delete(label_removals).where(label_removals.c.id.in_(spare)))
    return removal


def restore_removal(connection: Connection, space_id: int, removal: int) -> bool:
    one = delete(label_removals).where(label_removals.c.space_id == space_id, label_removals.c.id == removal)
    cut_out = connection.scalar(one.returning(label_removals.c.labels))
    if cut_out is not None:
        put_back(connection, space_id, [Label(**fields) for fields in cut_out])
    return cut_out is not None


def put_back(connection: Connection, space_id: int, pieces: Sequence[Label]) -> None:
    """Each takes its old place among the statements, and is joined to the pieces of its label that it touches."""
    places = {piece.place for piece in pieces}
    remnants = [label for label in list_labels(connection, space_id) if label.place in places]
    delete_labels(connection, remnants)
    joined: dict[tuple[int, int], list[Label]] = defaultdict(list)
    for piece in sorted([*remnants, *pieces], key=lambda label: label.start_at):
        run = joined[piece.place, piece.created_at]
        if run and run[-1].end_at + 1 >= piece.start_at:
            run[-1] = replace(run[-1], id=min(run[-1].id, piece.id), end_at=max(run[-1].end_at, piece.end_at))
        else:
            run.append(piece)
    _insert(connection, space_id, [label for run in joined.values() for label in run])


def _insert(connection: Connection, space_id: int, pieces: list[Label]) -> None:
    """Each keeps its id, unless another label has it."""
    if not pieces:
        return
    ids = [piece.id for piece in pieces]
    taken = set(connection.scalars(select(labels.c.id).where(labels.c.id.between(min(ids), max(ids)))))
    kept: list[dict[str, Any]] = []
    fresh: list[dict[str, Any]] = []
    for piece in pieces:
        row = asdict(piece) | {"space_id": space_id, "origin": piece.place}
        del row["teaches_from"]
        if piece.id in taken:
            del row["id"]
        (kept if "id" in row else fresh).append(row)
        taken.add(piece.id)
    for rows in filter(None, (kept, fresh)):
        connection.execute(insert(labels), rows)
