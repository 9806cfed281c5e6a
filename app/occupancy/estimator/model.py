"""A trained model, and its stored form."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from occupancy.errors import InvalidInputError
from occupancy.estimator.candour import Flag
from occupancy.estimator.clock import DAY_SLOTS
from occupancy.estimator.counting import Counter
from occupancy.estimator.judgement import Judge, Lesson, proofs_of
from occupancy.estimator.odds import chance
from occupancy.estimator.senses import Senses
from occupancy.estimator.states import Pooling, States
from occupancy.estimator.wording import describe_state
from occupancy.mixture import Mixture
from occupancy.readings import Values
from occupancy.sensors.kinds import Kind

# A stored model also depends on the constants that turn its signs into an answer: changing those changes the format.
FORMAT = 1
LEVELS = ("empty", "low", "medium", "high")


@dataclass(frozen=True, eq=False)
class Model:
    """typical: the log-density that 98% of the training rows exceed. occupied: by state, labels included."""

    senses: Senses
    judge: Judge
    counter: Counter | None
    occupied: Values
    typical: float
    window: tuple[int, int] | None
    flags: tuple[Flag, ...]

    @property
    def sensors(self) -> dict[str, Kind]:
        return self.senses.sensors

    @property
    def raw(self) -> bool:
        return self.senses.raw

    @cached_property
    def codes(self) -> list[str]:
        return [flag.code for flag in self.flags]

    @cached_property
    def levels(self) -> list[str]:
        """By state, its level when someone is there."""
        return [LEVELS[int(level)] for level in self.judge.states.levels]

    @cached_property
    def clock(self) -> Values:
        """By slot, the log-odds that the time of week gives."""
        lesson = self.judge.lesson
        return self.judge.rhythm * lesson.gain + lesson.by_slot if lesson else self.judge.rhythm

    def describe(self) -> dict[str, Any]:
        """rhythm: for each weekday from Monday and each half hour, the probability that the clock alone gives."""
        states, fitted = self.judge.states, self.judge.states.mixture.to_dict()
        components = [
            {
                "weight": float(states.mixture.weights[state]),
                "alpha": states.mixture.alpha[state].tolist(),
                "probability": None if np.isnan(occupied) else round(occupied, 4),
                "level": None if np.isnan(occupied) else LEVELS[int(states.levels[state]) * (occupied >= 0.5)],
                "description": describe_state(self.senses, states.profiles[state], states.pooling.trust),
            }
            for state, occupied in enumerate(self.occupied.tolist())
        ]
        return {
            "components": components,
            "features": self.senses.names if self.raw else list(dict.fromkeys(self.senses.topics)),
            "diagnostics": {key: fitted[key] for key in ("converged", "bound_trace", "splits")},
            "rhythm": chance(self.clock[:-1]).round(3).reshape(7, DAY_SLOTS).tolist(),
        }

    def to_dict(self) -> dict[str, Any]:
        judge, states = self.judge, self.judge.states
        return {
            "format": FORMAT,
            "senses": _senses_codec().dump_python(self.senses, mode="json"),
            "mixture": states.mixture.to_dict(),
            "pooling": states.pooling.weights.tolist(),
            "states": _plain(states, "occupied", "levels", "profiles"),
            "rhythm": judge.rhythm.tolist(),
            "lesson": judge.lesson and _plain(judge.lesson, "gain", "by_state", "by_sign", "centres", "by_slot"),
            "counter": self.counter and _plain(self.counter, "by_state", "by_sign", "centres", "most"),
            **_plain(self, "occupied", "typical"),
            "window": self.window and list(self.window),
            "flags": [[flag.code, flag.message] for flag in self.flags],
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Model":
        if stored.get("format") != FORMAT:
            raise InvalidInputError(
                f"This model is in format {stored.get('format')}, and this release reads format {FORMAT}. Upgrade it."
            )
        senses = _senses_codec().validate_python(stored["senses"])
        states = States(
            Mixture.from_dict(stored["mixture"]), Pooling(np.array(stored["pooling"])), **_arrays(stored["states"])
        )
        lesson = Lesson(**_arrays(stored["lesson"])) if stored["lesson"] else None
        return cls(
            senses,
            Judge(states, np.array(stored["rhythm"]), proofs_of(senses), lesson),
            Counter(**_arrays(stored["counter"])) if stored["counter"] else None,
            np.array(stored["occupied"], dtype=float),
            stored["typical"],
            (stored["window"][0], stored["window"][1]) if stored["window"] else None,
            tuple(Flag(*flag) for flag in stored["flags"]),
        )


@cache
def _senses_codec() -> TypeAdapter[Senses]:
    return TypeAdapter(Senses)


def _plain(holder: object, *names: str) -> dict[str, Any]:
    """JSON has no NaN, so it is stored as null."""
    arrays = {name: np.asarray(getattr(holder, name)) for name in names}
    return {name: np.where(np.isnan(array), np.array(None), array).tolist() for name, array in arrays.items()}


def _arrays(stored: dict[str, Any]) -> dict[str, Any]:
    return {name: np.array(value, dtype=float) if isinstance(value, list) else value for name, value in stored.items()}
