from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from occupancy.errors import InvalidInputError
from occupancy.formats import NO_TIME, ReadOptions, read_time
from occupancy.readings import HOUR, MINUTE
from tests.formats.reading import ms, read, times, values

AT = ms("2026-03-14T18:05:00Z")


def table(cells):
    return "time;a\n" + "".join(f"{cell};{row}\n" for row, cell in enumerate(cells))


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-14T18:05:00.000400Z",
        "2026-03-14T19:05:00+01:00",
        "2026-03-14T19:05:00 01:00",
        "2026-03-14T19:05:00.000+0100",
        "2026-03-14T19:05+01:00[Europe/Berlin]",
        "2026-03-14 13:05:00 -0500",
        "2026-03-14 18:05:00 UTC",
        "2026-03-14 19:05:00 CET",
        "2026-03-14 19:05",
        "2026/3/14 19:05",
        "14.03.2026 19:05",
        "14.03.26, 19:05:00",
        "3/14/2026 7:05 PM",
        "3/14/26 7:05:00\u202fp.m.",
        "14 Mar 2026 19:05",
        "14-Mar-26 19:05",
        "March 14, 2026 at 7:05 PM",
        "Sat, 14 Mar 2026 18:05:00 GMT",
        "Sat Mar 14 19:05:00 2026",
        "Sat Mar 14 2026 19:05:00 GMT+0100 (Central European Standard Time)",
        "20260314T180500Z",
        "20260314190500",
        "1773511500",
        "1773511500.0",
        "1773511500000",
        "1773511500000000000",
        "46095.79513888889",
    ],
)
def test_a_time_in_any_form_is_the_same_moment(text):
    assert read_time(text, "Europe/Berlin") == AT
    assert times(read(table([text]), timezone="Europe/Berlin"), "a") == [AT]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "18:05",
        "March 2026",
        "2026-02-30 10:00",
        "2026-03-14 25:00",
        "2026-03-14 10:60",
        "1.77351E+12",
        "60",
        "2026-03-14 9:00 CST",
    ],
)
def test_what_is_not_a_whole_time_is_refused(text):
    with pytest.raises(InvalidInputError, match="not a valid time"):
        read_time(text, None)


def test_midnight_and_noon_on_a_twelve_hour_clock():
    upload = read("Date,Time,a\n2026-03-14,12:05 AM,1\n2026-03-14,12:05 PM,2\n")
    assert times(upload, "a") == [AT - 18 * HOUR, AT - 6 * HOUR]


def test_an_ambiguous_date_names_the_option_that_settles_it():
    body = table(["03/04/2026 10:00", "03/04/2026 11:00"])
    with pytest.raises(InvalidInputError, match=r"03/04/2026.*date order") as refusal:
        read(body)
    assert (refusal.value.option, refusal.value.choices) == ("date_order", ("dmy", "mdy"))
    assert times(read(body, date_order="dmy"), "a")[0] == ms("2026-04-03T10:00Z")
    assert times(read(body, date_order="mdy"), "a")[0] == ms("2026-03-04T10:00Z")


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (["03/04/2026 10:00", "13/04/2026 10:00"], "2026-04-03T10:00Z"),
        (["03/04/2026 10:00", "03/13/2026 10:00"], "2026-03-04T10:00Z"),
        (["03/04/2026 23:00", "04/04/2026 01:00"], "2026-04-03T23:00Z"),
        (["03/04/2026 23:00", "03/05/2026 01:00"], "2026-03-04T23:00Z"),
        (["03.04.2026 10:00"], "2026-04-03T10:00Z"),
    ],
)
def test_the_file_can_settle_the_order_of_day_and_month(cells, first):
    assert times(read(table(cells)), "a")[0] == ms(first)


@pytest.mark.parametrize("cells", [["01/01/2026", "01/02/2026"], ["13/04/2026", "04/14/2026"], ["26-03-14 10:00"]])
def test_dates_that_fit_two_orders_or_none_are_refused(cells):
    with pytest.raises(InvalidInputError, match="date order"):
        read(table(cells))


@pytest.mark.parametrize("step", [10 * MINUTE, HOUR])
@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("pattern", ["%Y-%m-%d %H:%M:%S", "%d.%m.%Y %H:%M"])
@pytest.mark.parametrize(
    ("zone", "start"),
    [
        ("Europe/Berlin", "2026-03-28T12:00Z"),
        ("Europe/Berlin", "2026-10-24T12:00Z"),
        ("America/New_York", "2026-10-31T12:00Z"),
        ("America/Santiago", "2026-04-04T12:00Z"),
        ("America/Santiago", "2026-09-05T12:00Z"),
    ],
)
def test_local_times_cross_both_changes_of_daylight_saving(zone, start, pattern, direction, step):
    moments = list(range(ms(start), ms(start) + 24 * HOUR, step))
    local = [datetime.fromtimestamp(at / 1000, UTC).astimezone(ZoneInfo(zone)).strftime(pattern) for at in moments]
    rows = [f"{text},{name},{row}\n" for name in "ab" for row, text in enumerate(local)][::direction]
    upload = read("time,sensor,value\n" + "".join(rows), timezone=zone, date_order="dmy")
    assert times(upload, "a") == times(upload, "b") == moments
    assert values(upload)["b"] == list(range(len(moments)))
    assert upload.notes == upload.skipped == []


def test_a_repeated_hour_that_the_rows_do_not_settle_is_noted():
    assert "clocks went back" in read(table(["2026-10-25 02:30"]), timezone="Europe/Berlin").notes[0]


def test_a_time_that_the_clocks_skip_is_left_out():
    upload = read(table(["2026-03-29 02:30", "2026-03-29 03:30"]), timezone="Europe/Berlin")
    assert values(upload) == {"a": [1]}
    assert "clocks skip" in upload.skipped[0].reason


def test_local_times_without_a_zone_are_utc_with_a_note():
    upload = read(table(["2026-03-14 18:05"]))
    assert times(upload, "a") == [AT]
    assert "timezone" in upload.notes[0]


@pytest.mark.parametrize(("heading", "clock"), [("Time (UTC)", "18:05"), ("Date Time, GMT-05:00", "13:05")])
def test_a_zone_in_the_heading_wins_over_the_option(heading, clock):
    assert times(read(f"{heading};a\n2026-03-14 {clock};1\n", timezone="Asia/Tokyo"), "a") == [AT]


def test_a_time_in_the_future_is_skipped():
    upload = read(table(["2026-03-14T18:05:00Z", "2099-01-01T00:00:00Z"]), latest=AT)
    assert upload.row_times.tolist() == [AT, NO_TIME]
    assert "future" in upload.skipped[0].reason


@pytest.mark.parametrize("option", [{"timezone": "Mars"}, {"timezone": "../x"}, {"date_order": "x"}, {"decimal": "x"}])
def test_an_unknown_option_value_is_refused(option):
    with pytest.raises(InvalidInputError, match=next(iter(option))):
        ReadOptions(**option)


@pytest.mark.parametrize(
    "day",
    [
        "14. März 2026",
        "Samstag, 14. Mrz. 2026",
        "sam. 14 mars 2026",
        "14 de marzo de 2026",
        "14 maart 2026",
        "14 marca 2026",
        "14. maaliskuuta 2026",
        "14 марта 2026 г.",
        "2026. március 14.",
        "March 14th, 2026",
    ],
)
def test_a_month_may_be_named_in_another_language(day):
    assert times(read(table([f"{day} 19:05"]), timezone="Europe/Berlin"), "a") == [AT]


def test_a_name_that_is_two_months_is_not_guessed():
    with pytest.raises(InvalidInputError, match="not a valid time"):
        read_time("14 listopada 2026 19:05")  # November in Polish, October in Croatian


@pytest.mark.parametrize(
    "body",
    [
        "Date,ISO8601,a\n2026-03-14 14:05:00,2026-03-14T18:05:00Z,1\n",
        "Date,Time,epoch,a\n14.03.2026,14:05,1773511500,1\n",
        "timestamp,Time (UTC),a\n2026-03-14 14:05,2026-03-14 18:05,1\n",
        "timestamp,local time,a\n2026-03-14T18:05:00Z,2026-03-14 14:05,1\n",
    ],
)
def test_an_exact_column_wins_over_a_local_one_and_gives_the_offset(body):
    upload = read(body)
    assert (values(upload), times(upload, "a"), upload.skipped) == ({"a": [1]}, [AT], [])
    assert upload.home_zone == "Etc/GMT+4"


def test_another_time_in_the_row_is_not_taken_for_its_exact_one():
    assert times(read("time,seen,a\n2026-03-14 18:05,2026-03-14T11:11:11Z,1\n"), "a") == [AT]


@pytest.mark.parametrize(
    "body",
    [
        "Time (Europe/Berlin),a\n2026-03-14 19:05,1\n",
        "Time (CET),a\n2026-03-14 19:05,1\n",
        "# Time zone: Europe/Berlin\ntime,a\n2026-03-14 19:05,1\n",
        "time,timezone,a\n2026-03-14 19:05,Europe/Berlin,1\n",
        "time,a\n2026-03-14T19:05[Europe/Berlin],1\n",
        '{"timezone": "Europe/Berlin", "readings": [{"time": "2026-03-14 19:05", "a": 1}]}',
    ],
)
def test_a_zone_that_the_file_names_is_used(body):
    upload = read(body)
    assert (times(upload, "a"), list(upload.readings), upload.notes) == ([AT], ["a"], [])
    assert upload.read_in == upload.home_zone == "Europe/Berlin"


@pytest.mark.parametrize("offset", ["+01:00", "CET", "UTC+1"])
def test_a_column_may_give_each_row_its_offset(offset):
    upload = read(f"date,time,tz,a\n2026-03-14,19:05,{offset},1\n")
    assert (times(upload, "a"), upload.home_zone) == ([AT], "Etc/GMT-1")


@pytest.mark.parametrize(
    ("cells", "zone"),
    [
        (["2026-03-14T18:05:00Z"], None),
        (["2026-03-14 18:05"], None),
        (["2026-03-14T18:05:00-05:00"], "Etc/GMT+5"),
        (["2026-03-14T18:05:00+05:30"], "Asia/Calcutta"),
        (["2026-03-28T18:05:00+01:00", "2026-03-29T18:05:00+02:00"], "Europe/Berlin"),
        (["2026-03-28T18:05:00Z", "2026-03-29T18:05:00+01:00"], "Europe/London"),
    ],
)
def test_the_offsets_of_the_times_give_a_zone_for_the_home(cells, zone):
    assert read(table(cells)).home_zone == zone


@pytest.mark.parametrize(
    ("pattern", "step"),
    [
        ("{0:%d.%m.%Y %H:%M}", 7 * MINUTE),
        ("{0.month}/{0.day}/{0:%Y %I:%M:%S %p}", 437_000),
        ("{0:%Y-%m-%d %H:%M:%S,%f} +0000", 437_123),
        ("{0:%a %b %d %H:%M:%S %Y}", 437_000),
        ("{0:%d.%m.%Y %H.%M}+00:00", 7 * MINUTE),
    ],
)
def test_many_times_that_share_their_hours(pattern, step):
    moments = [AT + step * (row * 7 % 1500) for row in range(1500)]
    cells = [pattern.format(datetime.fromtimestamp(at / 1000, UTC)) for at in moments]
    upload = read(table([*cells, "soon:12:34", cells[0] + "9" * 99]))
    assert upload.row_times.tolist() == [*moments, NO_TIME, NO_TIME]


def test_the_minutes_of_an_offset_are_not_those_of_the_clock():
    cells = [f"14.03.2026 {row // 60}.{row % 60:02}+05:30" for row in range(1200)]
    assert read(table(cells)).row_times.tolist() == [ms("2026-03-14T00:00+05:30") + row * MINUTE for row in range(1200)]
