import numpy as np
import pytest

from analysis import linkage
from analysis.runtime.errors import InputError

TRAIN, TEST = linkage.simulate(0, rows=800)


def with_cell(column, text):
    edited = TRAIN.astype(str)
    edited.loc[5, column] = text
    return edited


@pytest.mark.parametrize(
    ("train", "test", "message"),
    [
        (TRAIN.drop(columns="tod"), TEST, r"no column for tod.*spatial, temporal.*columns\.tod"),
        (TRAIN, TEST.drop(columns="MOA"), "test.csv has no column for MOA"),
        (with_cell("dow", "far"), TEST, "line 7, column dow: 'far' is not a number"),
        (with_cell("dow", "inf"), TEST, "line 7, column dow: 'inf' is not a number"),
        (with_cell("spatial", ""), TEST, "line 7, column spatial: the cell is empty"),
        (with_cell("spatial", "-1"), TEST, "line 7, column spatial: '-1' is negative"),
        (with_cell("y", "2"), TEST, "line 7, column y: '2' is not 0 or 1"),
        (TRAIN.assign(y=0), TEST, "one class only"),
        (TRAIN.assign(y=(TRAIN.index < 9) * 1), TEST, "at least 10 of each"),
        (TEST, TRAIN, "swapped"),
    ],
)
def test_bad_input_is_named(train, test, message, tmp_path):
    train.to_csv(tmp_path / "train.csv", index=False)
    test.to_csv(tmp_path / "test.csv", index=False)
    with pytest.raises(InputError, match=message):
        linkage.load(tmp_path / "train.csv", tmp_path / "test.csv")


def test_other_columns_are_never_predictors_and_order_and_names_can_differ():
    messy = (
        TRAIN.assign(leak=TRAIN["y"]).iloc[:, ::-1].rename(columns={"y": "Linked", "tod": "TOD"})
    )
    data = linkage.load(messy, columns={"y": "linked"})
    assert list(data.X) == list(TEST)
    assert np.array_equal(data.X, TRAIN.drop(columns="y")) and np.array_equal(data.y, TRAIN["y"])


def test_a_file_that_changes_under_its_name_is_read_again(tmp_path):
    for value in (1, 2):
        TRAIN.assign(dow=value).to_csv(tmp_path / "train.csv", index=False)
        assert set(linkage.load(tmp_path / "train.csv").X["dow"]) == {value}
