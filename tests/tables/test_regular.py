import csv
import gzip
import io
import random
from collections import Counter

import numpy as np
import pytest

from analysis.runtime.errors import InputError
from analysis.tables import counting, regular
from analysis.tables.counting import group_rows, open_tally
from analysis.tables.layout import Layout, find_layout
from analysis.tables.options import ReadOptions
from analysis.tables.parts import Part
from analysis.tables.reader import read_table

HEADER = "id,kind,place,note\n"
# Long enough that a fault lies beyond the opening lines that `find_layout` reads.
BODY = "".join(f'{n},k{n % 3}," p,{n % 2} ",x\n' for n in range(300))
PARTS = [Part(("kind",)), Part(("place",))]
REGULAR = {
    "plain": HEADER + BODY,
    "bom and crlf": "\ufeff" + (HEADER + BODY).replace("\n", "\r\n"),
    "title": '"Crimes\nof 2020"\n\n' + HEADER + BODY,
    "quotes": HEADER + BODY + '7,"a ""b""\nc",\'); DROP TABLE cells; --,x',
    "only the last cell": HEADER + BODY + ",,,x\n",
    "the word total": HEADER + BODY + "Total,a,b,\n" + BODY + "7,a,b,Total\n",
    "empty cells": HEADER + BODY + "7,,,\n",
    "mixed line ends": HEADER + BODY + BODY.replace("\n", "\r\n"),
    "empty rows": HEADER + BODY + ",,,\n , , ,\n\n" + BODY,
    "a very long cell": HEADER + BODY + f"7,a,b,{'x' * 2**22}\n" + BODY,
}
IRREGULAR = {
    "bare cr": (HEADER + BODY).replace("\n", "\r"),
    "bare cr at first": (HEADER + BODY).replace("\n", "\r", 5),
    "spaces alone": HEADER + BODY + "   \n" + BODY,
    "repeated header": HEADER + BODY + "\ufeff" + HEADER + BODY,
    "totals": HEADER + BODY + "Grand total:,300,,\n",
    "totals above empty rows": HEADER + BODY + "Total,300,,\n" + ",,,\n" * 9000,
    "totals at the right": HEADER + BODY + "300,1,2,TOTAL\n",
    "totals in the middle": HEADER + BODY + "Total,300,,\n" + BODY,
    "a note below totals": HEADER + BODY + "Total,300\nSource: the police\n",
    "spaces before a quote": HEADER + BODY + '7,   "a",b,x\n',
    "a quote inside": HEADER + BODY + '7,6" knife,b,x\n',
    "spare separators": HEADER + BODY + "7,a,b,x,,\n",
    "row names": HEADER + "".join(f"{n},{line}\n" for n, line in enumerate(BODY.splitlines())),
}
WRONG = {
    "short": HEADER + BODY + "7,a,b\n" + BODY,
    "cut short": HEADER + BODY + "7,a,b",
    "long": HEADER + BODY + "7,a,b,x,y\n" + BODY,
    "open quote": HEADER + BODY + '7,a,b,"x\n',
    "stray quote": HEADER + BODY + '7,a,b,"x\n' + BODY,
    "text after a quote": HEADER + BODY + '7,a,b,"x"y\n' + BODY,
}


def by_tally(layout):
    with open_tally("file", PARTS) as tally:
        tally.load_file(layout)
        texts = {part: tally.values(part).texts for part in PARTS}
        columns = (
            [[texts[p][code] for code in block[p]] for p in PARTS] for block in tally.blocks()
        )
        return Counter(row for each in columns for row in zip(*each, strict=True)), tally.left_out


def by_python(layout):
    places, left_out = [layout.names.index(str(part)) for part in PARTS], Counter()
    rows = (tuple(cells[at].strip() for at in places) for _, cells in layout.rows(left_out))
    return Counter(rows), left_out


def as_sheet(layout):
    sheet = read_table(layout.path)
    cells = sheet.cells[["kind", "place", "note"]]
    return list(cells.itertuples(name=None)), sheet.left_out


def as_rows(layout):
    left_out = Counter()
    return [(line, *map(str.strip, row[-3:])) for line, row in layout.rows(left_out)], left_out


def saved(path, content, **options):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return find_layout(path, ReadOptions(**options))


@pytest.mark.parametrize("name", [*REGULAR, *IRREGULAR])
def test_counts_agree_with_the_python_reader(tmp_path, monkeypatch, name):
    layout = saved(tmp_path / "it's.csv", (REGULAR | IRREGULAR)[name])
    expected = by_python(layout), as_rows(layout)
    if name in REGULAR:
        monkeypatch.delattr(Layout, "rows")
    assert (by_tally(layout), as_sheet(layout)) == expected


@pytest.mark.parametrize("name", WRONG)
def test_a_broken_row_is_an_error_with_its_line(tmp_path, name):
    with pytest.raises(InputError, match="line 302"):
        by_tally(saved(tmp_path / "a.csv", WRONG[name]))


def test_encodings_and_compression(tmp_path):
    text = HEADER + BODY * 9 + "7,é,b,x\n"
    expected = by_python(saved(tmp_path / "a.csv", text))
    assert by_tally(saved(tmp_path / "b.csv", text.encode("utf-16"), encoding="utf-16")) == expected
    assert by_tally(saved(tmp_path / "c.csv.gz", gzip.compress(text.encode()))) == expected
    with pytest.raises(InputError, match="read.encoding"):
        by_tally(saved(tmp_path / "d.csv", text.encode("cp1252")))
    with pytest.raises(InputError, match="cut short"):
        by_tally(saved(tmp_path / "e.csv.gz", gzip.compress(text.encode())[:-9]))


def test_a_file_name_is_no_pattern(tmp_path):
    (tmp_path / "a1.csv").write_text(HEADER + "1,other,file,x\n")
    layout = saved(tmp_path / "a[1].csv", HEADER + BODY)
    assert by_tally(layout) == by_python(layout)


@pytest.mark.parametrize("seed", range(40))
def test_random_files_in_small_blocks_read_as_python_reads_them(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(regular, "BLOCK_BYTES", 200)
    monkeypatch.setattr(counting, "COUNTED_ROWS", 70)
    draw = random.Random(seed)
    cells = ["", "", " ", "a", "é", "b,c", 'd"e', "f\ng", "\r\n", "\ufeffh"]
    rows = csv.writer(text := io.StringIO(), lineterminator=draw.choice(["\n", "\r\n"]))
    rows.writerows(draw.choices(cells, k=4) for _ in range(100))
    content = list(text.getvalue())
    for _ in range(seed % 3):
        content.insert(draw.randrange(len(content)), draw.choice('",\n\r '))
    layout = saved(tmp_path / "a.csv", HEADER + BODY + "".join(content))

    def outcome(read):
        try:
            return read(layout)
        except InputError as error:
            return str(error)

    assert outcome(by_tally) == outcome(by_python)
    assert outcome(as_sheet) == outcome(as_rows)


def test_combinations_too_many_for_one_integer_are_counted():
    rows = np.random.default_rng(0).integers(9000, size=(3000, 12))[np.arange(3500) % 3000]
    distinct, places = group_rows("file", list(rows.T))
    assert distinct.shape == (12, 3000) and (distinct.T[places] == rows).all()
