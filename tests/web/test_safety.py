"""What a real browser is allowed to do."""

import pytest
from playwright.sync_api import Error, expect

from tests.support.browser import button, drag, forgive, open_page, open_tab, settle
from tests.support.processes import KEY
from tests.support.rooms import as_csv, room


def new_key(server, name, role):
    return server.http.post("/keys", json={"name": name, "role": role}).raise_for_status().json()["key"]


@pytest.mark.both_browsers
def test_a_wrong_key_is_refused_and_the_right_one_is_never_kept(browser, server):
    with open_page(browser, server.url) as page:
        page.goto("/")
        page.get_by_label("API key").fill("not-the-key")
        button(page, "Sign in").click()
        expect(page.get_by_role("alert")).to_contain_text("key")
        page.get_by_label("API key").fill(f" {KEY} ")
        button(page, "Sign in").click()
        expect(button(page, "Sign out")).to_be_visible()
        [cookie] = page.context.cookies()
        assert (cookie["httpOnly"], cookie["sameSite"]) == (True, "Strict")
        assert KEY not in str(page.context.storage_state()) + page.url
        assert page.evaluate("document.cookie") == ""
        page.reload()
        button(page, "Sign out").click()
        expect(page.get_by_label("API key")).to_be_visible()
        assert page.context.cookies() == []


def test_a_read_only_key_sees_all_and_is_offered_no_change(visit, server, space):
    page = visit(space.page, new_key(server, "wall tablet", "read-only"))
    expect(page.get_by_role("switch", name="Use motion")).to_be_disabled()
    drag(page, 0.2, 0.4)
    expect(page.get_by_label("Details").get_by_role("button")).to_have_text(["Zoom in", "Cancel"])
    open_tab(page, "Teach")
    expect(page.get_by_text("This key can only read")).to_be_visible()
    open_tab(page, "Versions")
    expect(page.get_by_role("region", name="Versions").get_by_role("button")).to_have_count(0)
    for tab in ("Control", "Settings"):
        open_tab(page, tab)
        expect(page.locator("main").get_by_role("button")).to_have_count(0)
    page.get_by_role("link", name="All spaces").click()
    expect(page.get_by_role("article").filter(has_text=space.name)).to_contain_text("% occupied")


def test_revoking_a_key_signs_its_open_page_out(visit, server, space):
    page = visit(space.page, new_key(server, "guest", "hub"))
    server.http.delete("/keys/guest").raise_for_status()
    expect(page.get_by_text("Your sign-in has ended")).to_be_visible()
    expect(page.get_by_text(space.name)).to_have_count(0)
    forgive(page, "status of 401")


def test_the_cookie_alone_changes_nothing(visit, space):
    page = visit(space.page)
    assert page.evaluate("(path) => fetch(path, { method: 'DELETE' }).then((r) => r.status)", space.path) == 403
    assert space.describe()["readings"] > 0
    forgive(page, "status of 403")


@pytest.mark.chromium_only
def test_the_policy_stops_markup_inline_styles_and_other_origins(visit):
    page = visit()
    with pytest.raises(Error, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>text</b>'")
    violated = """(act) => new Promise((resolve) => {
        addEventListener("securitypolicyviolation", ({ effectiveDirective }) => {
            if (effectiveDirective !== "require-trusted-types-for") resolve(effectiveDirective);
        });
        if (act === "style") document.body.setAttribute("style", "color: red");
        else fetch("data:,text").catch(() => {});
    })"""
    assert page.evaluate(violated, "style") == "style-src-attr"
    assert page.evaluate(violated, "fetch") == "connect-src"
    page.errors.clear()


def test_names_with_markup_stay_text(visit, new_space):
    name, sensor = '<img src=x> Küche & "Bad" / 50% #1?', "<b>a/b</b>_co2"
    readings = dict(room().readings)
    readings[sensor] = readings.pop("co2")
    space = new_space(name, as_csv(readings))
    page = visit()
    page.get_by_role("link", name=name).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    settle(page)
    expect(page.locator(".lane", has_text=sensor)).to_be_visible()
    page.get_by_role("switch", name=f"Use {sensor}").uncheck()
    expect(page.get_by_text("1 change saved")).to_be_visible()
    assert [one["name"] for one in space.describe()["sensors"] if one["excluded"]] == [sensor]
    open_tab(page, "Teach")
    button(page, "Start a round").click()
    for tab, text in [
        ("Teach", f"Was anyone in {name}?"),
        ("Control", "desk_power"),
        ("Settings", sensor),
        ("Overview", sensor),
    ]:
        open_tab(page, tab)
        expect(page.locator("main")).to_contain_text(text)
        expect(page.locator("main :is(img, b)")).to_have_count(0)
    expect(page).to_have_title(f"{name} · Occupancy")
