import pytest

from benchmarks.crashes import storm


@pytest.mark.both_databases
def test_sigkills_under_load_lose_nothing(tmp_path, database_url):
    done, faults = storm(tmp_path, database_url, kills=6)
    assert done["jobs acknowledged"] > 0
    assert faults == dict.fromkeys(faults, 0)
