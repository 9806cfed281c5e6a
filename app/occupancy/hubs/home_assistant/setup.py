"""Connect to Home Assistant, and choose its areas."""

import asyncio
import itertools
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Literal

from pydantic import BaseModel, Field, SecretStr

from occupancy.errors import InvalidInputError, UnauthorizedError
from occupancy.hubs.addresses import web_url
from occupancy.hubs.home_assistant.areas import Area, read_areas
from occupancy.hubs.home_assistant.choice import Choice, Options, chosen_areas
from occupancy.hubs.home_assistant.session import Session, open_session
from occupancy.hubs.names import Entities
from occupancy.spaces.fields import View, space_name, timezone_name
from occupancy.spaces.service import Service
from occupancy.store import links
from occupancy.store.entity_names import load_entity_names
from occupancy.store.links import Feed, Hub, Link
from occupancy.store.spaces import lock_space, update_space

_HUB = Hub.HOME_ASSISTANT


class Credentials(BaseModel, extra="forbid"):
    url: str = Field(max_length=2000, examples=["http://homeassistant.local:8123"])
    token: SecretStr = Field(min_length=1, max_length=4000, description="A long-lived access token.")


class FollowedArea(View):
    id: str
    space: str
    entities: int = Field(description="How many are followed.")
    ready: bool = Field(description="Whether its history has been read.")
    job: str | None = Field(description="The training that this started.")
    published_as: str | None = Field(description="The id of its occupancy entity.")


class HomeAssistantStatus(View):
    connected: bool
    url: str | None = Field(description="Null when there is no link.")
    error: str | None
    publishes_through: Literal["mqtt", "api"] | None
    areas: list[FollowedArea]


class EntityView(View):
    entity_id: str
    name: str
    kind: str
    unit: str | None
    included: bool
    reason: str | None = Field(description="Why it is left out.")


class AreaView(View):
    id: str
    name: str
    selected: bool
    entities: list[EntityView]


def status(service: Service) -> HomeAssistantStatus:
    with service.database.read() as connection:
        stored, feeds = links.list_links(connection), links.list_feeds(connection, _HUB)
        ids = {space: Entities(space, slug).occupancy_id for space, slug in load_entity_names(connection).items()}
    link = stored.get(_HUB)
    return HomeAssistantStatus(
        connected=bool(link and link.connected),
        url=link.url if link else None,
        error=link.error if link else None,
        publishes_through="mqtt" if Hub.MQTT in stored else "api" if link else None,
        areas=[
            FollowedArea(
                id=feed.source,
                space=feed.space,
                entities=len(feed.synced),
                ready=feed.ready,
                job=feed.job,
                published_as=ids.get(feed.space),
            )
            for feed in feeds
        ],
    )


async def connect(service: Service, given: Credentials) -> None:
    """Nothing is stored unless Home Assistant accepts the token. Areas that were chosen before stay chosen."""
    url = web_url(given.url, "http://homeassistant.local:8123")
    link = Link(_HUB, url, given.token.get_secret_value().strip(), {})
    async with _visit(link):
        pass

    def save() -> None:
        with service.database.write() as connection:
            links.save_link(connection, link)

    await asyncio.to_thread(save)


async def list_areas(service: Service) -> list[AreaView]:
    link, feeds = await asyncio.to_thread(_load, service)
    async with _visit(link) as session:
        areas = await read_areas(session)
    return [
        AreaView(
            id=area.id,
            name=area.name,
            selected=area.id in feeds,
            entities=[
                EntityView(
                    entity_id=e.entity_id,
                    name=e.name,
                    kind=e.kind,
                    unit=e.unit,
                    included=not why,
                    reason=why,
                )
                for e in area.entities
                for why in [e.reason_left_out(feeds.get(area.id))]
            ],
        )
        for area in areas.values()
    ]


async def choose_areas(service: Service, choice: Choice) -> None:
    """Each area gets a space of its name, and one that is left off keeps its space. Choices of entities add up."""
    link, feeds = await asyncio.to_thread(_load, service)
    async with _visit(link) as session:
        areas, config = await read_areas(session), await session.call("get_config")
    chosen = chosen_areas(areas, feeds, choice)
    await asyncio.to_thread(_save_choice, service, chosen, timezone_name(config["time_zone"]))


@asynccontextmanager
async def _visit(link: Link) -> AsyncIterator[Session]:
    try:
        async with open_session(link.url, link.secret) as session:
            yield session
    except UnauthorizedError as error:
        raise InvalidInputError(str(error)) from error  # a 401 would blame the caller's own key


def _load(service: Service) -> tuple[Link, dict[str, Feed]]:
    with service.database.read() as connection:
        return links.get_link(connection, _HUB), {feed.source: feed for feed in links.list_feeds(connection, _HUB)}


def _save_choice(service: Service, chosen: list[tuple[Area, Options]], timezone: str) -> None:
    with service.database.write() as connection:
        links.get_link(connection, _HUB, lock=True)
        feeds = {feed.source: feed for feed in links.list_feeds(connection, _HUB, lock=True)}
        taken = {feeds[area.id].space for area, _ in chosen if area.id in feeds}
        for area, options in chosen:
            if (feed := feeds.pop(area.id, None)) is None:
                space = lock_space(connection, _free_name(area.name, taken), create=True)
                taken.add(space.name)
                update_space(connection, space.id, timezone=space.timezone or timezone)
                links.add_feed(connection, _HUB, space.id, area.id, options)
            elif options != feed.options:
                links.update_feed(connection, feed.id, options=options, ready=False)
        for feed in feeds.values():
            links.delete_feed(connection, feed.id)


def _free_name(area: str, taken: set[str]) -> str:
    """A space keeps its name when its area is renamed, so another area may come to have that name."""
    names = (space_name(area if number == 1 else f"{area} {number}") for number in itertools.count(1))
    return next(name for name in names if name not in taken)
