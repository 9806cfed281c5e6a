"""The pages around the timeline."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from occupancy.readings import DAY
from tests.support.browser import PHONE, button, drag, forgive, open_tab, settle
from tests.support.rooms import END, as_csv, room
from tests.support.waiting import eventually

TABS = ("Control", "Report", "Teach", "Versions", "Settings", "Overview")


def test_a_sensor_can_be_corrected_and_switched_off(visit, space):
    def sensor():
        return next(sensor for sensor in space.describe()["sensors"] if sensor["name"] == "motion")

    page = visit(space.page)
    page.get_by_label("Kind of motion").select_option("Presence")
    expect(page.get_by_text("1 change saved")).to_be_visible()
    page.get_by_role("switch", name="Use motion").uncheck()
    expect(page.get_by_text("2 changes saved")).to_be_visible()
    assert (sensor()["kind"], sensor()["excluded"]) == ("presence", True)


@pytest.mark.chromium_only
def test_hub_configuration_is_copied_as_the_service_wrote_it(visit, space):
    page = visit(space.page, permissions=["clipboard-read", "clipboard-write"])
    written = space.http.get(f"{space.path}/hub-config/openhab").text
    expect(page.get_by_label("Configuration")).to_contain_text("secrets.yaml")  # Home Assistant's comes first
    late = []
    page.route("**/hub-config/node-red?*", lambda route: late.append(route))
    with page.expect_request("**/hub-config/node-red?*"):
        page.get_by_role("combobox", name="Hub").select_option("Node-RED")
    page.get_by_role("combobox", name="Hub").select_option("openHAB")
    late[0].continue_()
    expect(page.get_by_label("Configuration")).to_have_text(written)
    button(page, "Copy").click()
    expect(page.get_by_text("Copied.")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == written


@pytest.mark.chromium_only
def test_nothing_is_deleted_without_asking(visit, space):
    page = visit(f"{space.page}/settings")
    page.get_by_label("Days to keep readings").fill("2")
    for opener in ("Save", "Delete…"):
        button(page, opener).click()
        expect(button(page.get_by_role("dialog"), "Cancel")).to_be_focused()
        page.keyboard.press("Escape")
        expect(page.get_by_role("dialog")).to_have_count(0)
    assert space.describe()["retention_days"] is None

    with page.expect_download() as download:
        page.get_by_role("link", name="Readings").click()
    assert space.name in download.value.suggested_filename
    assert download.value.path().read_bytes() == space.http.get(f"{space.path}/readings.csv").content
    button(page, "Delete…").click()
    button(page.get_by_role("dialog"), "Delete").click()
    eventually(lambda: space.http.get(space.path).status_code == 404)
    expect(page).to_have_url(re.compile("/#/$"))


@pytest.mark.chromium_only
def test_no_page_is_wider_than_a_phone_even_with_long_names(visit, new_space):
    prefix = "sensor.first_floor_office_multisensor_by_the_window_"
    space = new_space("Arbeitszimmer" * 5, as_csv({prefix + name: s for name, s in room().readings.items()}))
    page = visit(color_scheme="dark", **PHONE)
    widths = [page.evaluate("document.documentElement.scrollWidth")]
    page.get_by_role("link", name=space.name).click()
    for tab in TABS:
        open_tab(page, tab)
        widths.append(page.evaluate("document.documentElement.scrollWidth"))
    space.change(parent=(home := "Erdgeschosswohnung" * 4))
    for address in ("/#/", f"/#/spaces/{home}", f"/#/spaces/{home}/report", "/#/add", "/#/hubs", "/#/keys"):
        page.goto(address)
        page.reload()
        settle(page)
        widths.append(page.evaluate("document.documentElement.scrollWidth"))
    page.close()
    forgive(page, "404")  # when the room moves, the open page may still be asking for the version that it had alone
    space.http.delete(f"/spaces/{home}").raise_for_status()
    assert set(widths) == {PHONE["viewport"]["width"]}


def test_every_tab_opens_on_spaces_with_no_times_or_no_model(visit, new_space, server):
    rows = np.random.default_rng(0).gamma(5, size=(300, 2))
    raw = new_space(body="a,b\n" + "".join(f"{a},{b}\n" for a, b in rows), features="raw")
    server.http.post("/readings?space=young", json={"motion": "on"}).raise_for_status()
    for address, said in [(raw.page, "No timeline"), ("/#/spaces/young", "has not been trained yet")]:
        page = visit(address)
        for tab in TABS:
            open_tab(page, tab)
            expect(page.get_by_role("alert")).to_have_count(0)
        expect(page.get_by_text(said)).to_be_visible()
        page.close()
    server.http.delete("/spaces/young")


def test_a_column_of_true_occupancy_is_shown_as_labels(visit, new_space):
    office = room()
    space = new_space(body=as_csv(office.readings | {"people": office.truth}, after=END - 5 * DAY), label="people")
    page = visit(space.page)
    expect(page.get_by_label("Kind of people")).to_have_value("label")
    drag(page, 0.2, 0.4)
    button(page, "Remove labels").click()
    expect(page.locator(".toast")).to_contain_text("labels from the column “people”")
    assert {0, 1} <= set(space.http.get(f"{space.path}/timeline").json()["labels"])


def test_an_unknown_space_leads_back_home(visit):
    page = visit("/#/spaces/attic")
    expect(page.get_by_role("alert")).to_contain_text("attic")
    page.get_by_role("link", name="All spaces").click()
    settle(page)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_refused_value_is_named_by_its_control(visit, space):
    page = visit(f"{space.page}/settings")
    page.get_by_label("Days to keep readings").fill("99999999")
    button(page, "Save").click()
    button(page.get_by_role("dialog"), "Delete them").click()
    expect(page.get_by_role("alert")).to_have_text(re.compile(r"^“Days to keep readings”: It should be .* 36500\.$"))
    forgive(page, "status of 422")


def test_zones_have_their_present_names(visit, space):
    page = visit(f"{space.page}/settings")
    expect(page.get_by_label("Time zone").locator("option", has_text="Europe/Kyiv")).to_have_count(1)
    page.get_by_label("Time zone").select_option("Asia/Kolkata")
    button(page, "Save").click()
    eventually(lambda: space.describe()["timezone"] == "Asia/Kolkata")


def test_messages_lose_routes_and_take_the_spaces_clock(visit, new_space):
    page = visit(f"{new_space(timezone='Asia/Kolkata').page}/settings", timezone_id="America/Los_Angeles")
    phrased = page.evaluate(
        "async (text) => (await import('./static/js/phrasing.js')).inPageWords(text)",
        "It fell silent at 2026-02-12T10:00:00Z. Send its history to POST /fit. Read it with decimal=point.",
    )
    assert phrased == "It fell silent at 12 Feb 2026, 15:30. Read it with “Point” under “Decimal mark”."


def test_without_a_model_teach_and_versions_give_the_cause_and_a_next_step(visit, server):
    rows = b"timestamp,battery\n2026-01-05T10:00:00Z,90\n"
    job = server.http.post("/fit?space=cellar&wait=true", content=rows).json()
    assert job["status"] == "failed"
    page = visit("/#/spaces/cellar")
    for tab in ("Teach", "Versions"):
        open_tab(page, tab)
        expect(page.locator(".blank")).to_contain_text(f"The last training failed. {job['error'][:30]}")
        expect(button(page, "Train now")).to_be_visible()
    page.get_by_role("link", name="Add history").click()
    expect(page.get_by_label("History file")).to_be_attached()
    page.close()
    server.http.delete("/spaces/cellar")
