import numpy as np
import pytest

from occupancy.readings import Series, iso_time, iso_times, sensor_name
from occupancy.readings.units import conversion, in_unit, unit_name


@pytest.mark.parametrize("spelling", ["°C", "℃", "° c", "degC"])
def test_a_unit_has_one_spelling(spelling):
    assert unit_name(spelling) == "°C"


def test_a_history_is_converted_across_its_change_of_unit():
    series = Series.of([0, 1, 2], [68, 212, 21], ((1, "°F"), (2, "°C")))
    np.testing.assert_allclose(in_unit(series, "°C").values, [20, 100, 21])


def test_units_of_different_quantities_are_left_alone():
    assert conversion("kW", "°C") == conversion(None, "W") == (1, 0)


def test_a_sensor_has_one_name():
    assert sensor_name(" Living  Room CO₂") == "living_room_co2"


def test_one_time_and_many_are_written_alike():
    times = [0, 1_798_913_100_250]
    assert (
        iso_times(np.array(times))
        == [iso_time(at) for at in times]
        == ["1970-01-01T00:00:00Z", "2027-01-02T18:05:00.250Z"]
    )


@pytest.mark.parametrize(
    ("unit", "target", "scale"),
    [("mWh", "kWh", 1e-6), ("MWh", "kWh", 1e3), ("mW", "W", 1e-3), ("MW", "W", 1e6), ("KWH", "Wh", 1e3)],
)
def test_milli_is_not_mega(unit, target, scale):
    assert conversion(unit_name(unit), target) == pytest.approx((scale, 0))
