"""No page goes on showing what is no longer true."""

import re
import signal

import pytest
from playwright.sync_api import expect

from occupancy.readings import DAY, MINUTE, now
from tests.support.browser import PHONE, button, forgive, lose_once, open_page, open_tab, settle, sign_in
from tests.support.processes import KEY, Server
from tests.support.rooms import END, as_csv, room
from tests.support.waiting import eventually

ANSWERS = ".state.occupied, .state.empty, .state.asleep"


@pytest.mark.both_browsers
def test_the_list_follows_a_room_live_until_it_is_deleted(visit, live_space):
    card = visit().get_by_role("article").filter(has_text=live_space.name)
    expect(card.locator(".state")).to_have_text("Empty")
    card.scroll_into_view_if_needed()
    expect(card.locator(".mini-band")).to_be_attached()
    with card.page.expect_response(lambda response: f"{live_space.path}/timeline" in response.url):
        live_space.send(motion="on", illuminance=320, desk_power=65, co2=800)
    expect(card).to_contain_text(re.compile(r"Occupied.*since \d"))
    live_space.http.delete(live_space.path)
    expect(card).to_have_count(0)
    forgive(card.page, "status of 404")


def test_a_space_that_is_deleted_while_open_says_so(visit, live_space):
    page = visit(f"{live_space.page}/settings")
    expect(page.locator(ANSWERS)).to_have_count(1)
    live_space.http.delete(live_space.path)
    expect(page.get_by_role("alert")).to_have_text(re.compile("It may have been deleted"))
    expect(page.locator(ANSWERS)).to_have_count(0)
    forgive(page, "status of 404")


def test_spaces_arrive_in_an_empty_list_and_none_answers_while_the_service_is_frozen_or_gone(browser, tmp_path):
    with Server(tmp_path, "--no-worker") as server, open_page(browser, server.url, viewport=PHONE["viewport"]) as page:
        sign_in(page, KEY)
        expect(page.get_by_role("heading", level=1)).to_have_text("Add your first space")
        for number in range(8):
            server.http.post(f"/readings?space=room {number}", json={"motion": "on"}).raise_for_status()
        expect(page.locator(".state.occupied")).to_have_count(8)
        page.get_by_role("article").last.scroll_into_view_if_needed()

        freeze, thaw = (lambda sent=sent: server.process.send_signal(sent) for sent in (signal.SIGSTOP, signal.SIGCONT))
        for leave, come_back in [(freeze, thaw), (server.kill, server.start)]:
            leave()
            expect(page.get_by_text("No connection.")).to_be_in_viewport()
            expect(page.locator(ANSWERS)).to_have_count(0)
            come_back()
            expect(page.locator(ANSWERS)).to_have_count(8)
            expect(page.get_by_role("alert")).to_have_count(0)
        expect(button(page, "Sign out")).to_be_visible()


def test_a_card_recovers_from_a_lost_request_and_its_strip_moves_on(visit, live_space):
    page = visit("/#/keys")
    page.clock.install()
    lost = lose_once(page, f"**{live_space.path}/timeline?*")
    page.get_by_role("link", name="All spaces").click()
    card = page.get_by_role("article").filter(has_text=live_space.name)
    card.scroll_into_view_if_needed()
    expect(card).to_contain_text("24 hours to")
    assert lost
    before = card.get_by_text("24 hours to").text_content()
    page.clock.set_system_time((now() + 10 * MINUTE) / 1000)
    expect(card.get_by_text("24 hours to")).not_to_have_text(before)
    forgive(page, "ERR_FAILED")


@pytest.mark.chromium_only
def test_slow_charts_do_not_keep_the_live_state_from_its_connection(visit):
    page = visit("/#/keys")
    held = []
    page.route("**/health", lambda route: held.append(route))
    page.evaluate(
        """async () => {
            const { get } = await import("./static/js/api.js");
            window.slow = Promise.all(Array.from({ length: 8 }, () => get("health")));
        }"""
    )
    with page.expect_response("**/pulse"):
        pass
    assert 0 < len(held) <= 3
    page.unroute("**/health")
    assert len(page.evaluate("window.slow")) == 8


def test_versions_follow_a_change_that_is_made_elsewhere(visit, space):
    page = visit(f"{space.page}/versions")
    in_use = page.get_by_role("region", name="Versions").get_by_role("row").filter(has_text="In use")
    space.label(END - 2 * DAY, END - 2 * DAY, False)
    space.fit()
    expect(in_use.get_by_role("rowheader")).to_contain_text("Version 2")
    space.http.post(f"{space.path}/rollback").raise_for_status()
    expect(in_use.get_by_role("rowheader")).to_contain_text("Version 1")
    button(page, "Resume updates").click()
    eventually(lambda: space.describe()["rejected_version"] is None)


@pytest.mark.both_browsers
def test_settings_follow_other_changes_keep_what_is_typed_and_save_only_that(visit, new_space):
    space = new_space(body=as_csv(room().readings, until=END - DAY))
    page = visit(f"{space.page}/settings")
    page.get_by_label("Days to keep readings").fill("400")
    space.change(timezone="Europe/Kyiv")
    space.fit(as_csv(room().readings))
    expect(page.get_by_text(f"With its {space.describe()['readings']:,} readings")).to_be_visible()
    expect(page.get_by_label("Time zone")).to_have_value("Europe/Kyiv")
    expect(page.get_by_label("Days to keep readings")).to_be_focused()

    button(page, "Save").click()
    space.change(timezone="Europe/Lisbon")
    button(page.get_by_role("dialog"), "Delete them").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert (space.describe()["timezone"], space.describe()["retention_days"]) == ("Europe/Lisbon", 400)
    space.change(retention_days=500)
    expect(page.get_by_label("Days to keep readings")).to_have_value("500")


def test_a_corrected_sensor_renews_the_timeline_the_reasons_and_the_hubs_configuration(visit, space):
    page = visit(space.page)
    config = page.get_by_label("Configuration")
    expect(config).to_contain_text("desk_power")
    with page.expect_response("**/timeline?*"), page.expect_response("**/predict?*"):
        page.get_by_role("switch", name="Use desk_power").uncheck()
    expect(config).not_to_contain_text("desk_power")

    expect(page.get_by_text("Only a hub on the service’s own machine")).to_be_visible()
    page.get_by_label("Where the hub reaches this service").fill("http://pi.example:8000")
    page.keyboard.press("Enter")
    expect(config).to_contain_text("http://pi.example:8000")
    open_tab(page, "Settings")
    open_tab(page, "Overview")
    settle(page)
    expect(config).not_to_contain_text("127.0.0.1")


def test_a_slow_chart_is_not_asked_for_again_before_it_has_arrived(visit, live_space):
    page = visit(live_space.page)
    held = []
    page.route("**/timeline?*", lambda route: held.append(route))
    with page.expect_request("**/timeline?*"):
        button(page, "Day").click()
    live_space.send(motion="on")
    expect(page.locator(".live .state")).to_have_text("Occupied")
    with page.expect_response("**/pulse"):
        pass
    assert len(held) == 1
    page.unroute("**/timeline?*")
    settle(page)
