"""From nothing to a taught model, as a new user goes."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import button, open_page, open_tab, settle, sign_in
from tests.support.processes import KEY, Server
from tests.support.rooms import as_csv, room
from tests.support.waiting import eventually


@pytest.mark.both_browsers
def test_from_an_empty_service_through_upload_teaching_and_rollback(browser, tmp_path):
    (history := tmp_path / "home_office.csv").write_bytes(as_csv(room().readings))
    with (
        Server(tmp_path, retrain_days="0") as server,  # or it may train on the first answers by itself
        open_page(browser, server.url, timezone_id="Europe/Lisbon") as page,
    ):

        def stored(part=""):
            return server.http.get(f"/spaces/home office{part}").json()

        sign_in(page, KEY)
        expect(page.get_by_role("heading", level=1)).to_have_text("Add your first space")
        page.get_by_label("History file").set_input_files(history)
        button(page, "Read the file").click()
        button(page, "Store and learn").click()
        expect(page.get_by_role("row", name="co2")).to_contain_text(f"CO₂ (ppm){len(room().readings['co2']):,}")
        expect(page.get_by_text("Version 1 is now answering.")).to_be_visible()
        assert stored()["timezone"] == "Europe/Lisbon"

        page.get_by_role("link", name="Open home office").click()
        expect(page.get_by_role("region", name="What it has learnt")).to_contain_text("of the time")
        expect(page.locator(".heat-map tbody td")).to_have_count(7 * 24)

        open_tab(page, "Teach")
        button(page, "Start a round").click()
        for question, keys in [(1, "y"), (2, "n"), (3, "s"), (4, "y"), (5, "u"), (4, "3\n")]:
            expect(page.get_by_text(f"Question {question} of")).to_be_visible()
            settle(page)
            page.keyboard.type(keys)
        expect(page.get_by_text("3 answers saved")).to_be_visible()
        settle(page)
        labels = sorted(stored("/labels")["labels"], key=lambda label: label["id"])
        assert [(label["occupied"], label["count"]) for label in labels] == [(True, None), (False, None), (True, 3)]
        page.keyboard.press("t")
        expect(page.get_by_role("region", name="What changed")).to_contain_text(re.compile(r"\d → \d of 3"))
        assert stored()["active_version"] == 2

        open_tab(page, "Versions")
        compared = page.get_by_role("region", name="Side by side")
        expect(compared.get_by_role("rowheader")).to_have_text(["Version 1", "Version 2", "Motion + 15 min timeout"])
        accuracies = compared.locator("[data-column=Accuracy]")
        expect(accuracies.nth(0)).to_contain_text("of 3 labels")
        expect(accuracies.nth(1)).to_have_text("–")  # it was trained on them
        expect(page.get_by_role("region", name="How the states were found")).to_contain_text("Splits kept")

        first = page.get_by_role("region", name="Versions").get_by_role("row", name="Version 1").last
        button(page, "Roll back").click()
        expect(first).to_contain_text("In use")
        button(first, "Pin").click()
        expect(first).to_contain_text("Pinned")
        assert (stored()["active_version"], stored()["pinned"]) == (1, True)

        page.get_by_role("link", name="All spaces").click()
        expect(page.get_by_role("article")).to_contain_text("% occupied")
        assert page.errors == []


def test_the_demo_prints_a_link_that_signs_in_once(browser, tmp_path):
    with Server(tmp_path, command="demo", api_key=None) as demo:
        link = eventually(lambda: re.search(r"http://\S+/#/link/\S+", demo.log))[0]
        with open_page(browser, demo.url) as page:
            page.goto(link)
            expect(page.get_by_role("heading", name="Flat (simulated)")).to_be_visible()
            expect(page.locator(".room:not(.unknown)")).to_have_count(6)
            expect(page.locator(".home-map line").first).to_be_attached()
            expect(page.locator(".troubles li").filter(has_text="Kitchen")).to_contain_text("humidity")
            assert page.url == f"{demo.url}/#/"
            page.locator(".room", has=page.locator("strong", has_text="Office")).click()
            expect(page.get_by_label("Details")).to_contain_text("chance of someone")
            settle(page)
            assert page.errors == []
        with open_page(browser, demo.url) as page:
            page.goto(link)
            expect(page.get_by_text("This link has been used")).to_be_visible()
        assert demo.stop() == 0  # and so removes its scratch storage
