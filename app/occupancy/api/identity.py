"""Tell who is calling, from the Authorization header."""

from starlette.requests import Request

from occupancy.access.keyring import Keyring
from occupancy.access.roles import Role
from occupancy.errors import UnauthorizedError

DOCS_ASSETS = "/docs/assets"
_PUBLIC = frozenset({"/health", "/ready", "/docs", "/openapi.json"})


def identify_by_key(keyring: Keyring, request: Request) -> Role | None:
    path = request.scope["path"]
    if path in _PUBLIC or path.startswith(DOCS_ASSETS + "/"):
        return None
    scheme, _, key = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        raise UnauthorizedError("Send the API key in the header `Authorization: Bearer KEY`.")
    client = request.scope["client"]
    return keyring.authenticate(key.strip(), client[0] if client else "")
