"""What a change in the followed entities does to a space's sensors."""

from occupancy.spaces.linking.places import mark_synced
from occupancy.store.links import Hub, Link, add_feed, list_feeds, save_link
from tests.lifecycle.looking import sensors

OLD, NEW = "sensor.old_co2", "sensor.new_co2"


def test_a_sensor_is_used_while_any_of_its_entities_is_followed(api, service):
    api.post("/readings?space=office", content=f"timestamp,{OLD},{NEW}\n2026-01-01,500,\n2026-01-02,,600\n")
    with service.changing("office") as (connection, space):
        save_link(connection, Link(Hub.HOME_ASSISTANT, "http://127.0.0.1", None, {}))  # without a token it stays idle
        add_feed(connection, Hub.HOME_ASSISTANT, space.id, "office", {"include": [], "exclude": []})

    def excluded_after_following(*entities):
        with service.database.read() as connection:
            (feed,) = list_feeds(connection, Hub.HOME_ASSISTANT)
        mark_synced(service, feed, list(entities), 0)
        return sensors(api)[NEW]["excluded"]

    assert not excluded_after_following(OLD, NEW)
    api.patch(f"/spaces/office/sensors/{OLD}", json={"name": NEW}).raise_for_status()
    assert not excluded_after_following(NEW)
    assert excluded_after_following()
    assert excluded_after_following(NEW), "as after connecting anew"
