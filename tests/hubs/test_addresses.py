"""Addresses as people type them, TLS, and the remedy for each mistake."""

import gc
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from occupancy.hubs.addresses import home_assistant_urls
from occupancy.hubs.home_assistant import session
from tests.hubs.linking import await_history, lacking, put, refusal


@contextmanager
def answering(status, **headers):
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            self.send_response(status)
            for name, value in {"Content-Length": "0", **headers}.items():
                self.send_header(name, value)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_only_what_an_address_leaves_out_is_guessed():
    assert home_assistant_urls("https://Hub.local/") == ["https://hub.local"]
    assert home_assistant_urls("hub:81") == ["http://hub:81", "https://hub:81"]
    assert home_assistant_urls(" hub ") == ["http://hub", "http://hub:8123", "https://hub", "https://hub:8123"]


def test_a_redirect_is_named_and_not_followed(api):
    with answering(302, Location="/sign-in?secret=1") as url:
        detail = refusal(api, "home-assistant", 503, url=url, token="t")
    assert f"redirects to {url}/sign-in. " in detail


@pytest.mark.parametrize(("status", "remedy"), [(502, "may still be starting"), (400, "trusted proxies")])
def test_a_proxys_answer_is_explained(api, status, remedy):
    with answering(status) as url:
        assert remedy in refusal(api, "home-assistant", 503, url=url, token="t")


def test_a_silent_address_is_called_so(api, monkeypatch):
    monkeypatch.setattr(session, "_CONNECT_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        assert "does not answer. Check the address" in refusal(api, "home-assistant", 503, url=address, token="t")


@pytest.mark.xdist_group("home-assistant")
def test_https_to_home_assistant(home, api, monkeypatch):
    address = home.https_url.removeprefix("https://")
    for url, remedy in (
        (f"http://{address}", "start the address with https://"),
        (home.url.replace("http", "https"), "does not speak TLS"),
        (home.https_url, "certificate is not trusted"),
        (address, "certificate is not trusted"),
    ):
        assert remedy in refusal(api, "home-assistant", 503, url=url, token=home.token)
    monkeypatch.setenv("SSL_CERT_FILE", str(home.certificate))
    assert put(api, "home-assistant", url=address, token=home.token)["url"] == home.https_url
    put(api, "home-assistant/areas", areas=["Gym"])
    await_history(api)
    assert not lacking(api, "Gym", home, "sensor.gym")


# After a failed handshake, paho leaves its socket to the garbage collector.
@pytest.mark.filterwarnings("ignore:unclosed <ssl.SSLSocket:ResourceWarning")
@pytest.mark.parametrize("broker", [{"tls": True}], indirect=True)
def test_tls_to_the_broker(broker, api, monkeypatch):
    assert "certificate is not trusted" in refusal(api, "mqtt", 503, url=broker.tls_url, **broker.credentials)
    monkeypatch.setenv("SSL_CERT_FILE", str(broker.certificate))
    assert put(api, "mqtt", url=broker.tls_url, **broker.credentials)["connected"]
    gc.collect()
