import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.metrics import log_loss

from analysis import linkage, series
from analysis.models import AdditiveLogistic
from analysis.runtime.errors import InputError
from analysis.runtime.outputs import frame_bytes
from analysis.submissions import write_submission
from analysis.submissions.grade import grade
from analysis.submissions.write import MARGIN


def test_an_instructor_can_set_solve_and_grade(real, real_data, tmp_path):
    homework = series.set_homework(real.crimes, real.known, real.pairs)
    assert not set.intersection(*homework.split.groups) and homework.split.incomplete > 0
    for name, frame in homework.files().items():
        (tmp_path / name).write_bytes(frame_bytes(frame))
    files = [tmp_path / f"linkage_{half}.csv" for half in ("train", "test")]
    for file in files:
        assert list(pd.read_csv(file)) == list(pd.read_csv(real_data / file.name, nrows=1))
    truth = pd.read_csv(tmp_path / "truth.csv")["y"]
    assert 0.3 < np.flatnonzero(truth).mean() / len(truth) < 0.7  # The order gives nothing away.

    data = linkage.load(*files)
    data.check_holdout(500)
    losses = []
    for student, model in {"able": AdditiveLogistic(), "idle": DummyClassifier()}.items():
        p = model.fit(data.X, data.y).predict_proba(data.test)[:, 1]
        write_submission(p, student, "al", test=data.test, out=tmp_path / "class")
        losses.append(log_loss(truth, p.clip(MARGIN, 1 - MARGIN)))
    rows = grade(tmp_path / "class", tmp_path / "truth.csv").rows
    assert rows["log_loss"].tolist() == pytest.approx(losses)
    assert losses[0] < losses[1] and rows["cost"][0] < rows["cost"][1]


@pytest.mark.parametrize(
    ("size", "mo", "message"), [(300, ["MO1"], "three MO columns"), (12, [], "needs 10 of each")]
)
def test_data_that_cannot_make_a_homework_is_refused(size, mo, message):
    table, offenders = series.simulate(4, size)
    crimes = series.read_crimes(table, mo=mo)
    known = series.read_offenders(offenders, crimes)
    with pytest.raises(InputError, match=message):
        series.set_homework(crimes, known, series.make_pairs(crimes, known))
