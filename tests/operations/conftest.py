from contextlib import ExitStack

import pytest

from tests.operations.rigged import RiggedWorker
from tests.support.processes import Server


@pytest.fixture
def running():
    """Starts a process, and kills it when the test ends."""
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def start_worker(running, tmp_path, database_url):
    return lambda *arguments, **more: running(RiggedWorker(tmp_path, *arguments, database_url=database_url, **more))


@pytest.fixture
def start_server(running, tmp_path, database_url):
    return lambda *arguments, **more: running(Server(tmp_path, *arguments, database_url=database_url, **more))
