"""The blueprints' choices, on states that the tests set. test_app.py has real rooms and real restarts."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support.waiting import eventually

pytestmark = pytest.mark.xdist_group("home-assistant-os")


def go_through(core, automation, entity_id, *states):
    """Set each state in turn, and let the automation finish what that starts."""
    for state in states:
        core.set(entity_id, state)
        eventually(lambda: core.get(f"automation.{automation}")["attributes"]["current"] == 0)


@pytest.mark.parametrize(
    ("light", "asleep", "occupancy", "before", "after"),
    [
        (10, "off", ["off", "on"], "off", "on"),
        ("unavailable", "unavailable", ["off", "on"], "off", "on"),
        (300, "off", ["off", "on"], "off", "off"),
        (10, "on", ["off", "on"], "off", "off"),
        (300, "on", ["on", "off"], "on", "off"),
        (10, "off", ["on", "unavailable", "unknown", "on"], "off", "off"),
        (10, "off", ["off", "unavailable", "off"], "on", "on"),
        (10, "off", ["on", "unavailable", "off"], "on", "off"),
        (10, "off", ["off", "unavailable", "unknown", "on"], "off", "on"),
    ],
)
def test_lights(core, light, asleep, occupancy, before, after):
    core.set("sensor.den_light", light)
    core.set("binary_sensor.den_asleep", asleep)
    first, *between, last = occupancy
    go_through(core, "den_lights", "binary_sensor.den", first)
    core.run(f"light.turn_{before}", entity_id="light.den_lamp")
    for state in between:
        core.set("binary_sensor.den", state)
    go_through(core, "den_lights", "binary_sensor.den", last)
    assert core.state("input_boolean.den_relay") == after


def test_preheating(core):
    def target():
        return core.get("climate.den")["attributes"]["temperature"]

    def settled(*states):
        go_through(core, "den_heating", "binary_sensor.den_settled", *states)
        return target()

    def arrival(minutes):
        at = minutes if isinstance(minutes, str) else (datetime.now(UTC) + timedelta(minutes=minutes)).isoformat()
        go_through(core, "den_heating", "sensor.den_next_arrival", at)
        return target()

    def restart(state, minutes):
        settled("unavailable"), arrival("unavailable"), settled(state)
        return arrival(minutes)

    def by_hand(temperature):
        core.run("climate.set_temperature", entity_id="climate.den", temperature=temperature)

    assert (settled("off"), arrival(120)) == (17, 17)
    assert (arrival(40), arrival(-10)) == (21, 21)
    assert arrival(-40) == 17, "nobody came"
    assert (arrival("unknown"), settled("on")) == (17, 21)
    for temperature in (17, 23):
        by_hand(temperature)
        assert restart("on", "unknown") == temperature
    assert settled("off") == 17
    by_hand(19)
    assert (restart("off", 10), settled("on")) == (19, 19)
    assert settled("off") == 21, "they are expected back soon"


def test_away_and_asleep(core):
    def done(entity_id, *states):
        core.run("input_text.set_value", entity_id="input_text.diary", value="")
        go_through(core, "away_and_asleep", entity_id, *states)
        return core.state("input_text.diary").split()

    assert done("binary_sensor.flat", "on", "off", "on") == ["away", "home"]
    assert done("binary_sensor.flat_asleep", "off", "on", "off") == ["asleep", "awake"]
    for entity_id in ("binary_sensor.flat", "binary_sensor.flat_asleep"):
        assert done(entity_id, "unavailable", "on", "unavailable", "off", "unavailable") == []
