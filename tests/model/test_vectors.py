"""Rows without times, and raw features."""

import json

import numpy as np
import pytest

from occupancy.errors import InvalidInputError
from occupancy.mixture import Mixture
from occupancy.model import TOP, Model, TrainingData, TrainingOptions, predict_vectors
from occupancy.readings import MINUTE, Series, Vectors
from tests.model.scenes import MINUTES, balanced_accuracy, fitted, known_room, polled, predict, train

RAW = TrainingOptions(features="raw")
TRUE = Mixture.from_parameters([0.6, 0.4], [[10, 40, 20], [60, 12, 20]])
ROWS, SOURCES = TRUE.sample(2000)
VECTORS = Vectors(("a", "b"), ROWS)


def test_raw_rows_reach_the_mixture_untouched_and_have_no_meaning():
    model = Model.from_dict(json.loads(json.dumps(train(TrainingData({}, VECTORS), RAW).to_dict(), allow_nan=False)))
    np.testing.assert_allclose([state["alpha"] for state in model.describe(TOP)["components"]], TRUE.alpha, rtol=0.15)
    answers = predict_vectors(model, VECTORS, explain=True)
    assert np.mean(answers.cluster == SOURCES) > 0.99
    assert (answers.occupied == -1).all()
    assert "Give labels" in answers.rows()[0]["reason"]


def test_labels_name_raw_clusters_and_count_people():
    labels = np.where(np.arange(len(ROWS)) < 30, 3.0 * SOURCES, np.nan)
    answers = predict_vectors(train(TrainingData({}, VECTORS, vector_labels=labels), RAW), VECTORS)
    assert np.mean(answers.occupied == SOURCES) > 0.99
    assert np.abs(answers.count - 3 * SOURCES).mean() < 0.1


def test_raw_rows_may_have_times():
    times = MINUTES[: len(ROWS)]
    readings = {name: Series(times, column) for name, column in zip("ab", ROWS.T, strict=True)}
    assert np.mean(predict(fitted(readings, features="raw"), readings, times).cluster == SOURCES) > 0.99


def test_a_raw_zero_is_refused_by_name():
    with pytest.raises(InvalidInputError, match="'b' has 0"):
        train(TrainingData({}, Vectors(("a", "b"), ROWS * [1, 0])), RAW)


@pytest.fixture(scope="module")
def shuffled():
    simulated, _ = known_room("Office")
    times = np.random.default_rng(0).choice(MINUTES + MINUTE, 3000)
    rows = np.column_stack([polled(series, times).values for series in simulated.readings.values()])
    return Vectors(tuple(simulated.readings), rows), polled(simulated.truth, times).values


def test_rows_without_times_are_learnt_from(shuffled):
    vectors, truth = shuffled
    model = train(TrainingData({}, vectors), TrainingOptions())
    assert balanced_accuracy(truth, predict_vectors(model, vectors).occupied) > 0.9


def test_rows_without_times_are_answered_each_on_its_own(shuffled):
    (vectors, truth), (_, model) = shuffled, known_room("Office")
    answers = predict_vectors(model, vectors)
    assert balanced_accuracy(truth, answers.occupied) > 0.85
    backwards = predict_vectors(model, Vectors(vectors.names, vectors.rows[::-1]))
    np.testing.assert_allclose(backwards.probability[::-1], answers.probability)
