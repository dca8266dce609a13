"""A `quarto render` or `preview` call: what it names, and whether our own render serves it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from analysis.publish.documents import Document, project_options
from analysis.publish.features import uses_profiles
from analysis.publish.toolchain import QUARTO_FORMATS
from analysis.runtime.parameters import check_values, parse_assignments
from analysis.runtime.paths import project_root, working_dir
from analysis.runtime.qmd import SOURCES
from analysis.runtime.render_list import is_listed, listed_files

SUFFIXES = {"html": "html", "typst": "pdf", "pdf": "pdf"}
CACHE_FLAGS: dict[str, Any] = {"--cache": True, "--no-cache": False, "--cache-refresh": "refresh"}
PLAIN_PROJECT_KEYS = {"type", "title", "output-dir", "render", "post-render"}
# Our render makes one self-contained file for each format, named after the document.
OTHER_FILES = {"output-file", "output-ext", "resources", "freeze", "server", "metadata-files"}
OTHER_FILES |= {"keep-md", "keep-typ", "keep-ipynb"}


@dataclass(frozen=True)
class Call:
    """`rest` holds its words besides formats and parameters, the subcommand first."""

    rest: list[str]
    formats: list[str]
    values: dict[str, Any]

    @classmethod
    def parse(cls, arguments: list[str]) -> Self:
        rest, formats, assignments = [], [], []
        words = iter(arguments)
        for word in words:
            flag, equals, attached = word.partition("=")
            if flag in ("-P", "--execute-param"):
                assignments.append(attached if equals else next(words, ""))
            elif flag in ("--to", "-t"):
                formats += (attached if equals else next(words, "")).split(",")
            else:
                rest.append(word)
        formats = [QUARTO_FORMATS.get(each, each) for each in formats]
        return cls(rest, formats, parse_assignments(assignments))

    @property
    def target(self) -> Path:
        first = [word for word in self.rest[1:2] if not word.startswith("-")]
        named = [word for word in self.rest if word.endswith(SOURCES) and Path(word).is_file()]
        return (working_dir() / [*first, *named, "."][0]).resolve()

    @property
    def cache(self) -> bool | str | None:
        """What its flags put in place of a document's `cache` option."""
        return next((CACHE_FLAGS[word] for word in self.rest if word in CACHE_FLAGS), None)

    @property
    def root(self) -> Path | None:
        return project_root(self.target)

    def sources(self) -> list[Path]:
        """The named file, or those that the project renders within the named folder."""
        if not self.target.is_dir():
            return [self.target]
        root = self.root or self.target
        return listed_files(self.target, root, _project(root).get("render"))

    def documents(self) -> list[Document]:
        return [Document.open(path) for path in self.sources() if path.suffix in SOURCES]

    def checked_values(self, documents: list[Document]) -> dict[str, Any]:
        """In a render of several documents, a parameter needs only one that declares it."""
        if not documents:
            return self.values
        declared = {k: v for document in documents for k, v in document.parameters.items()}
        name = documents[0].name if len(documents) == 1 else "This project"
        return check_values(self.values, declared, name)

    def formats_of(self, document: Document) -> list[str]:
        """Quarto's names for the formats that the call makes of this document."""
        own = document.front_matter.get("format") or project_options(document.root).get("format")
        return self.formats or ([own] if isinstance(own, str) else [*(own or ["html"])])

    def is_collected(self, document: Document) -> bool:
        """Whether its project's script will put the document's files beside its pages."""
        patterns = _project(self.root).get("render")
        return collects_files(self.root) and is_listed(document.path, document.root, patterns)

    def output_folder(self, document: Document) -> Path:
        folder = document.root / _project(self.root).get("output-dir", ".")
        return folder / document.path.parent.relative_to(document.root)

    def is_plain(self, documents: list[Document]) -> bool:
        """Whether the call and its project ask for nothing beyond what `casebrief render` does."""
        project = _project(self.root)
        words = [word for word in self.rest[1:] if word not in ("--execute", *CACHE_FLAGS)]
        return (
            self.rest[0] == "render"
            and len(words) <= 1
            and not any(word.startswith("-") for word in words)
            and 0 < len(documents) == len(self.sources())
            and project.keys() <= PLAIN_PROJECT_KEYS
            and project.get("type", "default") == "default"
            and ("post-render" not in project or collects_files(self.root))
            and all(map(self._is_plain_document, documents))
        )

    def _is_plain_document(self, document: Document) -> bool:
        formats, folder = {*self.formats_of(document)}, document.path.parent
        between = [at for at in (folder, *folder.parents) if at.is_relative_to(document.root)]
        return (
            formats <= SUFFIXES.keys()
            # Outside our projects, only a PDF needs our theme.
            and (collects_files(self.root) or formats != {"html"})
            and not uses_profiles(document)
            and not any(any(at.glob("_metadata.y*ml")) for at in between)
            and not _wants_other_files([document.front_matter, project_options(document.root)])
        )


def collects_files(root: Path | None) -> bool:
    """Whether it is a project of ours, whose only script puts a report's files beside its pages."""
    return str(_project(root).get("post-render")).endswith("theme/collect.py")


def _project(root: Path | None) -> dict[str, Any]:
    return (project_options(root) if root else {}).get("project") or {}


def _wants_other_files(options: Any) -> bool:
    if isinstance(options, dict):
        if (
            any(options.get(name) for name in OTHER_FILES)
            or options.get("embed-resources") is False
        ):
            return True
        options = list(options.values())
    return isinstance(options, list) and any(map(_wants_other_files, options))
