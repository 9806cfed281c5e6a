"""A home goes through an export or a backup whole."""

from io import BytesIO

import pytest

from occupancy.store.backup import back_up, restore
from tests.homes.flat import batch, history, move, stored, version_numbers

pytestmark = pytest.mark.both_databases


def everything(api, top):
    spaces = [each | {"created_at": None} for each in api.get("/spaces").json()["spaces"]]
    names = [each["name"] for each in spaces]
    return spaces, [(stored(api, name), batch(api, name)) for name in names], version_numbers(api, top)


@pytest.fixture
def house(api):
    """Its kitchen is older than the house, and has a version of its own."""
    api.fit(history("kitchen"), "kitchen")
    api.post("/fit?space=house", content=history())
    move(api, "bedroom", "upstairs"), move(api, "upstairs", "house")
    api.fit(b"", "house")
    api.post("/spaces/house/models/1/pin")
    return api


def test_an_export_carries_the_floors_and_rooms(house):
    before, file = everything(house, "house"), house.get("/spaces/house/export").content
    refused = house.post("/spaces/copy/import", content=file)
    assert (refused.status_code, house.get("/spaces/copy").status_code) == (409, 404)
    house.delete("/spaces/house?rooms=true")
    assert house.post("/spaces/house/import", content=file).status_code == 201
    assert everything(house, "house") == before
    move(house, "kitchen", None)
    assert house.predict("kitchen")["model_version"] == 1


def test_a_home_may_be_imported_under_another_name(house):
    before, file = batch(house, "house"), house.get("/spaces/house/export").content
    house.delete("/spaces/house?rooms=true")
    house.post("/spaces/cottage/import", content=file)
    assert [answer | {"space": "house"} for answer in batch(house, "cottage")] == before


def test_a_backup_brings_back_a_room_that_is_older_than_its_home(house, service, tmp_path):
    before = everything(house, "house")
    back_up(service.database, file := BytesIO(), tmp_path)
    move(house, "kitchen", "upstairs")
    restore(service.database, BytesIO(file.getvalue()), tmp_path, replace=True)
    assert everything(house, "house") == before
