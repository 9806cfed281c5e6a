"""Rounds of questions, the list of labels, and going back."""

import pytest
from playwright.sync_api import expect

from occupancy.readings import DAY, HOUR
from tests.support.browser import PHONE, button, forgive, lose_once, open_tab, settle
from tests.support.rooms import END
from tests.support.waiting import eventually


def start(visit, space, **options):
    page = visit(f"{space.page}/teach", **options)
    button(page, "Start a round").click()
    return page


def answer(page, number, keys):
    expect(page.get_by_text(f"Question {number} of")).to_be_visible()
    settle(page)
    page.keyboard.type(keys)


def test_a_whole_round_by_key_stores_each_answer_for_its_moment_and_is_undone_whole(visit, space):
    questions = space.http.post(f"{space.path}/rounds", json={"limit": 4}).json()["questions"]
    page = visit(f"{space.page}/teach")
    page.get_by_role("button", name="Go on with round").click()
    for question in questions:
        answer(page, question["number"], "n")
    expect(button(page, "Finish and train")).to_be_focused()
    page.keyboard.press("u")
    expect(page.get_by_text("Question 4 of")).to_be_visible()
    stored = {label["start"]: label["occupied"] for label in space.get("labels")}
    assert stored == {question["at"]: False for question in questions[:-1]}

    button(page, "Finish and train").click()
    changed = page.get_by_role("region", name="What changed")
    expect(changed).to_contain_text("Agrees with you")
    button(changed, "Undo this round…").click()
    button(page.get_by_role("dialog"), "Undo it").click()
    expect(button(page, "Start a round")).to_be_visible()
    assert (space.get("labels"), space.describe()["active_version"]) == ([], 1)


@pytest.mark.both_browsers
def test_a_round_survives_a_reload_and_a_count_may_have_two_digits(visit, space):
    page = start(visit, space)
    answer(page, 1, "12\n")
    answer(page, 2, "y")
    expect(page.get_by_text("2 answers saved")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Question 3 of")).to_contain_text("2 answers saved")
    expect(button(page, "Undo")).to_be_enabled()
    expect(button(page, "Finish and train")).to_be_enabled()
    assert [label["count"] for label in space.get("labels")] == [12, None]


@pytest.mark.chromium_only
def test_no_press_answers_a_question_that_has_only_just_appeared(visit, space):
    page = start(visit, space, **PHONE)
    expect(button(page, "Yes")).to_be_enabled()
    button(page, "Yes").evaluate(
        """(yes) => new Promise((resolve) => {
            const heading = document.querySelector(".question h2");
            new MutationObserver(() => resolve(yes.click())).observe(heading, { characterData: true, subtree: true });
            yes.click();
        })"""
    )
    settle(page)
    expect(page.get_by_text("Question 2 of")).to_be_visible()
    assert len(space.get("labels")) == 1


def test_two_people_get_different_questions_and_undo_outlives_a_removed_label(visit, space):
    first, second = start(visit, space), start(visit, space)
    answer(first, 1, "y")
    answer(second, 1, "n")
    answer(second, 2, "n")
    expect(second.get_by_text("2 answers saved")).to_be_visible()
    labels = space.get("labels")
    assert sorted(label["occupied"] for label in labels) == [False, False, True]
    assert len({label["start"] for label in labels}) == 3

    space.http.delete(f"{space.path}/labels/{labels[-1]['id']}").raise_for_status()
    expect(second.get_by_text("1 answer saved")).to_be_visible()
    button(second, "Undo").click()
    expect(second.get_by_text("Question 1 of")).to_be_visible()
    assert [label["occupied"] for label in space.get("labels")] == [True]


def test_after_a_lost_request_each_button_is_still_there(visit, space):
    def press_twice(scope, name, pattern, method):
        lost = lose_once(page, pattern, method)
        button(scope, name).click()
        expect(page.locator(".toast.bad")).to_contain_text("did not answer")
        assert lost
        button(scope, name).click()

    page = start(visit, space)
    answer(page, 1, "y")
    answer(page, 2, "y")
    press_twice(page, "Undo", "**/answers/*", "DELETE")
    expect(page.get_by_text("1 answer saved")).to_be_visible()
    press_twice(page, "Finish and train", "**/finish", "POST")
    expect(page.get_by_text("Agrees with you")).to_be_visible()

    button(page, "Remove").click()
    press_twice(page.locator("#toasts"), "Undo", "**/label-removals/*", "DELETE")
    eventually(lambda: space.get("labels"))

    open_tab(page, "Overview")
    page.get_by_role("switch", name="Use co2").uncheck()
    press_twice(page, "Train now", "**/fit?*", "POST")
    expect(page.locator(".next-training")).to_contain_text("Version 3")
    forgive(page, "ERR_FAILED")


def test_labels_are_listed_on_the_spaces_clock_and_can_be_removed(visit, new_space):
    space = new_space(timezone="Asia/Kolkata")
    kept = space.label(END - 3 * DAY, END - 3 * DAY + HOUR, True)
    page = start(visit, space)
    answer(page, 1, "n")
    rows = page.get_by_role("region", name="Labels").locator("tbody tr")
    expect(rows).to_have_count(2)
    expect(rows.first).to_contain_text("Round")
    expect(rows.last).to_contain_text("13 Feb 2026, 05:30 to 06:30Someone")
    button(rows.first, "Remove").dblclick()
    expect(rows).to_have_count(1)
    settle(page)
    assert space.get("labels") == [kept]


def test_a_double_click_rolls_back_once(visit, space):
    for days in (2, 3):
        space.label(END - days * DAY, END - days * DAY, False)
        space.fit()
    assert space.describe()["active_version"] == 3
    page = visit(f"{space.page}/versions")
    button(page, "Roll back").dblclick(delay=150)
    expect(page.get_by_text("You went back from version 3")).to_be_visible()
    settle(page)
    assert space.describe()["active_version"] == 2
