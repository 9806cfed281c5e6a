import numpy as np
import pytest
from scipy.signal import lfilter

from occupancy.model import TOP, TrainingData, TrainingOptions
from occupancy.readings import DAY, HOUR, MINUTE, Labels, Series
from tests.model.scenes import (
    DAYS,
    END,
    MINUTES,
    START,
    accuracy,
    answered,
    at,
    fitted,
    known_room,
    labels_at,
    next_week,
    polled,
    predict,
    pulses,
    questions,
    said,
    then,
    train,
)
from tests.support.rooms import room


def asked(name, limit=20):
    simulated, model = known_room(name)
    return questions(model, simulated.readings, Labels.of(), limit)


@pytest.fixture(scope="module")
def misleading():
    """An office whose power is drawn most by a machine that runs every evening."""
    simulated = room("Office", DAYS)
    desk = np.nan_to_num(polled(simulated.readings["desk_power"], MINUTES[1:]).values)
    machine = 90 * (MINUTES[1:] % DAY > 18 * HOUR)
    return {"power": Series(MINUTES[1:], desk + machine)}, simulated.truth


def test_twenty_answers_correct_a_misleading_sensor(misleading):
    readings, truth = misleading
    untaught = fitted(readings)
    taught = fitted(readings, answered(questions(untaught, readings, Labels.of(), 20), truth))
    assert accuracy(taught, readings, truth) > accuracy(untaught, readings, truth) + 0.05


def test_labels_before_the_training_window_still_teach(misleading):
    readings, _ = misleading
    old = labels_at([at(day, hour) for day in range(-DAYS, -DAYS + 4) for hour in (19, 21, 23)], [False] * 12)
    untaught, taught = (
        train(TrainingData(readings, labels=labels, start=END - 7 * DAY), TrainingOptions())
        for labels in (Labels.of(), old)
    )
    assert taught.window[0] >= END - 7 * DAY
    assert (said(untaught, readings, at(-2, 21)), said(taught, readings, at(-2, 21))) == ([True], [False])


@pytest.mark.parametrize("name", ["Office", "Bedroom"])
def test_any_one_wrong_answer_does_little_harm(name):
    simulated, later = room(name, DAYS), next_week(name)
    right = answered(asked(name), simulated.truth)
    best = accuracy(fitted(simulated.readings, right), later.readings, later.truth)
    for wrong in range(0, 20, 3):
        labels = labels_at(right.starts, right.occupied ^ (np.arange(20) == wrong))
        assert accuracy(fitted(simulated.readings, labels), later.readings, later.truth) > best - 0.04


def test_one_wrong_evening_does_not_fill_the_others():
    simulated, _ = known_room("Office")
    model = fitted(simulated.readings, Labels.of([at(-3, 17.5)], [at(-2, 0.5)], [True], [np.nan]))
    assert not any(said(model, simulated.readings, *(at(day, 21) for day in range(-DAYS, -3))))


def test_motion_still_turns_on_a_hallway_that_was_only_ever_said_to_be_empty():
    simulated, _ = known_room("Hallway")
    quiet = [at(day, hour) for day in range(-10, 0) for hour in (3, 14)]
    model = fitted(simulated.readings, labels_at(quiet, [False] * 20))
    assert said(model, then(simulated.readings, motion=[(at(0, 3), 1)]), at(0, 3)) == [True]


def test_a_later_label_replaces_an_earlier_one():
    simulated, _ = known_room("Office")
    corrected, right = labels_at([at(-3, 3)] * 2, [True, False]), labels_at([at(-3, 3)], [False])
    assert fitted(simulated.readings, corrected).to_dict() == fitted(simulated.readings, right).to_dict()


def test_an_excluded_period_teaches_nothing():
    simulated, _ = known_room("Office")
    period = (at(-6, 0), at(-4, 0))
    inside = labels_at([at(-5, 3)], [True])
    model = train(TrainingData(simulated.readings, labels=inside, excluded=[period]), TrainingOptions())
    assert model.rooms[TOP].calibration is None


def test_questions_are_stored_moments_apart_from_each_other_and_from_labels():
    simulated, model = known_room("Office")
    first = asked("Office")
    second = questions(model, simulated.readings, answered(first, simulated.truth), 20)
    times = np.sort(first + second)
    assert len(times) == 40
    assert START < times[0] < times[-1] <= END
    assert np.diff(times).min() >= HOUR // 2
    assert 3 <= answered(first, simulated.truth).occupied.sum() <= 17


def test_people_are_counted_once_a_label_has_given_a_count():
    rng, hours = np.random.default_rng(0), MINUTES % DAY / HOUR
    people = np.repeat(rng.integers(0, 13, len(MINUTES) // 120), 120) * ((hours >= 8) & (hours < 18)).astype(float)
    air = lfilter([1 / 45], [1, 1 / 45 - 1], 70 * people)
    readings = {
        "co2": Series(MINUTES, 420 + air + rng.normal(0, 8, len(MINUTES))),
        "wifi_clients": Series(MINUTES, 2.0 + rng.poisson(1.2 * people)),
    }
    untaught = fitted(readings)
    assert np.isnan(predict(untaught, readings, MINUTES).count).all()
    taught = fitted(readings, answered(questions(untaught, readings, Labels.of(), 20), Series(MINUTES, people)))
    error = np.abs(predict(taught, readings, MINUTES).count - people)
    best_constant = np.abs(people - np.median(people[people > 0]))[people > 0].mean()
    assert error[people > 0].mean() < 0.7 * best_constant
    assert error[people == 0].mean() < 0.3


def test_labels_cannot_switch_a_detector_off_and_questions_include_it():
    rng = np.random.default_rng(0)
    entries = np.sort(rng.choice(MINUTES[::7], 300, replace=False))
    readings = {"motion": pulses(entries, MINUTE)}
    chosen = np.array(questions(fitted(readings), readings, Labels.of(), 20))
    assert (polled(readings["motion"], chosen).values == 1).sum() >= 3
    model = fitted(readings, labels_at(entries[:60] + 5000, [False] * 60))
    assert predict(model, readings, entries[60:] + 5000).occupied.all()
