import matplotlib
import pytest
from IPython.core.formatters import DisplayFormatter

from analysis import counties, linkage
from analysis.display import recall
from analysis.linkage.results import roc

LABELS = [0, 0, 1, 1]


@pytest.fixture
def drawings(monkeypatch, tmp_path):
    """One item for each plot that is really drawn, in a render."""
    monkeypatch.setenv("CASEBRIEF_CACHE", str(tmp_path))
    monkeypatch.setattr(recall, "running_document", lambda: tmp_path / "report.qmd")
    drawn, frame_roc = [], roc.frame_roc
    monkeypatch.setattr(roc, "frame_roc", lambda ax: drawn.append(frame_roc(ax)))
    return drawn


def plot(*scores):
    return linkage.training_roc(LABELS, mine=scores).plot()


def test_only_other_numbers_or_another_style_draw_again(drawings):
    first, again = plot(1, 3, 2, 4), plot(1, 3, 2, 4)
    assert (again.svg, again.caption, len(drawings)) == (first.svg, first.caption, 1)
    assert plot(1, 2, 3, 4).svg != first.svg
    with matplotlib.rc_context({"axes.facecolor": "yellow"}):
        assert plot(1, 3, 2, 4).svg != first.svg


def test_a_users_change_to_a_recalled_plot_is_shown_and_not_stored(drawings):
    plain, changed = plot(1, 3, 2, 4), plot(1, 3, 2, 4)
    changed.ax.set_title("Changed")
    assert "Changed" in changed.svg and "Changed" not in plain.svg
    assert plot(1, 3, 2, 4).svg == plain.svg


def test_showing_a_recalled_plot_draws_nothing(drawings):
    plot(1, 3, 2, 4)
    shown, _ = DisplayFormatter().format(plot(1, 3, 2, 4))
    assert "text/plain" in shown and len(drawings) == 1


def test_a_list_of_plots_is_recalled_in_order(drawings):
    areas = counties.load(counties.north_carolina())
    first, again = (counties.explore(areas).distribution_plots() for _ in range(2))
    assert len(first) == 2 and [plot.svg for plot in first] == [plot.svg for plot in again]
    assert all("_drawn" not in vars(plot) for plot in again)
    assert again[1].figure and again[1].svg == first[1].svg != first[0].svg
