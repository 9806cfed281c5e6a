"""However a detector says on and off, it comes out as 1 and 0."""

import numpy as np
import pytest

from occupancy.readings import DAY, HOUR, MINUTE, Series
from occupancy.sensors.channels import SpaceSensors, find_channels
from occupancy.sensors.kinds import Kind
from occupancy.sensors.steps import Spells
from occupancy.sensors.words import word_code
from tests.sensors.scenes import (
    END,
    MOVES,
    NAN,
    NIGHTS,
    START,
    STAYS,
    at,
    both,
    bursts,
    channel,
    follows,
    gauge,
    room,
    stays,
    switched,
    then,
)

AROUND_NIGHTS = bursts(both(*(Spells(edge - 5 * MINUTE, edge + 5 * MINUTE) for edge in NIGHTS)))
EVENINGS = stays(((19, 22),))
ONES = np.ones(len(MOVES.starts))


def in_turn(spells, words, off):
    series = switched(spells, 1, word_code(off))
    series.values[1::2] = np.resize([word_code(word) for word in words], len(spells.starts))
    return series


def events(values):
    return Series.of(np.append(START, MOVES.starts), np.append(0, values))


DETECTORS = {
    "only sends on": ("study_motion", events(ONES), MOVES, "motion"),
    "never said off at all": (
        "study_motion",
        Series.of(np.append(START, MOVES.starts), np.append(1, ONES)),
        MOVES,
        "motion",
    ),
    "only sends a code": ("study_motion", events(ONES * 255), MOVES, "motion"),
    "only sends a word": ("study_motion", events(ONES * word_code("movement")), MOVES, "motion"),
    "events": ("event.study_motion", events(MOVES.starts / 1000), MOVES, "motion"),
    "a running count": ("study_motion_count", events(ONES.cumsum()), MOVES, "motion"),
    "Z-Wave": ("study_motion_sensor_status", switched(MOVES, 8, 0), MOVES, "motion"),
    "255": ("study_pir", switched(MOVES, 255, 0), MOVES, "motion"),
    "codes without a zero": ("study_motion", switched(MOVES, 1, 2), MOVES, "motion"),
    "normally closed": ("study_motion", switched(MOVES, 0, 1), MOVES, "motion"),
    "kind first": ("motion_study", switched(MOVES), MOVES, "motion"),
    "words": ("study_presence_state", in_turn(STAYS, ("moving", "static"), "nobody"), STAYS, "presence"),
    "None for nobody": ("study_presence_state", switched(STAYS, "presence", "None"), STAYS, "presence"),
    "foreign words": ("sensor.study_presence", switched(STAYS, "Obsazeno", "Volno"), STAYS, "presence"),
    "a radar called occupancy": ("study_occupancy", switched(STAYS, device_class="motion"), STAYS, "presence"),
    "a PIR called presence": ("study_presence", switched(MOVES), MOVES, "motion"),
    "a PIR called occupancy": ("study_occupancy", switched(MOVES, device_class="occupancy"), MOVES, "motion"),
    "a radar of the class presence": (
        "binary_sensor.study_presence",
        switched(STAYS, device_class="presence"),
        STAYS,
        "presence",
    ),
    "nameless and brief": ("x1", switched(MOVES), MOVES, "motion"),
    "nameless and lasting": ("x1", switched(STAYS), STAYS, "presence"),
    "bed in percent": ("sensor.bed_left_pressure", gauge(NIGHTS, 8, 85, 1.5), NIGHTS, "pressure_mat"),
    "bed in kilograms": (
        "sensor.bed_weight",
        gauge(NIGHTS, 41, 115, 1, unit="kg", device_class="weight"),
        NIGHTS,
        "pressure_mat",
    ),
    "bed in volts": (
        "sensor.bed_voltage",
        gauge(NIGHTS, 0.2, 2.9, 0.1, unit="V", device_class="voltage"),
        NIGHTS,
        "pressure_mat",
    ),
    "bed in hectopascals": ("mattress_pressure", gauge(NIGHTS, 1015, 1040, 1, unit="hPa"), NIGHTS, "pressure_mat"),
    "bed of a brand": ("sensor.sleepnumber_ann_pressure", gauge(NIGHTS, 900, 2400, 30), NIGHTS, "pressure_mat"),
    "bed in ohms, which fall": ("bed_resistance", gauge(NIGHTS, 9e4, 4e3, 900), NIGHTS, "pressure_mat"),
    "bed on load cells": ("bed_load_cell", gauge(NIGHTS, -81000, 4e4, 900), NIGHTS, "pressure_mat"),
    "bed on a door contact": (
        "binary_sensor.bed_mat_contact",
        switched(NIGHTS, 0, 1, device_class="door"),
        NIGHTS,
        "pressure_mat",
    ),
    "bed called a contact": ("binary_sensor.bed_contact", switched(NIGHTS, 0, 1), NIGHTS, "pressure_mat"),
    "bed on a leak sensor": (
        "binary_sensor.bed_mat_water_leak",
        switched(NIGHTS, device_class="moisture"),
        NIGHTS,
        "pressure_mat",
    ),
    "sofa on a door contact": ("binary_sensor.sofa_contact", switched(EVENINGS, 0, 1), EVENINGS, "pressure_mat"),
    "a night worker's bed": ("bed_mat", switched(stays(((8, 15),))), stays(((8, 15),)), "pressure_mat"),
    "a Z-Wave door": ("study_door", switched(EVENINGS, 22, 23), EVENINGS, "door"),
    "a TV that leaves the network": ("media_player.tv", switched(EVENINGS, 1, NAN), EVENINGS, "media"),
    "a vacuum": ("vacuum.robot", in_turn(EVENINGS, ("cleaning", "returning"), "docked"), EVENINGS, "vacuum"),
    "a vacuum's status": ("sensor.rob_status", in_turn(EVENINGS, ("cleaning",), "docked"), EVENINGS, "vacuum"),
    "a person": ("person.ann", switched(STAYS), STAYS, "person"),
    "a phone in a zone named as the room": (
        "device_tracker.ann",
        switched(STAYS, 1, word_code("Study")),
        STAYS,
        "person",
    ),
    "a tracker": ("sensor.phone_area", switched(STAYS, "Study", "Kitchen"), STAYS, "room_tracker"),
    "a tracker's current room": ("sensor.ann_current_room", switched(STAYS, "Study", "Hall"), STAYS, "room_tracker"),
    "a tracker of any name": ("sensor.anns_watch", switched(STAYS, "study", "not_home"), STAYS, "room_tracker"),
}


@pytest.mark.parametrize("scene", DETECTORS)
def test_a_detector_is_understood(scene):
    name, series, truth, kind = DETECTORS[scene]
    found = channel(name, series)
    assert (found.kind, found.binary) == (kind, True)
    assert follows(
        found.clean(series), truth, 6 * MINUTE if len(series) > 4000 or np.isnan(series.values).any() else MINUTE
    )


def test_a_radar_that_is_off_while_the_room_is_in_use_is_turned_round():
    readings = {"presence": switched(STAYS, 0, 1), "motion": switched(MOVES)}
    channels = room(readings)[0]
    assert follows(channels["presence"].clean(readings["presence"]), STAYS)
    assert follows(channels["motion"].clean(readings["motion"]), MOVES)


def test_the_lighter_of_two_sleepers_counts():
    heavy = Spells(NIGHTS.starts + 2 * HOUR, NIGHTS.ends)
    series = gauge(NIGHTS, 30, 80, 1)
    series = Series(series.times, series.values + 90 * heavy.cover(series.times))
    assert follows(channel("bed_weight", series).clean(series), NIGHTS, 6 * MINUTE)


@pytest.mark.parametrize(("level", "noise"), [(8, 1.5), (8.5, 0.1), (0, 1)])
def test_the_noise_of_a_bed_that_nobody_uses_is_no_sleeper(level, noise):
    series = gauge(NIGHTS, level, level, noise)
    assert not channel("bed_pressure", Series(series.times, series.values.round().clip(0))).binary


def test_a_radar_that_repeats_itself_until_its_sleeper_lies_still_is_no_source_of_events():
    repeats = bursts(Spells(NIGHTS.starts, NIGHTS.starts + HOUR), (1, 60), 1).starts
    series = switched(NIGHTS).merged(Series.of(repeats, np.ones(len(repeats))))
    assert at(channel("presence", series).clean(series), NIGHTS.ends[-1] - HOUR) == [1]


def test_a_detector_whose_kind_the_user_has_set_is_turned_round_too():
    series = switched(MOVES, 0, 1)
    assert follows(room({"zone_3": series}, kinds={"zone_3": Kind.MOTION})[0]["zone_3"].clean(series), MOVES)


def test_a_bed_that_is_off_by_day_is_told_by_the_air():
    sleep = stays(((8, 18),))
    readings = {"bed_mat": switched(sleep, 0, 1), "co2": gauge(sleep, 430, 1100, 8)}
    assert follows(room(readings)[0]["bed_mat"].clean(readings["bed_mat"]), sleep)


def test_a_bed_that_is_lain_in_for_most_of_the_day_is_not_turned_round():
    rest = stays(((19, 34),), days=13)
    readings = {"bed_mat": switched(rest), "co2": gauge(rest, 430, 1100, 8)}
    assert follows(room(readings)[0]["bed_mat"].clean(readings["bed_mat"]), rest)


def test_a_bed_does_not_need_motion_to_agree_with_it():
    readings = {"bed_pressure": gauge(NIGHTS, 8, 85, 1.5), "bedroom_motion": switched(AROUND_NIGHTS)}
    assert follows(room(readings)[0]["bed_pressure"].clean(readings["bed_pressure"]), NIGHTS, 6 * MINUTE)


@pytest.mark.parametrize("visit", [400, 900])
def test_a_radar_is_believed_for_longer_than_it_has_ever_been_on(visit):
    series = switched(bursts(STAYS, (3000, 6000), visit), device_class="occupancy")
    cleaned = channel("study_occupancy", series).clean(then(series, (0, 1)))
    assert at(cleaned, END + 4 * HOUR, END + DAY) == [1, None]


def test_an_event_that_is_sent_again_after_a_restart_is_no_movement():
    series = events(MOVES.starts / 1000)
    cleaned = channel("event.study_motion", series).clean(then(series, (HOUR, NAN), (2 * HOUR, series.values[-1])))
    assert at(cleaned, END + 2 * HOUR + 1) == [0]


@pytest.mark.parametrize(("age", "state"), [(0, 1), (HOUR, 0)], ids=["new", "old"])
def test_an_entitys_very_first_event_counts_if_it_is_new(age, state):
    unknown = Series.of([START], [NAN])
    cleaned = channel("event.study_motion", unknown).clean(then(unknown, (0, (END - age) / 1000)))
    assert at(cleaned, END, END + 2 * MINUTE) == [state, 0]


def test_a_tracker_that_loses_its_phone_does_not_put_it_elsewhere():
    series = switched(STAYS, "Study", "Kitchen")
    cleaned = channel("sensor.phone_area", series).clean(then(series, (0, word_code("Study")), (MINUTE, NAN)))
    assert at(cleaned, END + 2 * MINUTE, END + HOUR) == [1, None]


def test_a_tracker_speaks_of_each_room_that_it_names():
    series = switched(STAYS, "Living Room", "Kitchen")
    spaces = {"": SpaceSensors("flat", {"sensor.phone_area": series})}
    spaces |= {name: SpaceSensors(name, {}) for name in ("living_room", "kitchen", "cellar")}
    channels = {found.room: found for found in find_channels(spaces, "UTC")[0]}
    assert {key: (found.space, at(found.clean(series), STAYS.starts[0])) for key, found in channels.items()} == {
        "living_room": ("", [1]),
        "kitchen": ("", [0]),
    }


@pytest.mark.parametrize(
    ("series", "kind"),
    [(switched(EVENINGS), Kind.SWITCH), (switched(bursts(STAYS, (3000, 6000), 20), 0, 1), Kind.CONTACT)],
    ids=["switch", "contact"],
)
def test_a_nameless_sensor_beside_a_detector_goes_by_its_behaviour(series, kind):
    assert room({"x1": series, "motion": switched(bursts(both(STAYS, EVENINGS)))})[0]["x1"].kind is kind


def test_a_new_sensor_is_read_from_its_first_reading():
    first = Series.of([START], [1])
    for name in ("binary_sensor.guest_motion", "motion_guest", "guest_presence", "bed_mat"):
        assert at(channel(name, first).clean(first), START + MINUTE) == [1]


def test_a_hold_is_learnt():
    assert channel("motion", switched(bursts(hold=90))).hold == 90_000
