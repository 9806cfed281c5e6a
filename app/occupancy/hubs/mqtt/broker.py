"""Connect to a broker."""

import logging
import socket
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from occupancy.errors import InvalidInputError, UnavailableError
from occupancy.hubs.addresses import why_unreachable
from occupancy.store.links import Link

if TYPE_CHECKING:
    import aiomqtt

_KEEPALIVE_SECONDS = 20  # the broker sends our last will after one and a half of these

# The library calls a lost connection an error. The link reports that itself, with the remedy.
_library_log = logging.getLogger("aiomqtt.broker")
_library_log.setLevel(logging.CRITICAL)


@asynccontextmanager
async def open_client(link: Link, role: str, offline_topic: str | None = None) -> AsyncIterator["aiomqtt.Client"]:
    """The session is clean: messages have no time, so any that the broker had queued would pass for new ones."""
    import aiomqtt
    from aiomqtt.exceptions import MqttConnectError

    address = urlsplit(link.url)
    secure = address.scheme == "mqtts"
    connected = False
    try:
        async with aiomqtt.Client(
            address.hostname or "",
            address.port or (8883 if secure else 1883),
            username=link.options["username"],
            password=link.secret,
            # With a fixed id, the broker ends a dead predecessor now, and does not send its will after our "online".
            identifier=f"{link.options['base_topic']}-{role}",
            will=aiomqtt.Will(offline_topic, "offline", qos=1, retain=True) if offline_topic else None,
            logger=_library_log,
            keepalive=_KEEPALIVE_SECONDS,
            tls_context=ssl.create_default_context() if secure else None,
            socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
        ) as client:
            connected = True
            yield client
    except (aiomqtt.MqttError, UnicodeError) as error:
        if isinstance(error, MqttConnectError) and error.rc in ("Not authorized", "Bad user name or password"):
            raise InvalidInputError(_refusal(link)) from error
        if connected:
            raise UnavailableError(f"The connection to the broker at {link.url} was lost.") from error
        cause = error.__context__ if isinstance(error.__context__, OSError) else error
        raise UnavailableError(f"Cannot reach the broker at {link.url}: {why_unreachable(cause)}") from error


def _refusal(link: Link) -> str:
    if link.secret:
        return "The broker refused the user name or password."
    return "The broker wants a user name and a password. Connect again with both."
