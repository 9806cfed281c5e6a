"""The pages around the timeline."""

import re

import numpy as np
from playwright.sync_api import expect

from occupancy.readings import DAY, HOUR, now
from tests.support.browser import PHONE, button, open_page, open_tab, settle, sign_in
from tests.support.processes import KEY, Server
from tests.support.rooms import END, as_csv, room
from tests.support.waiting import eventually

TABS = ("Teach", "Versions", "Settings", "Overview")


def test_the_home_page_follows_a_room_live(visit, new_space):
    end = END + 4 * HOUR  # the office is empty then
    readings = room(end=end).readings
    space = new_space(body=as_csv({n: type(s)(s.times + now() - end, s.values, s.units) for n, s in readings.items()}))
    card = visit().get_by_role("article").filter(has_text=space.name)
    expect(card.locator(".state")).to_have_text("Empty")
    card.scroll_into_view_if_needed()
    expect(card.locator(".history > *").first).to_be_attached()
    arrival = {"motion": "on", "illuminance": 320, "desk_power": 65, "co2": 800}
    # The card reloads, and its requests would get 404 if the space went meanwhile.
    with card.page.expect_response(lambda response: f"{space.path}/timeline" in response.url):
        space.http.post("/readings", params={"space": space.name}, json=arrival).raise_for_status()
    expect(card).to_contain_text(re.compile(r"Occupied.*since \d"))
    space.http.delete(space.path)
    expect(card).to_have_count(0)


def test_the_page_says_when_the_service_is_away_and_recovers(browser, tmp_path):
    with Server(tmp_path, "--no-worker") as server, open_page(browser, server.url) as page:
        server.http.post("/readings?space=hall", json={"motion": "on"}).raise_for_status()
        sign_in(page, KEY)
        expect(page.get_by_role("article")).to_contain_text("No model yet.")
        server.kill()
        expect(page.get_by_text("These states may be old.")).to_be_visible()
        server.start()
        expect(page.get_by_text("These states may be old.")).to_be_hidden()
        expect(button(page, "Sign out")).to_be_visible()


def test_a_sensor_can_be_corrected_and_switched_off(visit, space):
    def sensor():
        return next(sensor for sensor in space.describe()["sensors"] if sensor["name"] == "motion")

    page = visit(space.page)
    page.get_by_label("Kind of motion").select_option("Presence")
    expect(page.get_by_text("1 change saved")).to_be_visible()
    page.get_by_role("switch", name="Use motion").uncheck()
    expect(page.get_by_text("2 changes saved")).to_be_visible()
    assert (sensor()["kind"], sensor()["excluded"]) == ("presence", True)


def test_a_whole_round_of_questions_by_key_stores_each_answer_for_its_moment(visit, space):
    page = visit(f"{space.page}/teach")
    moments = [question["at"] for question in space.get("questions")]
    for number in range(1, len(moments) + 1):
        expect(page.get_by_text(f"Question {number} of")).to_be_visible()
        page.keyboard.press("0")
    expect(button(page, "Train on these answers")).to_be_focused()
    page.keyboard.press("u")
    expect(page.get_by_text(f"Question {len(moments)} of")).to_be_visible()
    assert {label["start"]: label["occupied"] for label in space.get("labels")} == dict.fromkeys(moments[:-1], False)


def test_hub_configuration_is_copied_as_the_service_wrote_it(visit, space):
    page = visit(space.page, permissions=["clipboard-read", "clipboard-write"])
    written = space.http.get(f"{space.path}/hub-config/openhab").text
    expect(page.get_by_label("Configuration")).to_contain_text("secrets.yaml")  # Home Assistant's comes first
    late = []
    page.route("**/hub-config/node-red", lambda route: late.append(route))
    with page.expect_request("**/hub-config/node-red"):
        button(page, "Node-RED").click()
    button(page, "openHAB").click()
    expect(page.get_by_label("Configuration")).to_have_text(written)
    with page.expect_request_finished(lambda request: request.url.endswith("node-red")):
        late[0].continue_()
    button(page, "Copy").click()
    expect(page.get_by_text("Copied.")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == written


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
    assert download.value.path().read_bytes() == space.http.get(f"{space.path}/readings.csv").content
    button(page, "Delete…").click()
    button(page.get_by_role("dialog"), "Delete").click()
    eventually(lambda: space.http.get(space.path).status_code == 404)
    expect(page).to_have_url(re.compile("/#/$"))


def test_no_page_is_wider_than_a_phone_even_with_long_names(visit, new_space):
    prefix = "sensor.first_floor_office_multisensor_by_the_window_"
    space = new_space("Arbeitszimmer" * 5, as_csv({prefix + name: s for name, s in room().readings.items()}))
    page = visit(color_scheme="dark", **PHONE)
    widths = [page.evaluate("document.documentElement.scrollWidth")]
    page.get_by_role("link", name=space.name).click()
    for tab in TABS:
        open_tab(page, tab)
        widths.append(page.evaluate("document.documentElement.scrollWidth"))
    assert set(widths) == {PHONE["viewport"]["width"]}


def test_every_tab_opens_on_spaces_with_no_times_or_no_model(visit, new_space, server):
    rows = np.random.default_rng(0).gamma(5, size=(300, 2))
    raw = new_space(body="a,b\n" + "".join(f"{a},{b}\n" for a, b in rows), features="raw")
    server.http.post("/readings?space=young", json={"motion": "on"}).raise_for_status()
    for address, said in [(raw.page, "No timeline"), ("/#/spaces/young", "This space has no model yet")]:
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
    expect(page.get_by_role("row", name="people")).to_contain_text("Label")
    assert {0, 1} <= set(space.http.get(f"{space.path}/timeline").json()["labels"])


def test_an_unknown_space_leads_back_home(visit):
    page = visit("/#/spaces/attic")
    expect(page.get_by_role("alert")).to_contain_text("attic")
    assert "status of 404" in page.errors.pop()
    page.get_by_role("link", name="All spaces").click()
    settle(page)
    expect(page.get_by_role("alert")).to_have_count(0)
