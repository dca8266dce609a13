import io

import numpy as np
import pandas as pd
import pytest

from analysis.runtime.errors import InputError
from analysis.submissions import write_submission
from analysis.submissions.check import check_file
from analysis.submissions.check.command import check_files
from analysis.submissions.contest import student_stem
from tests.support import run


def faults(content, kind=1, rows=2, name=None):
    content = content if isinstance(content, bytes) else content.encode()
    verdict = check_file(name or f"doe_jane_{kind}.csv", content, rows)
    return [str(fault) for fault in verdict.faults]


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ("p\n0.25\n1e-05\n", 1),
        ('"p"\r\n0.25\r\n.5', 1),
        ("linkage\n0\n1\n\n", 2),
        ('"linkage"\r\n"0"\r\n"1"\r\n', 2),
    ],
)
def test_what_pandas_and_r_write_is_accepted(content, kind):
    assert faults(content, kind) == []


def workbook():
    file = io.BytesIO()
    pd.DataFrame({"p": [0.1, 0.2]}).to_excel(file, index=False)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "kind", "expected"),
    [
        (",p\n0,0.1\n1,0.2\n", 1, ["line 1: the first column is a row index"]),
        ('"","p"\n"1",0.1\n"2",0.2\n', 1, ["row index"]),
        ("P\n0.1\n0.2\n", 1, ["line 1: the header is 'P'"]),
        ("p \n0.1\n0.2\n", 1, ["the header is 'p '"]),
        ('"";"p"\n"1";0,1\n"2";0,2\n', 1, ["semicolons", "row index", "lines 2-3.*decimal comma"]),
        ("p\n0,1\n0,2\n", 1, ["decimal comma"]),
        ("linkage\nTRUE\nFALSE\n", 2, ["lines 2-3.*is a word"]),
        ("linkage\n1\n1.0\n", 2, ["line 3.*not an integer"]),
        ("linkage\n\n11\n", 2, ["line 2.*missing", "line 3.*not 0 or 1"]),
        ("linkage\n0.3\n1\n", 2, ["line 2.*is a probability"]),
        ("p\nNA\n0.2\n", 1, ["line 2.*missing"]),
        ("p\nnan\ninf\n", 1, ["line 2.*missing", "line 3.*not a number"]),
        ("p\n1_0e-2\n0.2\n", 1, ["line 2.*not a number"]),
        ("p\n12%\n35.5\n", 1, ["line 2.*percentage", "line 3.*above 1"]),
        ("p\n-0.1\n0.2\n", 1, ["line 2.*below 0"]),
        ("0,1\n0.9,0.1\n0.8,0.2\n", 1, ["both columns of predict_proba", "the header is '1'"]),
        ("p,linkage\n0.1,0\n0.2,1\n", 1, ["2 columns"]),
        ("linkage\n0\n1\n", 1, ["swapped"]),
        ("p\n0.1\n0.2\n", 2, ["swapped"]),
        ("0.1\n0.2\n", 1, ["header is missing"]),
        ("p\n0.1\n", 1, ["is 1 row, and the test file has 2"]),
        ("\ufeffp\n0.1\n0.2\n", 1, ["byte-order mark"]),
        ("p\n0.1\n0.2\n".encode("utf-16"), 1, ["not UTF-8"]),
        (workbook(), 1, ["workbook"]),
        ("", 1, ["empty"]),
    ],
    ids=lambda value: str(value)[:20] if not isinstance(value, bytes) else "bytes",
)
def test_every_fault_is_listed_with_its_line(content, kind, expected):
    found = faults(content, kind)
    assert len(found) == len(expected), found
    assert all(pd.Series([f]).str.contains(e).item() for f, e in zip(found, expected, strict=True))


def test_names():
    assert "not for submission" in faults("p\n0.1\n0.2", name="sample_1.csv")[0]
    for name in ("Doe_Jane_1.csv", "Nu\u0301n\u0303ez_José_1.CSV", "de_la_cruz_bo_1.csv"):
        assert faults("p\n0.1\n0.2", name=name) == []
    for name in ("doe_1.csv", "doe_jane_1 (1).csv", "doe_jane_1.csv.txt"):
        assert ["name is wrong" in fault for fault in faults("p\n0.1\n0.2", name=name)] == [True]
    assert student_stem("O'Brien", "Mary-Jo") == "obrien_mary-jo"
    assert student_stem("De la Cruz", "Søren") == "delacruz_soren"
    assert student_stem("../Núñez", "José") == "nunez_jose"
    with pytest.raises(InputError, match="Latin letters"):
        student_stem("李", "Wei")


@pytest.mark.parametrize("seed", range(10))
def test_no_bytes_crash_the_check(seed):
    random = np.random.default_rng(seed)
    for _ in range(300):
        parts = random.choice([*'p01.,;\t"\n\r e-%\x0cé', "linkage"], random.integers(1, 12))
        content = "".join(parts).encode()
        for kind in (1, 2):
            verdict = check_file(f"a_b_{kind}.csv", content, 1)
            assert verdict.accepted == (verdict.values is not None)


def test_written_files_pass_the_command(tmp_path):
    write_submission([0, 0.11, 0.12, 1], "Doe", "Jane", out=tmp_path)
    assert (tmp_path / "doe_jane_2.csv").read_bytes() == b"linkage\n0\n0\n1\n1\n"
    assert pd.read_csv(tmp_path / "doe_jane_1.csv")["p"].between(0, 1, inclusive="neither").all()
    files = "doe_jane_1.csv", "doe_jane_2.csv"
    assert "not counted" in run("casebrief", "check", *files, cwd=tmp_path).stdout

    (tmp_path / "linkage_test.csv").write_text("a,b\n1,2\n3,4\n")
    (tmp_path / "x_y_1.csv").write_text("p\n0\n0.5\n")
    done = run("casebrief", "check", "x_y_1.csv", cwd=tmp_path, CASEBRIEF_DATA=".")
    assert "Warning: line 2: p is exactly 0 or 1" in done.stdout
    done = run("casebrief", "check", *files, "--test", "linkage_test.csv", cwd=tmp_path, status=1)
    assert done.stdout.count("there are 4 rows, and the test file has 2") == 2


@pytest.mark.parametrize(
    ("p", "message"),
    [([0.1, np.nan], r"p\[1\] is nan"), ([[0.9, 0.1]] * 2, "predict_proba"), ([0.1], "has 2")],
)
def test_bad_probabilities_write_nothing(p, message, tmp_path):
    with pytest.raises(InputError, match=message):
        write_submission(p, "Doe", "Jane", test=range(2), out=tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_ruinous_entry_gets_a_warning(tmp_path):
    p = np.random.default_rng(0).beta(0.1, 5, 1000)
    assert write_submission(p, "Doe", "Jane", out=tmp_path).warnings == ()
    for ruinous, sign in [(1 - p, "other class's column"), (p > 0.1, "these are labels")]:
        with pytest.warns(UserWarning, match=sign):
            assert sign in write_submission(ruinous, "Doe", "Jane", out=tmp_path).message
        text, accepted = check_files([tmp_path / "doe_jane_1.csv"])
        assert accepted and "Warning" in text and sign in text
    flipped = check_file("a_b_2.csv", b"linkage\n" + b"1\n" * 990 + b"0\n" * 10, 1000)
    assert flipped.accepted and "is 1 in 990 of 1,000 rows" in str(flipped.warnings[0])


def test_check_imports_nothing_heavy():
    code = "import sys, analysis.cli, analysis.submissions.check.command; print(*sys.modules)"
    loaded = run("python", "-c", code, cwd=".").stdout.split()
    assert not {"numpy", "pandas", "pyarrow", "matplotlib"} & set(loaded)
