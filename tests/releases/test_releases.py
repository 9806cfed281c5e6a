import gzip
import json
from contextlib import closing
from importlib.metadata import version
from statistics import fmean

import pytest

from occupancy.readings import iso_time
from occupancy.settings import Settings
from occupancy.spaces.service import Service
from occupancy.store.backup import restore
from occupancy.store.migrate import migrate
from tests.releases.stored import HOME, RELEASES, ROOM, ROOMS, contents
from tests.support.api import Api
from tests.support.processes import KEY
from tests.support.rooms import END

CONVERTED = "0.1.0"  # its models are converted to today's when they are read

each_release = pytest.mark.parametrize(
    "release", sorted(file.parent for file in RELEASES.glob("*/expected.json")), ids=lambda folder: folder.name
)


def assert_whole(api, release, *names):
    """By default, every space that the release recorded. A later release may show more of a space."""
    recorded = json.loads((release / "expected.json").read_text())["spaces"]
    for name in names or recorded:
        expected, found = recorded[name], contents(api, name)
        if release.name == CONVERTED:
            assert_much_the_same(found, expected.pop("answers"), expected.pop("figures"))
        else:
            assert found["figures"] == pytest.approx(expected.pop("figures"), abs=2e-4)
        assert {key: found[key] for key in expected} == expected


def assert_much_the_same(found, answers, figures):
    """The mixture is kept, so clusters are the same. The rules around it are new, so holds end a little differently.

    At least 95% of the answers are the same, and the probability moves by at most 0.06 on average.
    """
    assert [answer[2] for answer in found["answers"]] == [answer[2] for answer in answers]
    assert found["figures"][1::3] == pytest.approx(figures[1::3], abs=1e-3)
    assert fmean(new == old for new, old in zip(found["answers"], answers, strict=True)) >= 0.95
    pairs = list(zip(found["figures"][::3], figures[::3], strict=True))
    assert all((new is None) == (old is None) for new, old in pairs)
    assert fmean(abs((new or 0) - (old or 0)) for new, old in pairs) <= 0.06


def assert_key_works(api, release):
    key = json.loads((release / "expected.json").read_text())["key"]
    assert api.get("/spaces", headers={"Authorization": f"Bearer {key}"}).status_code == 200


def assert_versions_work(api, name, numbers):
    for number in numbers:
        assert api.get(f"/spaces/{name}/models/{number}").json()["components"]
        assert api.post(f"/spaces/{name}/models/{number}/activate").is_success
        answer = api.predict(name, motion="on", explain="true")
        assert (answer["model_version"], answer["occupied"]) == (number, True)
        assert api.get("/forecast", params={"space": name, "at": iso_time(END)}).json()["forecast"][0]["probability"]


def test_this_release_is_on_record():
    assert (RELEASES / version("occupancy-service") / "expected.json").exists()


@each_release
def test_its_database_opens_whole_and_goes_on(release, tmp_path):
    (tmp_path / "occupancy.db").write_bytes(gzip.decompress((release / "occupancy.db.gz").read_bytes()))
    with closing(Service(Settings(data_dir=tmp_path, database_url=None, api_key=KEY))) as service:
        migrate(service.database)
        with Api(service) as api:
            assert_whole(api, release)
            assert_key_works(api, release)
            api.run_jobs()
            assert {job["status"] for job in api.get("/jobs").json()["jobs"]} == {"succeeded"}
            assert api.fit(b"", ROOM)["status"] == "succeeded"
            assert api.get(f"/spaces/{ROOM}").json()["active_version"] == 2  # it is still pinned
            assert_versions_work(api, ROOM, [1, 2])


@each_release
@pytest.mark.both_databases
def test_its_backup_restores_whole(release, service, tmp_path):
    with (release / "backup").open("rb") as file:
        restore(service.database, file, tmp_path, replace=False)
    with Api(service) as api:
        assert_whole(api, release)
        assert_key_works(api, release)


@each_release
@pytest.mark.both_databases
def test_its_export_imports_whole(release, api):
    assert api.post(f"/spaces/{ROOM}/import", content=(release / "export.zip").read_bytes()).status_code == 201
    assert_whole(api, release, ROOM)
    if (release / "home.zip").exists():
        assert api.post(f"/spaces/{HOME}/import", content=(release / "home.zip").read_bytes()).status_code == 201
        assert_whole(api, release, HOME, *ROOMS)
