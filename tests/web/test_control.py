"""Steering a room, and its report."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import button
from tests.support.waiting import eventually


@pytest.mark.both_browsers
def test_an_override_answers_at_once_and_its_end_can_be_called_a_false_off(visit, live_space):
    page = visit(f"{live_space.page}/control")
    state = page.locator(".live .state")
    expect(state).to_have_text("Empty")
    page.get_by_role("combobox", name="For").select_option("15 minutes")
    button(page, "I am here").click()
    expect(state).to_have_text("Occupied")
    expect(page.locator(".live")).to_contain_text("Set by hand until")
    button(page, "Nobody is here").click()
    expect(state).to_have_text("Empty")
    button(page, "End it now").click()
    eventually(lambda: live_space.describe()["override"] is None)

    off = page.get_by_role("region", name="Why did it go off?").get_by_role("listitem").first
    button(off, "I was still there").click()
    expect(off).to_contain_text("You were still there")
    [told] = [answer for answer in live_space.get("answers") if answer["false_off"] == "person"]
    expect(off).to_contain_text(told["summary"][:12])
    button(off, "Take it back").click()
    eventually(lambda: all(answer["false_off"] != "person" for answer in live_space.get("answers")))


def test_holds_the_preference_and_roles_are_saved(visit, space):
    page = visit(f"{space.page}/control")
    page.get_by_label("Never leave me in the dark").check()
    page.get_by_label("At least, in minutes").fill("2.5")
    space.change(max_hold_seconds=1800)
    expect(page.get_by_label("At most, in minutes")).to_have_value("30")
    button(page, "Save").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    stored = space.describe()
    assert (stored["preference"], stored["min_hold_seconds"], stored["max_hold_seconds"]) == ("comfort", 150, 1800)

    page.get_by_label("Role of desk_power").select_option("Only keep it on")
    eventually(
        lambda: {s["name"]: s["role"] for s in space.describe()["sensors"] if s["role"]} == {"desk_power": "hold"}
    )


def test_the_report_shows_the_services_figures_beside_each_timeout(visit, space):
    report = space.http.get(f"{space.path}/report").json()
    page = visit(f"{space.page}/report")
    expect(page.get_by_role("rowheader")).to_contain_text(["This service", *(f"{m} minute" for m in (2, 5, 15, 30))])
    shown = page.locator("[data-column='False offs a day']").all_text_contents()
    assert list(map(float, shown)) == pytest.approx([m["false_offs_per_day"] for m in report["methods"]], abs=0.051)
    expect(page.get_by_text("An estimate for")).to_be_visible()
