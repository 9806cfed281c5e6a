"""Connect to a broker, and choose its topics."""

import asyncio
import re
import secrets
from typing import Annotated, Self

from pydantic import BaseModel, Field, SecretStr, model_validator

from occupancy.errors import InvalidInputError
from occupancy.hubs.addresses import broker_url, web_url
from occupancy.hubs.configured import configured_links, refuse_if_configured
from occupancy.hubs.mqtt import DEFAULT_TOPICS
from occupancy.hubs.mqtt.broker import open_client
from occupancy.hubs.mqtt.messages import Format
from occupancy.readings.names import space_name
from occupancy.spaces.fields import View
from occupancy.spaces.linking.links import load_links, store_link
from occupancy.spaces.linking.topics import follow_topics
from occupancy.spaces.service import Service
from occupancy.store.links import Hub, Link

MAX_TOPICS = 1000

_Prefix = Annotated[str, Field(pattern=r"^[\w-]+(/[\w-]+)*$", max_length=100)]
_FILTER = re.compile(r"((\+|[^+#/]*)/)*(#|\+|[^+#/]*)")


class Broker(BaseModel, extra="forbid"):
    url: str = Field(max_length=2000, examples=["mqtt://homeassistant.local:1883"], description="`mqtts://` for TLS.")
    username: str | None = Field(None, max_length=1000)
    password: SecretStr | None = Field(None, max_length=4000)
    base_topic: _Prefix = Field(
        DEFAULT_TOPICS["base_topic"], description="Two services on one broker need different ones."
    )
    discovery_prefix: _Prefix = DEFAULT_TOPICS["discovery_prefix"]
    dashboard_url: str | None = Field(
        None, max_length=2000, description="For its devices to link to. Default: as you did."
    )


class Topic(BaseModel, extra="forbid"):
    topic: str = Field(min_length=1, max_length=1000, examples=["zigbee2mqtt/Kitchen motion"])
    space: str = Field(examples=["kitchen"])
    format: Format | None = Field(None, description="Default: zigbee2mqtt for topics under that name, else plain.")
    sensor: str | None = Field(None, min_length=1, max_length=200, description="A name in place of the topic's.")

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if not self.topic.isprintable() or not _FILTER.fullmatch(self.topic):
            raise ValueError("a topic is printable text, where + fills a whole level and # the last one")
        if self.sensor and ("+" in self.topic or "#" in self.topic or self.format == "statestream"):
            raise ValueError("sensor names one device, so it cannot go with a wildcard or with statestream")
        self.format = self.format or ("zigbee2mqtt" if self.topic.startswith("zigbee2mqtt/") else "plain")
        return self


class Topics(BaseModel, extra="forbid"):
    topics: list[Topic] = Field(max_length=MAX_TOPICS)


class MqttStatus(View):
    connected: bool = False
    url: str | None = Field(None, description="Null when there is no link.")
    error: str | None = None
    username: str | None = None
    base_topic: str | None = None
    discovery_prefix: str | None = None
    dashboard_url: str | None = None
    from_settings: bool = Field(False, description="Whether the service was given this link when it started.")
    topics: list[Topic] = Field(default_factory=list)


def status(service: Service) -> MqttStatus:
    link, feeds = load_links(service).get(Hub.MQTT, (None, []))
    if link is None:
        return MqttStatus()
    return MqttStatus(
        connected=link.connected,
        url=link.url,
        error=link.error,
        from_settings=Hub.MQTT in configured_links(service.settings),
        topics=[Topic(topic=feed.source, space=feed.space, **feed.options) for feed in feeds],
        **link.options,
    )


async def connect(service: Service, given: Broker, asked_at: str) -> None:
    """Nothing is stored unless the broker lets us in. Topics that were chosen before stay chosen.

    asked_at: the address at which the caller reached this service.
    """
    refuse_if_configured(service, Hub.MQTT)
    password = given.password.get_secret_value() if given.password else None
    if password and not given.username:
        raise InvalidInputError("A password needs a username.")
    dashboard = {"dashboard_url": web_url(given.dashboard_url or asked_at, "http://occupancy.local:8000")}
    link = Link(Hub.MQTT, broker_url(given.url), password, given.model_dump(exclude={"url", "password"}) | dashboard)
    async with open_client(link, f"check-{secrets.token_hex(3)}"):
        pass
    await asyncio.to_thread(store_link, service, link)


def choose_topics(service: Service, given: Topics) -> None:
    """Replaces the whole choice, and creates the spaces that it names."""
    chosen = {(space_name(t.space), t.topic): t.model_dump(include={"format", "sensor"}) for t in given.topics}
    follow_topics(service, chosen)
