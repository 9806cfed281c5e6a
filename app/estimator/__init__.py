"""From readings to an answer: features, states, memory and teaching."""

from app.estimator.asking import questions
from app.estimator.candour import Flag
from app.estimator.clock import LOOKBACK
from app.estimator.exits import SEVERAL_ROOMS
from app.estimator.inputs import TrainingData, TrainingOptions
from app.estimator.kinds import TRIGGERS, Kind
from app.estimator.model import Model
from app.estimator.prediction import Predictions, novelty, predict, predict_vectors
from app.estimator.recognition import sensor_kind
from app.estimator.tracker import Tracker
from app.estimator.training import mixture_rows, train

__all__ = [
    "LOOKBACK",
    "SEVERAL_ROOMS",
    "TRIGGERS",
    "Flag",
    "Kind",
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
    "sensor_kind",
    "train",
]
