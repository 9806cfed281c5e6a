"""The URLs of hubs, brokers and this service, as users type them."""

import re
import socket
import ssl
from urllib.parse import quote, urlsplit

from occupancy.errors import InvalidInputError


def base_url(text: str, schemes: tuple[str, ...], example: str) -> str:
    """With its scheme, the first by default, and no final slash. The error never repeats it: it may hold a password."""
    text = text.strip()
    try:
        parts = urlsplit(text if "://" in text else f"{schemes[0]}://{text}")
        if "@" in text:
            raise InvalidInputError("Leave the user name and password out of the URL.")
        if parts.scheme in schemes and parts.port != 0 and re.fullmatch(r"[\w.:-]+", parts.hostname or ""):
            return f"{parts.scheme}://{parts.netloc.lower()}{quote(parts.path.rstrip('/'), safe='/%')}"
    except ValueError:
        pass
    raise InvalidInputError(f"The URL must look like {example}.")


def why_unreachable(error: BaseException) -> str:
    """The cause and the remedy, as sentences that go on from a colon."""
    match error:
        case socket.gaierror():
            return "that name is unknown here. Try its IP address, as a container cannot look up .local names."
        case ConnectionRefusedError():
            return "nothing listens there. Check the port, and that it is running."
        case TimeoutError():
            return "it does not answer. Check the address, and that no firewall stands in between."
        case ssl.SSLCertVerificationError():
            return f"its certificate is not trusted ({error.verify_message}). SSL_CERT_FILE can name your authority's."
        case ssl.SSLError():
            return "it does not speak TLS on that port. Check the URL's scheme."
    return f"{str(error).rstrip('.')}."


def web_url(text: str, example: str) -> str:
    return base_url(text, ("http", "https"), example)


def broker_url(text: str) -> str:
    return base_url(text, ("mqtt", "mqtts"), "mqtt://homeassistant.local:1883")


def home_assistant_urls(text: str) -> list[str]:
    """What an address may stand for, the likeliest first. Only what it leaves out is guessed."""
    url = web_url(text, "http://homeassistant.local")
    if "://" in text:
        return [url]
    parts = urlsplit(url)
    hosts = [parts.netloc] if parts.port else [parts.netloc, f"{parts.netloc}:8123"]
    return [f"{scheme}://{host}{parts.path}" for scheme in ("http", "https") for host in hosts]
