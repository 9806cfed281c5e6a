import json
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest

from occupancy.readings import iso_time
from occupancy.spaces.transfer import importing, manifest_text
from tests.lifecycle.looking import answers, label, some_moments, space, stored, versions
from tests.lifecycle.scenes import day, days, usual

pytestmark = pytest.mark.both_databases


def export(api, name="office"):
    answer = api.get(f"/spaces/{name}/export")
    assert answer.status_code == 200, answer.text
    return answer.content


def parts(archive):
    with ZipFile(BytesIO(archive)) as file:
        return {name: file.read(name) for name in file.namelist()}


def packed(contents):
    with ZipFile(buffer := BytesIO(), "w", ZIP_DEFLATED) as file:
        for name, data in contents.items():
            file.writestr(name, data)
    return buffer.getvalue()


def edited(archive, part, edit):
    contents = parts(archive)
    edit(document := json.loads(contents[part]))
    return packed(contents | {part: json.dumps(document)})


def test_a_space_comes_through_whole(settled):
    api = settled
    label(api, some_moments())
    api.post("/labels?space=office", json=[{"start": iso_time(day(5)), "end": iso_time(day(6)), "count": 0}])
    api.post("/spaces/office/exclusions", json={"start": iso_time(day(1)), "end": iso_time(day(2)), "note": "Gäste"})
    api.patch("/spaces/office", json={"timezone": "Europe/Berlin", "retention_days": 400})
    api.patch("/spaces/office/sensors/co2", json={"name": "air"})
    api.patch("/spaces/office/sensors/illuminance", json={"excluded": True})
    api.fit(b"motion,air\n1,900\n0,420\n", seed=3)
    api.fit()
    api.post("/spaces/office/models/2/pin")
    api.post("/readings?space=office", json={"timestamp": iso_time(day(14.001)), "co2": 612.25, "motion": "on"})

    # A training takes hints from the name, and this one hints at the same use.
    imported = api.post("/spaces/study/import", content=export(api))
    assert imported.status_code == 201, imported.text
    own = {"name": None, "created_at": None}
    assert imported.json() | own == space(api) | own
    assert versions(api, "study") == versions(api)
    assert stored(api, "study") == stored(api)
    assert api.get("/spaces/study/labels.csv").text == api.get("/spaces/office/labels.csv").text
    assert answers(api, "study") == answers(api)
    at = iso_time(day(14.002))
    assert api.predict("study", at=at) == api.predict(at=at) | {"space": "study"}
    assert parts(edited(export(api, "study"), "space.json", lambda x: x.pop("name"))) == parts(
        edited(export(api), "space.json", lambda x: x.pop("name"))
    )
    for name in ("office", "study"):
        api.delete(f"/spaces/{name}/pin")
        assert api.fit(days(usual(), 14, 16), name)["model_version"] == 4
    assert answers(api, "study") == answers(api)


def test_a_space_without_a_model_comes_through(api):
    api.post("/readings?space=office", json={"co2": 600, "radar": "unavailable"})
    assert api.post("/spaces/copy/import", content=export(api)).status_code == 201
    assert stored(api, "copy") == stored(api)


def test_a_long_history_comes_through_in_pieces(settled, monkeypatch):
    for module in ("exporting", "importing"):
        monkeypatch.setattr(f"occupancy.spaces.transfer.{module}.PIECE_READINGS", 1000)
    settled.post("/spaces/copy/import", content=export(settled))
    assert stored(settled, "copy") == stored(settled)


def test_vectors_and_the_manifest_come_through_in_pieces(settled, monkeypatch):
    label(settled, some_moments())
    settled.post(
        "/spaces/office/exclusions", json={"start": iso_time(day(1)), "end": iso_time(day(2)), "note": 'ä"]\n'}
    )
    rows = np.random.default_rng(0).random((101, 3))
    settled.fit("".join(f"{a},{b},{c}\n" for a, b, c in ["abc", *rows]).encode())
    monkeypatch.setattr(importing, "_BLOCK_NUMBERS", 20)
    monkeypatch.setattr("occupancy.store.packing._PIECE_BYTES", 100)
    monkeypatch.setattr(manifest_text, "_CHUNK", 1)
    monkeypatch.setattr(manifest_text, "_AT_ONCE", 3)
    contents = parts(export(settled))
    indented = json.dumps(document := json.loads(contents["space.json"]), indent=1, sort_keys=True)
    settled.post("/spaces/copy/import", content=packed(contents | {"space.json": indented})).raise_for_status()
    copied = parts(export(settled, "copy"))
    assert (copied["vectors"], len(copied["vectors"])) == (contents["vectors"], rows.nbytes)
    assert json.loads(copied["space.json"]) == document | {"name": "copy"}


def test_an_archive_that_a_desktop_unpacked_and_packed_again_is_taken(settled):
    contents = {f"office.occupancy/{name}": data for name, data in parts(export(settled)).items()}
    archive = packed(contents | {"__MACOSX/office.occupancy/._space.json": b"\0"})
    assert settled.post("/spaces/copy/import", content=archive).status_code == 201
    assert answers(settled, "copy") == answers(settled)


def test_an_import_never_overwrites(settled):
    archive = export(settled)
    settled.fit()
    assert settled.post("/spaces/office/import", content=archive).status_code == 409
    assert list(versions(settled)) == [1, 2]


def test_a_damaged_archive_names_the_cause_and_stores_nothing(settled):
    good = export(settled)
    contents = parts(good)

    def manifest(edit):
        return edited(good, "space.json", edit)

    for body, cause in [
        (b"", "not an exported space"),
        (days(usual(), 0, 1), "is uploaded, not imported"),
        (good[: len(good) // 2], "cut short"),
        (packed({"notes.txt": b"hello"}), "no space.json"),
        (packed(contents | {"space.json": b"[1"}), "space.json"),
        (packed(contents | {"space.json": b"[]"}), "space.json"),
        (packed({name: data for name, data in contents.items() if name != "models/1.json"}), "version 1"),
        (packed(contents | {"readings/3/0": contents["readings/3/0"][:-16]}), "readings of motion"),
        (packed(contents | {"readings/3/0": bytes(len(contents["readings/3/0"]))}), "out of order"),
        (packed(contents | {"space.json": contents["space.json"][:-1]}), "space.json"),
        (packed(contents | {"space.json": contents["space.json"] + b"}"}), "follows its end"),
        (manifest(lambda x: x.update(exclusions=[{"start_at": 2, "end_at": 1, "note": None}])), "before it starts"),
        (manifest(lambda x: x.update(labels=[{}])), "the labels"),
        (manifest(lambda x: x.update(format_version=3)), "newer release"),
        (manifest(lambda x: x["space"].update(active_version=5)), "active version"),
        (manifest(lambda x: x["space"].update(timezone="Mars/Olympus")), "timezone"),
        (manifest(lambda x: x["sensors"].append(x["sensors"][0])), "twice"),
        (manifest(lambda x: x["sensors"][0].update(readings=2**30)), "readings of co2"),
        (edited(good, "models/1.json", lambda model: model.pop("parameters")), "version 1"),
    ]:
        answer = settled.post("/spaces/copy/import", content=body)
        assert (answer.is_client_error, cause in answer.json()["detail"]) == (True, True), answer.text
        assert settled.get("/spaces/copy").status_code == 404


def test_a_flipped_bit_is_refused_or_changes_nothing(api):
    api.fit(days(usual(), 0, 1))
    good, rng = export(api), np.random.default_rng(0)
    for place in [*rng.integers(len(good), size=10), *(len(good) - 1 - rng.integers(400, size=40))]:
        body = bytearray(good)
        body[place] ^= 1 << rng.integers(8)
        answer = api.post("/spaces/copy/import", content=bytes(body))
        if answer.is_success:
            assert stored(api, "copy") == stored(api)
        else:
            assert answer.is_client_error, answer.text
        assert api.delete("/spaces/copy").is_success == answer.is_success


@pytest.mark.parametrize("limit", ["MAX_UNPACKED_BYTES", "MAX_JSON_BYTES"])
def test_an_oversized_archive_is_refused(settled, monkeypatch, limit):
    archive = packed(parts(export(settled)) | {"models/1.json": b" " * 2**21})
    monkeypatch.setattr(importing, limit, 2**20)
    assert settled.post("/spaces/copy/import", content=archive).status_code == 413
    assert settled.get("/spaces/copy").status_code == 404
