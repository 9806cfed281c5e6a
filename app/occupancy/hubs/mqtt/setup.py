"""Connect to a broker, and choose its topics."""

import asyncio
import re
import secrets
from typing import Annotated, Self

from pydantic import BaseModel, Field, SecretStr, model_validator

from occupancy.errors import InvalidInputError
from occupancy.hubs.addresses import base_url
from occupancy.hubs.mqtt.broker import open_client
from occupancy.hubs.mqtt.messages import Format
from occupancy.spaces.fields import View, space_name
from occupancy.spaces.service import Service
from occupancy.store import links
from occupancy.store.links import Hub, Link
from occupancy.store.spaces import lock_space

MAX_TOPICS = 1000

_Prefix = Annotated[str, Field(pattern=r"^[\w-]+(/[\w-]+)*$", max_length=100)]
_FILTER = re.compile(r"((\+|[^+#/]*)/)*(#|\+|[^+#/]*)")


class Broker(BaseModel, extra="forbid"):
    url: str = Field(max_length=2000, examples=["mqtt://homeassistant.local:1883"], description="`mqtts://` for TLS.")
    username: str | None = Field(None, max_length=1000)
    password: SecretStr | None = Field(None, max_length=4000)
    base_topic: _Prefix = Field("occupancy", description="Two services on one broker need different ones.")
    discovery_prefix: _Prefix = "homeassistant"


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
    topics: list[Topic] = Field(default_factory=list)


def status(service: Service) -> MqttStatus:
    with service.database.read() as connection:
        link, feeds = links.list_links(connection).get(Hub.MQTT), links.list_feeds(connection, Hub.MQTT)
    if link is None:
        return MqttStatus()
    topics = [Topic(topic=feed.source, space=feed.space, **feed.options) for feed in feeds]
    return MqttStatus(connected=link.connected, url=link.url, error=link.error, topics=topics, **link.options)


async def connect(service: Service, given: Broker) -> None:
    """Nothing is stored unless the broker lets us in. Topics that were chosen before stay chosen."""
    url = base_url(given.url, ("mqtt", "mqtts"), "mqtt://homeassistant.local:1883")
    password = given.password.get_secret_value() if given.password else None
    if password and not given.username:
        raise InvalidInputError("A password needs a username.")
    link = Link(Hub.MQTT, url, password, given.model_dump(exclude={"url", "password"}))
    async with open_client(link, f"check-{secrets.token_hex(3)}"):
        pass

    def save() -> None:
        with service.database.write() as connection:
            links.save_link(connection, link)

    await asyncio.to_thread(save)


def choose_topics(service: Service, given: Topics) -> None:
    """Replaces the whole choice, and creates the spaces that it names."""
    with service.database.write() as connection:
        links.get_link(connection, Hub.MQTT, lock=True)
        wanted = {(space_name(t.space), t.topic): t.model_dump(include={"format", "sensor"}) for t in given.topics}
        for feed in links.list_feeds(connection, Hub.MQTT, lock=True):
            if wanted.get((feed.space, feed.source)) == feed.options:
                del wanted[feed.space, feed.source]
            else:
                links.delete_feed(connection, feed.id)
        for (name, topic), options in sorted(wanted.items()):
            links.add_feed(connection, Hub.MQTT, lock_space(connection, name, create=True).id, topic, options)
