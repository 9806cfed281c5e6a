"""The timeline in a browser, by mouse, keys and touch."""

from datetime import datetime

import pytest
from playwright.sync_api import expect

from occupancy.readings import DAY, HOUR, MINUTE, SECOND, iso_time
from tests.support.browser import PHONE, button, drag, open_tab, place_on_timeline, settle
from tests.support.rooms import END, as_csv, room
from tests.support.waiting import eventually

# The share of the columns of a lane in which the middle pixel has the accent's colour.
_PAINTED = """(canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, canvas.height / 2, canvas.width, 1);
    return data.filter((red, i) => i % 4 === 0 && data[i + 1] - red > 60).length / canvas.width;
}"""


def period(stored):
    return [datetime.fromisoformat(stored[end]).timestamp() * SECOND for end in ("start", "end")]


@pytest.mark.both_browsers
def test_the_band_that_is_painted_is_the_models_answer(visit, space):
    page = visit(space.page)
    [band] = space.http.get(f"{space.path}/timeline").json()["bands"]
    occupied = sum(filter(None, band["occupied"])) / len(band["occupied"])
    assert occupied > 0.05
    assert page.locator(".band canvas").evaluate(_PAINTED) == pytest.approx(occupied, abs=0.02)


def test_pointing_gives_the_reasons_for_that_moment_on_the_spaces_own_clock(visit, new_space):
    space = new_space(timezone="Asia/Kolkata")
    page = visit(space.page, timezone_id="America/Los_Angeles")
    with page.expect_response("**/predict?*at=2026-02-12T1*") as asked:
        page.mouse.move(*place_on_timeline(page, 0.5))
    prediction = asked.value.json()
    at = datetime.fromisoformat(prediction["at"]).timestamp() * SECOND
    assert at == pytest.approx(END - 3.5 * DAY, abs=HOUR)
    hours, minutes = divmod(int(at + 5.5 * HOUR) % DAY // MINUTE, 60)
    details = page.get_by_label("Details")
    expect(details.get_by_role("heading")).to_contain_text(f"12 Feb 2026, {hours:02}:{minutes:02}")
    strongest = max(prediction["explanation"], key=lambda reason: abs(reason["push"]))
    expect(details.get_by_role("listitem").first).to_contain_text(strongest["text"], ignore_case=True)


@pytest.mark.both_browsers
def test_a_drag_labels_a_period_and_can_be_undone(visit, space):
    page = visit(space.page)
    drag(page, 2 / 7, 3 / 7)
    before = page.get_by_role("application").bounding_box()
    button(page, "Nobody was here").dispatch_event("click")  # the driver's own click may scroll the page first
    expect(page.get_by_text("1 change saved")).to_be_visible()
    assert page.get_by_role("application").bounding_box() == pytest.approx(before, abs=1)
    [label] = space.get("labels")
    assert period(label) == pytest.approx([END - 5 * DAY, END - 4 * DAY], abs=HOUR)
    assert label["occupied"] is False

    drag(page, 0.3, 0.35)
    button(page, "Remove labels").click()
    expect(page.get_by_text("Removed this period from 1 label.")).to_be_visible()
    first, second = sorted(map(period, space.get("labels")))
    assert first + second == pytest.approx([END - days * DAY for days in (5, 4.9, 4.55, 4)], abs=HOUR)
    button(page, "Undo").click()
    eventually(lambda: space.get("labels") == [label])

    button(page, "Train now").click()
    expect(page.get_by_role("region", name="What it has learnt")).to_contain_text("Version 2")


def test_a_drag_excludes_a_period_until_it_is_included_again(visit, space):
    page = visit(space.page)
    drag(page, 6 / 7, 4 / 7)
    button(page, "Don’t learn from this").click()
    expect(page.locator(".mark.excluded")).to_be_visible()
    [exclusion] = space.get("exclusions")
    assert period(exclusion) == pytest.approx([END - 3 * DAY, END - DAY], abs=HOUR)
    expect(page.get_by_role("region", name="Timeline")).to_contain_text("Excluded from learning")
    open_tab(page, "Settings")
    button(page, "Include again").click()
    eventually(lambda: space.get("exclusions") == [])


def test_an_excluded_period_is_stored_once_teaches_nothing_and_is_taken_back_in_place(visit, space):
    excluded = {"start": iso_time(END - 3 * DAY), "end": iso_time(END - DAY)}
    space.http.post(f"{space.path}/exclusions", json=excluded).raise_for_status()
    page = visit(space.page)
    drag(page, 4.5 / 7, 5.5 / 7)
    expect(button(page, "Learn from it again")).to_be_visible()
    expect(button(page, "Don’t learn from this")).to_have_count(0)
    button(page, "Someone was here").click()
    expect(page.locator(".toast")).to_contain_text("excluded")
    expect(page.get_by_text("change saved")).to_have_count(0)

    drag(page, 3 / 7, 5 / 7)
    button(page, "Don’t learn from this").click()
    expect(page.locator(".mark.excluded")).to_have_count(2)
    added, old = sorted(map(period, space.get("exclusions")))
    assert added[1] == old[0] == END - 3 * DAY

    drag(page, 3.5 / 7, 5 / 7)
    button(page, "Learn from it again").click()
    expect(page.locator(".mark.excluded")).to_have_count(0)
    button(page, "Undo").click()
    eventually(lambda: sorted(map(period, space.get("exclusions"))) == [added, old])


def test_a_pinned_space_does_not_promise_to_learn(visit, space):
    space.http.post(f"{space.path}/models/1/pin").raise_for_status()
    page = visit(space.page)
    drag(page, 0.2, 0.3)
    button(page, "Nobody was here").click()
    expect(page.get_by_text("1 change saved")).to_contain_text("Version 1 is pinned")
    expect(button(page, "Train now")).to_have_count(0)


def test_a_date_is_shown_from_its_local_midnight(visit, new_space):
    page = visit(new_space(timezone="Asia/Kolkata").page)
    with page.expect_response("**/timeline?*start=2026-02-10T*") as asked:
        page.get_by_label("Go to a date").fill("2026-02-11")
    assert period(asked.value.json()) == [END - 5 * DAY - 5.5 * HOUR, END - 4 * DAY - 5.5 * HOUR]


@pytest.mark.chromium_only
def test_on_a_phone_the_tapped_moment_stays_in_view_and_uncovered(visit, space):
    page = visit(space.page, **PHONE)
    spot = place_on_timeline(page, 0.1)
    page.touchscreen.tap(*spot)
    expect(page.get_by_label("Details").get_by_role("heading")).to_contain_text("15 Feb 2026, 02")
    assert place_on_timeline(page, 0.1) == pytest.approx(spot, abs=1)
    details, lanes = page.get_by_label("Details").bounding_box(), page.get_by_role("application").bounding_box()
    assert details["y"] + details["height"] <= lanes["y"]
    for _ in range(3):
        button(page, "Zoom in").tap()
    assert page.locator(".mark.cursor").bounding_box()["x"] == pytest.approx(lanes["x"] + lanes["width"] / 2, abs=3)

    page.locator(".heat-map tbody tr").nth(1).locator("td").nth(10).tap()
    expect(page.get_by_role("region", name="A usual week").get_by_role("status")).to_contain_text("Tue 10:00, ")


def test_keys_alone_zoom_select_label_and_undo(visit, space):
    page = visit(space.page)

    def tab_to(target):
        for _ in range(30):
            page.keyboard.press("Tab")
            if target.evaluate("(element) => element === document.activeElement"):
                return
        pytest.fail(f"Tab does not reach {target}")

    tab_to(page.get_by_role("application"))
    for key in ["+", "ArrowLeft", *["Shift+ArrowLeft"] * 8]:
        page.keyboard.press(key)
    tab_to(button(page, "Someone was here"))
    page.keyboard.press("Enter")
    expect(page.get_by_text("Labelled as occupied.")).to_be_visible()
    [label] = space.get("labels")
    start, end = period(label)
    assert end - start == pytest.approx(3.5 * DAY * 8 / 96, abs=10 * MINUTE)
    expect(page.get_by_role("application")).to_be_focused()
    page.keyboard.press("Control+z")
    eventually(lambda: space.get("labels") == [])


@pytest.mark.chromium_only
def test_fingers_ask_why_select_and_answer(visit, space):
    page = visit(space.page, **PHONE)
    page.touchscreen.tap(*place_on_timeline(page, 0.5))
    expect(page.get_by_label("Details").get_by_role("heading")).to_contain_text("15 Feb 2026, 1")
    expect(page.get_by_label("Details").get_by_role("heading")).to_be_in_viewport()

    touch = page.context.new_cdp_session(page)
    for kind, share in [("touchStart", 0.25), ("touchMove", 0.4), ("touchMove", 0.5), ("touchEnd", None)]:
        points = [] if share is None else [dict(zip("xy", place_on_timeline(page, share), strict=True))]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    button(page, "Someone was here").tap()
    [label] = eventually(lambda: space.get("labels"))
    assert period(label) == pytest.approx([END - 18 * HOUR, END - 12 * HOUR], abs=HOUR)

    open_tab(page, "Teach")
    button(page, "Start a round").tap()
    button(page, "No").tap()
    expect(page.get_by_text("1 answer saved")).to_be_visible()


def test_a_drag_zooms_in_and_asks_only_for_that_period(visit, space):
    page = visit(space.page)
    drag(page, 1.25 / 7, 1.75 / 7)
    with page.expect_response("**/timeline?*start=2026-02-10T*") as asked:
        button(page.get_by_label("Details"), "Zoom in").click()
    settle(page)
    assert period(asked.value.json()) == pytest.approx([END - 5.75 * DAY, END - 5.25 * DAY], abs=HOUR)
    expect(page.locator(".tick-line", has_text="12:00")).to_have_count(1)


def test_the_axis_follows_the_clocks_going_forward(visit, new_space):
    end = END + 41 * DAY + 4 * HOUR  # 06:00 in Berlin on 29 March 2026, which had no 02:00
    page = visit(new_space(body=as_csv(room(end=end).readings), timezone="Europe/Berlin").page)
    button(page, "Day").click()
    for _ in range(2):
        page.get_by_role("application").press("+")
    expect(page.locator(".tick-line", has_text="03:00")).to_have_count(1)
    hours = page.locator(".tick-line", has_not_text=":30").all_text_contents()
    assert hours[hours.index("Sun 29") :][:4] == ["Sun 29", "01:00", "03:00", "04:00"]
