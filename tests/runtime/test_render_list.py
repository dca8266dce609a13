import pytest

from analysis.runtime.render_list import listed_files

FILES = ["a.qmd", "b.ipynb", "README.md", "sub/a.qmd", "sub/_part.qmd", "_output/a.qmd"]


@pytest.mark.parametrize(
    ("patterns", "expected"),
    [
        (None, "a.qmd b.ipynb sub/a.qmd"),
        (["*.qmd"], "a.qmd sub/a.qmd"),
        (["/*.qmd"], "a.qmd"),
        (["a.qmd"], "a.qmd"),
        (["sub/*.qmd", "b.ipynb"], "b.ipynb sub/a.qmd"),
        (["*.qmd", "!sub/"], "a.qmd"),
        (["*.qmd", "*.ipynb", "!a.qmd"], "b.ipynb"),
    ],
)
def test_patterns_mean_what_they_mean_to_quarto(patterns, expected, tmp_path):
    for name in FILES:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    found = listed_files(tmp_path, tmp_path, patterns)
    assert [path.relative_to(tmp_path).as_posix() for path in found] == expected.split()
