"""The areas of the one Home Assistant that these tests share. A test that changes an area has it to itself."""

import time

from occupancy.readings import SECOND, iso_time
from tests.support.home_assistant import simulated_area

ODD = 'Küche & "Bad" {{ 1 }}/#'
HALLS = (
    *("Porch", "Landing", "Stairs", "Lobby", "Cellar"),
    *("Patio", "Gallery", "Ramp", "Foyer", "Vault", "Pantry"),
    *("Entry", "Annex", "Wing", "Loft", "Shed", "Garret", "Studio", "Nook"),
)
_CO2 = {"device_class": "carbon_dioxide", "unit_of_measurement": "ppm"}


def _entity(state, ago=600, **attributes):
    return attributes, [(time.time() - ago, state)]


def _events(**attributes):
    """Its state is the time of its last event."""
    moments = range(round(time.time()) - 20 * 3600, round(time.time()) - 3600, 4000)
    return attributes, [(at, iso_time(at * SECOND)) for at in moments]


def _meters(*names):
    return {f"sensor.{name}": _entity(str(500 + n), 600 - n, **_CO2) for n, name in enumerate(names)}


def _without(area, *quantities):
    """Home Assistant takes a while to record each state."""
    return {entity_id: entity for entity_id, entity in area.items() if not entity_id.endswith(quantities)}


def areas():
    return {name: simulated_area("Hallway", name.lower(), days=1) for name in HALLS} | {
        "Office": simulated_area("Office", days=1) | {"light.office": _entity("off")},
        "Workshop": _without(simulated_area("Office", "workshop"), "illuminance"),
        "Library": _without(simulated_area("Office", "library", days=1), "illuminance", "power"),
        ODD: simulated_area("Hallway", "kitchen", days=1),
        "Attic": {},
        "New": {"binary_sensor.new_motion": _entity("off", device_class="motion")},
        "Study": _meters("old", "new", "study"),
        "Bath": _meters("bath", "spare", "noisy"),
        "Gym": _meters("gym"),
        "Den": _meters("den")
        | {
            "climate.den": _entity("heat", current_temperature=20.5),
            "event.den_motion": _events(device_class="motion"),
        },
        "": {
            "person.resident": _entity("home"),
            "device_tracker.phone": _entity("home"),
            "vacuum.robot": _entity("docked"),
            "sensor.phone_area": _entity("unknown", platform="bermuda"),
            "binary_sensor.stray_motion": _entity("off", device_class="motion"),
            "binary_sensor.spare_motion": _entity("off", device_class="motion"),
        },
    }
