"""The dashboard in a frame, behind a proxy that serves it under a path prefix."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.browser import button, open_page
from tests.support.processes import KEY

PREFIX = "/api/ingress/token"
FRAME = f'<!doctype html><link rel="icon" href="data:,"><iframe src="{PREFIX}/" width="1200" height="860">'


class Proxy(BaseHTTPRequestHandler):
    def forward(self):
        if not self.path.startswith(PREFIX + "/"):
            self.server.outside.append(self.path)
            return self.answer(200, {"Content-Type": "text/html"}, [FRAME.encode()])
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        url = self.server.target + self.path.removeprefix(PREFIX)
        with (
            suppress(OSError, httpx.TransportError),  # a browser leaves an event stream by closing it
            httpx.stream(
                self.command, url, headers=self.headers.items(), content=body, timeout=60, trust_env=False
            ) as got,
        ):
            return self.answer(got.status_code, got.headers, got.iter_raw())

    def answer(self, status, headers, pieces):
        self.send_response_only(status)
        for name, value in headers.items():
            if name != "transfer-encoding":
                self.send_header(name, value)
        self.end_headers()
        for piece in pieces:
            self.wfile.write(piece)

    do_GET = do_POST = do_PUT = do_DELETE = forward


@pytest.fixture
def proxy(server):
    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        proxy.target, proxy.outside, proxy.url = server.url, [], f"http://127.0.0.1:{proxy.server_port}"
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield proxy
        proxy.shutdown()


@pytest.mark.both_browsers
def test_nothing_leaves_the_prefix(browser, proxy, live_space):
    with open_page(browser, proxy.url) as page:
        page.goto("/")
        frame = page.frame_locator("iframe")
        frame.get_by_label("API key").fill(KEY)
        button(frame, "Sign in").click()
        frame.get_by_role("link", name=live_space.name).click()
        expect(frame.get_by_label("Configuration")).to_contain_text(f"{proxy.url}{PREFIX}/")
        frame.get_by_role("link", name="Control").click()
        button(frame, "I am here").click()
        expect(frame.locator(".live .state")).to_have_text("Occupied")
        assert [cookie["path"] for cookie in page.context.cookies()] == [PREFIX]
        assert page.errors == []

        frame.get_by_role("link", name="API").click()
        expect(frame.get_by_text("/forecast", exact=True)).to_be_visible()
        assert proxy.outside == ["/"]
