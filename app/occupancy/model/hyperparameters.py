"""Every number that the filter and its decisions rest on, apart from what is learnt. Each version stores its own."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Hyperparameters:
    """Times are in seconds."""

    # Signals.
    debounce: float = 20  # a mat or a contact stays active this long, so that a flicker is one event
    door_window: float = 60  # how long after a door was used someone may still be passing through it
    patience: float = 1800
    silence_patience: float = 1200
    sticky_patience: float = 60
    echo: float = 180  # a detector that fired this recently fires falsely more often
    follow_ups: tuple[float, ...] = (30, 90, 200)  # extra steps after a detector goes off, while people settle

    doubt: float = 1e-9  # added at each step, so that no state is ever ruled out and the filter can recover

    # Phones.
    phone_lag: float = 120  # how fast a walker follows their phone in or out
    phone_grace: float = 600  # a door used later than this after a phone left may have let in a guest
    guest_stay: float = 6 * 3600

    # The weight of numeric sensors.
    evidence_time: float = 1800  # readings this far apart count as independent
    sway: float = 0.3  # the most log-odds that the rest of the home adds to a room without a detector

    # Decisions.
    on_above: float = 0.55
    off_below: float = 0.35
    caution: float = 3.7  # how much lower, in log-odds, that is while a detector is on
    caution_time: float = 240
    preference_shift: float = 1.5  # in log-odds, towards comfort or energy
    detector_trust: float = 0.95  # the least probability while the detector that fired last is on
    asleep_above: float = 0.5
    settling: float = 180
    false_off_shift: float = 0.8  # in log-odds, for each false off at that time of day
    most_false_offs: int = 4

    # Learning.
    rounds: int = 4
    prior_events: float = 4.0  # how many observed events a prior is worth
    false_alarms_apart: float = 7200  # at least
    label_odds: float = 4.0
    override_odds: float = 12.0
