"""Let Home Assistant find the service on the local network, by mDNS."""

import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from ipaddress import IPv4Address, ip_address

import ifaddr

from occupancy.spaces.linking.identities import service_id
from occupancy.spaces.service import Service

SERVICE_TYPE = "_occupancy._tcp.local."
_GOODBYE_SECONDS = 3

log = logging.getLogger(__name__)


@contextmanager
def advertised(service: Service, listener: socket.socket) -> Iterator[None]:
    """Does nothing while only this machine can reach `listener`."""
    host, port = listener.getsockname()[:2]
    if not (service.settings.advertise and (addresses := outward_addresses(host))):
        yield
        return
    stop = threading.Event()
    arguments = (service_id(service), addresses, port, stop)
    thread = threading.Thread(target=_advertise, args=arguments, name="advertisement", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(_GOODBYE_SECONDS)


def outward_addresses(host: str) -> list[str]:
    """The IPv4 addresses at which other machines reach a socket that is bound to `host`."""
    bound = ip_address(host)
    if not isinstance(bound, IPv4Address):
        return []
    addresses = [bound]
    if bound.is_unspecified:
        addresses = [IPv4Address(ip.ip) for adapter in ifaddr.get_adapters() for ip in adapter.ips if ip.is_IPv4]
    return [str(address) for address in addresses if not (address.is_loopback or address.is_link_local)]


def _advertise(identity: str, addresses: list[str], port: int, stop: threading.Event) -> None:
    import zeroconf  # a service on loopback need not load it

    name = f"occupancy-{identity[:8]}"
    record = zeroconf.ServiceInfo(
        SERVICE_TYPE,
        f"{name}.{SERVICE_TYPE}",
        port,
        properties={"id": identity},
        server=f"{name}.local.",
        parsed_addresses=addresses,
    )
    try:
        with closing(zeroconf.Zeroconf(interfaces=addresses, ip_version=zeroconf.IPVersion.V4Only)) as responder:
            responder.register_service(record, allow_name_change=True)  # processes on one database share the id
            stop.wait()
    except (OSError, zeroconf.Error) as error:
        log.warning("Cannot advertise the service on the network, so give Home Assistant its address: %r", error)
