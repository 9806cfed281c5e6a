"""Sign a browser in and out. These routes are public, and check for themselves."""

from typing import Annotated

from fastapi import APIRouter, Body, Request, Response
from fastapi.concurrency import run_in_threadpool

from occupancy.access.keyring import Keyring, key_digest
from occupancy.access.roles import Role
from occupancy.api.dependencies import TheService
from occupancy.errors import UnauthorizedError
from occupancy.readings import SECOND
from occupancy.spaces.fields import View
from occupancy.spaces.service import Service
from occupancy.web import ingress
from occupancy.web.identity import COOKIE, require_csrf_token, signed_in_role
from occupancy.web.tokens import LIFETIMES, csrf_token, issue_token, spend_token

# A form on another site cannot send JSON, so it cannot sign a browser in.
Secret = Annotated[str, Body(embed=True, max_length=1000)]

router = APIRouter(include_in_schema=False)


class Session(View):
    role: Role | None = None
    csrf_token: str | None = None
    ingress: bool = False


@router.get("/session")
async def get_session(request: Request, response: Response) -> Session:
    response.headers["Cache-Control"] = "no-store"
    if ingress.came_through_ingress(request):
        return Session(role=Role.ADMIN, csrf_token=ingress.CSRF_TOKEN, ingress=True)
    role = await signed_in_role(request.state.keyring, request)
    return Session(role=role, csrf_token=csrf_token(request.cookies[COOKIE])) if role else Session()


@router.post("/session")
async def sign_in(service: TheService, key: Secret, request: Request, response: Response) -> Session:
    keyring: Keyring = request.state.keyring
    role = keyring.authenticate(key.strip(), request.client.host if request.client else "")
    return await run_in_threadpool(_begin, service, key_digest(key.strip()), role, request, response)


@router.post("/session-link")
def follow_link(service: TheService, token: Secret, request: Request, response: Response) -> Session:
    keyring: Keyring = request.state.keyring
    digest = spend_token(service.database, "link", token)
    if digest is None or (role := keyring.role_of(digest)) is None:
        raise UnauthorizedError("This link has been used, or has expired. Sign in with the key.")
    return _begin(service, digest, role, request, response)


@router.delete("/session")
def sign_out(service: TheService, request: Request, response: Response) -> Session:
    if COOKIE in request.cookies:
        require_csrf_token(request)
        spend_token(service.database, "cookie", request.cookies[COOKIE])
        _set_cookie(request, response, "", 0)
    return Session()


def _begin(service: Service, digest: str, role: Role, request: Request, response: Response) -> Session:
    if COOKIE in request.cookies:
        spend_token(service.database, "cookie", request.cookies[COOKIE])
    cookie = issue_token(service.database, "cookie", digest)
    _set_cookie(request, response, cookie, LIFETIMES["cookie"] // SECOND)
    return Session(role=role, csrf_token=csrf_token(cookie))


def _set_cookie(request: Request, response: Response, value: str, seconds: int) -> None:
    # Behind a proxy that ends TLS, only the browser's Origin is sure to tell.
    secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https://")
    # With no path, a browser keeps the cookie to the request's folder: the prefix under which it reached us.
    response.set_cookie(COOKIE, value, max_age=seconds, path=None, secure=secure, httponly=True, samesite="strict")
    response.headers["Cache-Control"] = "no-store"
