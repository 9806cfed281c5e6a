"""A whole home at a glance."""

from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.support.browser import button, open_tab
from tests.support.waiting import eventually


@pytest.mark.both_browsers
def test_the_map_lanes_and_forecast_show_the_home_and_follow_it_live(visit, home):
    rooms = home.describe()["children"]
    section = visit().get_by_role("region", name=home.name)
    tiles = section.get_by_role("region", name="Where people are").get_by_role("link")
    expect(tiles.locator("strong")).to_have_text(rooms)
    for one, other in combinations([tile.bounding_box() for tile in tiles.all()], 2):
        assert abs(one["x"] - other["x"]) >= one["width"] or abs(one["y"] - other["y"]) >= one["height"]
    expect(section.locator(".lane .name")).to_have_text([home.name, *rooms])
    expect(section.get_by_role("list", name="Chance of someone").get_by_role("listitem")).to_have_count(12)

    for occupied, word in [(True, "Occupied"), (False, "Empty")]:
        home.http.put("/spaces/kitchen/override", json={"occupied": occupied}).raise_for_status()
        expect(tiles.filter(has=section.page.get_by_text("kitchen", exact=True)).locator("small")).to_contain_text(word)
    home.http.put(f"{home.path}/override", json={"occupied": False}).raise_for_status()
    expect(section.locator(".live .state")).to_have_text("Away")


def test_a_room_is_moved_to_a_new_floor_and_out_of_its_home(visit, home):
    page = visit(home.page)
    page.locator("a.room", has=page.get_by_text("office", exact=True)).click()
    expect(page.get_by_label("Above")).to_contain_text(home.name)
    open_tab(page, "Settings")

    def move(parent):
        page.get_by_label("Home or floor that it is in").fill(parent)
        button(page, "Move").click()

    move("")
    expect(page.get_by_label("Above")).to_have_text("All spaces")
    assert "office" not in home.describe()["children"]
    move("Loft")
    page.get_by_label("Above").get_by_role("link", name="Loft").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Loft")
    open_tab(page, "Settings")
    move(home.name)
    eventually(lambda: "Loft" in home.describe()["children"])
    page.get_by_role("link", name="All spaces").click()
    expect(page.locator("a.room", has=page.get_by_text("office", exact=True))).to_contain_text("Loft")


def test_the_layout_puts_every_neighbour_of_a_hall_beside_it(visit):
    links = [{"a": 6, "b": room, "share": 0.8} for room in range(5)] + [{"a": 5, "b": 0, "share": 0.9}]
    places = visit("/#/keys").evaluate(
        "async (links) => (await import('./static/js/charts/map-layout.js')).placeRooms(7, links, 3)", links
    )
    assert len({(place["x"], place["y"]) for place in places}) == 7
    assert all(abs(places[link["a"]][axis] - places[link["b"]][axis]) <= 1 for link in links for axis in "xy")
