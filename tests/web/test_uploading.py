"""Files go in only after they have been shown, and can be taken out again."""

import pytest
from playwright.sync_api import expect

from occupancy.readings import DAY
from tests.support.browser import button, choose_file, forgive, lose_once
from tests.support.rooms import END, as_csv, room
from tests.support.waiting import eventually

BANK = "date,amount,balance\n" + "".join(
    f"2026-01-{day:02} 12:00,{day * 3.1:.2f},{900 - day}\n" for day in range(1, 29)
)


def read(page, name, content):
    choose_file(page, name, content)
    button(page, "Read the file").click()


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf \r\n"])
def test_an_empty_file_says_so_and_changes_nothing(visit, space, content):
    for address in ("/#/add", f"{space.page}/settings"):
        read(page := visit(address), "blank.csv", content)
        expect(page.get_by_role("alert")).to_have_text("This file is empty.")
    assert len(space.http.get("/jobs", params={"space": space.name}).json()["jobs"]) == 0


def test_a_file_that_is_no_history_is_questioned_and_leaves_nothing(visit, space):
    space.label(END - 2 * DAY, END - DAY, True)
    labels = space.http.get(f"{space.path}/labels.csv").content
    page = visit("/#/add")
    read(page, "wrong.csv", b"item,quantity\nmilk,2\neggs,12\n")
    expect(page.get_by_role("alert")).to_contain_text("have no times")
    forgive(page, "status of 422")
    for content, objection in [
        (b"milk,eggs\n2,12\n1,6\n", "None of its columns looks like a sensor"),
        (BANK.encode(), "only 56 readings in 27 days"),
        (labels, "holds labels, but no readings"),
    ]:
        read(page, "wrong.csv", content)
        expect(page.get_by_text(objection)).to_be_visible()
        expect(button(page, "Store it anyway")).to_have_count(0 if content is labels else 1)
        expect(button(page, "Go back")).to_be_focused()
        page.keyboard.press("Enter")
    assert space.http.get("/spaces/wrong").status_code == 404


def test_a_file_that_cannot_be_read_says_why_and_a_lost_request_stops_nothing(visit, server):
    page = visit("/#/add")
    read(page, "hall.csv", b"timestamp,co2\n")
    detail = server.http.post("/fit?space=hall", content=b"timestamp,co2\n").json()["detail"]
    expect(page.get_by_role("alert")).to_have_text(detail)

    read(page, "study.csv", as_csv(room().readings))
    lost = lose_once(page, "**/jobs/*")
    button(page, "Store and learn").click()
    expect(page.get_by_text("Version 1 is now answering.")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)
    assert lost
    page.close()
    forgive(page, "status of 4", "ERR_FAILED")
    assert server.http.delete("/spaces/study").status_code == 204


def test_a_doubtful_decimal_mark_leads_to_its_control(visit, server):
    page = visit("/#/add")
    read(page, "shed.csv", b"timestamp\tpower\n2026-01-05T10:00:00Z\t1,250\n")
    expect(page.get_by_role("alert")).to_contain_text("Set “Decimal mark”")
    expect(page.get_by_label("Decimal mark")).to_be_focused()
    page.get_by_label("Decimal mark").select_option(label="Comma")
    button(page, "Read the file").click()
    button(page, "Store and learn").click()
    expect(page.get_by_role("link", name="Open shed")).to_be_visible()
    assert ",power,1.25," in server.http.get("/spaces/shed/readings.csv").text
    page.close()
    forgive(page, "status of 422")
    assert server.http.delete("/spaces/shed").status_code == 204


def test_another_rooms_file_is_questioned_and_can_be_undone(visit, space):
    before = space.http.get(f"{space.path}/readings.csv").content
    page = visit(f"{space.page}/settings")
    read(page, "other.csv", as_csv(room(seed=1).readings))
    expect(page.get_by_text("Is it this room’s file")).to_be_visible()
    assert space.http.get(f"{space.path}/readings.csv").content == before
    button(page, "Store it anyway").click()
    uploads = page.get_by_role("region", name="Uploads").get_by_role("listitem")
    expect(uploads.get_by_text("Undo this upload…")).to_be_attached()
    assert space.http.get(f"{space.path}/readings.csv").content != before

    uploads.first.locator("summary").click()
    button(uploads.first, "Undo this upload…").click()
    button(page.get_by_role("dialog"), "Undo it").click()
    eventually(lambda: space.http.get(f"{space.path}/readings.csv").content == before)


@pytest.mark.parametrize(("label", "verb"), [("Exported file", "Restore"), ("History file", "Read the file")])
def test_an_export_is_restored_wherever_it_is_dropped(visit, space, label, verb):
    export, stored = space.http.get(f"{space.path}/export").content, space.describe()["readings"]
    space.http.delete(space.path).raise_for_status()
    page = visit("/#/add")
    page.get_by_text("Choose the export").click()
    choose_file(page, f"{space.name}.occupancy (1).zip", export, label)
    button(page, verb).click()
    expect(page.get_by_role("region", name="What it has learnt")).to_contain_text("Version 1")
    assert space.describe()["readings"] == stored


def test_a_files_own_zone_can_be_named(visit, space):
    page = visit(f"{space.page}/settings")
    page.get_by_text("More options").click()
    page.get_by_label("Zone of the file’s times").select_option("Asia/Kolkata")
    read(page, "local.csv", b"timestamp,motion\n2026-02-17 12:00,on\n")
    expect(page.get_by_text("were read as Asia/Kolkata")).to_contain_text("17 Feb 2026, 12:00")
    button(page, "Store and learn").click()
    eventually(lambda: "2026-02-17T06:30:00" in space.http.get(f"{space.path}/readings.csv").text)
