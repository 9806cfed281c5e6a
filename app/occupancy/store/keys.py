"""Named keys, of which only a digest is kept. A revoked one stays, so that no restore can bring it back."""

from dataclasses import asdict, dataclass

from sqlalchemy import Connection, select, update
from sqlalchemy.dialects import postgresql, sqlite

from occupancy.readings import now
from occupancy.store.database import Database
from occupancy.store.tables import api_keys

_IN_USE = api_keys.c.revoked_at.is_(None)
_LIST = select(api_keys.c.digest, api_keys.c.name, api_keys.c.role, api_keys.c.created_at).where(_IN_USE)


@dataclass(frozen=True, slots=True)
class StoredKey:
    digest: str
    name: str
    role: str
    created_at: int


def list_keys(connection: Connection) -> list[StoredKey]:
    """Those that are not revoked, in order of name."""
    return sorted((StoredKey(*row) for row in connection.execute(_LIST)), key=lambda key: key.name)


def key_roles(database: Database) -> dict[str, str]:
    """By digest, for those that are not revoked."""
    with database.glance() as connection:
        return {key.digest: key.role for key in connection.execute(_LIST)}


def add_key(connection: Connection, key: StoredKey) -> bool:
    """False if its name is in use."""
    insert = sqlite.insert if connection.dialect.name == "sqlite" else postgresql.insert
    added = insert(api_keys).values(asdict(key)).on_conflict_do_nothing().returning(api_keys.c.digest)
    return connection.execute(added).first() is not None


def revoke_key(connection: Connection, name: str) -> str | None:
    """Its digest, or None if no key in use has that name."""
    revocation = update(api_keys).where(api_keys.c.name == name, _IN_USE).values(revoked_at=now())
    digest: str | None = connection.scalar(revocation.returning(api_keys.c.digest))
    return digest
