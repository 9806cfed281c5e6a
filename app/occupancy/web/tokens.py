"""Tokens that let a browser act for a key without holding it."""

import hmac
import secrets

from occupancy.access.keyring import key_digest
from occupancy.readings import DAY, HOUR, now
from occupancy.store.database import Database
from occupancy.store.sign_ins import Purpose, add_sign_in, find_sign_in, take_sign_in

LIFETIMES: dict[Purpose, int] = {"cookie": 30 * DAY, "link": HOUR}


def issue_token(database: Database, purpose: Purpose, digest: str) -> str:
    """`digest` is that of the key whose rights the token has."""
    token = secrets.token_urlsafe(32)
    with database.write() as connection:
        add_sign_in(connection, key_digest(token), purpose, digest, now() + LIFETIMES[purpose])
    return token


def key_behind(database: Database, cookie: str) -> str | None:
    """The key's digest, or None once the cookie has expired or was signed out."""
    with database.read() as connection:
        return find_sign_in(connection, key_digest(cookie), "cookie")


def spend_token(database: Database, purpose: Purpose, token: str) -> str | None:
    """The key's digest, for the last time."""
    with database.write() as connection:
        return take_sign_in(connection, key_digest(token), purpose)


def csrf_token(cookie: str) -> str:
    """Another site can make a browser send the cookie, but cannot read this. Nor does this give the cookie away."""
    return hmac.new(cookie.encode(), b"csrf", "sha256").hexdigest()


def sign_in_link(database: Database, url: str, key: str) -> str:
    """Works once. The token is in the fragment, which reaches no log and which link previews do not spend."""
    return f"{url}/#/link/{issue_token(database, 'link', key_digest(key))}"
