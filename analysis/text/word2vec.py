"""Look words up in a word2vec file, in one pass that keeps only the wanted vectors."""

import gzip
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from analysis.runtime.errors import InputError

BLOCK, MAX_WIDTH = 2**22, 10_000
HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d+)\s+([1-9]\d*)\s*")


@dataclass(frozen=True)
class Word2Vec:
    """A file in word2vec's binary or text format, perhaps gzipped."""

    name: str
    path: Path
    digest: str

    @property
    def files(self) -> list[Path]:
        return [self.path]

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """Each word's vector, or zeros. A phrase is looked up with underscores for its spaces.

        A word that the file has only with capitals gets the first such entry.
        """
        keys = [text.replace(" ", "_").encode() for text in texts]
        opener: Any = gzip.open if self.path.suffix.lower() == ".gz" else open
        try:
            with opener(self.path, "rb") as file:
                width, found = _look_up(file, set(keys))
        except (ValueError, EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(
                f"{self.name} is not a whole word2vec file: {error}. "
                "Download or export it again, in word2vec's binary or text format."
            ) from None
        absent = np.zeros(width, np.float32)
        return np.array([found.get(key, absent) for key in keys]).reshape(-1, width)


def _look_up(file: IO[bytes], wanted: set[bytes]) -> tuple[int, dict[bytes, np.ndarray]]:
    header = HEADER.fullmatch(file.readline(100))
    if not header or int(header[2]) > MAX_WIDTH:
        raise ValueError("its first line should give the number of words and of dimensions")
    promised, width, start = int(header[1]), int(header[2]), file.tell()
    is_text = re.fullmatch(rb"\S+(?:[ \t]+[-+.\deE]+){%d}\s*" % width, file.readline(BLOCK))
    file.seek(start)
    found: dict[bytes, np.ndarray] = {}
    seen, unsettled = 0, set(wanted)
    for word, values in _text_entries(file) if is_text else _binary_entries(file, width):
        seen, key = seen + 1, word.lower()
        if key in unsettled and (key == word or key not in found):
            vector = np.array(values.split(), "f4") if is_text else np.frombuffer(values, "<f4")
            if len(vector) != width or not np.isfinite(vector).all():
                raise ValueError(f"entry {seen:,} doesn't hold {width} numbers")
            found[key] = vector
            if key == word:
                unsettled.remove(key)
    if seen != promised:
        raise ValueError(f"it promises {promised:,} words and holds {seen:,}")
    return width, found


def _text_entries(file: IO[bytes]) -> Iterator[tuple[bytes, bytes]]:
    for line in file:
        if len(parts := line.split(None, 1)) == 2:
            yield parts[0], parts[1]


def _binary_entries(file: IO[bytes], width: int) -> Iterator[tuple[bytes, bytes]]:
    rest = b""
    while len(rest) < BLOCK and (more := file.read(BLOCK)):
        block, at = rest + more, 0
        while (space := block.find(b" ", at)) >= 0 and (end := space + 1 + 4 * width) <= len(block):
            yield block[at:space].lstrip(b"\n"), block[space + 1 : end]
            at = end
        rest = block[at:]
