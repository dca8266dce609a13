"""Parse some columns of a CSV text with Arrow, a block at a time and on several cores.

Arrays leave Arrow through DLPack, because `to_numpy` would import pandas.
"""

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from analysis.tables.dates import LONG_NUMBER, split_stamps

# A cell that isn't a date followed by hours and minutes stays whole on both sides.
Side = Literal["whole", "date", "time"]

THREADS = min(os.cpu_count() or 1, 4)
STEP = 2**20  # Bytes parsed at once: few enough for the processor's cache.
OPENING_WORDS = 50  # Enough to tell how a column is written.
USUAL_STAMP = r"^([^:]*\d)(?:T|,? +)(\d\d?:\d\d.*)$"
CODED_TEXT = pa.dictionary(pa.int32(), pa.string())


class Block(NamedTuple):
    """`words` has each column's distinct texts, and `places` its cells' places among them."""

    text: bytes
    words: list[list[str]]
    places: np.ndarray


class Irregular(Exception):
    """The text needs a more forgiving reader, or one that can name the line at fault."""


def parse_blocks(
    texts: Iterable[bytes], width: int, delimiter: str, wanted: Sequence[tuple[int, Side]]
) -> Iterator[Block]:
    """Each text holds whole records of `width` cells, and no header."""
    syntax = arrow_csv.ParseOptions(
        delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False
    )
    kinds = {str(at): CODED_TEXT for at, _ in wanted}
    types = arrow_csv.ConvertOptions(include_columns=list(kinds), column_types=kinds)
    numbered = list(map(str, range(width)))

    def parse(text: bytes, step: int = STEP) -> Block:
        reading = arrow_csv.ReadOptions(use_threads=False, block_size=step, column_names=numbered)
        try:
            table = arrow_csv.read_csv(pa.py_buffer(text), reading, syntax, types)
        except pa.ArrowInvalid:
            if step < len(text):  # Perhaps a record was longer than a step.
                return parse(text, len(text))
            raise Irregular from None
        coded = [side_of(table[str(at)].combine_chunks(), side) for at, side in wanted]
        return Block(text, [words for words, _ in coded], np.array([at for _, at in coded]))

    # `Executor.map` would read the whole file ahead.
    with ThreadPoolExecutor(THREADS) as pool:
        waiting: deque[Future[Block]] = deque()
        for text in texts:
            waiting.append(pool.submit(parse, text))
            if len(waiting) > THREADS:
                yield waiting.popleft().result()
        yield from map(Future.result, waiting)


def side_of(cells: Any, side: Side) -> tuple[list[str], np.ndarray]:
    """The distinct texts on one side of an Arrow dictionary array, and each cell's place."""
    places: np.ndarray = np.from_dlpack(cells.indices)
    opening = cells.dictionary[:OPENING_WORDS].to_pylist() if side != "whole" else []
    if any(map(LONG_NUMBER.fullmatch, opening)):
        words = cells.dictionary.to_pylist()
        halves = [time if side == "time" else day for day, time in split_stamps(words)]
        place_of = {half: at for at, half in enumerate(dict.fromkeys(halves))}
        return list(place_of), np.array([place_of[half] for half in halves], np.int32).take(places)
    if not any(re.match(USUAL_STAMP, word) for word in opening):
        return cells.dictionary.to_pylist(), places
    from pyarrow.compute import replace_substring_regex

    group = r"\1" if side == "date" else r"\2"
    coded = replace_substring_regex(cells.dictionary, USUAL_STAMP, group).dictionary_encode()
    return coded.dictionary.to_pylist(), np.from_dlpack(coded.indices).take(places)
