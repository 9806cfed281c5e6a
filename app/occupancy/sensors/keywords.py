"""The device classes, units, domains and words that tell a sensor's kind."""

import re

from occupancy.sensors.kinds import DETECTORS, Kind

DEVICE_CLASSES = {
    Kind.MOTION: "motion",
    Kind.PRESENCE: "occupancy presence",
    Kind.OUTSIDE_DOOR: "garage_door garage gate lock",
    Kind.DOOR: "door",
    Kind.WINDOW: "window",
    Kind.CONTACT: "opening vibration button",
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
    "connectivity heat cold gas distance speed moving doorbell diagnostic config",
}
UNITS = {
    Kind.TEMPERATURE: "°C",
    Kind.LIGHT: "lx",
    Kind.POWER: "W A VA",
    Kind.ENERGY: "kWh",
    Kind.SOUND: "dB dBA dB(A)",
    Kind.VOC: "μg/m3",
    Kind.IGNORED: "dBm lqi V mV Hz hPa mbar inHg",
}
DOMAINS = {
    Kind.MEDIA: "media_player remote",
    Kind.SWITCH: "light switch fan input_boolean",
    Kind.PERSON: "person device_tracker zone",
    Kind.VACUUM: "vacuum",
    Kind.OUTSIDE_DOOR: "lock",
    Kind.WINDOW: "cover",
    Kind.IGNORED: "sun weather update automation script number select input_number button water_heater "
    "valve lawn_mower camera siren calendar schedule timer alarm_control_panel",
}

# Words in English, German, French, Dutch, Spanish, Italian, Portuguese and the Nordic languages, without accents.
# A star stands for the rest of a compound word.
HOUSEKEEPING = (
    "batter* batt bateria akku rssi lqi linkquality link_quality signal* voltage spannung uptime firmware last_seen "
    "setpoint set_point target_temp* sollwert consigne calibration sensitivity timeout tamper power_factor "
    "power_on_behavior power_outage* frequency cpu* device_temperature forecast baro* air_pressure luftdruck "
    "weekday workday day_of_week hour_of_day enabled disabled armed child_lock "
    "indicator indication delay keep_time fading_time self_test update "
    "move_energy still_energy price co2_intensity export"
)
UNLESS_METERED = "tariff since interval"  # a meter counts for a tariff, since a time or by the interval
GENERATION, CONSUMPTION = "solar pv inverter", "load consumption"
WORDS = {
    Kind.CO2: "*co2* co_2 carbon_dioxide carbondioxide kohlendioxid kooldioxide koldioxid kuldioxid",
    Kind.VOC: "voc* tvoc* bvoc iaq aqi air_quality pm1 pm2* pm10 formaldehyde hcho",
    Kind.HUMIDITY: "humid* hum rh *feucht* *vocht* humedad umid* *fugt* *fukt* dew_point dewpoint",
    Kind.TEMPERATURE: "temp *temperatur* temperatuur thermometer",
    Kind.ENERGY: "energy energie* energia energi kwh *zahler *zaehler",
    Kind.POWER: "power watt* *leistung puissance vermogen potencia potenza effekt "
    "current(?!_(?:room|area|location)_) load *strom electricity",
    Kind.LIGHT: "illumin* lux lx lumin* light* *licht* brightness helligkeit beleuchtung* eclairement lumiere luz "
    "luce iluminancia lys ljus ldr",
    Kind.SOUND: "sound* noise* audio acoustic* mic microphone loudness spl db dba larm* laerm* lautstarke gerausch* "
    "bruit geluid* ruido rumore stoj",
    Kind.MOTION: "motion* pir* movement* *bewegung* mouvement* *beweging* movimiento movimento bevaegelse rorelse "
    "bevegelse occupancy",
    Kind.PRESENCE: "presence mmwave radar ld24* fp1* fp2 fp300 *prasenz* *praesenz* anwesenheit aanwezig* presencia "
    "presenza presenca narvaro tilstede* occupied (?:person|human)(?=_(?:detected_)?$)",
    Kind.PRESSURE_MAT: "mat mats *matte pressure_mat bed_pressure seat_pressure bed_occupancy bed_sensor in_bed",
    Kind.DEVICE_COUNT: "wifi* wi_fi wlan devices clients phones bluetooth ble gerate appareils people persons "
    "person_count",
    Kind.WINDOW: "window* *fenster* fenetre* raam ventana* finestra janela vindue* vindu fonster",
    Kind.DOOR: "*door doors *tur *tuer *ture porte *deur puerta porta dor dorr",
    # At the start of a longer name, `tele` is the prefix of Tasmota's topics.
    Kind.MEDIA: "tv television fernseher (?<=.._)tele tele(?=_$) media* speaker sonos chromecast kodi playstation xbox",
}
DETECTOR = " ".join(WORDS[kind] for kind in DETECTORS)
SEATS = "bed bett lit cama letto seng couch sofa chair seat armchair stuhl mattress matratze"
# These name a thing more often than a measurement, so they count only when no word above does.
THINGS = {
    Kind.CONTACT: "*cupboard* *drawer* cabinet* wardrobe closet fridge refrigerator freezer microwave oven dishwasher "
    "washer washing* pantry *schrank* *schublade frigo placard tiroir *kast lade flush* tap faucet sink basin "
    "shower toilet contact *kontakt reed vibration button cooktop stove toaster kettle",
    Kind.PRESSURE_MAT: SEATS,
    Kind.SWITCH: "switch* lamp* *schalter* interrupteur plug socket outlet steckdose relay pc computer laptop monitor",
    Kind.IGNORED: "id index row unnamed* heating boiler valve trv thermostat smoke leak online",
}
# After the name of a detector, these are something else about it.
NO_DETECTION = "distance range angle speed resolution"
NO_PERSON = "cat dog pet animal bird car vehicle litter* doorbell mailbox driveway garden"
# Phrases in which a word that would rule a sensor out means something else: a garden room, a pet-immune detector.
HARMLESS = re.compile(
    "_(?:(?:cat|dog|pet|animal|bird)_(?:room|immune|friendly)|garden_(?:room|office|shed|house|flat)|winter_garden"
    "|disabled_(?:toilet|wc)|(?:long|short|close)_range|wide_angle|per_interval)(?=_)"
)
INDOORS = "bedroom* bathroom*"
TRUTH = "label labels *truth"
TRUTH_ANYWHERE = "^_(?:is_)?occupied_$"
TRUTH_IN_TABLES = TRUTH_ANYWHERE + "|^_occupancy_$|_occupan(?:cy|ts?)_count_$"
FURNITURE = (
    "*cupboard* *drawer* cabinet* wardrobe closet fridge refrigerator freezer microwave oven dishwasher *schrank*"
)
WAY_OUT = (
    "front* main* entr* exit back* outside outer external exterior garage* patio haustu* *eingang* wohnungstu* "
    "voordeur achterdeur principal* ingresso hoveddor ytterdor*"
)
OUTDOORS = "outdoor* outside exterior exterieur* aussen* buiten* weather"
# A name that ends in a detector's word, or in that and these, says that the sensor is the detector itself.
FILLERS = (
    "sensor detector detected detection state event* count counter per interval left right zone room pressure weight "
    "level ppm"
)
# The sensors that a mat is wired to, whose words say nothing then.
CARRIERS = re.compile("_(?:voltage|load|leak)(?=_)")
FORCES = "pressure force fsr"
RADARS = "mmwave radar ld24* fp1* fp2 fp300"
PERSON = "person human"
TRACKERS = "area room raum location"
VACUUMS = "vacuum roomba roborock *sauger* aspirateur stofzuiger"
REST = (
    "living* lounge sitting family den study* office* library snug tv media cinema dining* wohn* buro buero "
    "arbeitszimmer salon sejour bureau woonkamer kantoor sala soggiorno studio stue kontor vardagsrum couch sofa desk"
)
PASSAGE = (
    "hall hallway* corridor* landing stair* entr* foyer lobby passage porch vestibule *flur diele treppe* eingang "
    "couloir palier escalier gang overloop trap pasillo corridoio corredor ingresso"
)
OTHER_ROOMS = "kitchen *bath* toilet wc garage kuche kueche bad cuisine keuken badkamer cocina cucina"

# States that are words. On, off and their like are numbers before they get here.
SOMEONE = (
    "presence moving move movement moved still static stationary motionless peaceful small large medium micro "
    "breathing someone somebody person human enter approach motion_detected presence_detected in_bed asleep "
    "awake sleeping motion_detection alarm triggered occupancy belegt anwesend bewegung "
    "small_move large_move breathe near far pir"
)
NO_ONE = (
    "nobody no_one noone no_presence no_movement not_present not_occupied absence leave out_of_bed not_in_bed normal "
    "quiet undetected frei abwesend"
)
CLEANING = "cleaning returning returning_home mopping spot_cleaning segment_cleaning zoned_cleaning"
DOCKED = "docked"

SLEEP = "bed bedroom* bett *schlafzimmer* lit chambre slaapkamer cama dormitorio letto seng sovevaerelse sovrum soverom"
