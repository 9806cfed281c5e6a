"""What a pasted configuration is about."""

from dataclasses import dataclass, field
from urllib.parse import quote

from occupancy.hubs.connection import HEARTBEAT_SECONDS
from occupancy.preparation.columns import LABEL, PREDICTION
from occupancy.sensors.kinds import Kind
from occupancy.spaces import catalog
from occupancy.spaces.catalog import SensorView
from occupancy.spaces.linking.identities import earlier_spaces
from occupancy.spaces.linking.latest import sensor_renames
from occupancy.spaces.linking.names import slug
from occupancy.spaces.service import Service

KEY_PLACEHOLDER = "YOUR_API_KEY"
HEARTBEAT_MINUTES = HEARTBEAT_SECONDS // 60


@dataclass(frozen=True, slots=True)
class Subject:
    """sensors: those that can inform a model, by their present names.

    former_names: by present name. The hub may know a sensor, or its successor, by any of those.
    """

    space: str
    slug: str
    service_url: str
    sensors: dict[str, SensorView]
    former_names: dict[str, list[str]] = field(default_factory=dict)

    def names_of(self, sensor: str) -> list[str]:
        return [sensor, *self.former_names.get(sensor, ())]

    def url(self, route: str) -> str:
        return f"{self.service_url}/{route}?space={quote(self.space, safe='')}"

    @property
    def override_url(self) -> str:
        return f"{self.service_url}/spaces/{quote(self.space, safe='')}/override"


def load_subject(service: Service, name: str, service_url: str) -> Subject:
    sensors = {
        sensor.name: sensor
        for sensor in catalog.get_space(service, name).sensors
        if not sensor.excluded and sensor.kind not in (Kind.IGNORED, Kind.HEARTBEAT, LABEL, PREDICTION)
    }
    renames = sensor_renames(service, name)
    former_names = {sensor: sorted(old for old, new in renames.items() if new == sensor) for sensor in sensors}
    taken = set(map(slug, earlier_spaces(service, name)))
    return Subject(name, slug(name, taken), service_url, sensors, former_names)
