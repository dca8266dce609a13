import pandas as pd
import pytest

from analysis.rules import load, mine, simulate
from analysis.runtime.errors import InputError, UsageError

HEADER = "CMPLNT_FR_DT,CMPLNT_FR_TM,OFNS_DESC,BORO_NM,ADDR_PCT_CD,LAW_CAT_CD,PREMISES\n"
ROWS = (
    "01/13/2020,05:59:59, ROBBERY ,BRONX,044,FELONY,STREET\n"
    "01/18/2020,06:00:00,robbery,(null),44.0,FELONY,\n"
    "02/14/2021,24:00:00,FRAUD,QUEENS,103,MISDEMEANOR,HOME\n"
    "02/14/1015,17:00:00,,QUEENS,103,MISDEMEANOR,HOME\n"
)


@pytest.fixture
def save(tmp_path):
    def write(text, name="file.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def counts(baskets):
    return dict(zip(baskets.labels, baskets.item_counts().tolist(), strict=True))


def test_an_incidents_items(save):
    baskets = load(save(HEADER + ROWS))
    assert baskets.total == 4
    assert counts(baskets) == {
        **{"MONDAY": 1, "SATURDAY": 1, "SUNDAY": 1, "NIGHT": 2, "MORNING": 1, "EVENING": 1},
        **{"ROBBERY": 2, "FRAUD": 1, "BRONX": 1, "QUEENS": 2},
    }
    assert [("implausible" in why, n) for why, n in baskets.audit.faults.items()] == [(True, 1)]


@pytest.mark.parametrize(
    ("options", "present", "absent"),
    [
        ({"weekend": True}, {"WEEKEND": 2, "WEEKDAY": 1}, "MONDAY"),
        ({"add": ["month", "precinct"]}, {"JANUARY": 2, "PRECINCT=44": 2}, "PRECINCT=044"),
        ({"items": ["premises"]}, {"PREMISES=HOME": 2}, "QUEENS"),
        ({"groups": "level"}, {"FELONY": 2}, "ROBBERY"),
        ({"groups": {"robbery": "VIOLENT"}}, {"VIOLENT": 2, "FRAUD": 1}, "ROBBERY"),
        ({"since": 2020, "until": 2020}, {"ROBBERY": 2}, "QUEENS"),
        ({"where": {"addr pct cd": "44"}}, {"ROBBERY": 2}, "QUEENS"),
    ],
)
def test_options(save, options, present, absent):
    found = counts(load(save(HEADER + ROWS), **options))
    assert found.items() >= present.items() and absent not in found


def test_groups_come_from_a_file_with_or_without_a_header(save):
    for top in ("", "offence,group\n"):
        groups = save(top + "ROBBERY,ANY\nFRAUD,ANY\n", "groups.csv")
        assert counts(load(save(HEADER + ROWS), groups=groups))["ANY"] == 3


def test_the_same_word_in_two_columns_is_two_items(save):
    baskets = load(save("date,time,offence,borough\n2020-01-01,23:00,NIGHT,NIGHT\n"))
    assert {"PERIOD=NIGHT", "OFFENCE=NIGHT", "BOROUGH=NIGHT"} < set(baskets.labels)


def test_other_spellings_and_formats_give_the_same_itemsets(tmp_path):
    frame = simulate(rows=300)
    expected = mine(load(frame), 0.01).counts
    stamps = pd.to_datetime(frame["date"] + " " + frame["time"])
    joined = frame.drop(columns="time").assign(date=stamps)
    frame.assign(time=stamps.dt.hour * 100 + stamps.dt.minute).to_csv(tmp_path / "a.csv", sep=";")
    joined.to_csv(tmp_path / "b.csv.gz", date_format="%d/%m/%y %I:%M %p")
    joined.to_excel(tmp_path / "c.xlsx")
    joined.to_parquet(tmp_path / "d.parquet")
    joined.to_json(tmp_path / "e.json", orient="records", date_format="iso")
    for path in tmp_path.iterdir():
        assert mine(load(path), 0.01).counts == expected, path.name


def test_another_city_is_refused_until_its_columns_are_named(save):
    path = save("When,What,Zone\n01/02/2020 13:00,THEFT,7\n03/02/2020 14:00,THEFT,7\n")
    with pytest.raises(InputError, match="When, What, Zone.*columns.date:When"):
        load(path)
    columns = {"date": "When", "offence": "What", "district": "Zone"}
    with pytest.raises(InputError, match="read.dates"):
        load(path, columns=columns)
    found = counts(load(path, columns=columns, read={"dates": "dmy"}))
    assert found == {"SATURDAY": 1, "MONDAY": 1, "AFTERNOON": 2, "THEFT": 2, "DISTRICT=7": 2}
    assert load(path, baskets=True).total == 3


@pytest.mark.parametrize(
    "text",
    [
        "A title\n\nkind,zone,shift\na,b,c\na,d,c\n",
        "kind;zone\n1;2\n3;4\n",
        "Item 1,Item 2,Item 3\nmilk,tea\ntea\n",
        "kind,zone\n1,a,b\n2,a,c\n",
    ],
)
def test_a_header_is_never_mined(save, text):
    with pytest.raises(InputError, match="has a header"):
        load(save(text))


@pytest.mark.parametrize(
    ("name", "title", "body"),
    [
        ("a.csv", "Sales report,,\n,,\n", "pen,ink\nink\npen,ink,soap\n"),
        ("a.csv", "# Exported: 2019-03-04\n", "pen,ink\nink\npen,ink,soap\n"),
        ("a.dat", "Corner shop\n", "1 2\n2\n1 2 3\n"),
    ],
)
def test_a_title_is_never_mined(save, name, title, body):
    with pytest.raises(InputError, match="looks like a title"):
        load(save(title + body, name))
    assert load(save(title + body, name), baskets=True).total == 4


def test_an_export_without_its_header_is_never_mined(save):
    with pytest.raises(InputError, match="dates and no header"):
        load(save("1/1/06 0:00,THEFT,3\n1/1/06 0:00,THEFT,4\n"))


def test_a_first_basket_of_one_rare_item_is_no_title(save):
    assert load(save("frozen potato products\npen,ink\nink\npen,ink,soap\n")).total == 4


def test_baskets_are_trimmed_and_a_repeat_counts_once(save):
    baskets = load(save('\ufeffa, b ,a,\n\n"c,d",a\n(null)\n,,\nb\n'))
    assert (counts(baskets), baskets.total) == ({"a": 2, "b": 2, "c,d": 1, "(null)": 1}, 4)
    assert counts(load(save("1 2 2 \r2\t3\r", "file.dat"))) == {"1": 1, "2": 2, "3": 1}
    with pytest.raises(UsageError, match="holds baskets"):
        load(save("a,b\nb,c\na\n"), weekend=True)


def test_a_column_that_holds_no_dates_is_refused(save):
    with pytest.raises(InputError, match="not dates.*columns.date"):
        load(save(HEADER + ROWS), columns={"date": "PREMISES"})


def test_dates_at_midnight_give_no_period(save):
    baskets = load(save("date,offence,borough\n2020-01-01T00:00:00,A,B\n"))
    assert set(baskets.labels) == {"WEDNESDAY", "A", "B"}


def test_heaps_lose_their_weekday_and_period_unless_kept_as_written(real_data):
    path = real_data / "complaints" / "nypd_historic_export.csv"
    cleaned, written = load(path), load(path, as_written=True)
    assert cleaned.audit.placeholders["1 January, 00:01"] == 185 and not written.audit.placeholders
    assert cleaned.audit.rows == written.total == counts(written)["THURSDAY"] == 2464
    assert counts(cleaned)["THURSDAY"] <= cleaned.total - sum(cleaned.audit.placeholders.values())
    assert counts(written)["NIGHT"] - counts(cleaned)["NIGHT"] >= 185


def test_only_the_planted_heap_is_found():
    heaps = load(simulate()).audit.placeholders
    assert list(heaps) == ["1 January, 00:01"]


def test_a_marker_is_an_item_unless_it_only_pads(save):
    assert counts(load(save("NA,EU\nEU\nAS,null,EU\n"))) == {"NA": 1, "EU": 3, "AS": 1, "null": 1}
    assert counts(load(save("NA,EU\nEU,AS\nEU,NA\n")))["NA"] == 2
    padded = load(save("a,b,NA\nb,NA,NA\n\na,b,c\n"))
    assert counts(padded) == {"a": 2, "b": 3, "c": 1}
    assert padded.audit.faults == {"NA as padding, which is no item": 2}


@pytest.mark.parametrize(
    ("name", "zone", "item", "rows"),
    [
        ("dc_2021.csv", "as-written", "NIGHT", 312),
        ("dc_2022.geojson", "America/New_York", "NIGHT", 271),
        ("los_angeles.csv", None, "NIGHT", 699),
        ("toronto.csv", None, "NIGHT", 1076),
        ("vancouver.csv", None, "FRIDAY", 390),
        ("london", None, "Anti-social behaviour", 125),
    ],
)
def test_every_export_needs_no_option_but_its_zone(real_data, name, zone, item, rows):
    path = real_data / "exports" / name
    if zone:
        with pytest.raises(InputError, match="read.timezone"):
            load(path, as_written=True)
    read = zone and {"timezone": zone}
    assert counts(load(path, as_written=True, read=read))[item] == rows
    assert "borough" not in load(path, read=read).titles.values()


def test_months_give_no_weekday_and_an_id_makes_one_incident(real_data):
    london = real_data / "exports" / "london"
    written, merged = load(london, as_written=True), load(london)
    assert (written.total, merged.total) == (785, 772)
    assert set(written.kinds.values()) == {"offence", "area"}


def test_an_event_has_all_of_its_offences(save):
    rows = [
        "1,10:05,A,40.1",
        "1,10:05,B,40.2",
        "2,10:05,C,40.2",
        "3,12:00,A,40.2",
        "4,12:00,A,40.2",
    ]
    text = "id,time,offence,lat,lon,date\n" + "".join(f"{row},-75.1,2020-01-13\n" for row in rows)
    baskets = load(save(text), items=["offence"])
    assert (baskets.total, counts(baskets)) == (3, {"A": 3, "B": 1, "C": 1})
    assert list(baskets.audit.merged.values()) == [1, 1]


def test_a_long_window_gives_no_period_and_a_longer_one_no_weekday(save):
    ends = ["2020-01-13 12:00", "2020-01-13 19:00", "2020-01-16 09:00"]
    path = save(
        "start_date,end_date,offence\n" + "".join(f"2020-01-13 09:00,{e},A\n" for e in ends)
    )
    assert counts(load(path)) == {"MONDAY": 2, "MORNING": 1, "A": 3}
    assert counts(load(path, as_written=True)) == {"MONDAY": 3, "MORNING": 3, "A": 3}


def test_a_second_column_of_one_name_must_agree_to_the_last_row(save):
    text = "date,offence,offence\n" + "2020-01-13,A,a\n" * 500
    assert load(save(text), as_written=True).total == 500
    with pytest.raises(InputError, match="2 columns named offence"):
        load(save(text + "2020-01-13,A,B\n"), as_written=True)
