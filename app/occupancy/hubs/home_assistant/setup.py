"""Connect to Home Assistant, and choose its areas."""

import asyncio
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Literal

from pydantic import BaseModel, Field, SecretStr

from occupancy.errors import InvalidInputError, UnauthorizedError, UnavailableError
from occupancy.hubs.addresses import home_assistant_urls
from occupancy.hubs.configured import configured_links, current_links, refuse_if_configured
from occupancy.hubs.entities import OCCUPIED
from occupancy.hubs.home_assistant.areas import Area, House, read_house
from occupancy.hubs.home_assistant.choice import Choice, chosen_layout
from occupancy.hubs.home_assistant.session import Session, open_session
from occupancy.spaces.fields import View
from occupancy.spaces.linking.identities import load_identities
from occupancy.spaces.linking.links import link_to, load_links, store_link
from occupancy.spaces.linking.places import FLOOR, HOME, follow_places, is_area
from occupancy.spaces.service import Service
from occupancy.store.links import Feed, Hub, Link

_HUB = Hub.HOME_ASSISTANT


class Credentials(BaseModel, extra="forbid"):
    url: str = Field(max_length=2000, examples=["http://homeassistant.local"])
    token: SecretStr = Field(min_length=1, max_length=4000, description="A long-lived access token.")


class FollowedArea(View):
    id: str
    space: str
    entities: int = Field(description="How many are followed.")
    ready: bool = Field(description="Whether its history has been read.")
    job: str | None = Field(description="The training that this started.")
    published_as: str | None = Field(description="The id of its occupancy entity. Null while nothing publishes it.")


class HomeAssistantStatus(View):
    connected: bool
    url: str | None = Field(description="Null when there is no link.")
    error: str | None
    from_settings: bool = Field(description="Whether the service was given this link when it started.")
    publishes_through: Literal["integration", "mqtt"] | None = Field(description="Null: there are no entities.")
    follows_new_areas: bool
    home: FollowedArea | None
    floors: list[FollowedArea]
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
    floor: str | None
    selected: bool
    entities: list[EntityView]


class Areas(View):
    home: AreaView = Field(description="With the people, trackers and vacuums.")
    areas: list[AreaView]


def status(service: Service) -> HomeAssistantStatus:
    links = load_links(service)
    link, feeds = links.get(_HUB, (None, []))
    through = next((hub.value for hub in (Hub.INTEGRATION, Hub.MQTT) if hub in links), None)
    identities = load_identities(service) if through and feeds else {}
    followed = [
        FollowedArea(
            id=feed.source,
            space=feed.space,
            entities=len(feed.synced),
            ready=feed.ready,
            job=feed.job,
            published_as=OCCUPIED.entity_id(identities[feed.space].slug) if feed.space in identities else None,
        )
        for feed in feeds
    ]
    return HomeAssistantStatus(
        connected=bool(link and link.connected),
        url=link.url if link else None,
        error=link.error if link else None,
        from_settings=_HUB in configured_links(service.settings),
        publishes_through=through,
        follows_new_areas=bool(link and link.options.get("follows_new")),
        home=next((place for place in followed if place.id == HOME), None),
        floors=[place for place in followed if place.id.startswith(FLOOR)],
        areas=[place for place in followed if is_area(place.id)],
    )


async def connect(service: Service, given: Credentials) -> None:
    """Nothing is stored unless Home Assistant accepts the token. Areas that were chosen before stay chosen."""
    refuse_if_configured(service, _HUB)
    failures = []
    for url in home_assistant_urls(given.url):
        link = Link(_HUB, url, given.token.get_secret_value().strip(), {})
        try:
            async with _visit(link):
                pass
        except UnavailableError as error:
            failures.append(error)
            if isinstance(error.__cause__, TimeoutError):
                break  # the others would each take as long
        else:
            return await asyncio.to_thread(store_link, service, link)
    raise min(failures, key=_nearness)


async def list_areas(service: Service) -> Areas:
    _, feeds, house = await _look(service)
    views = {source: _view(house, place, feeds.get(source)) for source, place in house.places.items()}
    return Areas(home=views[HOME], areas=[views[source] for source in house.areas])


async def choose_areas(service: Service, choice: Choice) -> None:
    """Each area gets a space of its name, and one that is left off keeps its space. Choices of entities add up."""
    link, feeds, house = await _look(service)
    follows_new = choice.areas == "all" or _HUB in configured_links(service.settings)
    layout = chosen_layout(house, link, feeds, choice, follows_new)
    await asyncio.to_thread(follow_places, service, layout.places, house.timezone, layout.link_options)


def _nearness(failure: UnavailableError) -> int:
    """Of several guesses at an address, the one that got furthest has the error that helps."""
    if isinstance(failure.__cause__, ssl.SSLCertVerificationError):
        return 0
    return 2 if isinstance(failure.__cause__, OSError) else 1


@asynccontextmanager
async def _visit(link: Link) -> AsyncIterator[Session]:
    try:
        async with open_session(link.url, link.secret) as session:
            yield session
    except UnauthorizedError as error:
        raise InvalidInputError(str(error)) from error  # a 401 would blame the caller's own key


async def _look(service: Service) -> tuple[Link, dict[str, Feed], House]:
    link, feeds = link_to(_HUB, await asyncio.to_thread(current_links, service))
    async with _visit(link) as session:
        return link, {feed.source: feed for feed in feeds}, await read_house(session)


def _view(house: House, area: Area, feed: Feed | None) -> AreaView:
    entities = [
        EntityView(entity_id=e.entity_id, name=e.name, kind=e.kind, unit=e.unit, included=not why, reason=why)
        for e in area.entities
        for why in [e.reason_left_out(feed)]
    ]
    floor = house.places[area.parent].name if area.parent and area.parent != HOME else None
    return AreaView(id=area.id, name=area.name, floor=floor, selected=feed is not None, entities=entities)
