import uuid
from contextlib import ExitStack
from urllib.parse import quote

import pytest

from tests.support.browser import chromium, chromium_path, open_page, settle, sign_in
from tests.support.processes import KEY, Server
from tests.support.rooms import as_csv, room


# While Playwright is up, its event loop runs in this thread. No other test may meet that.
@pytest.fixture(scope="module")
def browser():
    if chromium_path() is None:
        pytest.skip("Chromium is not installed")
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """It never trains by itself, which would add a version and a toast at any step of a test."""
    with Server(tmp_path_factory.mktemp("dashboard"), retrain_days="0") as server:
        yield server


@pytest.fixture
def visit(browser, server):
    """Opens a signed-in page. Any console error, or request to another host, that is left on it fails the test."""
    pages = []
    with ExitStack() as stack:

        def visit(address="/", key=KEY, **options):
            pages.append(page := stack.enter_context(open_page(browser, server.url, **options)))
            sign_in(page, key, address)
            settle(page)
            return page

        yield visit
        assert [error for page in pages for error in page.errors] == []


class Space:
    def __init__(self, server, name, body, options):
        self.http, self.name, self.path = server.http, name, f"/spaces/{quote(name, safe='')}"
        self.page = f"/#{self.path}"
        self.fit(body, **options)

    def fit(self, body=b"", **options):
        answer = self.http.post("/fit", params={"space": self.name, "wait": True, **options}, content=body)
        assert answer.json().get("status") == "succeeded", answer.text

    def get(self, part):
        return self.http.get(f"{self.path}/{part}").raise_for_status().json()[part]

    def describe(self):
        return self.http.get(self.path).raise_for_status().json()


@pytest.fixture
def new_space(server):
    """Makes a fitted space, by default of a simulated office's week, and deletes it afterwards."""
    spaces = []

    def new_space(name=None, body=None, **options):
        spaces.append(Space(server, name or uuid.uuid4().hex[:8], body or as_csv(room().readings), options))
        return spaces[-1]

    yield new_space
    for space in spaces:
        server.http.delete(space.path)


@pytest.fixture
def space(new_space):
    return new_space()
