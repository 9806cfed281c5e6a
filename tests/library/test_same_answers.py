"""The library gives what the service gives."""

from dataclasses import replace

import numpy as np
import pytest

from occupancy import fit
from occupancy.library.results import Forecast, Prediction, parse
from occupancy.readings import DAY, HOUR, Series, iso_time
from tests.library.tables import flat
from tests.support.rooms import END, as_csv, room


def assert_same_rows(api, model, space, body, explain=False):
    served = api.post("/predict", params={"space": space, "explain": explain}, content=body).json()["predictions"]
    ours = model.predict(body, space=space, explain=explain).to_pylist()
    assert parse(list[Prediction], ours) == [
        replace(row, model_version=None) for row in parse(list[Prediction], served)
    ]
    return {row["occupied"] for row in ours}


def assert_same_moment(api, model, space, at):
    served = parse(Prediction, api.predict(space, at=at, explain=True))
    assert model.explain(at, space=space) == replace(served, model_version=None, rooms=[])
    ahead = parse(Forecast, api.get("/forecast", params={"space": space, "at": at, "hours": 8}).json())
    assert model.forecast(at, space=space, hours=8) == replace(ahead, model_version=None)


def times_csv(start, end, step):
    return "\n".join(["time", *map(iso_time, range(start, end, step))]).encode()


def test_a_room_with_units_labels_a_stuck_number_and_more_history_than_the_window(api):
    simulated, last = room(days=14), END - 3 * DAY
    co2, power = simulated.readings["co2"], simulated.readings["desk_power"]
    frozen = (co2.times > last - 3 * DAY) & (co2.times < last - DAY)
    readings = simulated.readings | {
        "co2": replace(co2, values=np.where(frozen, 1500, co2.values)),
        "desk_power": replace(power, values=power.values / 1000, units=((0, "kW"),)),
        "truth": Series.of(simulated.truth.times[::30], simulated.truth.values[::30]),
    }
    body, old = as_csv(readings, until=last), END - 13 * DAY + 10 * HOUR
    labels = f"start,end,occupied\n{iso_time(old)},{iso_time(old + HOUR)},true\n".encode()
    api.service.settings = api.service.settings.model_copy(update={"training_days": 7})
    api.post("/fit", params={"space": "office"}, content=labels)
    assert api.fit(body, label="truth", timezone="Europe/London")["promoted"]
    model = fit(body, name="office", label="truth", labels=labels, timezone="Europe/London", days=7)

    assert set(model.sensors()) == set(simulated.readings)
    assert assert_same_rows(api, model, "office", times_csv(END - 14 * DAY, last, HOUR // 4)) >= {True, False}
    assert_same_rows(api, model, "office", as_csv(simulated.readings, last, last + 11 * HOUR), explain=True)
    assert_same_moment(api, model, "office", "2026-02-12 11:00")

    blank = readings | {"co2": replace(co2, values=np.where(frozen, np.nan, co2.values))}
    unstuck = fit(
        as_csv(blank, until=last), name="office", label="truth", labels=labels, timezone="Europe/London", days=7
    )
    assert unstuck.describe()["components"] == model.describe()["components"]


def test_a_home(api):
    assert api.fit(flat(), "flat")["promoted"]
    model = fit(flat(), name="flat")
    assert model.spaces == ["flat", *api.get("/spaces/flat").json()["children"]]
    for space in ("flat", "bedroom", "kitchen"):
        assert assert_same_rows(api, model, space, times_csv(END - 3 * DAY, END, HOUR // 6)) >= {True}
    assert_same_moment(api, model, "kitchen", "2026-02-15 07:30")
    later = f"time,room,sensor,value\n{iso_time(END + 1000)},Kitchen,{next(iter(model.sensors('kitchen')))},on\n"
    assert assert_same_rows(api, model, "flat", later.encode()) == {True}


@pytest.mark.parametrize("features", ["raw", "activity"])
def test_rows_without_times(api, features):
    rng = np.random.default_rng(0)
    people = rng.integers(2, size=300)
    rows = zip(
        rng.normal(450 + 500 * people, 30).round(), rng.normal(40 + 300 * people, 8).round(), people, strict=True
    )
    body = "\n".join(["co2,light,people", *(",".join(map(str, row)) for row in rows)]).encode()
    assert api.fit(body, features=features, label="people")["promoted"]
    model = fit(body, name="office", features=features, label="people")
    assert assert_same_rows(api, model, "office", body) == {True, False}
    assert model.predict().equals(model.predict(body))
