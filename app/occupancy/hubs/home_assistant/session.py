"""Home Assistant's WebSocket API: commands with results, and subscriptions with events."""

import asyncio
import itertools
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin

import orjson

from occupancy.errors import UnauthorizedError, UnavailableError
from occupancy.hubs.addresses import why_unreachable

if TYPE_CHECKING:
    from websockets.asyncio.client import ClientConnection
    from websockets.http11 import Response

MAX_MESSAGE_BYTES = 64 * 2**20
_PATH = "/api/websocket"
_CONNECT_SECONDS = 10
_ANSWER_SECONDS = 120  # a query of history, on a memory card

# At DEBUG the library would log each frame, the token among them.
_library_log = logging.getLogger("websockets.home_assistant")
_library_log.setLevel(logging.WARNING)


class Inbox:
    """The messages that answer one command."""

    def __init__(self, command_id: int) -> None:
        self.id = command_id
        self.queue: asyncio.Queue[dict[str, Any] | UnavailableError] = asyncio.Queue()

    async def next(self) -> dict[str, Any]:
        message = await self.queue.get()
        if isinstance(message, UnavailableError):
            raise message
        return message


class Session:
    def __init__(self, socket: "ClientConnection") -> None:
        self._socket = socket
        self._ids = itertools.count(1)
        self._inboxes: dict[int, Inbox] = {}
        self._lost = UnavailableError("Home Assistant closed the connection.")

    async def call(self, command: str, **arguments: object) -> Any:
        inbox, result = await self._ask(command, arguments)
        del self._inboxes[inbox.id]
        return result

    async def subscribe(self, command: str, **arguments: object) -> Inbox:
        return (await self._ask(command, arguments))[0]

    async def unsubscribe(self, inbox: Inbox) -> None:
        del self._inboxes[inbox.id]
        await self.call("unsubscribe_events", subscription=inbox.id)

    async def fail_when_closed(self) -> None:
        await self._socket.wait_closed()
        raise self._lost

    async def deliver(self) -> None:
        try:
            async for text in self._socket:
                message = orjson.loads(text)
                if inbox := self._inboxes.get(message.get("id")):
                    inbox.queue.put_nowait(message)
        finally:
            for inbox in self._inboxes.values():
                inbox.queue.put_nowait(self._lost)

    async def _ask(self, command: str, arguments: dict[str, object]) -> tuple[Inbox, Any]:
        inbox = Inbox(next(self._ids))
        self._inboxes[inbox.id] = inbox
        async with asyncio.timeout(_ANSWER_SECONDS):
            await self._socket.send(orjson.dumps({"id": inbox.id, "type": command, **arguments}).decode())
            answer = await inbox.next()
        if not answer["success"]:
            cause = answer["error"]["message"]
            if answer["error"]["code"] == "unknown_command":
                cause = f"its integration `{command.partition('/')[0]}` is not loaded. `default_config:` loads it."
            raise UnavailableError(f"Home Assistant refused {command}: {cause}")
        return inbox, answer["result"]


@asynccontextmanager
async def open_session(url: str, token: str | None) -> AsyncIterator[Session]:
    """Signed in to a Home Assistant that has finished starting. Before that, it lacks entities."""
    from websockets.asyncio.client import connect
    from websockets.exceptions import ConnectionClosed, InvalidMessage, InvalidStatus, WebSocketException

    if token is None:
        raise UnauthorizedError("Backups leave the token out. Connect to Home Assistant again, with a token.")

    class ConnectHereOnly(connect):
        def process_redirect(self, exc: Exception) -> Exception:
            return exc  # the token goes to the URL that it was given for, and no other

    address = f"ws{url.removeprefix('http')}{_PATH}"
    try:
        async with ConnectHereOnly(
            address,
            proxy=None,
            compression=None,
            max_size=MAX_MESSAGE_BYTES,
            open_timeout=_CONNECT_SECONDS,
            close_timeout=1,
            logger=_library_log,
        ) as socket:
            await _sign_in(socket, url, token)
            session = Session(socket)
            delivery = asyncio.create_task(session.deliver())
            try:
                if (await session.call("get_config"))["state"] != "RUNNING":
                    raise UnavailableError("Home Assistant is starting or stopping.")
                yield session
            finally:
                delivery.cancel()
                await asyncio.gather(delivery, return_exceptions=True)
    except ConnectionClosed as error:
        raise UnavailableError("Home Assistant closed the connection.") from error
    except InvalidStatus as error:
        raise UnavailableError(_why_refused(url, error.response)) from error
    except (InvalidMessage, ConnectionResetError) as error:
        remedy = "If it uses HTTPS, start the address with https://." if url.startswith("http:") else "Check the port."
        raise UnavailableError(f"{url} closed the connection without an answer. {remedy}") from error
    except (OSError, WebSocketException, UnicodeError) as error:
        ports = " New installations use port 80, and older ones 8123." * isinstance(error, ConnectionRefusedError)
        raise UnavailableError(f"Cannot reach Home Assistant at {url}: {why_unreachable(error)}{ports}") from error


def _why_refused(url: str, response: "Response") -> str:
    status = response.status_code
    if 300 <= status < 400 and (locations := response.headers.get_all("Location")):
        target = urljoin(url, locations[0].partition("?")[0]).removesuffix(_PATH)[:200]
        return (
            f"{url} redirects to {target}. If that is your Home Assistant, give that address. If it is a page for "
            "signing in, give an address that passes it by."
        )
    if status in (502, 503, 504):
        return f"The proxy at {url} cannot reach Home Assistant. It may still be starting."
    if status == 400 and url.startswith("http:"):
        return (
            f"{url} answered 400. If it uses HTTPS, start the address with https://. Behind a proxy, Home Assistant "
            "must list that among its trusted proxies, and the proxy must pass WebSockets."
        )
    return (
        f"{url} answered {status}, not as Home Assistant does. Give the address that it has in a browser, without a "
        "page's path. A proxy in between must pass WebSockets."
    )


async def _sign_in(socket: "ClientConnection", url: str, token: str | None) -> None:
    async with asyncio.timeout(_CONNECT_SECONDS):
        if b"auth_required" not in await socket.recv(decode=False):
            raise UnavailableError(f"What answers at {url} is not Home Assistant.")
        await socket.send(orjson.dumps({"type": "auth", "access_token": token}).decode())
        if b"auth_ok" not in await socket.recv(decode=False):
            raise UnauthorizedError(
                "Home Assistant refused the token. Make a long-lived access token under your profile's Security tab."
            )
