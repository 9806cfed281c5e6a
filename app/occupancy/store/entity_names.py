"""The id that each space has in a hub. It is stored, so that it never moves to another space of a similar name."""

from sqlalchemy import Connection, delete, insert, select

from occupancy.store.tables import entity_names


def load_entity_names(connection: Connection) -> dict[str, str]:
    return dict(connection.execute(select(entity_names.c.space, entity_names.c.slug)).all())


def add_entity_name(connection: Connection, space: str, slug: str) -> None:
    connection.execute(insert(entity_names).values(space=space, slug=slug))


def delete_entity_name(connection: Connection, space: str) -> None:
    connection.execute(delete(entity_names).where(entity_names.c.space == space))
