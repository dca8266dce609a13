"""Reports are cut at their problems, and nothing in one can harm the rest."""

import io
import os
import re
import time
from functools import partial

import pikepdf
import pytest

from analysis.submissions.review import workers
from analysis.submissions.review.anonymity import Disguise
from analysis.submissions.review.documents import review_reports
from analysis.submissions.review.sections import Section, Strength, flags_in, split, usual_problems
from analysis.submissions.students.student import Student
from analysis.submissions.students.uploads import Upload
from tests.submissions.course import pdf
from tests.support import pdf_pages

PROBLEMS = ["1a", "1b", "2"]


def report(who, second="fine"):
    return pdf(
        f"By {who}\n# Problem 1: Fit\nshared set-up\n# a. Line\nfirst by {who}\n"
        f"# b. Curve\nsecond {second}",
        "goes on\n# Problem 2\nthird",
    )


def reviewed(folder, handed_in, problems=PROBLEMS, key=None):
    students = [
        Student(name, uploads=[Upload(n, n, partial(io.BytesIO, c)) for n, c in files.items()])
        for name, files in handed_in.items()
    ]
    aliases = [f"alias-{9 - number}" for number in range(len(students))]
    return review_reports(students, aliases, problems, key, folder, lambda work, *_: work)


@pytest.mark.parametrize(
    "headings",
    [
        ["Problem 1: A model", "a. Line", "My notes", "b. Curve", "Problem 2"],
        ["Question 1", "(a)", "1. Try this", "Part B", "Q2: Trees"],
        ["1 Problem 1", "1.1 a. Line", "e.g. this", "1.2 b) Curve", "2 Problem 2"],
        ["1. Fit", "1a Line", "A note", "1(b) Curve", "2. Trees"],
        ["Exercise 1", "Exercise 1a", "c. Not set", "Exercise 1, part b", "Exercise 2"],
    ],
)
def test_the_ways_to_head_a_problem(headings):
    sections = [Section(each, Strength.DECLARED, "") for each in ["", *headings]]
    assert split(sections, PROBLEMS) == {"1a": [1, 2, 3], "1b": [4], "2": [5]}
    assert split(sections, ["Problem 1", "2"]) == {"Problem 1": [1, 2, 3, 4], "2": [5]}
    assert [each for each in usual_problems([sections]) if each != "1c"] == PROBLEMS


def test_a_report_with_no_real_headings():
    lines = ["", "Problem 1", "a) First", "b", "Problem 2 will show", "b) Then", "Problem 2: Last"]
    sections = [Section(each, Strength.PLAIN, "") for each in lines]
    assert split(sections, PROBLEMS) == {"1a": [1, 2, 3, 4], "1b": [5], "2": [6]}


def test_what_is_flagged_and_what_is_hidden():
    assert not flags_in("Solution\nStandard Error: 3\n    except ValueError:\nMy solution is this")
    for text in ("Solution\n", "Add your solution here.", "x\nKeyError: 'y'", "## Error in lm(y):"):
        assert len(flags_in(text)) == 1
    hide = Disguise("A", ("De la Cruz, José Luis", "forest_al")).hide
    assert hide("Jose de la Cruz wrote delacruz_jose_1.csv") == "A wrote A_1.csv"
    assert hide("Al B. Forest: the forest always wins") == "A: the forest always wins"


def test_a_class_of_pdfs(tmp_path):
    with pikepdf.open(io.BytesIO(report("Eve Vil"))) as hostile:
        script = pikepdf.Dictionary(S=pikepdf.Name.JavaScript, JS="app.alert('PWNED')")
        hostile.Root.OpenAction, hostile.pages[0].AA = script, pikepdf.Dictionary(O=script)
        hostile.save(armed := io.BytesIO())
    (tmp_path / "key.pdf").write_bytes(report("the key"))
    handed_in = {
        "doe_jane": {"hw.pdf": report("Jane Doe"), "hw.html": b"<p>the same"},
        "vil_eve": {"hw.pdf": armed.getvalue()},
        "roe_bo": {"hw.pdf": report("Bo Roe", "\nSolution\nAdd your solution here.\nNameError: x")},
        "poe_al": {"hw.pdf": pdf("This report ran on a simulated sample.", "an essay")},
        "bad_pdf": {"hw.pdf": report("x")[:300]},
        "gone_di": {},
    }
    review = reviewed(tmp_path, handed_in, key=tmp_path / "key.pdf")
    assert [" ".join(flags)[:45] for flags in review.flags] == [
        "",
        "",
        "1b: A Solution is unanswered. 1b: An error is",
        "The report ran on simulated data. The report ",
        "The report can't be read as PDF: Failed to lo",
        "No report was handed in.",
    ]
    first, second, third = ("\n".join(pdf_pages(path)) for path in review.files.values())
    assert re.findall(r"first by (.*?)\s*$", first, re.M) == [
        "the key",
        *(f"alias-{n}" for n in (7, 8, 9)),
    ]
    assert first.count("shared set-up") == second.count("goes on") == third.count("third") == 4
    assert "second" not in first + third and "first by" not in second and "goes on" not in third
    assert all("an essay" in text and not re.search("Doe|Vil|Roe", text) for text in (first, third))
    with pikepdf.open(review.files["review/1a.pdf"]) as document, document.open_outline() as marks:
        assert [each.title.split()[0] for each in marks.root] == [
            "Key",
            *(f"alias-{n}" for n in range(4, 10)),
        ]
        assert not any("PWNED" in repr(each) for each in document.objects)


def test_html_runs_nothing_and_takes_in_the_pdfs(tmp_path):
    page = """<head><script>PWNED()</script></head><body onload="PWNED()"><p>Eve Vil</p>
    <section><h1>Problem 1</h1><h2>a. Line</h2><p>first of Eve Vil <math><mi>β</mi></math></p>
    <img src="https://example.org/x.png" onerror="PWNED()"><a href="javascript:PWNED()">see</a>
    <svg viewBox="0 0 1 1" onload="PWNED()"><script>PWNED()</script></svg><style>PWNED{}</style>
    <iframe srcdoc="PWNED"></iframe><meta http-equiv="refresh" content="0;PWNED">
    <h2>b. Curve</h2><p class="flag" style="position:fixed">second</section></div></main>
    <h1>Problem 2</h1><div>Solution</div>"""
    handed_in = {
        "vil_eve": {"a.pdf": b"junk", "a.html": page.encode()},
        "doe_jane": {"a.pdf": report("J")},
    }
    review = reviewed(tmp_path, handed_in, problems=[])
    assert review.problems == PROBLEMS and review.reports == ["a.html", "a.pdf"]
    assert (
        review.flags[0][1:] == ["2: A Solution is unanswered."] and "picture" in review.flags[0][0]
    )
    first, second, _ = (path.read_text() for path in review.files.values())
    assert "first of alias-9 <math><mi>β</mi></math>" in first and "first by J" in first
    assert "data:image/svg+xml" in first and "data:image/jpeg" in first and "second" not in first
    assert not re.search("PWNED|example.org|<script|Vil|position:fixed", first + second)


def test_a_crash_or_a_hang_costs_one_call(monkeypatch):
    with workers.start_workers() as pool:
        with pytest.raises(workers.Failed, match="crashes"):
            pool.call(os._exit, 1)
        with monkeypatch.context() as patch, pytest.raises(workers.Failed, match="takes over"):
            patch.setattr(workers, "SECONDS", 0.2)
            pool.call(time.sleep, 100)
        assert pool.call(abs, -1) == 1
