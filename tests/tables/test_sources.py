"""Folders, zips, map formats, and rows and columns that aren't data."""

import json
import zipfile

import pytest

from analysis.runtime.errors import InputError, UsageError
from analysis.tables.reader import read_table

TOWNS = "town,rate,people\nA,1.5,100\nB,2.5,300\nC,3.5,600\n"


@pytest.fixture
def sheet_of(tmp_path):
    def read(content, name="t.csv", **options):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return read_table(tmp_path / name, options)

    return read


@pytest.fixture
def months(tmp_path):
    folder = tmp_path / "months"
    (folder / "later").mkdir(parents=True)
    (folder / "a.csv").write_text("kind,n\nx,1\ny,2\n")
    (folder / "later" / "b.csv").write_text("Title\n\nN;Kind\n3;z\nfour;z\n")
    (folder / "README.txt").write_text("Notes")
    (folder / "._a.csv").write_bytes(b"\0\5")
    return folder


def test_a_folder_a_zip_and_a_list_are_one_table(months, tmp_path):
    files = [months / "a.csv", months / "later" / "b.csv"]
    with zipfile.ZipFile(tmp_path / "m.zip", "w") as archive:
        for file in months.rglob("*"):
            archive.write(file, file.relative_to(tmp_path))
    for source in (months, tmp_path / "m.zip", [*files, files[0]], ",".join(map(str, files))):
        sheet = read_table(source)
        assert sheet.cells.to_dict("list") == {"kind": list("xyzz"), "n": ["1", "2", "3", "four"]}
        with pytest.raises(InputError, match="b.csv, line 5, column n: 'four'"):
            sheet.numbers("n")


def test_files_of_two_layouts_are_refused_until_some_are_chosen(months):
    (months / "outcomes.csv").write_text("kind,outcome\nx,none\n")
    with pytest.raises(InputError, match="not of one layout.*outcome.*read.files"):
        read_table(months)
    assert len(read_table(months, {"files": "?.csv"})) == 4


def test_an_option_can_hold_for_one_input_alone(tmp_path):
    (tmp_path / "roster.csv").write_text("name,n\nÑ,1\n", encoding="utf-16")
    (tmp_path / "truth.csv").write_text("name,n\nÑ,1\n", encoding="utf-8")
    for name in ("roster", "truth"):
        sheet = read_table(tmp_path / f"{name}.csv", {"roster.encoding": "utf-16"}, input=name)
        assert sheet.text("name").item() == "Ñ"
    with pytest.raises(UsageError, match="Did you mean America/New_York"):
        read_table(tmp_path / "truth.csv", {"timezone": "America/NewYork"})


def test_features_give_their_fields_and_their_point(sheet_of):
    point = {"type": "Point", "coordinates": [-77.5, 38.25]}
    features = [{"properties": {"a": 1}, "geometry": shape} for shape in (point, None)]
    sheet = sheet_of(json.dumps({"type": "FeatureCollection", "features": features}), "t.geojson")
    assert sheet.cells.to_numpy().tolist() == [["1", "-77.5", "38.25"], ["1", "", ""]]

    # A quarter of the way round the world, at the latitude where the square web map ends.
    feature = {"attributes": {"a": 1}, "geometry": {"x": 10018754.17, "y": 20037508.34}}
    arcgis = {
        "fields": [{"name": "a"}],
        "spatialReference": {"wkid": 102100},
        "features": [feature],
    }
    sheet = sheet_of(json.dumps(arcgis), "t.json")
    assert sheet.numbers("point longitude").item() == pytest.approx(90)
    assert sheet.numbers("point latitude").item() == pytest.approx(85.051129)


@pytest.mark.parametrize(
    "content",
    [
        TOWNS + "Total,,1000\n",
        TOWNS + 'TOTAL,3.0,"1,010"\nSource: the state,,\n',
        TOWNS + "Sum:,,1000\n\nSource: the state\n",
        TOWNS.replace("A,", "Total,2.5,1000\nA,"),
        TOWNS + "Overall,2.5,333\n",
    ],
)
def test_a_totals_row_is_known_by_its_numbers(sheet_of, content):
    sheet = sheet_of(content)
    assert sheet.text("town").tolist() == ["A", "B", "C"] and sheet.left_out["a totals row"] == 1


@pytest.mark.parametrize(
    "content",
    [
        "last,first,section\nDoe,Jane,A\nRoe,Kim,A\nPoe,Al,A\nSum,Kevin,A\n",
        "id,text,damage\n1,a,None\n2,b,None\n3,c,Some\n6,car burnt,Total\n",
        "id,damage\n0,None\n1,None\n2,Some\n3,Total\n",
        TOWNS + "Total,9.5,250\n",
    ],
)
def test_no_row_goes_for_a_word_alone(sheet_of, content):
    assert len(sheet_of(content)) == 4


def test_a_question_mark_is_a_missing_number(sheet_of):
    assert sheet_of("a,b\n?,1\n2,2\n").numbers("a", "missing").isna().tolist() == [True, False]


@pytest.mark.parametrize("title", ["", "Truth for the contest\n", "Contest, fall term\n\n"])
def test_one_column_may_have_a_title(sheet_of, title):
    sheet = sheet_of(title + "y\n" + "0\n1\nNA\n" * 3)
    assert sheet.names == ["y"] and len(sheet) == 9
    with pytest.raises(InputError, match="'x' is not a number"):
        sheet_of(title + "y\nx\n" + "0\n1\n" * 4).numbers("y")


def test_two_columns_of_one_name_may_agree_or_not_be_needed(sheet_of):
    sheet = sheet_of("day,DAY,n,n\n10/15/2020 0:00,44119,1,1\n4/28/2020 0:00,43949,2,3\n")
    assert sheet.dates(sheet.column("day")).dt.month.tolist() == [10, 4]
    with pytest.raises(InputError, match="2 columns named n"):
        sheet.column("n")
