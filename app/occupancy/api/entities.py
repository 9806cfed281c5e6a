"""Each space's entities, for a hub's own integration to show and to steer."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from importlib.metadata import version

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from occupancy.access.roles import Role
from occupancy.api.dependencies import SPACE_PATH, PathSpace, TheService, needs
from occupancy.api.event_stream import Events, EventStream, stream_events
from occupancy.hubs.commands import carry_out
from occupancy.hubs.devices import Device, Update, watch_devices
from occupancy.hubs.entities import DESCRIPTIONS, Description
from occupancy.spaces.fields import View
from occupancy.spaces.linking.identities import service_id

router = APIRouter(tags=["Hubs"])

_LEVELS = ("home", "floor", "room")


class Entities(View):
    service_id: str = Field(description="It lasts over restarts, and over backups once the integration is set up.")
    version: str
    descriptions: list[Description]
    devices: list[Device] = Field(description="One for each space. Homes come first, then floors.")


class Command(BaseModel, extra="forbid"):
    value: float | str | None = Field(None, description="A button takes none.")


@router.get("/entities")
async def list_entities(service: TheService, request: Request) -> Entities:
    """What entities a space has, and their present states."""
    identity = await run_in_threadpool(service_id, service)
    devices: dict[str, Device | None] = {}
    async with aclosing(_updates(request)) as updates:
        async for update in updates:
            devices |= update.devices
            if update.has_all:
                break
    return Entities(
        service_id=identity,
        version=version("occupancy-service"),
        descriptions=list(DESCRIPTIONS),
        devices=sorted(filter(None, devices.values()), key=lambda device: _LEVELS.index(device.level)),
    )


@router.get("/entities/events", response_class=EventStream)
async def entity_events(request: Request) -> Response:
    """A `device` event for each space, then `ready`, then `device` at each change and `removed` at a deletion."""
    return stream_events(request, _events(request))


@router.put(SPACE_PATH + "/entities/{key}", status_code=204, dependencies=[needs(Role.HUB)])
def command_entity(service: TheService, space: PathSpace, key: str, command: Command | None = None) -> None:
    """Press a button, or set a control."""
    carry_out(service, space, key, command.value if command else None)


async def _updates(request: Request) -> AsyncGenerator[Update]:
    state = request.scope["state"]
    await state["linker"].has_started.wait()
    async with aclosing(watch_devices(state["service"], state["changes"])) as updates:
        async for update in updates:
            yield update


async def _events(request: Request) -> AsyncGenerator[Events]:
    had_all = False
    async with aclosing(_updates(request)) as updates:
        async for devices, has_all in updates:
            events = [
                ("device", it.model_dump()) if it else ("removed", {"space": name}) for name, it in devices.items()
            ]
            yield events + [("ready", {})] * (has_all and not had_all)
            had_all = has_all
