import pytest
from sqlalchemy import func, select
from sqlalchemy.exc import IntegrityError

from occupancy.readings import Series
from occupancy.spaces.editing import change_space
from occupancy.spaces.ingest import recording
from occupancy.store.journal import append_journal
from occupancy.store.spaces import space_revisions
from occupancy.store.tables import journal


@pytest.mark.both_databases
def test_other_changes_do_not_put_off_folding(service, monkeypatch):
    monkeypatch.setattr(recording, "MAX_JOURNAL_ENTRIES", 10)
    for at in range(40):
        recording.record_readings(service, "room", {"co2": Series.of([at], [500])})
        if at % 4 == 0:
            change_space(service, "room", {"timezone": "UTC"})
    with service.database.read() as connection:
        assert connection.scalar(select(func.count()).select_from(journal)) <= 10


@pytest.mark.both_databases
def test_an_entry_that_fails_halfway_leaves_nothing(api, service):
    api.post("/readings", json={"co2": 500})
    live = service.live.get("default")
    entry = (live.sensors["co2"].id, Series.of([live.last_times["co2"] + 1], [600]))
    with pytest.raises(IntegrityError):
        append_journal(service.database, live.space.id, live.revision, live.revision + 1, [entry, entry])
    assert space_revisions(service.database) == {live.space.id: live.revision}
    assert api.get("/spaces/default").json()["readings"] == 1
