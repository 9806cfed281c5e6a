"""The pages for keys and for MQTT."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import button, forgive
from tests.support.mosquitto import Mosquitto, mosquitto_path
from tests.support.waiting import eventually


@pytest.mark.both_browsers
def test_a_key_is_made_shown_once_and_revoked(visit, server):
    def status():
        return server.http.get("/spaces", headers={"Authorization": f"Bearer {key}"}).status_code

    page = visit("/#/keys")
    page.get_by_label("Name", exact=True).fill("hall/tablet")
    page.get_by_role("combobox", name="Role").select_option("read-only")
    button(page, "Make the key").click()
    key = page.get_by_label("New key").text_content()
    assert status() == 200
    page.reload()
    listed = page.get_by_role("listitem").filter(has_text="hall/tablet")
    expect(listed).to_contain_text("Read-only")
    assert key not in page.content()
    button(listed, "Revoke…").click()
    button(page.get_by_role("dialog"), "Revoke").click()
    expect(listed).to_have_count(0)
    eventually(lambda: status() == 401)


@pytest.mark.skipif(mosquitto_path() is None, reason="Mosquitto is not installed")
def test_a_broker_is_connected_and_a_topic_feeds_a_space(visit, server, tmp_path):
    def stored():
        broker.publish("porch/motion", "ON")
        return server.http.get("/spaces/Porch").json().get("readings")

    with Mosquitto(tmp_path / "broker") as broker:
        card = (page := visit("/#/hubs")).get_by_role("region", name="MQTT")
        card.get_by_label("Broker’s address").fill(broker.url)
        card.get_by_label("User name").fill(broker.credentials["username"])
        card.get_by_label("Password").fill("not-the-password")
        button(card, "Connect to the broker").click()
        expect(card.get_by_role("alert")).to_contain_text("password")
        card.get_by_label("Password").fill(broker.credentials["password"])
        button(card, "Connect to the broker").click()
        expect(card).to_contain_text(f"Connected to {broker.url}")

        card.get_by_label("Topic", exact=True).fill("porch/motion")
        card.get_by_label("Space").fill("Porch")
        button(card, "Add the topic").click()
        expect(card.get_by_role("listitem")).to_contain_text("Stored in Porch")
        eventually(stored)
        button(card, "Remove").click()
        expect(card.get_by_role("listitem")).to_have_count(0)

        card.get_by_text("Change the broker").click()
        button(card, "Disconnect").click()
        button(page.get_by_role("dialog"), "Disconnect").click()
        expect(card.get_by_label("Broker’s address")).to_have_value("")
    forgive(page, "status of 4")
    server.http.delete("/spaces/Porch").raise_for_status()
