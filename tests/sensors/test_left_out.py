"""A device's other entities are no proof of people."""

import numpy as np
import pytest

from occupancy.readings import DAY, HOUR, MINUTE, Series
from occupancy.sensors.kinds import DETECTORS, Kind
from occupancy.sensors.steps import Spells
from tests.sensors.scenes import ALWAYS, END, MOVES, START, STAYS, both, bursts, gauge, room, stays, switched

BETWEEN = Spells(STAYS.ends[:-1] + 30 * MINUTE, STAYS.starts[1:] - 30 * MINUTE)
CAT, SHADOWS = bursts(BETWEEN, (3600, 14400), 1200), bursts(BETWEEN, (1200, 5400), 30)
TICKS = np.arange(START, END, 10 * MINUTE)


def idle_minutes(steps):
    times = [
        (end + step * MINUTE, step)
        for end, start in zip(MOVES.ends, MOVES.starts[1:], strict=False)
        for step in steps
        if end + step * MINUTE < start
    ]
    return Series.of(*zip(*times, *((start, 0) for start in MOVES.starts), strict=True))


OTHERS = {
    "no_one_duration": idle_minutes((2, 5, 10, 30)),
    "idle_time": idle_minutes(range(1, 120)),
    "idle": switched(MOVES, 0, 1),
    "status": switched(bursts(ALWAYS, (7200, 32400), 25), 0, 1),
    "verbindung": Series.of([START], [1]),
    "is_day": switched(stays(((7, 19),))),
    "nacht": switched(stays(((19, 31),), days=13)),
    "dark": switched(STAYS, 0, 1),
    "pile": Series.of(TICKS[::36], np.linspace(100, 93, len(TICKS[::36])).round()),
    "paristo": Series.of([START], [87]),
    "empfindlichkeit": Series.of([START, START + 3 * DAY], [1, 2]),
    "led": Series.of([START, START + 3 * DAY], [0, 1]),
    "packets": Series.of(TICKS, np.arange(len(TICKS)) * 3.0),
    "packet_id": Series.of(TICKS, np.arange(len(TICKS)) % 256),
    "rx": gauge(STAYS, -70, -72, 3),
    "katze": switched(CAT),
}


def proves(channels, name):
    return name in channels and channels[name].kind in (*DETECTORS, Kind.CONTACT, Kind.DEVICE_COUNT, Kind.PERSON)


@pytest.mark.parametrize("other", OTHERS)
@pytest.mark.parametrize(
    ("detector", "device"),
    [
        ("binary_sensor.den_motion", "sensor.den_motion"),
        ("den_presence_sensor_occupancy", "den_presence_sensor"),
        ("pir_den", "pir_den"),
    ],
)
def test_another_entity_of_a_detector_is_left_out(detector, device, other):
    name = f"{device}_{other}"
    channels, left_out = room({detector: switched(MOVES), name: OTHERS[other]})
    assert list(channels) == [detector]
    assert not channels[detector].coding.inverted
    assert left_out[name].endswith(".")


@pytest.mark.parametrize("other", sorted(OTHERS.keys() - {"katze"}))
def test_it_is_no_proof_without_its_detector_either(other):
    name = f"den_motion_sensor_{other}"
    readings = {name: OTHERS[other], "co2": gauge(STAYS, 430, 1100, 8)}
    assert not proves(room(readings)[0], name)


@pytest.mark.parametrize(
    "name", ["den_no_motion", "den_time_without_motion", "den_ohne_bewegung", "daylight_den_motion"]
)
@pytest.mark.parametrize("other", ["no_one_duration", "idle_time", "packets"])
def test_a_name_that_ends_like_a_detectors_is_not_enough(name, other):
    assert not proves(room({"den_pir": switched(MOVES), name: OTHERS[other]})[0], name)


@pytest.mark.parametrize("other", ["status", "is_day", "pile", "paristo", "packets", "packet_id", "rx"])
@pytest.mark.parametrize(
    ("main", "series"),
    [
        ("den_co2", gauge(STAYS, 430, 1100, 8)),
        ("den_door_sensor", switched(bursts(STAYS, (3000, 6000), 10))),
        ("den_bed_sensor", switched(stays(((23, 31),), days=13))),
    ],
)
def test_other_kinds_of_device_lend_their_kind_to_no_entity_either(main, series, other):
    channels = room({main: series, f"{main}_{other}": OTHERS[other]})[0]
    assert [name for name, channel in channels.items() if channel.kind is not Kind.UNKNOWN] == [main]


@pytest.mark.parametrize("other", ["status", "packets", "rx"])
def test_a_devices_own_wifi_is_no_phone(other):
    assert not proves(room({f"den_wifi_{other}": OTHERS[other]})[0], f"den_wifi_{other}")


@pytest.mark.parametrize("device", ["den_motion_sensor", "den"])
def test_what_a_device_only_repeats_in_its_detectors_messages_is_no_event(device):
    motion = switched(MOVES)
    along = {
        "led": np.ones(len(motion)),
        "period": np.full(len(motion), 30),
        "hell": stays(((7, 19),)).cover(motion.times),
    }
    readings = {f"{device}_{name}": Series.of(motion.times, values) for name, values in along.items()}
    channels = room(readings | {f"{device}_occupancy": motion})[0]
    assert [name for name in channels if proves(channels, name)] == [f"{device}_occupancy"]


@pytest.mark.parametrize(
    ("person", "motion"), [("cam_person", "cam_motion"), ("cam_person_detected", "cam_motion_detected")]
)
def test_a_cameras_motion_gives_way_to_its_person_under_other_makers_names(person, motion):
    assert list(room({person: switched(STAYS), motion: switched(both(MOVES, SHADOWS))})[0]) == [person]


def test_a_new_devices_other_entities_wait_until_they_have_shown_what_they_are():
    on = Series.of([START], [1])
    assert list(room({"den_motion": on, "den_motion_status": on})[0]) == ["den_motion"]


def test_a_radars_zones_and_a_second_detector_are_kept():
    readings = {
        "den_presence": switched(STAYS),
        "den_presence_desk": switched(bursts(STAYS, (600, 3000), 300)),
        "den_motion": switched(MOVES),
        "motion_cellar": switched(SHADOWS),
    }
    assert room(readings)[0].keys() == readings.keys()


def test_of_a_camera_only_its_person_counts():
    readings = {
        "binary_sensor.den_cam_person_occupancy": switched(STAYS),
        "sensor.den_cam_person_count": switched(STAYS),
        "binary_sensor.den_cam_teddy_bear_occupancy": switched(CAT, device_class="occupancy"),
        "sensor.den_cam_cat_count": switched(CAT),
        "binary_sensor.den_cam_all_occupancy": switched(both(STAYS, CAT)),
        "binary_sensor.den_cam_motion": switched(both(MOVES, SHADOWS), device_class="motion"),
        "binary_sensor.den_motion": switched(MOVES),
    }
    assert room(readings)[0].keys() == {name for name in readings if "person" in name} | {"binary_sensor.den_motion"}


def test_a_camera_that_is_named_as_its_room_does_not_silence_the_rooms_other_detectors():
    names = "den_person_occupancy", "den_motion_sensor_occupancy", "den_pir", "den_sofa_occupancy", "den_occupancy"
    assert room(dict.fromkeys(names, switched(STAYS)))[0].keys() == {*names}


@pytest.mark.parametrize(
    ("name", "series"),
    [
        ("binary_sensor.felix_presence", switched(both(stays(((18, 33),), days=13), CAT), device_class="presence")),
        ("binary_sensor.study_blind", switched(SHADOWS, device_class="moving")),
        ("binary_sensor.study_motion_led", switched(MOVES, device_class="config")),
        ("device_tracker.printer", switched(bursts(ALWAYS, (DAY // 1000, 2 * DAY // 1000), HOUR // 10_000), 0, 1)),
        ("sensor.washer_programme", switched(STAYS, "Cotton", "Wool")),
        ("sensor.roborock_current_room", switched(STAYS, "Study", "Hall")),
        ("sensor.s7_room", switched(stays(((10, 11.5),)), "Hall", "Study")),
        ("sensor.cat_area", switched(STAYS, "Study", "Hall")),
        ("sensor.phone_area", switched(STAYS, "Garage", "Garden")),
    ],
)
def test_what_is_no_room_sensor_is_left_out_with_a_reason(name, series):
    channels, left_out = room({name: series, "study_motion": switched(MOVES)})
    assert (list(channels), list(left_out)) == (["study_motion"], [name])


def test_the_user_has_the_last_word():
    readings = {"den_motion": switched(MOVES), "den_motion_katze": switched(CAT)}
    channels, left_out = room(readings, kinds={"den_motion": Kind.IGNORED, "den_motion_katze": Kind.MOTION})
    assert (list(channels), list(left_out)) == (["den_motion_katze"], ["den_motion"])
