"""Guards the figures of docs/accuracy.md."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from benchmarks.accuracy.bystanders import BYSTANDERS
from benchmarks.accuracy.perturbations import PERTURBATIONS, joined, named, only
from benchmarks.accuracy.scoring import fit, judged, over_buildings, score, stream
from benchmarks.accuracy.spaces import load_spaces
from occupancy.model import TOP, TrainingData, TrainingOptions, predict, train
from occupancy.readings import DAY, HOUR
from tests.model.scenes import Tracker, fitted

ROOMS = Path(__file__).parents[3] / "shared" / "rooms"
pytestmark = [pytest.mark.skipif(not ROOMS.exists(), reason="../shared/rooms is absent"), pytest.mark.timeout(1200)]


@pytest.fixture(scope="module")
def spaces():
    return load_spaces(ROOMS)


@pytest.fixture(scope="module")
def scores(spaces):
    return [score(space) for space in spaces]


def test_the_figures_hold(spaces, scores):
    mean = over_buildings(spaces, scores)
    assert mean["no_labels"] > 0.87
    assert mean["answers_20"] > 0.88
    assert mean["snapshot"] > 0.84
    assert mean["flips"] < 1.5
    assert mean["brier"] < 0.115
    assert mean["count_mae"] < 1.75


def test_no_space_is_far_under_its_best_label_free_peer(spaces, scores):
    peers = json.loads((ROOMS / "peers.json").read_text())
    for space, result in zip(spaces, scores, strict=True):
        best = max(value for peer, value in peers[space.name].items() if not peer.startswith("supervised"))
        assert result["no_labels"] > best - 0.05, space.name


@pytest.mark.parametrize("name", ["Other units", "Meaningless names", "Changes only", "Time zone not given"])
def test_the_way_of_recording_matters_little(spaces, name):
    changed = [PERTURBATIONS[name](space) for space in spaces]
    results = [judged(space, stream(space, fit(space))) for space in changed]
    assert over_buildings(changed, results)["accuracy"] > (0.81 if name == "Meaningless names" else 0.85)


@pytest.mark.parametrize("name", BYSTANDERS)
def test_machines_and_the_sun_matter_little(spaces, name):
    changed = [BYSTANDERS[name](space) for space in spaces]
    results = [judged(space, stream(space, fit(space))) for space in changed]
    assert over_buildings(changed, results)["accuracy"] > 0.87
    assert min(result["accuracy"] for result in results) > 0.6


def test_a_flat_is_occupied_when_either_of_its_rooms_is(spaces):
    flats = [space for space in joined(spaces) if "bedroom" in space.name]
    assert np.mean([stream(flat, fit(flat)).occupied[flat.labels[flat.cut :] > 0].mean() for flat in flats]) > 0.8


def test_climate_sensors_named_for_a_bedroom_do_not_take_the_day_for_use(spaces):
    bedrooms = [only(named(space), "temperature", "humidity") for space in spaces if "bedroom" in space.name]
    assert np.mean([judged(room, stream(room, fit(room)))["accuracy"] for room in bedrooms]) > 0.6


def test_a_room_that_is_only_called_a_bedroom_loses_little(spaces, scores):
    for space, result in zip(spaces, scores, strict=True):
        room = named(replace(space, name="spare_bedroom"))
        if "co2" in space.columns:
            assert judged(room, stream(room, fit(room)))["accuracy"] > result["no_labels"] - 0.03, space.name


@pytest.mark.parametrize("timezone", ["UTC", "Europe/Brussels"])
def test_clear_readings_outvote_the_clock_all_week(spaces, timezone):
    [office] = [space for space in spaces if space.name == "mons_office"]
    tracker = Tracker(fitted(office.readings(), timezone=timezone), {})
    busy, dark = {"co2": 1050, "illuminance": 460}, {"co2": 440, "illuminance": 0}
    overlays = [busy, busy | {"temperature": 22.5, "humidity": 27}, dark, dark | {"temperature": 20, "humidity": 27}]
    for at in range(0, 7 * DAY, HOUR // 2):
        answers = [tracker.predict(at, overlay)["occupied"] for overlay in (*overlays, dict.fromkeys(busy, np.nan))]
        assert answers == [True, True, False, False, None]


def test_rooms_with_only_numbers_lose_nothing_by_being_in_one_home(spaces, scores):
    gains = []
    for flat in ("flat1", "flat2", "flat3"):
        rooms = {space.name: (space, alone) for space, alone in zip(spaces, scores, strict=True) if flat in space.name}
        data = {key: TrainingData(room.readings(room.cut), name="room", parent=TOP) for key, (room, _) in rooms.items()}
        model = train({TOP: TrainingData({})} | data, TrainingOptions("Europe/Copenhagen"))
        readings = {key: room.readings() for key, (room, _) in rooms.items()}
        for key, (room, alone) in rooms.items():
            said = predict(model, readings, room.times[room.cut :], [key])[key]
            gains.append(judged(room, said)["accuracy"] - alone["no_labels"])
    assert np.mean(gains) > -0.02
