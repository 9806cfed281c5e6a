import gc
import os
from contextlib import closing

import pytest
from hypothesis import settings as hypothesis_settings

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
hypothesis_settings.load_profile("seeded")

_FOLDERS_WITH_PROCESSES = {"hubs", "integration", "operations", "server", "web"}


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """A missing part skips a test on a bare machine. In CI it fails it, unless the part is other people's data."""
    report = yield
    if report.skipped and os.environ.get("CI") and "shared" not in str(report.longrepr[-1]):
        report.outcome = "failed"
    return report


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """More than there are cores, because tests of real processes spend most of their time waiting."""
    return min(2 * (os.cpu_count() or 1), 8)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """In a parallel run, tests that share servers with their module stay together, and the slow ones start first."""
    for item in items:
        fixtures = item._fixtureinfo.name2fixturedefs.values()
        if any(_is_shared_setup(definitions[-1]) for definitions in fixtures):
            item.add_marker(pytest.mark.xdist_group(f"{item.path.parent.name}.{item.path.stem}"))
    items.sort(key=lambda item: item.path.parent.name not in _FOLDERS_WITH_PROCESSES)


def pytest_collection_finish():
    """What has been imported stays for the whole run, so the garbage collector need not go through it again."""
    gc.freeze()


def _is_shared_setup(fixture):
    is_of_a_folder = fixture.baseid.startswith("tests/")
    return fixture.scope == "module" or (fixture.scope == "session" and is_of_a_folder)


@pytest.fixture(scope="session")
def postgres():
    """Each parallel run has a cluster of its own, which its tests may stop."""
    from tests.support.postgres import Postgres, postgres_binaries

    if postgres_binaries() is None:
        pytest.skip("PostgreSQL is not installed")
    cluster = Postgres()
    yield cluster
    cluster.remove()


@pytest.fixture
def database_url(request):
    """None, which means SQLite. Mark a test `both_databases` to run it on PostgreSQL too."""
    on_postgresql = getattr(request, "param", None) == "postgresql"
    return request.getfixturevalue("postgres").new_database() if on_postgresql else None


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_databases") and "database_url" in metafunc.fixturenames:
        metafunc.parametrize("database_url", ["sqlite", "postgresql"], indirect=True)


@pytest.fixture(scope="session")
def done_once(tmp_path_factory):
    from tests.support.sharing import Shared

    own = tmp_path_factory.getbasetemp()
    (folder := (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "done-once").mkdir(exist_ok=True)
    return Shared(folder)


@pytest.fixture
def service(tmp_path, database_url, done_once):
    from occupancy.settings import Settings
    from occupancy.spaces.service import Service
    from occupancy.store.migrate import migrate
    from tests.support.processes import KEY

    if database_url is None and not (file := tmp_path / "occupancy.db").exists():
        file.touch(0o600)
        file.write_bytes(done_once.empty_database())
    with (
        pytest.MonkeyPatch.context() as patch,
        closing(Service(Settings(data_dir=tmp_path, database_url=database_url, api_key=KEY))) as service,
    ):
        patch.setattr("occupancy.spaces.training.job.train", done_once.train)
        migrate(service.database)
        yield service


@pytest.fixture
def api(service):
    from tests.support.api import Api

    with Api(service) as api:
        yield api


@pytest.fixture
def office(api):
    """The API, with a simulated week fitted as the space `office`."""
    from tests.support.rooms import as_csv, room

    job = api.fit(as_csv(room().readings))
    assert job["status"] == "succeeded", job
    return api
