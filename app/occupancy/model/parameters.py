"""What is learnt of how people move through a home, and of how its detectors respond."""

from dataclasses import dataclass

from occupancy.model.stored_types import Array


@dataclass(frozen=True, eq=False)
class Movement:
    """Rates are per second. R places, W walkers, and 24 hours of the day.

    leave: (R, 3) for another place, by activity. route: (R + 1, R) where to; the last row is for arrivals.
    depart: (R, 3) for away, while the way out is open. going: (24, W) a factor on that.
    coming: (24, W) the rate of arrival.
    settle: (R,) from moving to still. stir: (R,) back again. rouse: (R,) from resting to moving.
    doze: (24, R) from still to resting. wake: (24, R) a factor on every way out of rest.
    leak: (R + 1,) a factor on leaving a room whose door stays shut; the last is for the outside doors.
    """

    leave: Array
    route: Array
    depart: Array
    going: Array
    coming: Array
    settle: Array
    stir: Array
    rouse: Array
    doze: Array
    wake: Array
    leak: Array


@dataclass(frozen=True, eq=False)
class Detection:
    """Rates are per second. D detectors.

    rise: (D, 3) how often one comes on, by the activity in its place.
    background: (D, 3) how often it does so for no one: in a quiet home, beside other activity, and soon after itself.
    fall: (D, 4) how often it goes off once its hold is over, by activity and for nobody.
    sees_entry: (D,) the chance that it is the first to notice someone who enters or stirs.
    """

    rise: Array
    background: Array
    fall: Array
    sees_entry: Array


@dataclass(frozen=True, eq=False)
class Parameters:
    movement: Movement
    detection: Detection
