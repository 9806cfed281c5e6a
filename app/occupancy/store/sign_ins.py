"""Tokens that stand in for a key: a browser's cookie, or a link that gives one. Only their digests are kept."""

from typing import Literal

from sqlalchemy import ColumnElement, Connection, delete, insert, select

from occupancy.readings import now
from occupancy.store.tables import sign_ins

Purpose = Literal["cookie", "link"]


def add_sign_in(connection: Connection, token_digest: str, purpose: Purpose, key_digest: str, expires_at: int) -> None:
    connection.execute(delete(sign_ins).where(sign_ins.c.expires_at <= now()))
    row = {"token_digest": token_digest, "purpose": purpose, "key_digest": key_digest, "expires_at": expires_at}
    connection.execute(insert(sign_ins).values(row))


def find_sign_in(connection: Connection, token_digest: str, purpose: Purpose) -> str | None:
    """The digest of its key."""
    digest: str | None = connection.scalar(select(sign_ins.c.key_digest).where(_valid(token_digest, purpose)))
    return digest


def take_sign_in(connection: Connection, token_digest: str, purpose: Purpose) -> str | None:
    """Like `find_sign_in`, and ends it. Of several callers, only one gets the digest."""
    taking = delete(sign_ins).where(_valid(token_digest, purpose)).returning(sign_ins.c.key_digest)
    digest: str | None = connection.scalar(taking)
    return digest


def _valid(token_digest: str, purpose: Purpose) -> ColumnElement[bool]:
    return (sign_ins.c.token_digest == token_digest) & (sign_ins.c.purpose == purpose) & (sign_ins.c.expires_at > now())
