from dataclasses import replace

import numpy as np
import pytest

from occupancy.readings import DAY, HOUR, MINUTE, Series
from occupancy.spaces import catalog
from occupancy.spaces.ingest.recording import record_readings
from occupancy.spaces.maintenance.upkeep import run_upkeep
from tests.lifecycle.looking import sensors
from tests.lifecycle.scenes import day, days, holiday, rescaled, spliced, stuck, usual

NAN = float("nan")
pytestmark = pytest.mark.both_databases


def alarms(api, readings=None, until=21):
    if readings:
        assert api.post("/readings?space=office", content=days(readings, 0, until)).is_success
    return {name: sensor["health"] for name, sensor in sensors(api).items() if sensor["health"] != "ok"}


def daily(*changes):
    """The same (hour, value) changes each day."""
    times = [day(number + hour / 24) for number in range(21) for hour, _ in changes]
    return Series.of(times, [value for _ in range(21) for _, value in changes])


def polled(series, first=0, last=21):
    times = np.arange(day(first) + 5 * MINUTE, day(last), 5 * MINUTE)
    return Series.of(times, series.values[np.searchsorted(series.times, times, side="right") - 1], series.units)


def ended(readings, name, last):
    return readings | {name: readings[name].take(readings[name].times <= day(last))}


def in_fahrenheit(units):
    readings = rescaled(usual("Bedroom"), "temperature", 18, 1.8, 32)
    return readings | {"temperature": replace(readings["temperature"], units=units)}


HEALTHY = {
    "office": usual,
    "bedroom": lambda: usual("Bedroom"),
    "hallway": lambda: usual("Hallway"),
    "holiday": lambda: holiday(usual("Living room"), 12, 22),
    "presence on all night": lambda: usual() | {"presence": daily((7, 0), (22, 1))},
    "presence on for a sick day": lambda: usual() | {"presence": daily((7, 0), (22, 1)).between(0, day(19))},
    "TV off for a week": lambda: usual() | {"media_player.tv": daily((20, 1), (22, NAN)).between(0, day(12))},
    "plug unavailable when off": lambda: usual() | {"tv_power": daily((20, 90), (22, NAN)).between(0, day(12))},
    "window shut all winter": lambda: usual() | {"window": Series.of([day(1), day(1.1)], [1, 0])},
    "motion that repeats off": lambda: holiday(usual(), 14, 22) | {"pir": polled(holiday(usual(), 14, 22)["motion"])},
    "a table, then changes only": lambda: {
        name: spliced(series, 0, 14, polled(series)) for name, series in usual().items()
    },
    "another room of the home is unused": lambda: (
        usual("Kitchen")
        | {
            "humidity": usual("Bedroom")["temperature"],
            "bedroom_motion": ended(usual("Bedroom"), "motion", 14)["motion"],
        }
    ),
    "CO2 that clips in fresh air": lambda: {
        "co2": replace(co2 := holiday(usual(), 14, 22)["co2"], values=np.maximum(co2.values, 470))
    },
    "another spelling of its unit": lambda: {
        "temperature": replace(usual("Bedroom")["temperature"], units=((0, "°C"), (day(18), "℃")))
    },
}
FAULTY = {
    "motion on": (lambda: stuck(usual(), "motion", 1, 19), "motion", "stuck"),
    "motion blind": (lambda: stuck(usual("Living room"), "motion", 0, 16), "motion", "stuck"),
    "CO2 high": (lambda: stuck(usual(), "co2", 1200, 19), "co2", "stuck"),
    "CO2 low": (lambda: stuck(usual(), "co2", 400, 19), "co2", "stuck"),
    "CO2 stuck again": (lambda: stuck(stuck(usual(), "co2", 900, 8, 11), "co2", 900, 19), "co2", "stuck"),
    "temperature": (lambda: stuck(usual("Bedroom"), "temperature", 21, 17), "temperature", "stuck"),
    "unavailable": (lambda: stuck(usual(), "co2", NAN, 20), "co2", "stale"),
    "CO2 silent": (lambda: ended(usual(), "co2", 19.5), "co2", "stale"),
    "polled motion silent": (lambda: ended(usual() | {"pir": polled(usual()["motion"])}, "pir", 20.5), "pir", "stale"),
    "never seen": (lambda: usual() | {"radar": daily((1, NAN))}, "radar", "never_seen"),
    "unit named": (lambda: in_fahrenheit(((0, "°C"), (day(18) + 1, "°F"))), "temperature", "unit_changed"),
    "unit not named": (lambda: in_fahrenheit(()), "temperature", "unit_changed"),
}


@pytest.mark.parametrize("scene", HEALTHY)
def test_a_quiet_sensor_raises_no_alarm(api, scene):
    assert alarms(api, HEALTHY[scene]()) == {}


@pytest.mark.parametrize("scene", FAULTY)
def test_a_fault_is_named_and_explained(api, scene):
    readings, name, health = FAULTY[scene]
    assert alarms(api, readings()) == {name: health}
    assert sensors(api)[name]["health_detail"]


def test_an_alarm_ends_when_the_sensor_recovers(api):
    readings = stuck(usual(), "co2", 1200, 14, 18)
    assert alarms(api, readings, until=17) == {"co2": "stuck"}
    assert alarms(api, readings, until=19) == {}


def test_an_excluded_sensor_accuses_no_other(api):
    readings = holiday(usual("Living room"), 14, 22) | {"corner_motion": usual("Living room")["motion"]}
    assert alarms(api, readings) == {"motion": "stuck"}
    api.patch("/spaces/office/sensors/corner_motion", json={"excluded": True})
    assert alarms(api) == {}


def test_a_live_space_that_falls_silent_is_stale(api, clock):
    alarms(api, usual(), until=14)
    clock.now = day(15)
    record_readings(api.service, "office", {"co2": usual()["co2"].between(day(14), day(15))})
    clock.now += HOUR
    assert "co2" not in alarms(api)
    clock.now += 2 * DAY
    assert alarms(api)["co2"] == "stale"


def test_a_long_list_shows_what_the_worker_last_found(api, monkeypatch):
    alarms(api, stuck(usual(), "co2", 1200, 19))
    expected = api.get("/spaces").json()
    monkeypatch.setattr(catalog, "MAX_SENSORS_ASSESSED", 0)
    run_upkeep(api.service)
    assert api.get("/spaces").json() == expected
