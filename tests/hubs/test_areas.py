"""Which of an area's entities are followed by default."""

import pytest

from occupancy.hubs.home_assistant.areas import sort_into_areas


def followed(*entities, place="den"):
    """Each is (id, device class, what else its registry entry says). Their devices are all in one area."""
    plain = {"area_id": None, "device_id": "a", "disabled_by": None, "entity_category": None, "platform": "zha"}
    house = sort_into_areas(
        {"location_name": "Home", "time_zone": "UTC"},
        [],
        [{"area_id": "den", "name": "Den"}],
        [{"id": device, "area_id": "den"} for device in "ab"],
        [plain | {"id": id_, "entity_id": id_, "unique_id": id_} | entry for id_, _, entry in entities],
        [{"entity_id": id_, "attributes": {"device_class": kind}} for id_, kind, _ in entities],
    )
    return house.places[place].followed(None)


@pytest.mark.parametrize(
    "entity",
    [
        ("switch.heater", "outlet", {}),
        ("person.owner", None, {}),
        ("sensor.battery", "battery", {}),
        ("sensor.chip", "temperature", {"entity_category": "diagnostic"}),
        ("binary_sensor.old", "motion", {"disabled_by": "user"}),
        ("binary_sensor.next_door", "motion", {"area_id": "hall"}),
        ("binary_sensor.anyone", "occupancy", {"platform": "template"}),
        ("binary_sensor.renamed", "occupancy", {"platform": "rest", "unique_id": "occupancy_rest_1_polled"}),
        ("binary_sensor.any_id", "occupancy", {"platform": "occupancy_service"}),
        ("binary_sensor.pir_enabled", "motion", {"entity_category": "config"}),
        ("binary_sensor.camera_motion", "motion", {"platform": "frigate"}),
        ("binary_sensor.camera_cat_occupancy", "occupancy", {"platform": "frigate"}),
        ("event.front_ring", "doorbell", {}),
        ("climate.den", None, {}),
    ],
    ids=lambda entity: entity[0],
)
def test_left_out(entity):
    assert followed(entity, ("binary_sensor.pir", "motion", {})) == ["binary_sensor.pir"]


def test_what_measures_a_light_is_left_out_with_it():
    lux, lamp_power = ("sensor.lux", "illuminance", {}), ("sensor.watts", "power", {})
    tv_power = ("sensor.tv", "power", {"device_id": "b"})
    assert followed(lux, lamp_power, tv_power) == ["sensor.lux", "sensor.tv", "sensor.watts"]
    assert followed(lux, lamp_power, tv_power, ("light.lamp", None, {})) == ["sensor.tv"]


def test_what_moves_between_rooms_belongs_to_the_home():
    roaming = [
        ("person.owner", None, {}),
        ("sensor.phone_area", None, {"platform": "bermuda"}),
        ("vacuum.robot", None, {}),
    ]
    assert followed(*roaming, ("device_tracker.printer", None, {}), place="home:") == [id_ for id_, *_ in roaming]
    assert followed(*roaming) == []
