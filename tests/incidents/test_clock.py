import numpy as np
import pandas as pd
import pytest

from analysis.incidents.casting import Needs
from analysis.incidents.records import load_records
from analysis.runtime.errors import InputError

DATED = Needs(["date"], ["end_date"])
STYLES = [
    *("%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%S.000", "%Y/%m/%d %H:%M:%S", "%m/%d/%Y %I:%M:%S %p"),
    *("%d/%m/%Y %H:%M", "%d.%m.%y %H:%M", "%Y%m%d%H%M", "%Y%m%d%H%M%S", "%Y%m%dT%H%M%S"),
    *("%d-%b-%Y %H:%M", "%B %d, %Y at %I:%M %p", "%Y-%m-%dT%H:%M:%S-05:00", "%m/%d/%Y %H%M"),
    "%Y-%m-%d %H:%M:%S EST",
]


def some_stamps(seed, rows=60):
    minutes = np.random.default_rng(seed).integers(0, 45 * 365 * 1440, rows)
    return pd.Series(pd.Timestamp("1978-01-01") + pd.to_timedelta(minutes, "min")).dt.as_unit("s")


def load(read=None, **columns):
    return load_records(pd.DataFrame(columns), DATED, read=read, uses_clock=True)


def starts(records):
    return records.times["start"].tolist()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("style", STYLES)
def test_a_stamp_survives_any_spelling(style, seed):
    stamps = some_stamps(seed)
    assert starts(load(date=stamps.dt.strftime(style))) == stamps.astype(int).tolist()


@pytest.mark.parametrize("seed", range(3))
def test_a_stamp_survives_being_split_into_columns(seed):
    stamps = some_stamps(seed)
    at, seconds = stamps.dt, stamps.astype(int)
    clock = {"HOUR": at.hour, "MINUTE": at.minute.astype(float)}
    assert starts(load(YEAR=at.year, MONTH=at.month, DAY=at.day, **clock)) == seconds.tolist()
    assert (
        starts(load(year=at.year, month=at.month_name(), day=at.day, **clock)) == seconds.tolist()
    )
    hourly = load(occ_date=at.strftime("%Y-%m-%d 05:00"), occ_hour=at.hour)
    assert starts(hourly) == (seconds // 3600 * 3600).tolist() and hourly.precision == "hour"


@pytest.mark.parametrize("zone", ["America/New_York", "Australia/Lord_Howe", "Asia/Kathmandu"])
@pytest.mark.parametrize("style", ["%Y-%m-%dT%H:%M:%SZ", "%Y/%m/%d %H:%M:%S+00", 1, 1000, 10**6])
def test_utc_is_asked_about_and_then_moved_as_pandas_moves_it(style, zone):
    around_a_change = pd.Series(pd.date_range("2021-03-14", periods=60, freq="17min", unit="s"))
    stamps = pd.concat([some_stamps(1), around_a_change], ignore_index=True)
    cells = stamps.dt.strftime(style) if isinstance(style, str) else stamps.astype(int) * style
    with pytest.raises(InputError, match="read.timezone:America/New_York.*timezone:as-written"):
        load(date=cells)
    local = stamps.dt.tz_localize("UTC").dt.tz_convert(zone).dt.tz_localize(None)
    assert starts(load({"timezone": zone}, date=cells)) == local.astype(int).tolist()
    assert starts(load({"timezone": "as-written"}, date=cells)) == stamps.astype(int).tolist()
    assert len(load_records(pd.DataFrame({"date": cells}), DATED)) == len(cells)


@pytest.mark.parametrize("read", [None, {"timezone": "America/Chicago"}])
def test_midnights_are_plain_dates_and_other_offsets_are_local(read):
    for cells in (["2020-03-01T00:00:00Z", "2020-03-02T00:00:00Z"], [1583020800000, 1583107200000]):
        records = load(read, date=cells)
        assert records.days.dt.day.tolist() == [1, 2] and records.precision == "day"
    london = load(date=["2020-01-01T10:00:00+00:00", "2020-07-01T10:00:00+01:00"])
    assert [start % 86400 for start in starts(london)] == [36000, 36000]


@pytest.mark.parametrize("style", ["%Y-%m", "%m/%Y", "%B %Y", "%b-%y", "%Y%m", "%Y-%m-01"])
def test_a_month_alone_spans_its_days(style):
    records = load(Month=pd.to_datetime(["2020-02-01", "2020-03-01"]).strftime(style))
    times = records.times
    assert ((times["end"] - times["start"]) / 86400).tolist() == [29, 31]
    assert (records.precision, records.audit.period) == ("month", "2020-02 to 2020-03")


def test_one_policy_for_dates_that_cannot_be():
    good = ["2020-01-13"] * 60
    records = load(date=[*good, "2999-01-01", "2020-13-45", "1900-01-01", "1970-01-01", ""])
    assert records.days.isna().sum() == 5 and records.audit.period == "2020-01-13"
    assert sorted(records.audit.faults.values()) == [1, 2, 2]
    with pytest.raises(InputError, match="6 cells are not dates, such as 'soon'"):
        load(date=good + ["soon"] * 6)
    assert load(date=["1850-01-02", "1860-01-02"]).days.notna().all()


def test_a_bad_end_leaves_the_start():
    ends = ["1970-01-01 00:00", "2019-01-01 10:00", "2020-01-13 02:00", "2020-01-14 00:00", ""]
    records = load(start_date=["2020-01-13 22:00"] * 5, end_date=ends)
    assert ((records.times["end"] - records.times["start"]) / 3600).tolist() == [0, 0, 4, 2, 0]


def test_real_exports_give_the_counts_that_their_other_columns_confirm(real_data):
    def at_night(name, zone=None):
        read = zone and {"timezone": zone}
        records = load_records(real_data / "exports" / name, DATED, read=read, uses_clock=True)
        hours = records.times["start"] % 86400 // 3600
        return ((hours >= 22) | (hours < 6)).sum()

    assert at_night("dc_2022.geojson", "America/New_York") == 271
    assert at_night("dc_2022.geojson", "as-written") == 380
    assert at_night("dc_2021.csv", "as-written") == 312
    assert (at_night("toronto.csv"), at_night("los_angeles.csv")) == (1076, 699)
    vancouver = load_records(real_data / "exports" / "vancouver.csv", DATED)
    assert (vancouver.days.dt.day_name() == "Friday").sum() == 390
