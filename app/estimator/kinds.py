"""What a sensor measures, from its device class, unit, name and values."""

import re
import unicodedata
from enum import StrEnum
from functools import lru_cache

import numpy as np

from app.readings import HOUR, MINUTE, Series, Values
from app.readings.units import standard_unit


class Kind(StrEnum):
    MOTION = "motion"
    PRESENCE = "presence"
    PRESSURE_MAT = "pressure_mat"
    OUTSIDE_DOOR = "outside_door"
    DOOR = "door"
    WINDOW = "window"
    CONTACT = "contact"
    CO2 = "co2"
    VOC = "voc"
    TEMPERATURE = "temperature"
    HUMIDITY = "humidity"
    LIGHT = "light"
    SOUND = "sound"
    POWER = "power"
    ENERGY = "energy"
    MEDIA = "media"
    SWITCH = "switch"
    DEVICE_COUNT = "device_count"
    UNKNOWN = "unknown"
    IGNORED = "ignored"


# The other kinds can be moved by the sun or a machine as well.
OF_PEOPLE = (Kind.MOTION, Kind.PRESENCE, Kind.PRESSURE_MAT, Kind.CO2, Kind.DEVICE_COUNT)

_DEVICE_CLASSES = {
    Kind.MOTION: "motion moving",
    Kind.PRESENCE: "occupancy presence",
    Kind.OUTSIDE_DOOR: "garage_door garage gate lock",
    Kind.DOOR: "door",
    Kind.WINDOW: "window",
    Kind.CONTACT: "opening vibration",
    Kind.CO2: "carbon_dioxide",
    Kind.VOC: "volatile_organic_compounds volatile_organic_compounds_parts aqi pm1 pm25 pm10",
    Kind.TEMPERATURE: "temperature",
    Kind.HUMIDITY: "humidity absolute_humidity",
    Kind.LIGHT: "illuminance light",
    Kind.SOUND: "sound sound_pressure",
    Kind.POWER: "power apparent_power current volume_flow_rate",
    Kind.ENERGY: "energy water",
    Kind.MEDIA: "tv speaker receiver",
    Kind.SWITCH: "switch outlet plug running",
    Kind.IGNORED: "battery battery_charging signal_strength voltage frequency power_factor atmospheric_pressure "
    "timestamp date duration update problem tamper monetary data_size data_rate wind_speed wind_direction "
    "precipitation precipitation_intensity irradiance smoke carbon_monoxide safety moisture "
    "connectivity heat cold gas distance speed",
}
_UNITS = {
    Kind.TEMPERATURE: "°C",
    Kind.LIGHT: "lx",
    Kind.POWER: "W A VA",
    Kind.ENERGY: "kWh",
    Kind.SOUND: "dB dBA dB(A)",
    Kind.VOC: "μg/m3",
    Kind.IGNORED: "dBm lqi V mV Hz hPa mbar inHg",
}
_DOMAINS = {
    Kind.MEDIA: "media_player remote",
    Kind.SWITCH: "light switch fan input_boolean",
    Kind.DEVICE_COUNT: "person device_tracker zone",
    Kind.OUTSIDE_DOOR: "lock",
    Kind.WINDOW: "cover",
    Kind.IGNORED: "sun weather update automation script number select input_number button water_heater "
    "valve vacuum lawn_mower camera siren calendar schedule timer alarm_control_panel",
}

# Words in English, German, French, Dutch, Spanish, Italian, Portuguese and the Nordic languages, without accents.
# A star stands for the rest of a compound word.
_HOUSEKEEPING = (
    "batter* batt bateria akku rssi lqi linkquality link_quality signal* voltage spannung uptime firmware last_seen "
    "setpoint set_point target_temp* sollwert consigne calibration sensitivity timeout tamper power_factor "
    "power_on_behavior power_outage* frequency cpu* device_temperature forecast baro* air_pressure luftdruck "
    "weekday workday day_of_week hour_of_day enabled disabled armed child_lock "
    "indicator indication interval delay keep_time fading_time since self_test update "
    "move_energy still_energy price tariff co2_intensity solar pv inverter export"
)
_WORDS = {
    Kind.CO2: "*co2* co_2 carbon_dioxide carbondioxide kohlendioxid kooldioxide koldioxid kuldioxid",
    Kind.VOC: "voc* tvoc* bvoc iaq aqi air_quality pm1 pm2* pm10 formaldehyde hcho",
    Kind.HUMIDITY: "humid* hum rh *feucht* *vocht* humedad umid* *fugt* *fukt* dew_point dewpoint",
    Kind.TEMPERATURE: "temp *temperatur* temperatuur thermometer",
    Kind.ENERGY: "energy energie* energia energi kwh *zahler *zaehler",
    Kind.POWER: "power watt* *leistung puissance vermogen potencia potenza effekt current load *strom electricity",
    Kind.LIGHT: "illumin* lux lx lumin* light* *licht* brightness helligkeit beleuchtung* eclairement lumiere luz "
    "luce iluminancia lys ljus ldr",
    Kind.SOUND: "sound* noise* audio acoustic* mic microphone loudness spl db dba larm* laerm* lautstarke gerausch* "
    "bruit geluid* ruido rumore stoj",
    Kind.MOTION: "motion* pir* movement* *bewegung* mouvement* *beweging* movimiento movimento bevaegelse rorelse "
    "bevegelse occupancy",
    Kind.PRESENCE: "presence mmwave radar ld24* fp1* fp2 fp300 *prasenz* *praesenz* anwesenheit aanwezig* presencia "
    "presenza presenca narvaro tilstede* occupied",
    Kind.PRESSURE_MAT: "mat mats *matte pressure_mat bed_pressure seat_pressure bed_occupancy bed_sensor in_bed",
    Kind.DEVICE_COUNT: "wifi* wi_fi wlan devices clients phones bluetooth ble gerate appareils people persons "
    "person_count",
    Kind.WINDOW: "window* *fenster* fenetre* raam ventana* finestra janela vindue* vindu fonster",
    Kind.DOOR: "*door doors *tur *tuer *ture porte *deur puerta porta dor dorr",
    Kind.MEDIA: "tv television fernseher tele media* speaker sonos chromecast kodi playstation xbox",
}
# These name a thing more often than a measurement, so they count only when no word above does.
_THINGS = {
    Kind.CONTACT: "*cupboard* *drawer* cabinet* wardrobe closet fridge refrigerator freezer microwave oven dishwasher "
    "washer washing* pantry *schrank* *schublade frigo placard tiroir *kast lade flush* tap faucet sink basin "
    "shower toilet contact *kontakt reed vibration button cooktop stove toaster kettle",
    Kind.PRESSURE_MAT: "bed bett lit cama letto seng couch sofa chair seat armchair stuhl",
    Kind.SWITCH: "switch* lamp* *schalter* interrupteur plug socket outlet steckdose relay pc computer laptop monitor",
    Kind.IGNORED: "id index row unnamed* heating boiler valve trv thermostat smoke leak online",
}
# After the name of a detector, these are something else about it.
_NO_DETECTION = "distance range angle speed resolution"
_NO_PERSON = "cat dog pet animal bird car vehicle litter* doorbell mailbox driveway garden"
_HARMLESS = re.compile("_[a-z]+_(?:room|office|immune|friendly)(?=_)")  # a garden room, a pet-immune detector
_INDOORS = "bedroom* bathroom*"
_TRUTH = "label labels *truth"
_FURNITURE = (
    "*cupboard* *drawer* cabinet* wardrobe closet fridge refrigerator freezer microwave oven dishwasher *schrank*"
)
_WAY_OUT = (
    "front* main* entr* exit back* outside outer external exterior garage* patio haustu* *eingang* wohnungstu* "
    "voordeur achterdeur principal* ingresso hoveddor ytterdor*"
)
_OUTDOORS = "outdoor* outside exterior exterieur* aussen* buiten* weather"
_SLEEP = (
    "bed bedroom* bett *schlafzimmer* lit chambre slaapkamer cama dormitorio letto seng sovevaerelse sovrum soverom"
)


def sensor_kind(name: str, series: Series) -> Kind:
    """The device class is believed first, then the unit, the name, and last the shape of the values."""
    kind = _declared_kind(name, series.unit, series.device_class)
    if kind not in (Kind.UNKNOWN, Kind.LIGHT, Kind.ENERGY, Kind.POWER):
        return kind
    values = series.values[np.isfinite(series.values)]
    if len(values) < 2 or values.min() == values.max():
        return kind
    if ((values == 0) | (values == 1)).all():
        return kind if kind is Kind.UNKNOWN else Kind.SWITCH
    if kind is not Kind.LIGHT and _only_counts_up(values):
        return Kind.ENERGY
    if kind is Kind.ENERGY:
        return Kind.POWER if (np.diff(values) < 0).sum() > 0.2 * np.count_nonzero(np.diff(values)) else kind
    return _kind_by_shape(series) if kind is Kind.UNKNOWN else kind


def names_truth(name: str) -> bool:
    """As `occupancy_label` does, and `label_printer_power` does not."""
    return _last_named(_plain(name), _WORDS | {Kind.IGNORED: _TRUTH}) is Kind.IGNORED


def is_for_sleep(name: str) -> bool:
    return _says(_plain(name), _SLEEP)


@lru_cache(maxsize=4096)
def _declared_kind(name: str, unit: str | None, device_class: str | None) -> Kind:
    text = _plain(name)
    named = Kind.IGNORED if names_truth(name) else _last_named(text, _WORDS) or _last_named(text, _THINGS)
    by_class = _listed(device_class, _DEVICE_CLASSES)
    by_unit = _listed(unit and standard_unit(unit), _UNITS)
    by_domain = _listed(name.partition(".")[0] if "." in name else None, _DOMAINS)
    if _says(text, _HOUSEKEEPING) or by_domain is Kind.IGNORED:
        return Kind.IGNORED
    kind = by_class or by_domain or by_unit or named or (Kind.CO2 if unit == "ppm" else Kind.UNKNOWN)
    astray = _says(_HARMLESS.sub("", text), _NO_PERSON) or (not by_class and _says(text, _NO_DETECTION))
    if astray and kind in (Kind.MOTION, Kind.PRESENCE, Kind.UNKNOWN):
        return Kind.IGNORED
    if kind in (Kind.DOOR, Kind.CONTACT):
        if _says(text, _FURNITURE):
            return Kind.CONTACT
        if named is Kind.WINDOW:
            return named  # Zigbee2MQTT gives the class "door" to every contact
        if kind is Kind.DOOR or _says(text, _WORDS[Kind.DOOR]):
            return Kind.OUTSIDE_DOOR if _says(text, _WAY_OUT) and not _says(text, _INDOORS) else Kind.DOOR
        return kind
    if kind is Kind.PRESENCE and named is Kind.MOTION and _is_radar(text):
        return kind
    if kind is Kind.PRESENCE and named in (Kind.MOTION, Kind.PRESSURE_MAT):
        return named  # hubs give the class "occupancy" to plain infrared sensors too
    if kind is Kind.MOTION and not by_class and _says(text, _WORDS[Kind.PRESENCE]):
        return Kind.PRESENCE
    return Kind.IGNORED if kind is not Kind.OUTSIDE_DOOR and _says(text, _OUTDOORS) else kind


def _is_radar(text: str) -> bool:
    """As `presence_lite_occupancy` is, and `presence_one_pir` is not."""
    return _last_named(text.replace("_occupancy", ""), _WORDS) is Kind.PRESENCE


def _plain(name: str) -> str:
    """`sensor.KücheTür2` becomes `_sensor_kuche_tur2_`."""
    words = re.sub("(?<=[a-z]{3})(?=[A-Z])", " ", name)
    letters = unicodedata.normalize("NFKD", words.casefold().replace("ø", "o").replace("æ", "ae"))
    return "_" + "_".join(re.findall("[a-z0-9]+", "".join(c for c in letters if not unicodedata.combining(c)))) + "_"


@lru_cache(maxsize=64)
def _pattern(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<=_)(?:{'|'.join(words.replace('*', '[a-z0-9]*').split())})\d*(?=_)")


def _says(text: str, words: str) -> bool:
    return _pattern(words).search(text) is not None


def _last_named(text: str, vocabulary: dict[Kind, str]) -> Kind | None:
    """Names run from place to device to quantity, as in `hall_motion_temperature`, so the last word decides."""
    ends = {kind: match.end() for kind, words in vocabulary.items() for match in _pattern(words).finditer(text)}
    return max(ends, key=ends.__getitem__, default=None)


def _listed(word: str | None, table: dict[Kind, str]) -> Kind | None:
    return next((kind for kind, words in table.items() if word in words.split()), None)


def _only_counts_up(values: Values) -> bool:
    """A meter rises in many small steps, and falls only when it is reset."""
    steps = np.diff(values)
    falls = steps < 0
    return bool((steps > 0).sum() >= 20 * (1 + falls.sum()) and (values[1:][falls] < 0.5 * values[:-1][falls]).all())


def _kind_by_shape(series: Series) -> Kind:
    """CO2 moves slowly, and every day climbs well above a floor that is far from zero. No test here needs a unit."""
    known = series.take(np.isfinite(series.values))
    quarters = np.unique(known.times // (15 * MINUTE)) * (15 * MINUTE)
    if quarters[-1] - quarters[0] < 12 * HOUR or len(quarters) < 24:
        return Kind.UNKNOWN
    values = known.values[np.searchsorted(known.times, quarters[1:], side="right") - 1]
    floor, top = np.quantile(values, [0.02, 0.98])
    if floor <= 0 or not 1.25 * floor < top < 12 * floor:
        return Kind.UNKNOWN
    days = np.split(values, np.flatnonzero(np.diff(quarters[1:] // (24 * HOUR))) + 1)
    swing = np.quantile([np.ptp(day) for day in days], 0.6)
    steps = np.abs(np.diff(values))
    smooth = np.quantile(steps, 0.9) < 0.35 * (top - floor) and np.mean(steps > 0) > 0.5
    return Kind.CO2 if smooth and swing > 0.28 * np.median(values) else Kind.UNKNOWN
