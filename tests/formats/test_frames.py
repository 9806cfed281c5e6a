import io

import pyarrow as pa
import pytest
from pyarrow import csv

from occupancy.errors import InvalidInputError
from occupancy.formats import ReadOptions
from occupancy.formats.frames import read_frame
from tests.formats.reading import contents, ms, read, times, values

A, B = "2026-03-14T18:00:00Z", "2026-03-14T18:05:00Z"


@pytest.mark.parametrize(
    "body",
    [
        f"time,CO2 (ppm),motion,door\n{A},612,on,true\n{B},,off,false\n",
        f"entity_id,state,last_changed\nsensor.a,1.5,{A}\nlight.b,on,{B}\n",
        f"when,a\n{A[:-1]},1.234\n{B[:-1]},2\n",
    ],
)
def test_a_table_reads_as_the_same_file_does(body):
    upload = read_frame(csv.read_csv(io.BytesIO(body.encode())), ReadOptions(timezone="Asia/Tokyo"))
    assert contents(upload.readings) == contents(read(body, timezone="Asia/Tokyo").readings)


def test_the_zone_of_a_column_is_that_of_the_home():
    column = pa.array([ms(A), None], pa.timestamp("ms", "Europe/Berlin"))
    upload = read_frame(pa.table({"time": column, "a": pa.array(["on", "on"]).dictionary_encode()}), ReadOptions())
    assert (values(upload), times(upload, "a"), upload.home_zone) == ({"a": [1]}, [ms(A)], "Europe/Berlin")


def test_a_column_of_lists_is_refused():
    with pytest.raises(InvalidInputError, match="plain type"):
        read_frame(pa.table({"a": [[1], [2]]}), ReadOptions())
