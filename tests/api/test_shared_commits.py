import pytest

from occupancy.errors import NotFoundError, TooLargeError
from occupancy.formats import ReadOptions, read_upload
from occupancy.readings import iso_time
from occupancy.spaces.ingest import uploads
from occupancy.spaces.ingest.recording import Arrival, record
from tests.support.rooms import END


def arrival(second, sensor="co2", value=500, **options):
    body = f"timestamp,{sensor}\n{iso_time(END + second * 1000)},{value}\n".encode()
    return Arrival(read_upload(body, ReadOptions()), **options)


def as_one_group(service, arrivals):
    """The writer waits for the database until all have arrived."""
    record(service, "room", arrival(0)).result()
    with service.changing("room"):
        return [record(service, "room", each) for each in arrivals]


@pytest.mark.both_databases
def test_each_arrival_of_a_group_gets_its_own_outcome(api, service, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_SENSORS", 1)
    new, again, one_too_many, older, changed, newer = as_one_group(
        service, [arrival(2), arrival(2), arrival(3, "lux"), arrival(1), arrival(2, value=600), arrival(4)]
    )
    with pytest.raises(TooLargeError):
        one_too_many.result()
    reports = [future.result() for future in (new, again, older, changed, newer)]
    assert [(r.stored, r.repeated, r.changed) for r in reports] == [
        (1, 0, 0),
        (0, 1, 0),
        (1, 0, 0),
        (0, 0, 1),
        (1, 0, 0),
    ]
    assert api.get("/spaces/room").json()["readings"] == 4


def test_a_link_does_not_bring_a_deleted_space_back(service):
    with pytest.raises(NotFoundError):
        record(service, "gone", arrival(0, create=False)).result()
