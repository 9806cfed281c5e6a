"""Tables in, answers out, and what is said of bad input."""

import json
import zipfile
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pytest

from occupancy import fit, load
from occupancy.errors import InvalidInputError, NotEnoughDataError, NotFoundError
from tests.library.tables import office

BERLIN = "Europe/Berlin"
NOON = datetime(2026, 2, 12, 12, tzinfo=ZoneInfo(BERLIN))


@pytest.fixture(scope="module")
def model():
    return fit(office(BERLIN), name="office")


def test_there_is_an_answer_for_each_row_in_the_tables_own_zone(model):
    answers = model.predict()
    assert model.timezone == BERLIN
    assert answers["at"].equals(office(BERLIN)["time"])
    assert set(answers["occupied"].to_pylist()) == {True, False}


def test_pandas_with_an_index_of_local_times(model):
    pd = pytest.importorskip("pandas")
    frame = office(BERLIN).to_pandas().set_index("time").tz_localize(None).rename_axis(None)
    assert fit(frame, name="office", timezone=BERLIN).predict().equals(model.predict())
    for times in (frame.index[:50], pd.Series(frame.index[:50]), frame.index[:50].to_numpy()):
        assert model.predict(at=times).equals(model.predict()[:50])
    assert model.explain(pd.Timestamp(NOON)) == model.explain(NOON)


def test_polars(model):
    pl = pytest.importorskip("polars")
    frame = pl.DataFrame(office(BERLIN))
    assert pl.DataFrame(fit(frame, name="office").predict()).equals(pl.DataFrame(model.predict()))
    assert model.predict(at=frame["time"][:50]).equals(model.predict()[:50])


@pytest.mark.parametrize(
    "at", [NOON.astimezone(UTC), NOON.replace(tzinfo=None), "2026-02-12 12:00", np.datetime64("2026-02-12T12:00", "ns")]
)
def test_a_time_without_a_zone_is_in_the_homes(model, at):
    assert model.predict(at=at).equals(model.predict(at=NOON))
    assert model.predict(at=[at]).equals(model.predict(at=NOON))


def test_a_row_without_a_time_keeps_its_place(model):
    with pytest.warns(UserWarning, match="Skipped 1"):
        answers = model.predict({"time": [NOON, None, NOON - timedelta(hours=1)], "motion": [1, 1, 1]})
    assert answers["occupied"].to_pylist() == [True, None, True]
    assert model.predict(at=[]).num_rows == 0


def test_new_readings_are_not_kept(model):
    night = NOON.replace(hour=3)
    assert model.explain(night, table={"time": [night], "motion": [True]}).occupied
    assert model.explain(night).occupied is False


def test_a_saved_model_is_plain_json_and_answers_the_same(model, tmp_path):
    model.save(path := tmp_path / "office.zip")
    with zipfile.ZipFile(path) as archive:
        assert [json.loads(archive.read(name))["name"] for name in archive.namelist()] == ["office"]
    assert load(path).predict(explain=False).equals(model.predict())
    assert load(path).forecast(NOON) == model.forecast(NOON)

    model.save(path, readings=False)
    assert load(path).predict(office(BERLIN)).equals(model.predict())
    assert load(path).explain(NOON).occupied is None
    with pytest.raises(InvalidInputError, match="no readings"):
        load(path).forecast()

    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InvalidInputError, match="damaged"):
        load(path)


def test_kinds_and_excluded_periods():
    table = office().rename_columns({"motion": "zone_3"})
    holiday = ("2026-02-01 00:00", "2026-02-11 00:00")
    model = fit(table, kinds={"Zone 3": "presence", "co2": "ignored"}, exclude=[holiday])
    assert model.sensors()["zone_3"] == "presence"
    assert "co2" not in model.sensors()
    assert model.describe() != fit(table, kinds={"Zone 3": "presence", "co2": "ignored"}).describe()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "people"}, "no column or sensor 'people'. There are: co2"),
        ({"kinds": {"co2": "smell"}}, "'smell' is no kind"),
        ({"timezone": "Berlin"}, "Europe/Berlin"),
        ({"features": "all"}, "'activity' or 'raw'"),
        ({"days": 0}, "at least 1"),
        ({"labels": {"time": [NOON], "co2": [400]}}, "start, end and occupied"),
        ({"room_labels": {"attic": b""}}, "'attic'"),
        ({"exclude": [(NOON, "2020-01-01 00:00")]}, "ends before it starts"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(InvalidInputError, match=message):
        fit(office(), **options)


def test_bad_tables_and_questions(model, tmp_path):
    with pytest.raises(FileNotFoundError):
        fit(tmp_path / "absent.csv")
    with pytest.raises(TypeError, match="not ndarray"):
        fit(np.ones((5, 2)))
    with pytest.raises(NotEnoughDataError):
        fit(pa.table({"time": [NOON], "battery": [80]}))
    with pytest.raises(InvalidInputError, match="date_order='dmy' or date_order='mdy'"):
        fit(b"time,motion\n03/04/2026 10:00,on\n")
    with pytest.raises(InvalidInputError, match="none of the model's sensors"):
        model.predict({"time": [NOON], "pir": [1]})
    with pytest.raises(NotFoundError, match="There are: office"):
        model.predict(space="attic")
    with pytest.raises(InvalidInputError, match="48 hours"):
        model.forecast(hours=49)
