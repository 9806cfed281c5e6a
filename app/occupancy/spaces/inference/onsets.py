"""When the present state of a space began."""

import numpy as np
from numpy.typing import NDArray

from occupancy.readings import DAY, MINUTE, SECOND, iso_time, now
from occupancy.spaces.inference.served import ServedModel
from occupancy.spaces.service import Service

_FRESH = 10 * SECOND


class Onsets:
    """A home's spaces are asked about one after another, so its last day is replayed once for them all."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._replays: dict[str, tuple[ServedModel, int, NDArray[np.int8]]] = {}

    def of(self, name: str, occupied: bool | None) -> str | None:
        """To the minute. None if the state is more than a day old, or there is no answer."""
        served, at = self._service.live.home(name).served, now()
        if occupied is None or served.model_for(name) is None:
            return None
        self._replays = {room: replay for room, replay in self._replays.items() if at - replay[1] < _FRESH}
        if name not in self._replays or self._replays[name][0] is not served:
            times = at - np.arange(0, DAY, MINUTE)
            with self._service.database.read() as connection:
                history = served.history(connection, int(times[-1]), at)
            said = served.predict(history, times, served.home.spaces)
            self._replays |= {room: (served, at, answers.occupied) for room, answers in said.items()}
        _, at, states = self._replays.pop(name)
        other = np.flatnonzero(states != occupied)
        return iso_time(at - MINUTE * max(int(other[0]) - 1, 0)) if len(other) else None
