import os
import uuid
from contextlib import ExitStack
from urllib.parse import quote

import pytest

from occupancy.readings import HOUR, iso_time, now
from occupancy.simulation import HOMES, history_csv, simulate
from tests.support.browser import browser_path, launched, open_page, settle, sign_in
from tests.support.processes import KEY, Server
from tests.support.rooms import END, as_csv, room


def pytest_configure(config):
    config.addinivalue_line("markers", "both_browsers: run in Firefox as well as in Chromium")
    config.addinivalue_line("markers", "chromium_only: needs emulation or permissions that Firefox's driver lacks")


def pytest_generate_tests(metafunc):
    """With FIREFOX=all in the environment, Firefox runs every test that it can."""
    marked = metafunc.definition.get_closest_marker
    everything = os.environ.get("FIREFOX") == "all" and not marked("chromium_only")
    if "browser" in metafunc.fixturenames:
        names = ["chromium", "firefox"] if everything or marked("both_browsers") else ["chromium"]
        metafunc.parametrize("browser", names, indirect=True, scope="module")


# While Playwright is up, its event loop runs in this thread. No other test may meet that.
@pytest.fixture(scope="module")
def browser(request):
    if browser_path(request.param) is None:
        pytest.skip(f"{request.param.title()} is not installed")
    with launched(request.param) as browser:
        yield browser


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """It never trains by itself, which would add a version and a toast at any step of a test."""
    with Server(tmp_path_factory.mktemp("dashboard"), retrain_days="0") as server:
        yield server


@pytest.fixture
def visit(browser, server, new_space):
    """Opens a signed-in page. Any console error, or request to another host, that is left on it fails the test.

    It asks for `new_space` so that the pages close before their spaces go.
    """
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
    def __init__(self, server, name):
        self.http, self.name, self.path = server.http, name, f"/spaces/{quote(name, safe='')}"
        self.page = f"/#{self.path}"

    def fit(self, body=b"", **options):
        answer = self.http.post("/fit", params={"space": self.name, "wait": True, **options}, content=body)
        assert answer.json().get("status") == "succeeded", answer.text

    def get(self, part):
        return self.http.get(f"{self.path}/{part}").raise_for_status().json()[part]

    def describe(self):
        return self.http.get(self.path).raise_for_status().json()

    def change(self, part="", **changes):
        self.http.patch(self.path + part, json=changes).raise_for_status()

    def send(self, **readings):
        self.http.post("/readings", params={"space": self.name}, json=readings).raise_for_status()

    def label(self, start, end, occupied):
        label = {"start": iso_time(start), "end": iso_time(end), "occupied": occupied}
        return self.http.post("/labels", params={"space": self.name}, json=label).raise_for_status().json()["labels"][0]


@pytest.fixture(scope="session")
def office_export(server):
    """Importing it is much quicker than another training."""
    space = Space(server, "exported office")
    space.fit(as_csv(room().readings))
    exported = server.http.get(f"{space.path}/export").raise_for_status().content
    server.http.delete(space.path).raise_for_status()
    return exported


@pytest.fixture
def new_space(server, office_export):
    """Makes a fitted space, by default of a simulated office's week, and deletes it afterwards."""
    spaces = []

    def new_space(name=None, body=None, **options):
        spaces.append(space := Space(server, name or uuid.uuid4().hex[:8]))
        if body:
            space.fit(body, **options)
        else:
            server.http.post(f"{space.path}/import", content=office_export).raise_for_status()
            space.change(**options)
        return space

    yield new_space
    for space in spaces:
        server.http.delete(space.path, params={"rooms": True})


@pytest.fixture
def space(new_space):
    return new_space()


@pytest.fixture
def live_space(new_space):
    """The office with readings up to now, when it is empty."""
    end = END + 4 * HOUR
    readings = room(end=end).readings
    return new_space(body=as_csv({n: type(s)(s.times + now() - end, s.values, s.units) for n, s in readings.items()}))


@pytest.fixture
def home(new_space):
    """A simulated couple's flat, with a week of readings up to now."""
    run = simulate(HOMES["couple"], days=7, end=now())
    return new_space(body=history_csv(run.readings, room_column=True), timezone=run.timezone)
