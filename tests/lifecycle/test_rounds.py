import pytest

from occupancy.readings import DAY, iso_time
from occupancy.spaces.maintenance.upkeep import run_upkeep
from tests.lifecycle.looking import answers, space, truly_occupied, versions
from tests.lifecycle.scenes import day

ROUNDS = "/spaces/office/rounds"


def answer(api, current, count):
    """The first questions, truthfully."""
    for question in current["questions"][:count]:
        said = {"occupied": truly_occupied(question["at"])}
        reply = api.put(f"{ROUNDS}/{current['id']}/answers/{question['number']}", json=said)
        assert reply.status_code == 200, reply.text


@pytest.mark.both_databases
def test_a_round_is_saved_as_it_goes_and_is_one_change_that_can_be_undone(settled):
    before, current = answers(settled), settled.post(ROUNDS).json()
    answer(settled, current, 7)
    run_upkeep(settled.service)
    assert len(settled.get("/jobs").json()["jobs"]) == 1
    [resumed] = settled.get(ROUNDS).json()["rounds"]
    assert (resumed["state"], resumed["answered"], len(resumed["questions"])) == ("open", 7, 20)
    waiting = settled.get("/spaces/office/labels").json()["labels"]
    assert {(label["round"], label["teaches"]) for label in waiting} == {(1, False)}

    jobs = [settled.post(f"{ROUNDS}/1/finish").json()["job"] for _ in range(2)]
    assert [job and job["trigger"] for job in jobs] == ["labels", None]
    settled.run_jobs()
    assert (versions(settled)[2]["labels"], versions(settled)[2]["active"]) == (7, True)
    labels = settled.get("/spaces/office/labels").json()

    undone = settled.delete(f"{ROUNDS}/1").json()
    assert (undone["active_version"], undone["job"], settled.get(ROUNDS).json()["rounds"]) == (1, None, [])
    assert answers(settled) == before
    assert (versions(settled)[2]["rejected"], space(settled)["rejected_version"]) == (True, None)
    settled.delete(f"/spaces/office/label-removals/{undone['removal']}")
    assert settled.get("/spaces/office/labels").json() == labels


def test_a_training_in_the_middle_of_a_round_learns_none_of_it(settled):
    answer(settled, settled.post(ROUNDS).json(), 2)
    settled.fit()
    assert versions(settled)[2]["labels"] == 0


def test_a_round_that_is_undone_before_it_is_learnt_makes_no_version(settled):
    answer(settled, settled.post(ROUNDS).json(), 2)
    settled.post(f"{ROUNDS}/1/finish")
    settled.delete(f"{ROUNDS}/1")
    settled.run_jobs()
    assert list(versions(settled)) == [1]


def test_a_round_that_is_left_alone_finishes_itself(clock, settled):
    answer(settled, settled.post(ROUNDS).json(), 3)
    clock.now += DAY
    run_upkeep(settled.service)
    settled.run_jobs()
    assert versions(settled)[2]["labels"] == 3
    assert "is finished" in settled.put(f"{ROUNDS}/1/answers/4", json={"occupied": True}).json()["detail"]


def test_two_people_do_not_overwrite_each_other(settled):
    hers, his = ({q["at"] for q in settled.post(ROUNDS, json={"limit": 5}).json()["questions"]} for _ in range(2))
    assert len(hers | his) == 10
    replies = [settled.put(f"{ROUNDS}/1/answers/1", json={"occupied": said}) for said in (True, True, False)]
    assert [reply.status_code for reply in replies] == [200, 200, 409]
    assert [label["occupied"] for label in settled.get("/spaces/office/labels").json()["labels"]] == [True]
    assert [settled.delete(f"{ROUNDS}/1/answers/1").json()["answered"] for _ in range(2)] == [0, 0]
    assert settled.put(f"{ROUNDS}/1/answers/1", json={"skipped": True}).json()["questions"][0]["skipped"]
    assert settled.put(f"{ROUNDS}/1/answers/2", json={}).status_code == 422
    assert settled.put(f"{ROUNDS}/1/answers/6", json={"count": 1}).status_code == 404


def test_a_label_says_when_it_will_not_teach(settled):
    period = {"start": iso_time(day(2)), "end": iso_time(day(3))}
    assert len({settled.post("/spaces/office/exclusions", json=period).json()["id"] for _ in range(2)}) == 1

    def why_not(at):
        stored = settled.post("/labels?space=office", json={"at": iso_time(day(at)), "occupied": True})
        return stored.json()["labels"][0]["why_not"]

    assert (why_not(1.5), why_not(2.5)) == (None, "It lies in an excluded period.")
    settled.post("/spaces/office/models/1/pin")
    assert "pinned" in why_not(1.5)
