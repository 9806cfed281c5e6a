"""Real Chromium, which notes every error that a page reports."""

import shutil
from contextlib import contextmanager

DESKTOP = {"viewport": {"width": 1280, "height": 900}}
PHONE = {"viewport": {"width": 375, "height": 740}, "has_touch": True, "is_mobile": True}


def chromium_path():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def chromium():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path())
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def open_page(browser, url, **options):
    """A page with cookies of its own. `page.errors` has its console's errors, and any request to another host."""
    context = browser.new_context(base_url=url, **{"locale": "en-GB"} | DESKTOP | options)
    context.set_default_timeout(60_000)
    page = context.new_page()
    page.errors = errors = []
    page.on("console", lambda message: message.type in ("error", "warning") and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("request", lambda request: request.url.startswith(url) or errors.append(f"Loaded {request.url}"))
    try:
        yield page
    finally:
        context.close()


def sign_in(page, key, address="/"):
    page.goto(address)
    page.get_by_label("API key").fill(key)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Sign out").wait_for()


def settle(page):
    """Wait until nothing on the page is still loading."""
    page.locator("main h1").wait_for()
    page.locator(".placeholder, [aria-busy=true]").first.wait_for(state="detached")


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def open_tab(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    page.locator("[aria-current=page]", has_text=name).wait_for()
    settle(page)


def place_on_timeline(page, share):
    """The window's x and y at a share of the timeline's width."""
    timeline = page.get_by_role("application")
    timeline.scroll_into_view_if_needed()
    box = timeline.bounding_box()
    return box["x"] + share * box["width"], box["y"] + 60


def drag(page, start, end):
    page.mouse.move(*place_on_timeline(page, start))
    page.mouse.down()
    page.mouse.move(*place_on_timeline(page, end), steps=4)
    page.mouse.up()
