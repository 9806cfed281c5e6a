import numpy as np
import pytest

from occupancy.readings import MINUTE, Series
from occupancy.sensors.classify import kind_by_values
from occupancy.sensors.kinds import Kind
from tests.sensors.scenes import START
from tests.support.rooms import room

ON_OFF, AMOUNTS = [0, 1, 0, 1], [3, 80, 41, 7]


@pytest.mark.parametrize(
    ("name", "values", "unit", "device_class", "kind"),
    [
        ("binary_sensor.0x00158d", ON_OFF, None, "motion", "motion"),
        ("binary_sensor.hall_motion_occupancy", ON_OFF, None, "occupancy", "motion"),
        ("binary_sensor.fp2", ON_OFF, None, "occupancy", "presence"),
        ("sensor.hall_motion_temperature", AMOUNTS, None, None, "temperature"),
        ("sensor.hall_motion_battery", AMOUNTS, "%", None, "ignored"),
        ("linkquality", AMOUNTS, None, None, "ignored"),
        ("sensor.router", AMOUNTS, "dBm", None, "ignored"),
        ("outdoor_temperature", AMOUNTS, "°C", None, "ignored"),
        ("x", AMOUNTS, "°F", None, "temperature"),
        ("x", AMOUNTS, "kW", None, "power"),
        ("x", AMOUNTS, "ppm", None, "co2"),
        ("S5_CO2", AMOUNTS, None, None, "co2"),
        ("RoomTemperature", AMOUNTS, None, None, "temperature"),
        ("HumidityRatio", AMOUNTS, None, None, "humidity"),
        ("frontDoorContact", ON_OFF, None, None, "outside_door"),
        ("tvoc", AMOUNTS, "ppb", None, "voc"),
        ("Wohnzimmer Luftfeuchtigkeit", AMOUNTS, None, None, "humidity"),
        ("détecteur de mouvement", ON_OFF, None, None, "motion"),
        ("voordeur", ON_OFF, None, None, "outside_door"),
        ("bedroom_door", ON_OFF, None, None, "door"),
        ("fridge_door", ON_OFF, None, "door", "contact"),
        ("Küchenfenster", ON_OFF, None, "opening", "window"),
        ("bed_pressure", ON_OFF, None, None, "pressure_mat"),
        ("ceiling_light", ON_OFF, None, None, "switch"),
        ("light", AMOUNTS, None, None, "light"),
        ("lighting_power", AMOUNTS, None, None, "power"),
        ("media_player.lounge", ON_OFF, None, None, "media"),
        ("wifi_clients", AMOUNTS, None, None, "device_count"),
        ("noise", AMOUNTS, None, None, "sound"),
        ("counter", range(100, 160), None, None, "energy"),
        ("x", AMOUNTS, None, None, "unknown"),
        ("binary_sensor.study_window_contact", ON_OFF, None, "door", "window"),
        ("binary_sensor.front_door_window_sensor_contact", ON_OFF, None, "door", "outside_door"),
        ("binary_sensor.bedroom_door_and_window_sensor", ON_OFF, None, "opening", "door"),
        ("main_bedroom_door", ON_OFF, None, None, "door"),
        ("binary_sensor.presence_lite_occupancy", ON_OFF, None, "occupancy", "presence"),
        ("binary_sensor.presence_one_pir", ON_OFF, None, "occupancy", "motion"),
        ("binary_sensor.presence_lite_status", ON_OFF, None, "connectivity", "ignored"),
        ("study_presence_target_distance", AMOUNTS, None, None, "ignored"),
        ("binary_sensor.lounge_cat_occupancy", ON_OFF, None, "occupancy", "ignored"),
        ("hall_pet_immune_pir", ON_OFF, None, None, "motion"),
        ("binary_sensor.garden_room_motion", ON_OFF, None, "motion", "motion"),
        ("binary_sensor.lounge_thermostat_heating", ON_OFF, None, "heat", "ignored"),
        ("climate.lounge.current_temperature", AMOUNTS, None, None, "temperature"),
        ("water_heater.tank.current_temperature", AMOUNTS, None, None, "ignored"),
        ("sensor.solar_power", AMOUNTS, "W", "power", "ignored"),
        ("sensor.inverter_load_power", AMOUNTS, "W", "power", "power"),
        ("sensor.meter_energy_consumption_tariff_1", range(100, 160), "kWh", "energy", "energy"),
        ("energy_since_midnight", range(100, 160), None, None, "energy"),
        ("sensor.meter_active_tariff", AMOUNTS, None, None, "ignored"),
        ("minutes_since_motion", AMOUNTS, None, None, "ignored"),
        ("battery_office", AMOUNTS, None, None, "ignored"),
        ("motion_count_per_interval", AMOUNTS, None, None, "motion"),
        ("disabled_toilet_motion", ON_OFF, None, None, "motion"),
        ("binary_sensor.winter_garden_motion", ON_OFF, None, "motion", "motion"),
        ("tele_hall_sensor_switch1", ON_OFF, None, None, "switch"),
        ("salon_tele", ON_OFF, None, None, "media"),
        ("tv_cabinet_contact", ON_OFF, None, None, "contact"),
        ("sensor.lamp_living_room", AMOUNTS, None, None, "switch"),
        ("sensor.probe_living_room", AMOUNTS, None, None, "unknown"),
        ("event.hall_remote", AMOUNTS, None, "button", "contact"),
        ("event.porch", AMOUNTS, None, "doorbell", "ignored"),
        ("zone.home", AMOUNTS, None, None, "person"),
        ("zone.work", AMOUNTS, None, None, "ignored"),
        ("device_tracker.cat_collar", ON_OFF, None, None, "ignored"),
        ("heartbeat", ON_OFF, None, None, "heartbeat"),
        ("wide_angle_pir", ON_OFF, None, None, "motion"),
    ],
)
def test_a_kind_is_found(name, values, unit, device_class, kind):
    series = Series.of(START + MINUTE * np.arange(len(values)), values, ((0, unit),) if unit else (), device_class)
    assert kind_by_values(name, series) == kind


@pytest.mark.parametrize("scale", [1, 1e-4])
def test_co2_is_known_by_its_shape_in_any_unit(scale):
    co2 = room("Bedroom").readings["co2"]
    assert kind_by_values("x", Series(co2.times, co2.values * scale)) is Kind.CO2
