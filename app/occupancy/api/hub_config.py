"""Configuration to paste into a hub."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request
from fastapi.responses import PlainTextResponse

from occupancy.api.dependencies import SPACE_PATH, PathSpace, TheService
from occupancy.hubs.addresses import web_url
from occupancy.hubs.config_templates import home_assistant, node_red, openhab
from occupancy.hubs.config_templates.subject import load_subject

router = APIRouter(tags=["Hubs"])

_RENDERERS = {"home-assistant": home_assistant.render, "openhab": openhab.render, "node-red": node_red.render}


@router.get(SPACE_PATH + "/hub-config/{hub}", response_class=PlainTextResponse)
def hub_config(
    service: TheService,
    space: PathSpace,
    hub: Literal["home-assistant", "openhab", "node-red"],
    request: Request,
    url: Annotated[str | None, Query(description="Where the hub reaches this service. Default: as you did.")] = None,
) -> str:
    """With the space's own sensors, and a placeholder for the key."""
    service_url = web_url(url or str(request.base_url), "http://occupancy.local:8000")
    return _RENDERERS[hub](load_subject(service, space, service_url))
