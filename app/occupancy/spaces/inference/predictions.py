"""One answer: from memory for the present, from stored history for the past."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from occupancy.estimator import Tracker
from occupancy.readings import iso_time
from occupancy.spaces.inference.live import LiveSpace
from occupancy.spaces.inference.served import Overlay, ServedModel
from occupancy.spaces.service import Service

Row: TypeAlias = dict[str, Any]

NO_MODEL = "This space has no model yet. Send its history to POST /fit, or keep sending readings: it needs 6 hours."


@dataclass(slots=True)
class Question:
    """overlay: readings laid over the stored ones, as (value, unit). at: None for now. version: None for the active."""

    overlay: Overlay = field(default_factory=dict)
    at: int | None = None
    version: int | None = None
    explain: bool = False


def predict_from_memory(live: LiveSpace, question: Question) -> Row | None:
    """Never waits for the database. None where the answer needs it: for the past, or for another version."""
    served = live.served
    if served is None or question.version not in (None, served.number):
        return None
    overlay = _renamed(question.overlay, live)
    with live.tracking:
        at, tracker = live.tracker_for(question.at)
        if tracker is None:
            return None
        row = tracker.predict(at, served.overlay_inputs(overlay), question.explain)
    return _prediction(live, at, row, served, overlay)


def predict_one(service: Service, name: str, question: Question) -> Row:
    """Sees every write that any process has acknowledged. Falls back on memory while the database is down."""
    live = service.live.current(name)
    if row := predict_from_memory(live, question):
        return row
    with live.tracking:
        at, _ = live.tracker_for(question.at)
    served, overlay = served_model(service, live, question.version), _renamed(question.overlay, live)
    if served is None:
        return _prediction(live, at, no_answer(NO_MODEL), None, {})
    with service.database.read() as connection:
        history = served.inputs(served.history(connection, at, at))
    row = Tracker(served.model, history).predict(at, served.overlay_inputs(overlay), question.explain)
    return _prediction(live, at, row, served, overlay)


def served_model(service: Service, live: LiveSpace, version: int | None) -> ServedModel | None:
    """That version, or by default the active one if there is any."""
    if version is None or version == live.space.active_version:
        return live.served
    with service.database.read() as connection:
        return ServedModel.load(connection, live.space, live.sensors, version)


def misnamed(names: Collection[str], served: ServedModel) -> str | None:
    """Why readings that all have unknown names get no answer. Stored ones would say "empty" in their place."""
    if not names or any(name in served.sensors for name in names):
        return None
    return f"This space has none of the sensors that were sent. Its model uses: {', '.join(served.feeds)}."


def _renamed(overlay: Overlay, live: LiveSpace) -> Overlay:
    renames = live.space.renames
    return {renames.get(name, name): reading for name, reading in overlay.items()} if renames else overlay


def _prediction(live: LiveSpace, at: int, row: Row, served: ServedModel | None, overlay: Overlay) -> Row:
    if served and (reason := misnamed(overlay, served)):
        row = no_answer(reason)
    return {
        "space": live.space.name,
        "at": iso_time(at),
        **row,
        "model_version": served.number if served else None,
        "ignored": served.ignored(overlay) if served else [],
    }


def no_answer(reason: str) -> Row:
    empty = dict.fromkeys(("occupied", "probability", "level", "count", "cluster", "cluster_probability"))
    return empty | {"missing": [], "reason": reason, "flags": []}
