"""From a home's readings to its occupancy: a mixture for each room, and a filter that follows people between them."""

from occupancy.features.grid import LOOKBACK
from occupancy.features.quality import Flag
from occupancy.model.active_learning import questions
from occupancy.model.data import TrainingData, TrainingOptions
from occupancy.model.forecast import Forecast
from occupancy.model.inputs import HomeReadings
from occupancy.model.layout import TOP
from occupancy.model.model import Model
from occupancy.model.prediction import Predictions, predict, predict_vectors
from occupancy.model.review import hindsight, novelty
from occupancy.model.tracker import Tracker
from occupancy.model.training import prior_model, train

__all__ = [
    "LOOKBACK",
    "TOP",
    "Flag",
    "Forecast",
    "HomeReadings",
    "Model",
    "Predictions",
    "Tracker",
    "TrainingData",
    "TrainingOptions",
    "hindsight",
    "novelty",
    "predict",
    "predict_vectors",
    "prior_model",
    "questions",
    "train",
]
