"""From an empty configuration to a lamp, with nothing typed."""

import httpx
import pytest
from playwright.sync_api import expect

from tests.integration.installation import DOMAIN, SUPERVISOR_ADDRESS, becomes, entries, flows, registered
from tests.support.browser import browser_path, button, launched, open_page
from tests.support.waiting import eventually

pytestmark = pytest.mark.xdist_group("home-assistant-os")

OFFICE, HALLWAY = "binary_sensor.occupancy_office", "binary_sensor.occupancy_hallway"


def test_the_first_start_makes_and_trains_the_home_and_joins_the_sidebar(first_start, app):
    home = app.http.get("/spaces/Home").raise_for_status().json()
    assert sorted(home["children"]) == ["Hallway", "Living/Dining", "Office"]
    assert home["timezone"] == "Europe/Berlin"
    assert home["active_version"] >= 1
    assert first_start.options == {"ingress_panel": True, "watchdog": True}


def test_the_integration_takes_over_the_ids_that_the_broker_had(core, first_start):
    def ids(entities, platform):
        return {name for name, entity in entities.items() if entity["platform"] == platform}

    assert {OFFICE, "sensor.occupancy_office_probability"} <= ids(first_start.through_mqtt, "mqtt")
    assert ids(first_start.through_mqtt, "mqtt") <= ids(registered(core), DOMAIN)
    assert not ids(registered(core), "mqtt")


def test_motion_lights_the_lamp_and_no_restart_undoes_what_was_switched_by_hand(core, app, first_start):
    def switched():
        """With the states' past, since a lamp that went on and off again would look untouched."""
        return {
            room: [state for _, state in core.recorded(f"input_boolean.{room}_relay")] for room in ("office", "hallway")
        }

    def answers_again():
        becomes(core, OFFICE, "on")
        becomes(core, HALLWAY, "off")
        assert (core.state("light.office_lamp"), core.state("light.hallway_lamp")) == ("off", "on")

    core.set("binary_sensor.office_motion", "on")
    becomes(core, "light.office_lamp", "on")
    core.run("light.turn_off", entity_id="light.office_lamp")
    core.run("light.turn_on", entity_id="light.hallway_lamp")
    before = switched()

    for end in (app.stop, app.kill):
        end()
        becomes(core, OFFICE, "unavailable")
        app.start()
        answers_again()
    core.restart()
    core.wake_sensors({"binary_sensor.office_motion": "unavailable"})  # its radio is the last to come back
    becomes(core, OFFICE, "on")
    core.set("binary_sensor.office_motion", "on")
    answers_again()

    after = switched()
    assert set(after["office"][len(before["office"]) :]) <= {"off"}
    assert set(after["hallway"][len(before["hallway"]) :]) <= {"on"}
    assert list(entries(core)) == [first_start.entry["entry_id"]]
    assert not flows(core, "hassio")
    assert app.supervisor.take_options() is None

    core.set("binary_sensor.office_motion", "off")
    core.run("light.turn_on", entity_id="light.office_lamp")
    core.run("button.press", entity_id="button.occupancy_office_nobody_is_here")
    becomes(core, "light.office_lamp", "off")


def test_a_revoked_key_is_replaced_at_the_next_start(core, app):
    app.http.delete("/keys/Home Assistant integration").raise_for_status()
    eventually(lambda: flows(core, "reauth"))
    assert core.state(HALLWAY) == "unavailable"
    app.stop()
    app.start()
    becomes(core, HALLWAY, "off")
    assert not flows(core, "reauth")
    assert [key["role"] for key in app.http.get("/keys").json()["keys"]] == ["hub"]


def test_neither_the_supervisors_token_nor_the_brokers_password_is_stored(core, app):
    stored = b"".join(path.read_bytes() for path in app.data_dir.rglob("*") if path.is_file())
    assert b"Living/Dining" in stored
    for secret in (*app.tokens, core.broker.credentials["password"]):
        assert secret.encode() not in stored
    assert (app.data_dir / "integration-key").stat().st_mode & 0o077 == 0


def test_only_the_supervisors_address_needs_no_key(app):
    def client(address):
        return httpx.Client(base_url=app.url, transport=httpx.HTTPTransport(local_address=address), trust_env=False)

    claims = {"X-Forwarded-For": SUPERVISOR_ADDRESS, "X-Ingress-Path": "/api/hassio_ingress/t0ken"}
    with client("127.0.0.1") as other, client(SUPERVISOR_ADDRESS) as supervisor:
        assert other.get("/spaces", headers=claims).status_code == 401
        assert other.get("/session", headers=claims).json()["role"] is None
        assert supervisor.get("/keys", headers={"X-Forwarded-For": "127.0.0.1"}).status_code == 200
        assert supervisor.get("/keys", headers={"Authorization": "Bearer wrong"}).status_code == 401
        assert supervisor.delete("/spaces/Office").status_code == 403


@pytest.mark.skipif(browser_path() is None, reason="Chromium is not installed")
def test_the_dashboard_opens_signed_in_inside_a_frame(core, app):
    with launched() as browser, open_page(browser, core.url) as page:
        page.goto("/panel")
        frame = page.frame_locator("iframe")
        frame.locator("a[href='#/spaces/Living%2FDining']").first.click()
        expect(frame.locator("main h1")).to_contain_text("Living/Dining")
        expect(button(frame, "Sign out")).to_have_count(0)
        frame.get_by_role("link", name="Control", exact=True).click()
        frame.get_by_label("At least, in minutes").fill("2.5")
        button(frame, "Save").click()
        becomes(core, "number.occupancy_living_dining_min_hold", "2.5")
        core.run("number.set_value", entity_id="number.occupancy_living_dining_min_hold", value=0)
        assert page.errors == []
