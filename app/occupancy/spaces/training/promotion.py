"""Decide whether a new version replaces the active one."""

from dataclasses import dataclass

from occupancy.readings import DAY, Readings
from occupancy.spaces.training.basis import Basis, first_name
from occupancy.spaces.training.trial import Trial
from occupancy.store.spaces import Space

ROLLBACK_HOLD = 7 * DAY
_MORE_HISTORY = 1.1


@dataclass(frozen=True, slots=True)
class Verdict:
    promoted: bool
    reason: str


def judge(space: Space, trial: Trial | None, hold: Basis | None, requested: bool) -> Verdict:
    """trial: None without an active version. hold: the space when the user went back to it, if they did."""
    if trial is None:
        return Verdict(True, "It is the first model.")
    if space.pinned:
        return Verdict(False, f"Version {space.active_version} is pinned.")
    if change := _real_change(space, trial, hold or trial.before):
        return Verdict(True, change)
    if hold and not requested and trial.after.time_since(hold) < ROLLBACK_HOLD:
        return Verdict(
            False,
            f"You went back to version {space.active_version}. It stays for {ROLLBACK_HOLD // DAY} days of readings, "
            "or until you retrain, add labels or change a setting.",
        )
    if objection := trial.objection():
        return Verdict(False, objection)
    return Verdict(True, "It passed the check on recent readings and on any labels.")


def _real_change(space: Space, trial: Trial, before: Basis) -> str | None:
    """The active model knows nothing of these, so it is no yardstick."""
    if changes := trial.after.changes_since(before):
        return f"The {' and the '.join(changes)} have changed."
    readings = trial.dataset.data.readings
    unused = trial.candidate.feeds.keys() - trial.active.feeds.keys()
    if added := sorted(name for name in unused if _is_new(space, name, readings, before)):
        return f"It also uses {', '.join(added)}."
    if _was_backfilled(trial, before) or trial.after.vectors != before.vectors:
        return "It has learnt from more history."
    return None


def _was_backfilled(trial: Trial, before: Basis) -> bool:
    data = trial.dataset.data
    if before.newest is None:
        return trial.after.newest is not None
    if data.start is not None and data.start > before.newest:
        return False
    newer = sum(int((series.times > before.newest).sum()) for series in data.readings.values())
    return trial.after.readings - newer > _MORE_HISTORY * before.readings


def _is_new(space: Space, name: str, readings: Readings, before: Basis) -> bool:
    """A sensor that had only just arrived was too young to be used."""
    if first_name(space, name) not in before.sensors:
        return True
    return name in readings and before.newest is not None and readings[name].times[0] > before.newest - 3 * DAY
