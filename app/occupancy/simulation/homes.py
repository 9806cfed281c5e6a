"""Ready-made homes. Vary one with `dataclasses.replace`."""

from dataclasses import replace
from itertools import islice

from occupancy.simulation.detectors import BedMat, Door, Pir, Radar, Tv
from occupancy.simulation.diary import Activity
from occupancy.simulation.gauges import Co2, Humidity, Illuminance, Power, Temperature
from occupancy.simulation.plan import OUTSIDE, Device, Home, Person, Room

_CLIMATE = (Temperature(), Humidity())
_DESK = Power(name="desk_power", used_for=Activity.DESK, watts=60)
_FRIDGE = Power(name="fridge_power")
_DOWN, _UP, _ATTIC = "ground_floor", "first_floor", "attic"

_COMMUTER = Person("adult_1", out_share=0.9, desk_share=0.1)
_HOME_WORKER = Person("adult_2", out_share=0.3, desk_share=0.6, rises_at=7.4, retires_at=23.2, night_visits=1)
_CHILD = Person("child_1", "child_room", returns_at=15.5, retires_at=20.7, night_visits=0.2, has_phone=False)
_TEENAGER = Person("child_2", "teen_room", rises_at=7.1, returns_at=16.3, retires_at=23.3, night_visits=0.2)


def _with_devices(home: Home, devices: dict[str, tuple[Device, ...]]) -> Home:
    return replace(home, rooms=tuple(replace(r, devices=r.devices + devices.get(r.name, ())) for r in home.rooms))


def _filled(home: Home, sensors: int) -> Home:
    """With further devices in every room by turns, until it has that many sensors, counting phones."""
    spares: list[Device] = [*_CLIMATE, Illuminance(), Pir(30, 0.6, name="corner_motion"), Co2(), Power(), Radar()]
    spares += [Pir(120, 0.7, name="ceiling_motion"), Temperature(name="radiator_temperature"), Power(name="plug_power")]
    missing = sensors - sum(len(room.devices) for room in home.rooms) - sum(p.has_phone for p in home.people)
    free = (
        (room.name, device)
        for device in spares
        for room in home.rooms
        if device.entity(room.name) not in {installed.entity(room.name) for installed in room.devices}
    )
    for name, device in islice(free, missing):
        home = _with_devices(home, {name: (device,)})
    return home


SINGLE = Home(
    rooms=(
        Room("hall", "hall", (OUTSIDE,), (Pir(), Door()), cubic_metres=15),
        Room("living_room", "living", ("hall",), (Pir(),), cubic_metres=60),
        Room("kitchen", "kitchen", ("hall",), (Pir(),), cubic_metres=25),
        Room("bedroom", "bedroom", ("hall",), (Pir(),)),
        Room("bathroom", "bathroom", ("hall",), (Pir(),), cubic_metres=14),
    ),
    people=(Person("adult_1", out_share=0.6, desk_share=0.2, has_phone=False),),
)

SINGLE_WEAK = replace(
    SINGLE, rooms=tuple(replace(room, devices=(Pir(sensitivity=0.3),)) for room in SINGLE.rooms), heartbeat=False
)

COUPLE = Home(
    rooms=(
        Room("hall", "hall", (OUTSIDE,), (Pir(30), Door()), cubic_metres=15),
        Room("living_room", "living", ("hall",), (Pir(90), Tv(), Co2(), Illuminance()), cubic_metres=65),
        Room("kitchen", "kitchen", ("hall", "living_room"), (Pir(also_sees=("hall",)), *_CLIMATE), cubic_metres=28),
        Room("office", "office", ("hall",), (Pir(sensitivity=0.6), Co2(), _DESK), cubic_metres=28),
        Room("bedroom", "bedroom", ("hall",), (Pir(), Temperature())),
        Room("bathroom", "bathroom", ("hall",), (Pir(), Humidity(), Door("hall")), cubic_metres=14),
    ),
    people=(_COMMUTER, _HOME_WORKER),
)

_BEDS = (BedMat("adult_1", "bed_left"), BedMat("adult_2", "bed_right"))
FAMILY = Home(
    rooms=(
        Room("hall", "hall", (OUTSIDE,), (Pir(30), Door()), _DOWN, 22),
        Room("living_room", "living", ("hall",), (Pir(90), Radar(), Tv(), Co2(), Illuminance()), _DOWN, 80),
        Room("kitchen", "kitchen", ("hall",), (Pir(also_sees=("dining_room",)), _FRIDGE, *_CLIMATE), _DOWN),
        Room("dining_room", "dining", ("kitchen", "living_room"), (Pir(sensitivity=0.5),), _DOWN),
        Room("toilet", "toilet", ("hall",), (), _DOWN, 6),
        Room("utility_room", "store", ("kitchen",), (Pir(120),), _DOWN, 15),
        Room("landing", "hall", ("hall",), (Pir(30),), _UP, 18),
        Room("bedroom", "bedroom", ("landing",), (Pir(), Co2(), Door("landing"), *_BEDS), _UP, 42),
        Room("child_room", "bedroom", ("landing",), (Pir(sensitivity=0.6), Temperature()), _UP, 28),
        Room("teen_room", "bedroom", ("landing",), (Pir(also_sees=("landing",)),), _UP, 28),
        Room("office", "office", ("landing",), (Pir(), _DESK), _UP, 25),
        Room("bathroom", "bathroom", ("landing",), (Pir(), Humidity(), Door("landing")), _UP, 18),
    ),
    people=(_COMMUTER, _HOME_WORKER, _CHILD, _TEENAGER),
    guests_a_week=1,
)

_SPARE_NAMES = {"child_room": "guest_room", "teen_room": "spare_room"}
USUAL = Home(
    rooms=tuple(
        replace(room, name=_SPARE_NAMES.get(room.name, room.name), devices=room.devices or (Pir(),))
        for room in FAMILY.rooms
    ),
    people=(_COMMUTER, _HOME_WORKER),
)

LARGE = replace(
    FAMILY,
    rooms=(
        *FAMILY.rooms,
        Room("garage", "store", ("utility_room",), (Pir(120),), _DOWN, 70),
        Room("pantry", "store", ("kitchen",), (Pir(30),), _DOWN, 10),
        Room("family_room", "living", ("hall",), (Pir(), Tv()), _DOWN, 50),
        Room("ensuite", "bathroom", ("bedroom",), (Pir(), Door("bedroom")), _UP, 12),
        Room("attic_landing", "hall", ("landing",), (Pir(30),), _ATTIC, 12),
        Room("attic_bedroom", "bedroom", ("attic_landing",), (Pir(), BedMat("adult_3")), _ATTIC),
        Room("loft_bedroom", "bedroom", ("attic_landing",), (Pir(),), _ATTIC),
        Room("study", "office", ("attic_landing",), (Pir(), _DESK), _ATTIC, 25),
    ),
    people=(
        *FAMILY.people,
        Person("adult_3", "attic_bedroom", out_share=0, rises_at=5.5, retires_at=22, night_visits=2),
        Person("adult_4", "loft_bedroom", out_share=0.6, desk_share=0.2, rises_at=8.5, retires_at=24.5),
    ),
)

HOMES = {
    "single": SINGLE,
    "single_weak": SINGLE_WEAK,
    "couple": COUPLE,
    "couple_cat_vacuum": replace(COUPLE, cat=True, vacuum=True),
    "family": FAMILY,
    "usual": _filled(USUAL, 60),
    "large": _filled(LARGE, 200),
}
