"""One answer: from memory for the present, from stored history for the past."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeAlias

from occupancy.readings import iso_time
from occupancy.spaces.inference.feeds import Feeds, Overlay
from occupancy.spaces.inference.live_home import LiveHome
from occupancy.spaces.inference.served import ServedModel
from occupancy.spaces.inference.tracking import HomeTracker
from occupancy.spaces.service import Service

Row: TypeAlias = dict[str, Any]
# Is given the home, what answers for it, a tracker that has the readings up to a moment, and that moment.
Asking: TypeAlias = Callable[[LiveHome, ServedModel, HomeTracker, int], Row]

NO_MODEL = "This space has no readings yet that tell of people. Send it a motion, presence or CO2 sensor, for example."
STATES = ("occupied", "probability", "level", "count", "asleep", "settled")
_NOT_STORED = "New readings cannot be stored, so somebody may have come in unseen. Check the database and its disk."


@dataclass(slots=True)
class Question:
    """overlay: readings laid over the stored ones. at: None for now. version: None for the active one.

    rooms: whether a parent's answer lists those of the spaces below it.
    """

    overlay: Overlay = field(default_factory=dict)
    at: int | None = None
    version: int | None = None
    explain: bool = False
    rooms: bool = True


def predict_from_memory(home: LiveHome, name: str, question: Question) -> Row | None:
    """Never waits for the database. None where the answer needs it: for the past, or for another version."""
    return _from_memory(home, question.at, question.version, partial(_answer, name, question))


def predict_one(service: Service, name: str, question: Question) -> Row:
    return ask(service, name, question.at, question.version, partial(_answer, name, question))


def ask(service: Service, name: str, at: int | None, version: int | None, asking: Asking) -> Row:
    """Sees every write that any process has acknowledged. Falls back on memory while the database is down."""
    home = service.live.current_home(name)
    if row := _from_memory(home, at, version, asking):
        return row
    with home.tracking:
        at, _ = home.tracker_for(at)
    with service.database.read() as connection:
        served = home.version(connection, version)
        history = served.history(connection, at, at) if served.models else {}
    return asking(home, served, HomeTracker(served, history), at)


def misnamed(names: Collection[str], feeds: Feeds) -> str | None:
    """Why readings that all have unknown names get no answer. Stored ones would say "empty" in their place."""
    if not names or any(name in feeds.sensors for name in names):
        return None
    uses = f" Its model uses: {', '.join(feeds.used)}." if feeds.used else ""
    return f"This space has none of the sensors that were sent.{uses}"


def no_answer(reason: str, flags: Collection[str] = ()) -> Row:
    empty = dict.fromkeys((*STATES, "cluster", "cluster_probability"))
    return empty | {"missing": [], "reason": reason, "flags": list(flags)}


def wrong_clock(home: LiveHome) -> str | None:
    """Why nothing can be said of the present, if our clock is the cause."""
    if not home.clock_is_behind:
        return None
    return (
        f"The stored readings run until {iso_time(home.newest)}, which the service's clock has not reached. "
        "Check that clock, the hub's clock, and the time zone of the last upload."
    )


def _from_memory(home: LiveHome, at: int | None, version: int | None, asking: Asking) -> Row | None:
    if version not in (None, home.served.number):
        return None
    with home.tracking:
        at, tracker = home.tracker_for(at)
        return asking(home, home.served, tracker, at) if tracker else None


def _answer(name: str, question: Question, home: LiveHome, served: ServedModel, tracker: HomeTracker, at: int) -> Row:
    renames, moment = home.spaces[name].space.renames, iso_time(at)
    overlay = {renames.get(n, n): given for n, given in question.overlay.items()} if renames else question.overlay
    names, feeds = [name, *(home.layout.descendants(name) if question.rooms else ())], served.feeds[name]
    rows = tracker.predict(names, at, feeds.overlay_inputs(overlay), question.explain)
    if name in rows and (reason := misnamed(overlay, feeds)):
        rows[name] = no_answer(reason)

    def answer_of(member: str) -> Row:
        row = rows.get(member) or no_answer(NO_MODEL)
        if question.at is None:
            row = _doubted(home, row, has_own_readings=bool(overlay))
        parent = home.spaces[member].space.parent
        return {"space": member, "parent": parent, "at": moment, **row, "model_version": served.version_for(member)}

    answer = answer_of(name) | {"ignored": served.ignored(name, overlay)}
    return answer | {"rooms": [answer_of(room) for room in names[1:]]} if names[1:] else answer


def _doubted(home: LiveHome, row: Row, *, has_own_readings: bool) -> Row:
    """What the service knows of itself overturns an answer for the present, unless the question brought readings."""
    if reason := wrong_clock(home):
        flag = "clock_behind"
    elif home.is_losing_readings and row["occupied"] is False:
        flag, reason = "not_stored", _NOT_STORED
    else:
        return row
    return row | {"flags": [*row["flags"], flag]} if has_own_readings else no_answer(reason, [flag])
