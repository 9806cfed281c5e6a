"""What a pasted configuration is about."""

from dataclasses import dataclass, field
from urllib.parse import quote

from occupancy.hubs.names import slug
from occupancy.sensors.kinds import Kind
from occupancy.spaces import catalog
from occupancy.spaces.catalog import SensorView
from occupancy.spaces.ingest.report import LABEL, PREDICTION
from occupancy.spaces.service import Service
from occupancy.spaces.training.basis import first_name
from occupancy.store.spaces import list_spaces

KEY_PLACEHOLDER = "YOUR_API_KEY"


@dataclass(frozen=True, slots=True)
class Subject:
    """sensors: those that can inform a model, by the names that the hub first sent them under.

    other_names: every name that one of them has had since. The hub may know it, or its successor, by any of those.
    """

    space: str
    slug: str
    service_url: str
    sensors: dict[str, SensorView]
    other_names: list[str] = field(default_factory=list)

    def url(self, route: str) -> str:
        return f"{self.service_url}/{route}?space={quote(self.space, safe='')}"


def load_subject(service: Service, name: str, service_url: str) -> Subject:
    with service.reading(name) as (connection, space):
        taken = {slug(other.name) for other in list_spaces(connection) if other.id < space.id}
    sensors = {
        first_name(space, sensor.name): sensor
        for sensor in catalog.get_space(service, name).sensors
        if not sensor.excluded and sensor.kind not in (Kind.IGNORED, LABEL, PREDICTION)
    }
    names = (each for pair in space.renames.items() if first_name(space, pair[1]) in sensors for each in pair)
    return Subject(name, slug(name, taken), service_url, sensors, sorted({*names} - {*sensors}))
