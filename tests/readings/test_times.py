import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from occupancy.readings import iso_time, iso_times

moments = st.integers(-(10**13), 10**14)


@given(st.lists(moments | moments.map(lambda at: at // 100 * 100) | moments.map(lambda at: at // 60_000 * 60_000)))
def test_many_times_are_written_as_each_would_be(times):
    assert iso_times(np.array(times, dtype=np.int64)) == [iso_time(at) for at in times]
