"""Run each study's Python API on simulated data, and draw every result. Made for old libraries."""

import importlib
import pkgutil
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))


def run_study(name: str) -> None:
    for result in importlib.import_module(f"tests.{name}.examples").usual():
        assert result.summary() and result.figures(), type(result)
        if table := result.table():
            assert table.markdown
        if plot := result.plot():
            assert plot.axes


def import_commands() -> None:
    for part in ("publish", "submissions"):
        for module in pkgutil.walk_packages([str(ROOT / "analysis" / part)], f"analysis.{part}."):
            importlib.import_module(module.name)


if __name__ == "__main__":
    import_commands()
    studies = sorted(path.parent.name for path in ROOT.glob("tests/*/examples.py"))
    for study in sys.argv[1:] or studies:
        began = time.process_time()
        run_study(study)
        print(f"{study}: {time.process_time() - began:.0f} CPU s", flush=True)
