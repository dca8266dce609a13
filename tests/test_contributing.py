"""The walk in CONTRIBUTING.md gives a working report."""

import json
import re
import shlex
import shutil

from tests.support import ROOT, copy_checkout, html_text, run

NAMED_BLOCK = re.compile(
    r"^`([\w/.]+)` .*?^(```+)\w+\n(.*?)^\2\n(?=\n[`A])", re.DOTALL | re.MULTILINE
)


def test_the_walk(tmp_path):
    guide = (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8").partition("## Add a report")[2]
    copy_checkout(tmp_path)
    for folder in ("analysis", "data"):
        ignored = shutil.ignore_patterns("*.nb?", "linkage_*.csv")
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=ignored)
    for name, _, text in NAMED_BLOCK.findall(guide):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    contracts = (ROOT / "pyproject.toml").read_text().replace("| rules", "| rules | weekdays")
    contracts = contracts.replace('"analysis.rules",', '"analysis.rules", "analysis.weekdays",')
    (tmp_path / "pyproject.toml").write_text(contracts)

    for command in re.search(r"```sh\n(.*?)```", guide, re.DOTALL)[1].splitlines():
        run(*shlex.split(command), cwd=tmp_path, PYTHONPATH=tmp_path)
    figures = json.loads((tmp_path / "_output" / "weekdays.json").read_text())
    assert (figures["crimes"], figures["p"], figures["simulated"]) == ([52] * 7, 1, True)
    assert "dated 2020-01-06 to 2021-01-03" in html_text(tmp_path / "_output" / "weekdays.html")
