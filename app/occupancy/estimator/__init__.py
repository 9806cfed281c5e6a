"""From readings to an answer: features, states, memory and teaching."""

from occupancy.estimator.asking import questions
from occupancy.estimator.candour import Flag
from occupancy.estimator.clock import LOOKBACK
from occupancy.estimator.exits import SEVERAL_ROOMS
from occupancy.estimator.inputs import TrainingData, TrainingOptions
from occupancy.estimator.model import Model
from occupancy.estimator.prediction import Predictions, novelty, predict, predict_vectors
from occupancy.estimator.tracker import Tracker
from occupancy.estimator.training import mixture_rows, train

__all__ = [
    "LOOKBACK",
    "SEVERAL_ROOMS",
    "Flag",
    "Model",
    "Predictions",
    "Tracker",
    "TrainingData",
    "TrainingOptions",
    "mixture_rows",
    "novelty",
    "predict",
    "predict_vectors",
    "questions",
    "train",
]
