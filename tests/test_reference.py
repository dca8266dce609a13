"""The API reference lists every public name, and its docstrings and examples hold."""

import doctest
import importlib
import inspect
import re
import shutil

import pytest
import yaml

from tests.support import ROOT, run

CONFIG = ROOT / "docs" / "_quarto.yml"
SECTIONS = yaml.safe_load(CONFIG.read_text(encoding="utf-8"))["quartodoc"]["sections"]
PAGES = [page for section in SECTIONS for page in section["contents"]]
LISTED = [(page["package"], name) for page in PAGES for name in page["contents"]]
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path.read_text(encoding="utf-8")
    for path in sorted(ROOT.glob("analysis/**/*.py"))
}


def resolve(package, name):
    return getattr(importlib.import_module(package), name)


def test_every_public_name_is_listed():
    openings = (
        path for path in ROOT.glob("analysis/*/__init__.py") if "__all__" in path.read_text()
    )
    packages = [f"analysis.{path.parent.name}" for path in openings]
    public = [(own, name) for own in packages for name in importlib.import_module(own).__all__]
    assert len(public) > 100
    assert [each for each in public if callable(resolve(*each)) and each not in LISTED] == []


def test_every_listed_name_has_a_docstring_that_names_its_parameters():
    faults = []
    for package, name in LISTED:
        found = resolve(package, name)
        text = inspect.cleandoc(found.__doc__ or "")
        if not text or text.startswith(f"{found.__name__}("):  # A dataclass makes one up.
            faults.append(f"{package}.{name} has no docstring")
        elif inspect.isfunction(found):
            entries = re.findall(
                r"^(\S[^:\n]*)", text.partition("Parameters\n---")[2], re.MULTILINE
            )
            described = set(re.findall(r"\w+", " ".join(entries)))
            missing = inspect.signature(found).parameters.keys() - described
            faults += [f"{package}.{name} lacks {parameter}" for parameter in sorted(missing)]
    assert faults == []


@pytest.mark.parametrize("name", [name for name, text in SOURCES.items() if ">>> " in text])
def test_the_examples(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module = importlib.import_module(name.removesuffix(".__init__"))
    outcome = doctest.testmod(module, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert outcome.attempted and not outcome.failed


def test_quartodoc_describes_each_name(tmp_path):
    shutil.copy(CONFIG, tmp_path)
    run("quartodoc", "build", cwd=tmp_path)
    for page in PAGES:
        text = (tmp_path / "reference" / f"{page['path']}.qmd").read_text(encoding="utf-8")
        assert [name for name in page["contents"] if f"# {name} {{" not in text] == []
