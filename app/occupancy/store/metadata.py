"""Facts about the database itself."""

from sqlalchemy import Connection, delete, insert, select

from occupancy.store.tables import marks


def get_mark(connection: Connection, name: str) -> str | None:
    value: str | None = connection.scalar(select(marks.c.value).where(marks.c.name == name))
    return value


def set_mark(connection: Connection, name: str, value: str) -> None:
    clear_mark(connection, name)
    connection.execute(insert(marks).values(name=name, value=value))


def clear_mark(connection: Connection, name: str) -> None:
    connection.execute(delete(marks).where(marks.c.name == name))
