"""Make, revoke and check keys."""

import hashlib
import logging
import secrets
import threading
import unicodedata

from occupancy.access.failures import FailureLimit
from occupancy.access.master_key import master_key
from occupancy.access.roles import Role
from occupancy.chores import repeat
from occupancy.errors import (
    BusyError,
    ConflictError,
    InvalidInputError,
    NotFoundError,
    UnauthorizedError,
)
from occupancy.readings import now
from occupancy.settings import Settings
from occupancy.store import keys
from occupancy.store.database import Database
from occupancy.store.keys import StoredKey
from occupancy.store.revocations import note_revocation

MAX_KEYS = 1000
MAX_KEY_NAME = 100
_FOLLOW_SECONDS = 0.7
_PREFIX = "occ_"  # lets secret scanners and people tell what it is

log = logging.getLogger(__name__)


class Keyring:
    """Every key's role is held in memory, so keys go on working while the database is down."""

    def __init__(self, settings: Settings, database: Database) -> None:
        self._database = database
        self._data_dir = settings.data_dir
        self._master = {key_digest(master_key(settings)): Role.ADMIN}
        self._failures = FailureLimit()
        self._reloading = threading.Lock()  # or an older list could replace a newer one
        self._roles = self._master
        self._reload()

    def authenticate(self, key: str, client: str) -> Role:
        """Never waits for the database, so the event loop may call it. `client` is the caller's address."""
        if role := self.role_of(key_digest(key)):
            return role
        # Only a wrong key is held to the limit: a hub with a stale key must not lock out the others behind its proxy.
        if not self._failures.admits(client):
            raise BusyError("The key is wrong or revoked, and too many such have come from this address.")
        raise UnauthorizedError("The key is wrong, or has been revoked.")

    def role_of(self, digest: str) -> Role | None:
        return self._roles.get(digest)

    def create(self, name: str, role: Role) -> tuple[StoredKey, str]:
        """What is stored, and the key itself, which cannot be had again."""
        key = _PREFIX + secrets.token_urlsafe(32)
        stored = StoredKey(key_digest(key), _key_name(name), role.value, now())
        with self._database.write() as connection:
            if len(keys.list_keys(connection)) >= MAX_KEYS:
                raise ConflictError(f"There are {MAX_KEYS} keys, which is the limit. Revoke one first.")
            if not keys.add_key(connection, stored):
                raise ConflictError(f"A key is already named {stored.name!r}. Revoke it, or choose another name.")
        with self._reloading:
            self._roles = self._roles | {stored.digest: role}
        log.info("Made a key", extra={"key_name": stored.name, "role": role})
        return stored, key

    def revoke(self, name: str) -> None:
        with self._database.write() as connection:
            if not (digest := keys.revoke_key(connection, _key_name(name))):
                raise NotFoundError(f"There is no key named {name!r}.")
            try:
                note_revocation(self._data_dir, digest)
            except OSError as error:  # which must not keep the key alive
                log.warning("A backup could bring this key back: %s", error.strerror, extra={"key_name": name})
        log.info("Revoked a key", extra={"key_name": name})
        self._reload()

    def named_keys(self) -> list[StoredKey]:
        with self._database.read() as connection:
            return keys.list_keys(connection)

    def follow(self, stop: threading.Event) -> threading.Thread:
        """Pick up what other processes change, until told to stop."""
        return repeat(self._reload, _FOLLOW_SECONDS, stop, name="reloading of keys")

    def _reload(self) -> None:
        with self._reloading:
            self._roles = {digest: Role(role) for digest, role in keys.key_roles(self._database).items()} | self._master


def key_digest(key: str) -> str:
    """Keys are long and random, so a fast hash is enough."""
    return hashlib.sha256(key.encode(errors="surrogatepass")).hexdigest()


def _key_name(text: str) -> str:
    name = unicodedata.normalize("NFC", text).strip()
    if not (name.strip(".") and len(name) <= MAX_KEY_NAME and name.isprintable()):
        raise InvalidInputError(f"A key's name must be 1 to {MAX_KEY_NAME} printable characters, and more than dots.")
    return name
