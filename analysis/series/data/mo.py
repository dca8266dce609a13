"""The MO columns: each cell as a set of codes, and how rare each code is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.runtime.errors import InputError, UsageError
from analysis.tables.columns import column_key

MAX_MO, MAX_CODES_IN_CELL = 30, 100
HOMEWORK_MO = ("LOC", "POA", "MOA")
USUAL_NAME = re.compile(r"mo\d+|loc|poa|moa|mocodes")
CODE = r"[a-z]{0,3}\d+[a-z]?"
RUN_OF_CODES = re.compile(rf"{CODE}(?:[\s,/]+{CODE})+", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Codes:
    """The MO part of `Packed`, and each code's text."""

    cells: np.ndarray
    listing: np.ndarray
    starts: np.ndarray
    codes: np.ndarray
    rarities: np.ndarray
    labels: np.ndarray


def usual_mo(names: Sequence[str]) -> list[str]:
    """Never all the remaining columns: one of them could name the offender."""

    def place(name: str) -> tuple[int, str]:
        key = column_key(name).upper()
        return HOMEWORK_MO.index(key) if key in HOMEWORK_MO else len(HOMEWORK_MO), key.zfill(9)

    return sorted((name for name in names if USUAL_NAME.fullmatch(column_key(name))), key=place)


def check_mo_count(names: Sequence[str]) -> None:
    if len(names) > MAX_MO:
        raise UsageError(f"There are {len(names)} MO columns. List up to {MAX_MO} with -P mo:A,B.")


def encode_mo(columns: pd.DataFrame) -> Codes:
    cells = np.full(columns.shape, -1, np.int32)
    runs: list[list[int]] = []
    labels: list[str] = []
    rarities: list[float] = []
    for at, (name, column) in enumerate(columns.items()):
        text_of, texts = pd.factorize(column)
        sets = _split_cells(str(name), texts.tolist())
        counts: dict[str, int] = {}
        known = 0
        for own, crimes in zip(sets, np.bincount(text_of[text_of >= 0]).tolist(), strict=True):
            known += crimes if own else 0
            for code in own:
                counts[code] = counts.get(code, 0) + crimes
        number = {code: len(labels) + place for place, code in enumerate(counts)}
        labels += counts
        rarities += [known / crimes for crimes in counts.values()]

        cell_of: dict[tuple[str, ...], int] = {(): -1}
        for own in sets:
            if own not in cell_of:
                cell_of[own] = len(runs)
                runs.append(sorted(number[code] for code in own))
        cells[:, at] = np.array([*(cell_of[own] for own in sets), -1])[text_of]
    starts = np.cumsum([0, *map(len, runs)], dtype=np.int64)
    codes = np.array([code for run in runs for code in run], np.int32)
    listing = np.asarray((np.append(np.diff(starts), 0)[cells] > 1).any(axis=0))
    return Codes(cells, listing, starts, codes, np.array(rarities, float), np.array(labels, object))


def _split_cells(name: str, texts: list[str]) -> list[tuple[str, ...]]:
    """Each distinct cell's codes, sorted. Two "unknown" methods have nothing in common.

    A semicolon or a bar always separates. Spaces, commas and slashes do between codes such as
    0344; commas between words do where the parts are seen to recur in other combinations.
    """
    separator = "[;|,]" if _commas_separate(texts) else "[;|]"
    sets = []
    for text in texts:
        parts = [part.strip() for part in re.split(separator, text)]
        listed = (code for part in parts for code in _codes_in(part))
        codes = {code for code in listed if code.lower() not in ("", "unknown")}
        if len(codes) > MAX_CODES_IN_CELL:
            raise InputError(
                f"A cell of the MO column {name} lists {len(codes):,} codes, and the most is "
                f"{MAX_CODES_IN_CELL}. If it is free text, name it with -P columns.narrative."
            )
        sets.append(tuple(sorted(codes)))
    return _respell(sets)


def _codes_in(part: str) -> list[str]:
    return re.split(r"[\s,/]+", part) if RUN_OF_CODES.fullmatch(part) else [part]


def _respell(sets: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Case is ignored, and a spreadsheet turns a lone 0344 into 344 or 344.0. So each code takes
    the longest of its spellings."""

    def key(code: str) -> str:
        digits = code.removesuffix(".0")
        return digits.lstrip("0") if digits.isdigit() else code.lower()

    codes = sorted({code for own in sets for code in own}, key=lambda code: (len(code), code))
    spelling = {key(code): code.removesuffix(".0") for code in codes}
    respelt = {code: spelling[key(code)] for code in codes}
    return [tuple(sorted({respelt[code] for code in own})) for own in sets]


def _commas_separate(texts: list[str]) -> bool:
    """In a label such as "hands, fist or feet", the parts never stand in another cell."""
    distinct = {text.lower() for text in texts}
    split = [{part.strip() for part in text.split(",")} for text in distinct]
    cells_with = pd.Series([part for parts in split for part in parts]).value_counts().to_dict()
    lists = [parts for parts in split if len(parts) > 1]
    recombined = sum(all(cells_with[part] > 1 for part in parts) for parts in lists)
    return 2 * recombined > len(lists)
