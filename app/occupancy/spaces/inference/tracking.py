"""Follow a home's readings in memory, with whichever models answer for its spaces."""

from typing import Any

from occupancy.model import HomeReadings, Tracker
from occupancy.spaces.inference.served import ServedModel, known_to


class HomeTracker:
    """Not thread-safe."""

    def __init__(self, served: ServedModel, history: HomeReadings) -> None:
        self._served = served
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

    def predict(self, names: list[str], at: int, overlay: dict[str, float], explain: bool) -> dict[str, dict[str, Any]]:
        """By name, in one pass a model. `overlay` is the first space's. One that no model answers for is left out."""
        rows: dict[str, dict[str, Any]] = {}
        for _, tracker in self._trackers:
            if own := [name for name in names if self._by_space.get(name) is tracker]:
                keys, given = [self._served.key(name) for name in own], overlay if own[0] == names[0] else None
                rows |= dict(zip(own, tracker.predict_all(keys, at, given, explain), strict=True))
        return rows

    def next_change(self, at: int, until: int) -> int | None:
        """See `Tracker.next_change`."""
        return min(filter(None, (tracker.next_change(at, until) for _, tracker in self._trackers)), default=None)

    def of(self, name: str) -> Tracker | None:
        """None if no model answers for this space."""
        return self._by_space.get(name)
