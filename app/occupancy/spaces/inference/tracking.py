"""Follow a home's readings in memory, with whichever models answer for its spaces."""

from occupancy.model import HomeReadings, Tracker
from occupancy.spaces.inference.served import ServedModel, known_to


class HomeTracker:
    """Not thread-safe."""

    def __init__(self, served: ServedModel, history: HomeReadings) -> None:
        self._trackers = [
            (model, Tracker(model, known_to(model, history), served.controls_of(model))) for model in served.models
        ]
        self._by_space = {
            name: tracker
            for model, tracker in self._trackers
            for name in served.feeds
            if served.model_for(name) is model
        }

    def add(self, inputs: HomeReadings) -> None:
        for model, tracker in self._trackers:
            for key, readings in inputs.items():
                if readings and key in model.keys:
                    tracker.add(key, readings)

    def of(self, name: str) -> Tracker | None:
        """None if no model answers for this space."""
        return self._by_space.get(name)
