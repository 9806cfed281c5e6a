"""Connecting a real Home Assistant from the page."""

import pytest
from playwright.sync_api import expect

from tests.hubs.linking import device
from tests.support.browser import button, open_page, sign_in
from tests.support.home_assistant import HomeAssistant, is_installed, simulated_area
from tests.support.processes import KEY, Server

pytestmark = pytest.mark.skipif(not is_installed(), reason="Home Assistant is not installed")


def test_ticking_an_area_makes_a_space_and_the_choice_lasts(browser, tmp_path):
    areas = {name: simulated_area(name, days=1) for name in ("Office", "Hallway")}
    areas["Office"]["switch.office_heater"] = {}, areas["Office"]["binary_sensor.office_motion"][1][-2:]
    with (
        HomeAssistant(tmp_path / "hub", areas) as hub,
        Server(tmp_path / "service") as server,
        open_page(browser, server.url) as page,
    ):

        def followed():
            [office] = [a for a in server.http.get("/hubs/home-assistant/areas").json()["areas"] if a["selected"]]
            return {entity["entity_id"].partition("office_")[2] for entity in office["entities"] if entity["included"]}

        hub.wake_sensors()
        sign_in(page, KEY)
        page.get_by_label("Address").fill(hub.url)
        page.get_by_label("Long-lived access token").fill("not-the-token")
        button(page, "Connect").click()
        expect(page.get_by_role("alert")).to_contain_text("token")
        assert "status of 4" in page.errors.pop()
        page.get_by_label("Long-lived access token").fill(hub.token)
        button(page, "Connect").click()

        page.get_by_role("checkbox", name="Office", exact=True).check()
        page.get_by_text("4 of 5 sensors").click()
        page.locator("[value='sensor.office_illuminance']").uncheck()
        page.locator("[value='switch.office_heater']").check()
        button(page, "Follow these areas").click()
        expect(page.locator("a.room:not(.unknown)")).to_contain_text("Office")
        assert followed() == {"motion", "co2", "desk_power", "heater"}

        page.get_by_role("link", name="Add a space").click()
        button(page, "Follow these areas").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("Spaces")
        assert followed() == {"motion", "co2", "desk_power", "heater"}

        server.http.put("/hubs/integration").raise_for_status()
        page.locator("a.room").click()
        entity_id = page.get_by_role("region", name="Use it in your hub").locator("code").text_content()
        assert entity_id == device(server.http, "Office")["entity_ids"]["occupied"]

        page.get_by_role("link", name="All spaces").click()
        hub.command("config/area_registry/delete", area_id="office")
        expect(page.locator(".notice.warn")).to_contain_text("Office: the area in Home Assistant is gone")
        assert "empty or gone" in server.cli("hubs").stdout
        hub.stop()
        expect(page.locator(".notice.warn")).to_contain_text("Home Assistant:")
        assert page.errors == []
