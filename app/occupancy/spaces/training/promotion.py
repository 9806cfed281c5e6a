"""Decide whether a new version replaces the active one."""

from dataclasses import dataclass

from occupancy.readings import DAY, Readings
from occupancy.spaces.training.basis import Basis, lasting_name
from occupancy.spaces.training.trial import Trial
from occupancy.store.spaces import Space

ROLLBACK_HOLD = 7 * DAY
_MORE_HISTORY = 1.1


@dataclass(frozen=True, slots=True)
class Verdict:
    promoted: bool
    reason: str


def judge(space: Space, trials: list[Trial] | None, hold: Basis | None, requested: bool) -> Verdict:
    """trials: one a space, or None without an active version. hold: the home when the user went back to it."""
    if trials is None:
        return Verdict(True, "It is the first model.")
    if space.pinned:
        return Verdict(False, f"Version {space.active_version} is pinned.")
    trial = trials[0]
    if change := _real_change(trials, hold or trial.before):
        return Verdict(True, change)
    if hold and not requested and trial.after.time_since(hold) < ROLLBACK_HOLD:
        return Verdict(
            False,
            f"You went back to version {space.active_version}. It stays for {ROLLBACK_HOLD // DAY} days of readings, "
            "or until you retrain, add labels or change a setting.",
        )
    for trial in trials:
        if objection := trial.objection():
            return Verdict(False, objection if trial.name == space.name else f"{trial.name}: {objection}")
    return Verdict(True, "It passed the check on recent readings and on any labels.")


def _real_change(trials: list[Trial], before: Basis) -> str | None:
    """The active model knows nothing of these, so it is no yardstick."""
    if changes := trials[0].after.changes_since(before):
        return f"The {' and the '.join(changes)} have changed."
    added = []
    for trial in trials:
        space, readings = trial.active.home.spaces[trial.name], trial.dataset.data.readings
        unused = trial.candidate.feeds[trial.name].used.keys() - trial.active.feeds[trial.name].used.keys()
        added += sorted(name for name in unused if _is_new(space, name, readings, before))
    if added:
        return f"It also uses {', '.join(added)}."
    if _was_backfilled(trials, before) or trials[0].after.vectors != before.vectors:
        return "It has learnt from more history."
    return None


def _was_backfilled(trials: list[Trial], before: Basis) -> bool:
    after, start = trials[0].after, trials[0].dataset.data.start
    if before.newest is None:
        return after.newest is not None
    if start is not None and start > before.newest:
        return False
    newer = sum(int((s.times > before.newest).sum()) for t in trials for s in t.dataset.data.readings.values())
    return after.readings - newer > _MORE_HISTORY * before.readings


def _is_new(space: Space, name: str, readings: Readings, before: Basis) -> bool:
    """A sensor that had only just arrived was too young to be used."""
    if lasting_name(space, name) not in before.sensors:
        return True
    return name in readings and before.newest is not None and readings[name].times[0] > before.newest - 3 * DAY
