"""Gives the tests' Core what Home Assistant OS and a network would: it runs inside Core.

That is Core's own ends of ingress and of the Supervisor's discovery, a page with a frame, and ways to deliver an mDNS
record or another app's announcement.
"""

import os
from ipaddress import ip_address

from aiohttp import web
from homeassistant.components.hassio.discovery import async_setup_discovery_view
from homeassistant.components.hassio.ingress import async_setup_ingress_view
from homeassistant.components.http import HomeAssistantView
from homeassistant.core import SupportsResponse
from homeassistant.helpers.service_info.hassio import HassioServiceInfo
from homeassistant.helpers.service_info.zeroconf import ZeroconfServiceInfo

from custom_components.occupancy_service import client

_PANEL = '<!doctype html><link rel="icon" href="data:,"><iframe src="/api/hassio_ingress/t0ken/" width=1200 height=850>'


class Panel(HomeAssistantView):
    url, name, requires_auth = "/panel", "panel", False

    async def get(self, _):
        return web.Response(text=_PANEL, content_type="text/html")


async def async_setup(hass, config):
    os.environ |= {"SUPERVISOR": config["rigging"]["supervisor"], "SUPERVISOR_TOKEN": "core"}
    os.environ.pop("SUPERVISOR_SOCKET", None)
    async_setup_discovery_view(hass)
    async_setup_ingress_view(hass)
    hass.http.register_view(Panel)

    async def discover(source, found):
        result = await hass.config_entries.flow.async_init("occupancy_service", context={"source": source}, data=found)
        return {name: result.get(name) for name in ("flow_id", "step_id", "reason", "description_placeholders")}

    async def announce(call):
        return await discover("hassio", HassioServiceInfo(dict(call.data), "Another app", "local_another", "0" * 32))

    async def advertise(call):
        addresses = [ip_address(address) for address in call.data["addresses"]]
        kind = "_occupancy._tcp.local."
        record = ZeroconfServiceInfo(
            addresses[0], addresses, call.data["port"], "occupancy.local.", kind, f"a.{kind}", call.data["properties"]
        )
        return await discover("zeroconf", record)

    async def bear_silence(call):
        before, client.SILENCE_SECONDS = client.SILENCE_SECONDS, call.data["seconds"]
        return {"seconds": before}

    for action in (announce, advertise, bear_silence):
        hass.services.async_register("rigging", action.__name__, action, supports_response=SupportsResponse.ONLY)
    return True
