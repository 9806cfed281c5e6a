"""Set up the links to Home Assistant and to an MQTT broker. No answer holds a token or a password."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request
from fastapi.concurrency import run_in_threadpool

from occupancy.access.roles import Role
from occupancy.api.dependencies import TheService, needs
from occupancy.hubs.configured import refuse_if_configured
from occupancy.hubs.home_assistant import setup as home_assistant
from occupancy.hubs.home_assistant.choice import Choice
from occupancy.hubs.home_assistant.setup import Areas, Credentials, HomeAssistantStatus
from occupancy.hubs.linker import Linker
from occupancy.hubs.mqtt import setup as mqtt
from occupancy.hubs.mqtt.setup import Broker, MqttStatus, Topics
from occupancy.spaces.linking.identities import note_integration
from occupancy.spaces.linking.links import forget_link
from occupancy.store.links import Hub

router = APIRouter(prefix="/hubs", tags=["Hubs"])
_ADMIN = [needs(Role.ADMIN)]


async def _linker_of(request: Request) -> Linker:
    linker: Linker = request.scope["state"]["linker"]
    return linker


TheLinker = Annotated[Linker, Depends(_linker_of)]


@router.get("/home-assistant")
def home_assistant_status(service: TheService) -> HomeAssistantStatus:
    return home_assistant.status(service)


@router.put("/home-assistant", dependencies=_ADMIN)
async def connect_home_assistant(service: TheService, linker: TheLinker, given: Credentials) -> HomeAssistantStatus:
    """Check the URL and the token, and keep them."""
    await home_assistant.connect(service, given)
    linker.wake()
    return await run_in_threadpool(home_assistant.status, service)


@router.get("/home-assistant/areas", dependencies=_ADMIN)
async def list_areas(service: TheService) -> Areas:
    """Home Assistant's areas as they are now, with the entities that would be followed, and why others would not."""
    return await home_assistant.list_areas(service)


@router.put("/home-assistant/areas", dependencies=_ADMIN)
async def choose_areas(service: TheService, linker: TheLinker, choice: Choice) -> HomeAssistantStatus:
    """Replace the choice of areas. Each becomes a space: its history is read, trained on, and followed from then on."""
    await home_assistant.choose_areas(service, choice)
    linker.wake()
    return await run_in_threadpool(home_assistant.status, service)


@router.get("/mqtt")
def mqtt_status(service: TheService) -> MqttStatus:
    return mqtt.status(service)


@router.put("/mqtt", dependencies=_ADMIN)
async def connect_mqtt(service: TheService, linker: TheLinker, given: Broker, request: Request) -> MqttStatus:
    """Check the broker, and keep it. Every space is then published there, with Home Assistant's discovery."""
    await mqtt.connect(service, given, str(request.base_url))
    linker.wake()
    return await run_in_threadpool(mqtt.status, service)


@router.put("/mqtt/topics", dependencies=_ADMIN)
async def choose_topics(service: TheService, linker: TheLinker, given: Topics) -> MqttStatus:
    """Replace the topics whose messages are stored as readings."""
    await run_in_threadpool(mqtt.choose_topics, service, given)
    linker.wake()
    return await run_in_threadpool(mqtt.status, service)


@router.put("/integration", status_code=204, dependencies=[needs(Role.HUB)])
async def connect_integration(service: TheService, linker: TheLinker) -> None:
    """Home Assistant's integration provides the entities from now on, so MQTT discovery does not."""
    await run_in_threadpool(note_integration, service)
    linker.wake()


@router.delete("/{hub}", status_code=204)
async def disconnect(service: TheService, linker: TheLinker, hub: Hub, request: Request) -> None:
    """Forget the link and its secret, and remove the entities that it published. Spaces and readings stay."""
    request.scope["role"].require(Role.HUB if hub is Hub.INTEGRATION else Role.ADMIN)
    refuse_if_configured(service, hub)
    await run_in_threadpool(forget_link, service, hub)
    linker.wake()
