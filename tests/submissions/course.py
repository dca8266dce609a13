"""An invented class: its files, its reports and its gradebook."""

import csv
import io

import numpy as np
import pandas as pd
import pikepdf

from analysis.submissions.grade import grade

Y = (np.arange(400) % 10 == 0).astype(int)
TRUTH = pd.DataFrame({"y": Y})
IDS = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]


def probabilities(doubt):
    return np.where(Y, 1 - doubt, doubt)


def entry(doubt=0.1, alarms=0):
    """Both files' bytes. `doubt` orders the log-loss, and `alarms` is the cost."""
    labels = Y.copy()
    labels[np.flatnonzero(Y == 0)[:alarms]] = 1
    columns = {1: {"p": probabilities(doubt)}, 2: {"linkage": labels}}
    return {part: pd.DataFrame(each).to_csv(index=False).encode() for part, each in columns.items()}


def hand_in(folder, pattern, doubt=0.1, alarms=0):
    for part, content in entry(doubt, alarms).items():
        (folder / pattern.format(part)).parent.mkdir(parents=True, exist_ok=True)
        (folder / pattern.format(part)).write_bytes(content)


def graded(folder, roster=None, **options):
    return grade(folder, TRUTH, None if roster is None else pd.DataFrame(roster), **options).rows


def gradebook(path, students, assignment="Homework 4 (77)", possible="10.00"):
    """As GradebookExporter writes it. Each student is a name, an id, a section and a grade."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*IDS, "Quiz (5)", assignment, "Current Score", "Final Score"])
        writer.writerow([""] * 6 + ["Manual Posting", "", ""])
        writer.writerow(["    Points Possible", *[""] * 4, "5.00", possible, *["(read only)"] * 2])
        for name, user, section, cell in students:
            writer.writerow([name, user, f"00{user}", f"u{user}", section, "1.00", cell, "9", "9"])
    return path


def pdf(*pages):
    """A PDF with no bookmarks, as a word processor prints it. A line after "# " is set larger."""
    with pikepdf.new() as document:
        font = pikepdf.Dictionary(Subtype=pikepdf.Name.Type1, BaseFont=pikepdf.Name.Helvetica)
        font.Type = pikepdf.Name.Font
        for text in pages:
            steps = ["BT 72 740 Td"]
            for line in text.split("\n"):
                size, words = (16, line[2:]) if line.startswith("# ") else (10, line)
                steps.append(f"/F {size} Tf 0 -24 Td <{words.encode('cp1252').hex()}> Tj")
            page = document.add_blank_page()
            page.Resources = pikepdf.Dictionary(Font=pikepdf.Dictionary(F=font))
            page.Contents = document.make_stream("\n".join([*steps, "ET"]).encode())
        document.save(file := io.BytesIO())
    return file.getvalue()
