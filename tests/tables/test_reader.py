import csv
import gzip
import io
import json

import numpy as np
import pandas as pd
import pytest

from analysis.runtime.errors import InputError, UsageError
from analysis.tables.reader import read_table
from tests.support import HOSTILE

WORDS = [*HOSTILE, "a, b", "c; d", "two\nlines", "007", "Null", "total"]
DATE_STYLES = ["%Y-%m-%d", "%m/%d/%Y", "%d/%m/%y", "%d.%m.%Y", "%Y%m%d", "%d %b %Y", "%B %d, %Y"]
TIME_STYLES = ["%H:%M", "%H:%M:%S", "%I:%M %p", "%H%M"]


def clean_table(random, rows=40):
    minutes = random.integers(0, 40 * 365 * 1440, rows)
    stamps = pd.Timestamp("1975-01-01") + pd.to_timedelta(minutes, "min")
    return pd.DataFrame(
        {
            "note": [*random.choice(WORDS, rows - 1), "last"],
            "amount": (random.normal(size=rows) * 10.0 ** random.integers(0, 7, rows)).round(2),
            "count": random.integers(0, 10**6, rows),
            "date_from": stamps.normalize().astype("datetime64[s]"),
            "time": (minutes % 1440 * 60).astype(float),
        }
    )


def typed(sheet):
    return pd.DataFrame(
        {
            "note": sheet.text(sheet.column("note")),
            "amount": sheet.numbers(sheet.column("amount")),
            "count": sheet.numbers(sheet.column("count")).astype(int),
            "date_from": sheet.dates(sheet.column("date_from")),
            "time": sheet.times(sheet.column("time")),
        }
    ).reset_index(drop=True)


def as_someone_saves_it(table, random):
    def pick(*choices):
        return choices[random.integers(len(choices))]

    delimiter, group = pick(",", ";", "\t"), pick("", ",")
    marks = str.maketrans(",.", pick(",.", ".,", " ,"))
    cells = table.assign(
        amount=[f"{value:{group}.2f}".translate(marks) for value in table["amount"]],
        count=[f"{value:{group}d}".translate(marks) for value in table["count"]],
        date_from=table["date_from"].dt.strftime(pick(*DATE_STYLES)),
        time=pd.to_datetime(table["time"], unit="s").dt.strftime(pick(*TIME_STYLES)),
    ).iloc[:, random.permutation(5)]
    rename = pick(str, str.upper, lambda name: f" {name.replace('_', ' ').title()} ")
    header, rows = list(map(rename, cells.columns)), cells.to_numpy().tolist()
    if index := pick(None, [""], ["Unnamed: 0"]):
        header, rows = index + header, [[number, *row] for number, row in enumerate(rows)]
    for extra in pick([], [header], [[], [""] * len(header)]):
        rows.insert(random.integers(1, len(rows)), extra)
    title = pick([], [["Crimes, by day; 2020"], []], [["Exported:", "today"]])
    text = io.StringIO()
    quoting, ending = pick(csv.QUOTE_MINIMAL, csv.QUOTE_ALL), pick("\n", "\r\n", "\r")
    for row in [*title, header, *rows]:
        line = io.StringIO()
        csv.writer(line, delimiter=delimiter, quoting=quoting).writerow(row)
        text.write(line.getvalue().removesuffix("\r\n") + ending)
    return text.getvalue().encode(pick("utf-8", "utf-8-sig"))


@pytest.mark.parametrize("seed", range(80))
def test_any_way_of_saving_a_csv_gives_the_same_table(seed, tmp_path):
    random = np.random.default_rng(seed)
    table = clean_table(random)
    content, path = as_someone_saves_it(table, random), tmp_path / ("t.CSV", "t.csv.gz")[seed % 2]
    path.write_bytes(gzip.compress(content) if seed % 2 else content)
    sheet = read_table(path)
    pd.testing.assert_frame_equal(typed(sheet), table)
    assert len(sheet.names) == 5


@pytest.mark.filterwarnings("ignore:The default formatting of datetime")
@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("t.xlsx", lambda table, path: table.to_excel(path, startrow=2)),
        ("t.parquet", lambda table, path: table.set_axis(table.index * 3 % 41).to_parquet(path)),
        ("t.json", lambda table, path: table.to_json(path)),
        ("t.json", lambda table, path: table.to_json(path, orient="split", date_format="iso")),
        ("t.json", lambda table, path: table.to_json(path, orient="table")),
        ("t.json.gz", lambda table, path: table.to_json(path, orient="records", indent=2)),
        ("t.json", lambda table, path: table.to_json(path, orient="records", lines=True)),
    ],
)
def test_other_formats_give_the_same_table(name, save, tmp_path):
    table = clean_table(np.random.default_rng(0)).replace(
        "=1+1", "x"
    )  # pandas would write a formula
    save(table.assign(time=pd.to_datetime(table["time"], unit="s").dt.time), tmp_path / name)
    pd.testing.assert_frame_equal(typed(read_table(tmp_path / name)), table)


@pytest.fixture
def sheet_of(tmp_path):
    def read(content, name="t.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(tmp_path / name, options)

    return read


def test_ambiguity_is_named_and_an_option_settles_it(sheet_of):
    with pytest.raises(InputError, match="01/02/2024.*read.dates:mdy or -P read.dates:dmy"):
        sheet_of("d,x\n01/02/2024,1\n").dates("d")
    assert sheet_of("d,x\n01/02/2024,1\n", dates="dmy").dates("d").item().month == 2
    with pytest.raises(InputError, match="line 2, column x: '1.234'.*read.decimal"):
        sheet_of("x;y\n1.234;1\n").numbers("x")
    assert sheet_of("x;y\n1.234;1\n", decimal="comma").numbers("x").item() == 1234
    assert sheet_of("x;y\n1.234;0,5\n").numbers("x").item() == 1234
    for encoding in ("cp1252", "utf-16"):
        content = "x,y\nNúñez,1\n".encode(encoding)
        with pytest.raises(InputError, match=f"read.encoding:{encoding}"):
            sheet_of(content)
        assert sheet_of(content, encoding=encoding).text("x").item() == "Núñez"
    with pytest.raises(UsageError, match="Did you mean encoding"):
        sheet_of("x,y\n1,2\n", encodng="utf-8")


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "t.csv", "is empty"),
        ("a,b\n", "t.csv", "no rows"),
        ("1,2\n3,4\n", "t.csv", "numbers where column names"),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "t.csv", "line 3 has 2 cells"),
        ("a,b,c,d\n" + "1,2,3,4\n" * 3 + "4,5,6,7,8\n", "t.csv", "line 5 has 5 cells"),
        ("a,b\n" + "x,2\n" * 3 + "y,5,6,7\n", "t.csv", "line 5 has 4 cells"),
        ('a,b\n1,"x\n2,y\n', "t.csv", "line 2: a quotation mark"),
        ('a,b\n1,"x\n2,y\n3,"z"\n4,w\n', "t.csv", "line 2: a quotation mark"),
        (gzip.compress(b"a,b\n" + b"1,2\n" * 9999)[:-20], "t.csv.gz", "cut short"),
        (b"PK\x03\x04....", "t.csv", "workbook"),
        ("\n\n<!doctype html>\n<html>", "t.csv", "a web page"),
        ("a,b\n1,2\n", "t.xlsx", "doesn't open as a workbook"),
        ("a,b\n1,2\n", "t.parquet", "doesn't open as Parquet"),
        ('[{"a": 1}', "t.json", "not valid JSON"),
        (json.dumps([1, 2]), "t.json", "not a list of records"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "bytes",
)
def test_a_damaged_file_is_refused(content, name, message, sheet_of):
    with pytest.raises(InputError, match=message):
        sheet_of(content, name)


def test_another_scripts_digits_are_refused_with_their_line(sheet_of):
    with pytest.raises(InputError, match="line 3, column n: '２' is not a number"):
        sheet_of("a,n\nx,1\ny,２\n").numbers("n")


def test_dropped_rows_are_counted_and_lines_keep_their_numbers(sheet_of):
    sheet = sheet_of('Title\n\nplace,n\n"A\nB",1\n,\nplace,n\n014,x\nC,3\nTotal,4\n')
    assert sheet.left_out == {"empty": 1, "a repeat of the header": 1, "a totals row": 1}
    with pytest.raises(InputError, match="line 8, column n: 'x'"):
        sheet.numbers("n")
    assert sheet.where({"PLACE": "14,c"}).left_out["place is not 14,c"] == 1
    with pytest.raises(InputError, match="no row whose place is D"):
        sheet.where({"place": "D"})


def test_row_names_from_r(sheet_of):
    assert sheet_of('"a"\t"b"\n"1"\t5\t6\n"2"\t7\t8\n').numbers("a").tolist() == [5, 7]
    assert sheet_of('"","a"\n"Ohio",5\n').text("row name").item() == "Ohio"


def test_two_columns_of_one_name_are_never_guessed_between(sheet_of):
    with pytest.raises(InputError, match="2 columns named a, and they disagree"):
        sheet_of("a,A\n1,2\n").column("a")


def test_a_workbooks_notes_are_passed_over_but_a_second_table_is_not(tmp_path):
    def workbook(**sheets):
        with pd.ExcelWriter(tmp_path / "t.xlsx") as writer:
            for name, columns in sheets.items():
                pd.DataFrame(columns).to_excel(writer, sheet_name=name, index=False)
        return tmp_path / "t.xlsx"

    table = {"a": [1], "b": [2]}
    assert read_table(workbook(notes={"Read me": ["Hello"]}, data=table)).names == ["a", "b"]
    two = workbook(old=table, new={"c": [1], "d": [2]})
    assert read_table(two, {"sheet": "new"}).names == ["c", "d"]
    for read in ({}, {"sheet": "newer"}):
        with pytest.raises(InputError, match="old, new. Choose one"):
            read_table(two, read)


def test_midnight_in_a_workbook_is_a_time_among_stamps_and_none_among_dates(tmp_path):
    stamps = pd.to_datetime(["2020-01-02 00:00", "2020-01-02 06:00"])
    pd.DataFrame({"at": stamps, "on": stamps.normalize()}).to_excel(tmp_path / "t.xlsx")
    sheet = read_table(tmp_path / "t.xlsx")
    assert sheet.times("at").tolist() == [0, 6 * 3600]
    assert sheet.text("on").tolist() == ["2020-01-02"] * 2
