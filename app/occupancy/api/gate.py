"""What every request passes first: its key is checked and its size limited before any of its body is read."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from urllib.parse import unquote

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from occupancy.access.roles import Role
from occupancy.api.problems import logged_problem
from occupancy.formats import MAX_BODY_BYTES

MAX_JSON_BYTES = 16 * 2**20
MAX_KEYLESS_BYTES = 64 * 2**10  # a sign-in, which is parsed on the event loop
_SMALL_BYTES = 2**20  # never refused for want of room, so that live readings always get in
# A body may pause for this long, and must keep up this rate on average. Otherwise it would hold its room for good.
STALLED_BODY_SECONDS, MIN_BYTES_A_SECOND = 20, 4 * 2**10
UPLOAD_ENDINGS = ("/fit", "/predict", "/readings", "/import")

# The caller's role, or None on a public path. Raises for any other caller.
Identify = Callable[[Request], Awaitable[Role | None]]


class Gate:
    def __init__(self, app: ASGIApp, identify: Identify) -> None:
        self._app = app
        self._identify = identify
        self._large_bodies: dict[int, int] = {}  # bytes so far, for each request under way

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        try:
            return await self._pass(scope, receive, send)
        finally:
            self._large_bodies.pop(id(scope), None)

    async def _pass(self, scope: Scope, receive: Receive, send: Send) -> None:
        if b"%" in scope["raw_path"]:
            scope["path"] = _routable(scope["raw_path"])
        try:
            request = Request(scope, receive)
            scope["role"] = await self._identify(request)
            scope["identify"] = self._identify  # an event stream asks again as it goes
            if scope["method"] != "GET":
                request = Request(scope, _limited(request, _paced(receive), self._large_bodies))
                if not scope["path"].endswith(UPLOAD_ENDINGS) and "authorization" in request.headers:
                    MutableHeaders(scope=scope)["content-type"] = "application/json"  # whatever curl or a hub calls it
        except Exception as error:
            return await logged_problem(scope, error)(scope, receive, send)
        return await self._app(scope, request.receive, send)


def _routable(raw_path: bytes) -> str:
    """A name may hold a slash. It stays escaped through routing, and the `text` convertor restores it."""
    segments = raw_path.decode("latin-1").split("/")
    return "/".join(unquote(segment).replace("%", "%25").replace("/", "%2F") for segment in segments)


def _paced(source: Receive) -> Receive:
    """Waiting for the body spends the client's patience, and each byte earns some back."""
    patience: float | None = STALLED_BODY_SECONDS

    async def receive() -> Message:
        nonlocal patience
        if patience is None:  # the body is whole, and the caller only listens for the connection's end
            return await source()
        started = time.monotonic()
        try:
            async with asyncio.timeout(patience):
                message = await source()
        except TimeoutError:
            detail = "The body stopped arriving, or came too slowly. Nothing was stored. Send it again."
            raise HTTPException(408, detail, {"Connection": "close"}) from None
        earned = len(message.get("body", b"")) / MIN_BYTES_A_SECOND - (time.monotonic() - started)
        patience = min(patience + earned, STALLED_BODY_SECONDS) if message.get("more_body") else None
        return message

    return receive


def _limited(request: Request, source: Receive, large_bodies: dict[int, int]) -> Receive:
    if request.scope["role"] is None:
        limit, remedy = MAX_KEYLESS_BYTES, "Send the key alone."
    elif request.scope["path"].endswith(UPLOAD_ENDINGS):
        limit, remedy = MAX_BODY_BYTES, "Gzip it, or send it in pieces."
    else:
        limit, remedy = MAX_JSON_BYTES, "Send it in pieces."
    left = limit

    def refusal() -> HTTPException:
        # FastAPI would turn any other kind of error into a bare 400 while it reads a body.
        size = f"{limit // 2**20} MiB" if limit >= 2**20 else f"{limit // 2**10} KiB"
        return HTTPException(413, f"The body is over the limit of {size}. {remedy}")

    async def receive() -> Message:
        nonlocal left
        message = await source()
        left -= len(message.get("body", b""))
        if left < 0:
            raise refusal()
        if limit - left > _SMALL_BYTES:
            large_bodies[id(request.scope)] = limit - left
            if sum(large_bodies.values()) > MAX_BODY_BYTES:
                raise HTTPException(429, "Other large uploads are under way. Send this one again when they have ended.")
        return message

    if int(request.headers.get("content-length", 0)) > limit:
        raise refusal()
    return receive
