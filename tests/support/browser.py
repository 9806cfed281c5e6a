"""Real browsers, which note every error that a page reports."""

import os
import shutil
from contextlib import contextmanager

PATIENCE_MS = int(os.environ.get("BROWSER_PATIENCE_MS", 60_000))
DESKTOP = {"viewport": {"width": 1280, "height": 900}}
PHONE = {"viewport": {"width": 375, "height": 740}, "has_touch": True, "is_mobile": True}


_PROGRAMS = {"chromium": ("chromium", "chromium-browser", "google-chrome"), "firefox": ("firefox-esr", "firefox")}


def browser_path(name="chromium"):
    return next(filter(None, map(shutil.which, _PROGRAMS[name])), None)


@contextmanager
def launched(name="chromium"):
    """The system's own browser. Firefox is driven through WebDriver BiDi, which needs no build of Playwright's."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        channel = "moz-firefox" if name == "firefox" else None
        browser = getattr(playwright, name).launch(executable_path=browser_path(name), channel=channel)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def open_page(browser, url, **options):
    """A page with cookies of its own. `page.errors` has its console's errors, and any request to another host."""
    context = browser.new_context(base_url=url, **{"locale": "en-GB", "reduced_motion": "reduce"} | DESKTOP | options)
    context.set_default_timeout(PATIENCE_MS)
    page = context.new_page()
    page.errors = errors = []
    page.on("console", lambda message: message.type in ("error", "warning") and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("request", lambda request: request.url.startswith(url) or errors.append(f"Loaded {request.url}"))
    try:
        yield page
    finally:
        context.close()


def forgive(page, *words):
    """Drop the errors that a test caused on purpose. Chromium reports each failed request, and Firefox none."""
    page.errors[:] = [error for error in page.errors if not any(word in error for word in words)]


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


def choose_file(page, name, content, label="History file"):
    page.get_by_label(label).set_input_files({"name": name, "mimeType": "text/csv", "buffer": content})


def lose_once(page, pattern, method="GET"):
    """The next such request gets no answer. The list that is returned then holds its address."""
    lost = []

    def intercept(route):
        if lost or route.request.method != method:
            return route.continue_()
        lost.append(route.request.url)
        return route.abort()

    page.route(pattern, intercept)
    return lost
