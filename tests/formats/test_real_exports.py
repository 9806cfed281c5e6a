from pathlib import Path

import pytest

from tests.formats.reading import ms, read, times, values

EXPORTS = Path(__file__).parents[3] / "shared" / "exports"
pytestmark = [
    pytest.mark.skipif(not EXPORTS.is_dir(), reason="other people's exports, in ../shared, are not here"),
]


@pytest.mark.parametrize(
    ("file", "sensors", "name", "count", "first_time", "first_value", "unit"),
    [
        ("ha_api_history_period.json", 1, "sensor.power_load_no_var_loads", 8723, "2022-10-19T19:00Z", 407.23, "W"),
        ("ha_csv_appliance_power.csv", 1, "sensor.washing_machine_power", 1184, "2025-09-17T16:00Z", 0.321, None),
        ("ha_history_full.json", 5, "sensor.temp", 2, "2027-01-01T10:39:00.889Z", 70.7, "°C"),
        ("ha_history_minimal.json", 5, "sensor.co2", 4, "2026-12-31T16:44:27Z", 430, "ppm"),
        ("ha_history_no_attributes.json", 4, "media_player.tv", 2, "2027-01-02T14:39:00.889Z", 1, None),
        ("ha_recorder_get_history.json", 3, "binary_sensor.motion", 6, "2026-12-31T16:44:27Z", 0, None),
        (
            "ha_recorder_wide_sparse.csv",
            8,
            "binary_sensor.blink_armed_status",
            207,
            "2017-07-11T10:28:19.047Z",
            0,
            None,
        ),
        ("influx_chronograf.csv", 1, "kwh.first_value", 291, "2026-02-13T09:00Z", 28477.6, "kWh"),
        ("uci_occupancy_datatest.txt", 6, "temperature", 2665, "2015-02-02T14:19Z", 23.7, None),
        ("uci_room_first_rows.csv", 17, "s1_temp", 3000, "2017-12-22T10:49:41Z", 24.94, None),
    ],
)
def test_a_real_export_loads(file, sensors, name, count, first_time, first_value, unit):
    upload = read((EXPORTS / file).read_bytes())
    assert (len(upload.readings), len(upload.readings[name]), upload.readings[name].unit) == (sensors, count, unit)
    assert (times(upload, name)[0], values(upload)[name][0]) == (ms(first_time), first_value)
    # Without attributes, a thermostat's two rows hold no temperature.
    assert sum(skip.count for skip in upload.skipped) == (2 if "no_attributes" in file else 0)
