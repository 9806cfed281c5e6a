import numpy as np
import pytest

from occupancy.errors import InvalidInputError
from occupancy.formats.values import read_value, word_value
from occupancy.formats.zigbee2mqtt import read_payload
from occupancy.sensors.names import is_for_rest, is_for_sleep, is_passage
from occupancy.sensors.words import is_word, word_code


def test_a_code_is_what_earlier_releases_stored_and_survives_a_spreadsheet():
    assert word_code("Living Room") == word_code("living_room") == -807_678_414_459_626
    assert float(f"{word_code('Küche'):.15g}") == word_code("kuche")
    assert is_word(np.array([word_code("x"), 0, -40, 1.8e12, np.nan])).tolist() == [True, False, False, False, False]


@pytest.mark.parametrize(
    ("sensor", "text"),
    [
        ("sensor.phone_area", "Living Room"),
        ("vacuum.robot", "cleaning"),
        ("radar", "static"),
        ("sensor.watch", "Küche"),
    ],
)
def test_a_word_is_kept_where_it_can_be_a_state(sensor, text):
    assert read_value(text, sensor) == (word_code(text), None)


@pytest.mark.parametrize(
    ("sensor", "text"),
    [
        ("motion", "of"),
        ("sensor.hall_motion", "of"),
        ("binary_sensor.hall_motion", "banana"),
        ("sensor.co2", "high"),
        ("x", "onn"),
        ("sensor.x", "4OO"),
    ],
)
def test_a_slip_is_refused(sensor, text):
    with pytest.raises(InvalidInputError, match="neither a number nor a state"):
        read_value(text, sensor)


def test_a_word_that_a_sensor_keeps_using_is_no_slip():
    assert [word_value("pir", None, "Pohyb", cells) for cells in (1, 50)] == [None, word_code("pohyb")]


def test_none_is_nobody_to_a_radar_and_no_reading_to_anything_else():
    assert read_value("none", "presence_state") == (0, None)
    assert np.isnan([read_value("None", "presence_state")[0], read_value("none", "co2")[0]]).all()


@pytest.mark.parametrize(("word", "value"), [("none", 0), ("small_move", word_code("small_move"))])
def test_a_zigbee_radars_words_are_kept_and_its_settings_are_not(word, value):
    readings = read_payload("den_radar", {"presence_state": word, "scene": "medium", "alarm": "none"}, 0)
    assert {name: series.values.tolist() for name, series in readings.items()} == {"den_radar_presence_state": [value]}


def test_an_event_is_its_time():
    assert read_value("2027-01-04T20:00:00.250+00:00", "event.button") == (1799092800.25, None)


@pytest.mark.parametrize(
    ("name", "hints"),
    [
        ("Master Bedroom", (True, False, False)),
        ("Wohnzimmer", (False, True, False)),
        ("upstairs_landing", (False, False, True)),
        ("Kitchen", (False, False, False)),
    ],
)
def test_a_name_hints_at_a_rooms_use(name, hints):
    assert (is_for_sleep(name), is_for_rest(name), is_passage(name)) == hints
