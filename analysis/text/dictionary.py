"""The keyword dictionary: categories, each with its words and phrases."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from analysis.runtime.errors import InputError
from analysis.runtime.paths import SHIPPED, existing_file
from analysis.tables.formats import kind_of, open_text, refuse_if_larger
from analysis.tables.options import ReadOptions
from analysis.tables.reader import Source, read_table
from analysis.text.words import plain_letters, spelling

DEFAULT = SHIPPED / "data" / "keywords.csv"
MAX_CATEGORIES, MAX_KEYWORDS, MAX_BYTES = 50, 2000, 10 * 2**20


@dataclass(frozen=True)
class Keywords:
    """The keywords as typed. Their order, category after category, is that of the vector."""

    categories: dict[str, list[str]]

    @property
    def slots(self) -> list[tuple[str, str]]:
        return [(name, word) for name, words in self.categories.items() for word in words]

    @property
    def spellings(self) -> list[str]:
        return [spelling(word) for _, word in self.slots]

    @property
    def phrases(self) -> list[str]:
        return list(dict.fromkeys(each for each in self.spellings if " " in each))

    @property
    def spans(self) -> list[slice]:
        """Each category's part of the vector."""
        spans, start = [], 0
        for words in self.categories.values():
            spans.append(slice(start, start := start + len(words)))
        return spans

    def json(self) -> bytes:
        return f"{json.dumps(self.categories, indent=2, ensure_ascii=False)}\n".encode()


def read_keywords(
    source: Source | Mapping[str, Sequence[str]] | None = None,
    read: Mapping[str, Any] | None = None,
) -> Keywords:
    """From a table with a category a column, or JSON of {category: [terms]}. Left out: ours."""
    if source is None:
        return read_keywords(DEFAULT)
    if isinstance(source, Mapping):
        return _checked("the dictionary", source.items())
    options = replace(ReadOptions.of(read, "keywords"), ragged=True)
    if isinstance(source, str | Path):
        path = existing_file(source, "keywords file")
        refuse_if_larger(path.name, path.stat().st_size, MAX_BYTES)
        if kind_of(path) == "json":
            return _checked(path.name, _json_entries(path, options))
    sheet = read_table(source, options, name="the dictionary")
    # R pads the shorter columns with NA.
    columns = [(name, cells[cells != "NA"].tolist()) for name, cells in sheet.cells.items()]
    if len(columns) == 1 and "a repeat of the header" in sheet.left_out:
        # In a lone column, that is a keyword with its category's name.
        columns[0][1].append(columns[0][0])
    return _checked(sheet.name, columns)


def _json_entries(path: Path, options: ReadOptions) -> Iterable[tuple[Any, Any]]:
    try:
        with open_text(path, options) as file:
            # Pairs, since a dict would hide a category that is given twice.
            content = json.load(file, object_pairs_hook=tuple, parse_int=str, parse_float=str)
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path.name} is not valid JSON: {error}.") from None
    if not isinstance(content, tuple):
        raise InputError(f'{path.name} should look like {{"weapons": ["gun", "knife"]}}.')
    return content


def _checked(file: str, entries: Iterable[tuple[Any, Any]]) -> Keywords:
    categories: dict[str, list[str]] = {}
    for name, words in entries:
        if not isinstance(words, list) or not all(isinstance(word, str | None) for word in words):
            raise InputError(f'{file}: {name} should hold a list of terms, such as ["gun"].')
        if name in categories:
            raise InputError(f"{file} has the category {name} twice. Merge or rename them.")
        distinct: dict[str, str] = {}
        for word in filter(None, (" ".join(word.split()) for word in words if word)):
            if not spelling(word):
                raise InputError(f"{file}: {word!r} in {name} holds no word. Delete it.")
            distinct.setdefault(plain_letters(word), word)
        if not distinct:
            raise InputError(f"{file}: the category {name} has no terms. Add some, or delete it.")
        categories[name] = list(distinct.values())
    keywords = sum(map(len, categories.values()))
    if not 0 < len(categories) <= MAX_CATEGORIES or keywords > MAX_KEYWORDS:
        raise InputError(
            f"{file} has {len(categories):,} categories and {keywords:,} keywords. A dictionary "
            f"takes 1 to {MAX_CATEGORIES} categories and at most {MAX_KEYWORDS:,} keywords."
        )
    return Keywords(categories)
