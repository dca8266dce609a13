"""Score a class one student at a time, keeping little of each."""

import hashlib
from collections import defaultdict
from typing import Any

import numpy as np

from analysis.runtime.wording import in_words
from analysis.submissions.contest import Contest, Part
from analysis.submissions.grade.copies import find_copies, sample_rows
from analysis.submissions.grade.entries import read_entries
from analysis.submissions.grade.metrics import METRICS, coverage
from analysis.submissions.grade.resampling import Resampler
from analysis.submissions.students.student import Student

NOTHING = "Handed in nothing."


class Scorer:
    """Students are known by the number that `score` was given."""

    def __init__(
        self, contest: Contest, truth: dict[str, np.ndarray], lenient: bool, seed: int
    ) -> None:
        self.contest, self.truth, self.lenient = contest, truth, lenient
        self.rows = len(next(iter(truth.values())))
        self.resamplers = {name: Resampler(self.rows, seed) for name in truth}
        # Equal labels are no sign of copying: good models agree on them.
        self._compared = {
            part: next((each for each in part.columns if each.kind != "label"), None)
            for part in contest.parts
        }
        self._samples: dict[Part, dict[int, np.ndarray]] = defaultdict(dict)
        self._digests: dict[Part, dict[int, bytes]] = defaultdict(dict)

    def score(self, number: int, student: Student) -> tuple[dict[str, Any], list[str]]:
        """The student's cells of grades.csv, and the faults of their files."""
        entries, remarks = read_entries(student.uploads, self.contest, self.rows, self.lenient)
        row: dict[str, Any] = {}
        faults, repairs = [], []
        for part, entry in zip(self.contest.parts, entries, strict=True):
            label = f"File {part.number}" if len(entries) > 1 else "The file"
            faults += [f"{label}: {fault}" for fault in entry.faults]
            if entry.repairs:
                repairs.append(f"{label} was repaired: {in_words(entry.repairs)}.")
            row[f"accepted_{part.number}"] = entry.columns is not None
            row[f"file_{part.number}"] = "; ".join(upload.source for upload in entry.uploads)
            if entry.columns is not None:
                row |= self._measure(number, part, entry.columns)

        counted = [upload for entry in entries for upload in entry.uploads] or student.uploads
        row["late"] = any(upload.late for upload in counted)
        row["deduction"] = float(self.contest.deduction * len(repairs))
        row["repairs"] = " ".join(repairs)
        return row, [*faults, *repairs, *remarks] if student.uploads else [NOTHING]

    def _measure(self, number: int, part: Part, columns: dict[str, np.ndarray]) -> dict[str, float]:
        values = {}
        for score in part.scores:
            metric, y = METRICS[score.metric], self.truth[score.name]
            own = [columns[name] for name in score.columns]
            shares = metric.shares(score, y, own)
            self.resamplers[score.name].add(number, shares)
            values[score.ranked_by] = float(metric.finish(shares.sum()))
            if score.metric == "coverage":
                values[score.name] = coverage(y, own)
        if compared := self._compared[part]:
            self._samples[part][number] = sample_rows(columns[compared.name])
            self._digests[part][number] = hashlib.sha256(columns[compared.name].data).digest()
        return values

    def copies(self) -> dict[int, dict[str, list[int]]]:
        """For each flagged student: how their predictions resemble others', and whose."""
        flagged: dict[int, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for part, samples in self._samples.items():
            truth = sample_rows(self.truth[part.scores[0].name]).astype(float)
            for copy in find_copies(samples, self._digests[part], truth):
                flagged[copy.first][copy.how].append(copy.second)
                flagged[copy.second][copy.how].append(copy.first)
        return flagged
