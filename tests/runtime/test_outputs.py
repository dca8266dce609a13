import hashlib
import io

import numpy as np
import pandas as pd
import pytest

from analysis.runtime.errors import InputError
from analysis.runtime.ledger import LEDGER, Run
from analysis.runtime.outputs import deliver, frame_bytes
from analysis.runtime.report import Report


def test_a_frame_reads_back_with_formulas_disarmed_and_numbers_untouched():
    texts = ["=1+1", " @a", 'x,"y"\rz', None]
    frame = pd.DataFrame(
        {
            "=head": texts,
            "kind": pd.Categorical(texts),
            "mixed": [-1, "-1", 2.5, None],
            "number": [-1 / 3, 1e-20, 3, np.nan],
            "place": pd.array([1, -2, 3, None], "Int64"),
            "day": pd.to_datetime(["2020-01-02"] * 3 + [None]),
            "flag": [True, False, True, True],
        }
    )
    back = pd.read_csv(io.BytesIO(frame_bytes(frame)))
    for name in ("'=head", "kind"):
        assert back[name].dropna().tolist() == ["'=1+1", "' @a", 'x,"y"\rz']
    assert back["mixed"].dropna().tolist() == ["-1", "'-1", "2.5"]
    assert back["day"].dropna().tolist() == ["2020-01-02"] * 3
    numbers = ["number", "place", "flag"]
    np.testing.assert_array_equal(back[numbers].astype(float), frame[numbers].astype(float))
    assert frame_bytes(frame[:0]) == b"'=head,kind,mixed,number,place,day,flag\r\n"


def listing(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != LEDGER)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_only_a_file_that_is_just_as_we_wrote_it_is_replaced(tmp_path):
    (tmp_path / "mine").write_bytes(b"theirs")
    assert "previous/mine" in deliver({"mine": b"1", "a.json": b"1"}, tmp_path)[0]
    assert deliver({"mine": b"2"}, tmp_path) == []
    for edit in (b"edit", b"later edit"):
        (tmp_path / "a.json").write_bytes(edit)
        assert len(deliver({"a.json": b"2"}, tmp_path)) == 1
    assert listing(tmp_path) == {
        "mine": b"2",
        "a.json": b"2",
        "previous/mine": b"theirs",
        "previous/a.json": b"edit",
        "previous/a (2).json": b"later edit",
    }


def test_only_this_reports_own_left_overs_are_moved(tmp_path):
    def run(key, student, *names, report="hw", inputs=()):
        files = dict.fromkeys([f"{report}.json", *names], key.encode())
        deliver(files, tmp_path, run=Run(report, key, student), inputs=inputs)
        return {name for name in listing(tmp_path) if name.startswith("previous/")}

    (tmp_path / "poe_1.csv").write_text("handed in")
    assert not run("a", "", "other.pdf", report="other")
    assert not run("a", "doe", "hw.pdf", "doe_1.csv", "words.txt")
    assert not run("a", "doe", "hw.html")
    assert run("b", "roe", "hw.html", "roe_1.csv", inputs=[tmp_path / "words.txt"]) == {
        "previous/hw.pdf"
    }
    assert run("c", "", "hw.html") == {
        f"previous/{n}" for n in ("hw.pdf", "roe_1.csv", "words.txt")
    }


def test_pages_in_a_folder_without_a_record_are_known_by_their_summary(tmp_path):
    (tmp_path / "hw.json").write_text('{"parameters": {"quotes": true}}')
    (tmp_path / "hw.pdf").write_text("names")
    deliver({"hw.json": b"{}", "hw.html": b""}, tmp_path, run=Run("hw", "a"))
    assert listing(tmp_path)["previous/hw.pdf"] == b"names" and not (tmp_path / "hw.pdf").exists()


def test_no_output_replaces_an_input_under_any_name(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.csv").write_text("data")
    (tmp_path / "link.csv").symlink_to(tmp_path / "in" / "a.csv")
    for given in ("in/a.csv", "in/../in/a.csv", "link.csv", "in", "."):
        with pytest.raises(InputError, match="a.csv is an input"):
            deliver({"b.csv": b"", "a.csv": b""}, tmp_path / "in", inputs=[tmp_path / given])
    assert listing(tmp_path / "in") == {"a.csv": b"data"}
    for content in (b"1", b"2"):  # Our own output in an input folder is no input.
        deliver({"b.csv": content}, tmp_path / "in", inputs=[tmp_path / "in"])


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.setenv("CASEBRIEF_CWD", str(tmp_path))
    return tmp_path


def test_an_input_is_a_file_a_folder_or_several_files(here):
    (here / "d").mkdir()
    for name in ("a.csv", "b.csv", "x, y.csv", "d/a.csv", "d/.hidden"):
        (here / name).write_text("1")
    report = Report(
        {"one": "x, y.csv", "two": "a.csv, b.csv", "folder": "d/", "bad": "a.csv,c.csv"}
    )
    assert report.find_file("one") == here / "x, y.csv"
    assert report.find_file("two") == [here / "a.csv", here / "b.csv"]
    assert report.find_file("folder") == here / "d"
    digest = hashlib.sha256(b"1").hexdigest()
    assert report.inputs["two"] == [{"file": n, "sha256": digest} for n in ("a.csv", "b.csv")]
    listed = hashlib.sha256(f"{digest}  a.csv\n".encode()).hexdigest()
    assert report.inputs["folder"] == {"file": "d", "sha256": listed}
    with pytest.raises(InputError, match="bad file c.csv does not exist"):
        report.find_file("bad")


def test_an_editable_file_can_be_passed_back_and_any_other_is_refused(here):
    Report({}).write({"words.json": b"ours"})
    (here / "_output" / "words.json").write_text("edited")
    report = Report({"words": "_output/words.json"})
    report.find_file("words")
    report.write({"words.json": b"ours"}, editable=True)
    assert listing(here / "_output") == {"words.json": b"edited"}
    with pytest.raises(InputError, match="is an input"):
        report.will_write("words.json")
