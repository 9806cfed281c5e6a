"""Links that the settings give. Their secrets stay in memory."""

from dataclasses import replace
from typing import Any

from occupancy.errors import ConflictError, InvalidInputError
from occupancy.hubs.addresses import broker_url, web_url
from occupancy.hubs.mqtt import DEFAULT_TOPICS
from occupancy.settings import Settings
from occupancy.spaces.linking.links import Linked, load_links, store_link
from occupancy.spaces.service import Service
from occupancy.store.links import Hub, Link

_FIRST_OPTIONS: dict[Hub, dict[str, Any]] = {Hub.HOME_ASSISTANT: {"makes_home": True}, Hub.MQTT: DEFAULT_TOPICS}


def configured_links(settings: Settings) -> dict[Hub, Link]:
    links = {}
    if settings.home_assistant_url:
        if settings.home_assistant_token is None:
            raise InvalidInputError("OCCUPANCY_HOME_ASSISTANT_URL needs OCCUPANCY_HOME_ASSISTANT_TOKEN too.")
        url = web_url(settings.home_assistant_url, "http://homeassistant.local")
        token = settings.home_assistant_token.get_secret_value()
        links[Hub.HOME_ASSISTANT] = Link(Hub.HOME_ASSISTANT, url, token, {"follows_new": True})
    if settings.mqtt_url:
        password = settings.mqtt_password.get_secret_value() if settings.mqtt_password else None
        links[Hub.MQTT] = Link(Hub.MQTT, broker_url(settings.mqtt_url), password, {"username": settings.mqtt_username})
    return links


def store_configured_links(service: Service) -> None:
    """The areas and topics that were chosen on an earlier run stay chosen."""
    for hub, link in configured_links(service.settings).items():
        store_link(service, replace(link, secret=None), _FIRST_OPTIONS[hub], is_checked=False)


def current_links(service: Service) -> dict[str, Linked]:
    """By hub. A secret goes only with its own address, so that a restored backup cannot send it elsewhere."""
    links = load_links(service)
    for hub, given in configured_links(service.settings).items():
        if stored := links.get(hub):
            links[hub] = Linked(replace(stored.link, url=given.url, secret=given.secret), stored.feeds)
    return links


def refuse_if_configured(service: Service, hub: Hub) -> None:
    if hub in configured_links(service.settings):
        raise ConflictError("This link was given to the service when it started, and can only be changed there.")
