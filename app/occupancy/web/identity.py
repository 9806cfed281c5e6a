"""Tell who is calling: a hub by its key, a browser by its cookie."""

import hmac

from fastapi.concurrency import run_in_threadpool
from starlette.requests import Request

from occupancy.access.keyring import Keyring
from occupancy.access.roles import Role
from occupancy.api.dependencies import service_of
from occupancy.api.identity import identify_by_key
from occupancy.errors import ForbiddenError, UnauthorizedError
from occupancy.web.ingress import came_through_ingress, ingress_role
from occupancy.web.tokens import csrf_token, key_behind

COOKIE = "occupancy_session"
_PUBLIC = frozenset({"/", "/session", "/session-link"})


async def identify(keyring: Keyring, request: Request) -> Role | None:
    path = request.scope["path"]
    if path in _PUBLIC or path.startswith("/static/"):
        return None
    try:
        return identify_by_key(keyring, request)
    except UnauthorizedError:
        # A wrong key stays wrong. Any other scheme is a reverse proxy's own business.
        if request.headers.get("authorization", "").lower().startswith("bearer"):
            raise
        if came_through_ingress(request):
            return ingress_role(request)
        if COOKIE not in request.cookies:
            raise
    role = await signed_in_role(keyring, request)
    if role is None:
        raise UnauthorizedError("This sign-in has ended, or its key was revoked. Sign in again.")
    if request.method not in ("GET", "HEAD"):
        require_csrf_token(request)
    return role


async def signed_in_role(keyring: Keyring, request: Request) -> Role | None:
    if cookie := request.cookies.get(COOKIE):
        service = await service_of(request)
        if digest := await run_in_threadpool(key_behind, service.database, cookie):
            return keyring.role_of(digest)
    return None


def require_csrf_token(request: Request) -> None:
    """SameSite is not enough: to a browser, another port of this host is the same site."""
    given = request.headers.get("x-csrf-token", "")
    if not hmac.compare_digest(given.encode(), csrf_token(request.cookies[COOKIE]).encode()):
        raise ForbiddenError("A change made with the sign-in cookie needs the header X-CSRF-Token. Reload the page.")
