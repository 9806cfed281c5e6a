"""Decide whether a new version replaces the active one. It does, unless one of a few rules holds it back."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import Connection

from occupancy.model import TOP
from occupancy.readings import DAY, Values
from occupancy.sensors.daily_activity import days_in_use
from occupancy.sensors.kinds import HEARTBEAT
from occupancy.spaces.inference.served import ServedModel
from occupancy.spaces.inference.trained import Trained
from occupancy.spaces.training.basis import Basis, HomeSensors
from occupancy.spaces.training.trial import LabelScore, Trial
from occupancy.store.homes import Home
from occupancy.store.spaces import Space
from occupancy.store.versions import Version, list_versions

_LABEL_MARGIN, _FEWEST_LABELS, _STANDARD_ERRORS = 0.1, 3, 2
_LEAST_KEPT = 0.5
_ESTABLISHED_DAYS = 3
_OUTDATED = 28 * DAY
_MORE_HISTORY = 1.1
_WAY_OUT = "If it is right, activate this version."


@dataclass(frozen=True, slots=True)
class Verdict:
    promoted: bool
    reason: str


@dataclass(frozen=True, slots=True)
class Incumbent:
    """The active version. rejected: the one that the user went back from, if it is still stored."""

    served: ServedModel
    version: Version
    rejected: Version | None

    @classmethod
    def load(cls, connection: Connection, home: Home, sensors: HomeSensors) -> "Incumbent | None":
        if (number := home.top.active_version) is None:
            return None
        known = {version.number: version for version in list_versions(connection, home.top.id)}
        served = ServedModel.of(home, sensors, Trained.load(connection, home.top, number))
        return cls(served, known[number], known.get(home.top.rejected_version or 0))

    @property
    def basis(self) -> Basis:
        return Basis(**self.version.summary["basis"])

    @property
    def is_established(self) -> bool:
        """Whether it saw people on enough days for others to be measured against it."""
        summary = self.version.summary
        seen = [
            n for room in (summary, *summary.get("rooms", {}).values()) if (n := room.get("days_in_use")) is not None
        ]
        return min(self.basis.span // DAY, max(seen, default=_ESTABLISHED_DAYS)) >= _ESTABLISHED_DAYS


def judge(top: Space, trial: Trial, active: Incumbent | None, life: Iterable[Values]) -> Verdict:
    """life: for each space, what its sensors show of people on each day that the candidate learnt from."""
    if active is None:
        return Verdict(True, "It is the first model.")
    if choice := _users_choice(top, trial.basis, active):
        return Verdict(False, choice)
    changes = trial.basis.changes_since(active.basis)
    if objection := None if active.version.rejected else _objection(trial, active, changes, life):
        return Verdict(False, f"{objection} {_WAY_OUT}")
    return Verdict(True, f"The {' and the '.join(changes)} have changed." if changes else "It passed the checks.")


def _users_choice(top: Space, basis: Basis, active: Incumbent) -> str | None:
    if top.pinned:
        return f"Version {top.active_version} is pinned."
    came_from_a_change = active.rejected and Basis(**active.rejected.summary["basis"]).changes_since(active.basis)
    if top.rejected_version is None or (came_from_a_change and not basis.changes_since(active.basis)):
        return None
    return (
        f"You went back from version {top.rejected_version} to version {top.active_version}. "
        "It stays until you activate a newer version or resume updates."
    )


def _objection(trial: Trial, active: Incumbent, changes: list[str], life: Iterable[Values]) -> str | None:
    home, number = trial.candidate.home, active.version.number

    def about(name: str, sentence: str) -> str:
        return sentence if name in (TOP, home.top.name) else f"{name}: {sentence}"

    if trial.warnings:
        known = {(old.code, old.key) for old in trial.contradictions_of(active.served)}
        if new := next((new for new in trial.warnings if (new.code, new.key) not in known), None):
            return about(new.key, new.message)
    scores = trial.label_scores(active.served)
    for name, score in scores.items():
        if _is_clear(score.candidate - score.active, score):
            worse = f"It gets {score.candidate:,.0f} of the {score.labels:,} labels wrong"
            return about(name, f"{worse}, and version {number} gets {score.active:,.0f} wrong.")
    if not active.is_established or set(changes) - {"labels"} or _has_more_to_go_on(trial, active):
        return None
    if not changes and (days := _deserted_days(trial.basis.time_since(active.basis), life)):
        return f"The sensors have shown nobody in the {days} days since version {number} was trained, as on a holiday."
    if trial.basis.time_since(active.basis) > _OUTDATED or active.version.summary.get("warnings"):
        return None
    improved = {name for name, score in scores.items() if _is_clear(score.active - score.candidate, score)}
    for name, kept in trial.kept(active.served, active.basis.newest).items():
        if kept < _LEAST_KEPT and name not in improved:
            differs = f"It reads earlier days very differently from version {number}"
            return about(name, f"{differs}: it keeps only {kept:.0%} of their occupied or of their empty time.")
    return None


def _is_clear(lead: float, score: LabelScore) -> bool:
    """lead: in labels. Among many, a share of them all would hide that the mistakes have doubled."""
    by_chance = _STANDARD_ERRORS * (score.active + score.candidate) ** 0.5
    return lead >= max(_FEWEST_LABELS - 0.5, min(_LABEL_MARGIN * score.labels, by_chance))


def _has_more_to_go_on(trial: Trial, active: Incumbent) -> bool:
    """Another sensor, or more of the earlier history. The active version knows nothing of these."""
    before, after = active.basis, trial.basis
    if any(feeds.used.keys() - active.served.feeds[name].used.keys() for name, feeds in trial.candidate.feeds.items()):
        return True
    if before.newest is None or after.vectors != before.vectors:
        return True
    inputs = [s for own in trial.datasets.values() for name, s in own.data.readings.items() if name != HEARTBEAT]
    starts = [dataset.data.start for dataset in trial.datasets.values() if dataset.data.start is not None]
    if min(starts, default=before.newest) > before.newest:
        return False
    newer = sum(int((series.times > before.newest).sum()) for series in inputs)
    return after.readings - newer > _MORE_HISTORY * before.readings


def _deserted_days(since: int, life: Iterable[Values]) -> int | None:
    """The days since then, if there are several and no sensor of the home has shown people on any."""
    if (days := -(-since // DAY)) < _ESTABLISHED_DAYS:
        return None
    used = [days_in_use(space[:, -days:]) for space in life]
    return days if 0 in used and not any(used) else None
