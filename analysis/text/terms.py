"""Count each text's terms: its words and the dictionary's phrases, less what is negated."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from analysis.text.negation import find_negated
from analysis.text.roles import role_of
from analysis.text.words import MARKS, close_lines, fold, has_meaning, stem, tokenise

TOKENS_A_BATCH = 500_000
LOWER, CAPITAL, OTHER = range(3)


@dataclass(frozen=True, eq=False)
class Terms:
    """`counts` has a row for each text and a column for each of `names`.

    `lower` and `capital` count how often a term was written each way, inside a sentence of a text
    that uses both.
    """

    names: list[str]
    stems: list[str]
    meaningful: np.ndarray
    counts: csr_array
    lower: np.ndarray
    capital: np.ndarray

    def of(self, row: int) -> np.ndarray:
        return self.counts.indices[self.counts.indptr[row] : self.counts.indptr[row + 1]]

    def spread(self, texts: np.ndarray | None = None) -> np.ndarray:
        """The number of texts that hold each term, among all or among some."""
        spread = np.zeros(len(self.names), np.int64)
        # `bincount` would first copy the indices into wider integers.
        np.add.at(spread, (self.counts if texts is None else self.counts[texts]).indices, 1)
        return spread


def regrouping(names: Sequence[str], among: Sequence[str] | pd.Index) -> csr_array:
    """The matrix that moves columns with these names to their places among others, if any."""
    places = pd.Index(among).get_indexer(names).astype(np.int32)
    known = np.flatnonzero(places >= 0).astype(np.int32)
    ones = np.ones(len(known), np.float32)
    return csr_array((ones, (known, places[known])), (len(names), len(among)))


class _Pieces(dict[str, bytes]):
    """What stands between spaces, as its tokens' numbers. Each is tokenised only once."""

    def __init__(self) -> None:
        self.tokens: dict[str, int] = defaultdict(count().__next__)

    def __missing__(self, piece: str) -> bytes:
        self[piece] = array("i", [self.tokens[token] for token in tokenise(piece)]).tobytes()
        return self[piece]


class Scanner:
    """Numbers tokens as it meets them, so that each distinct one is folded and stemmed once."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._pieces = _Pieces()
        self.terms: dict[str, int] = defaultdict(count().__next__)
        self._stems: dict[str, int] = defaultdict(count().__next__)
        self._facts = np.empty((4, 0), np.int32)
        self.phrases = {
            self.terms[phrase]: [self._stems[part] for part in stem(phrase).split(" ")]
            for phrase in phrases
        }

    def number(self, text: str) -> np.ndarray:
        """The text's tokens as numbers, closed by a full stop."""
        pieces = map(self._pieces.__getitem__, f"{close_lines(text)} .".split())
        return np.frombuffer(b"".join(pieces), np.int32)

    def facts(self, tokens: np.ndarray) -> np.ndarray:
        """Four rows: each token's term, stem, role in negation and case."""
        new = list(map(self._describe, islice(self._pieces.tokens, self._facts.shape[1], None)))
        self._facts = np.hstack([self._facts, np.array(new, np.int32).reshape(-1, 4).T])
        return self._facts.take(tokens, axis=1)

    def _describe(self, token: str) -> tuple[int, int, int, int]:
        word = fold(token)
        case = LOWER if token.islower() else CAPITAL if token[0].isupper() else OTHER
        term = -1 if token in MARKS else self.terms[word]
        return term, self._stems[stem(word)], role_of(word), case

    def affirmed(self, facts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The token at which each term starts, and the term, unless it is negated."""
        terms, stems, roles, _ = facts
        standing = ~find_negated(roles) & (terms >= 0)
        starts = [np.flatnonzero(standing)]
        found = [terms[starts[0]]]
        opens = np.zeros(len(self._stems), bool)
        opens[[parts[0] for parts in self.phrases.values()]] = True
        candidates = np.flatnonzero(opens[stems] & standing)
        for phrase, parts in self.phrases.items():
            at = candidates
            for step, part in enumerate(parts):
                at = at[stems[at + step] == part]
            starts.append(at)
            found.append(np.full(len(at), phrase, np.int32))
        return np.concatenate(starts), np.concatenate(found)


def count_terms(texts: Iterable[str], phrases: Sequence[str]) -> Terms:
    scanner, cases = Scanner(phrases), np.zeros(0, np.int64)
    # These grow in place, where stacking the batches would hold the matrix twice.
    counts, columns, bounds = array("B"), array("i"), array("i", [0])
    for numbered, mixed in _batches(texts, scanner):
        facts = scanner.facts(np.concatenate(numbered))
        rows = np.repeat(np.arange(len(numbered), dtype=np.int32), list(map(len, numbered)))
        starts, terms = scanner.affirmed(facts)
        shape = len(numbered), len(scanner.terms)
        block = csr_array((np.ones(len(terms), np.int32), (rows[starts], terms)), shape)
        bounds.extend((len(columns) + block.indptr[1:]).tolist())
        counts.frombytes(block.data.clip(max=255).astype(np.uint8).tobytes())
        columns.frombytes(block.indices.astype(np.int32).tobytes())

        term, case = facts[0], facts[3]
        telling = np.array(mixed)[rows] & (case != OTHER) & (np.roll(term, 1) >= 0)
        seen = np.bincount((2 * term + case)[telling], minlength=2 * shape[1])
        cases = seen + np.pad(cases, (0, len(seen) - len(cases)))
    names = list(scanner.terms)
    parts = tuple(map(np.asarray, (counts, columns, bounds)))
    matrix = csr_array(parts, (len(bounds) - 1, len(names)))
    meaningful = np.array(list(map(has_meaning, names)), bool)
    return Terms(names, list(map(stem, names)), meaningful, matrix, cases[::2], cases[1::2])


def _batches(
    texts: Iterable[str], scanner: Scanner
) -> Iterator[tuple[list[np.ndarray], list[bool]]]:
    """Numbered texts, and whether each mixes capitals with lower case."""
    numbered, mixed, size = [], [], 0
    for cell in texts:
        text = cell if isinstance(cell, str) else ""
        numbered.append(scanner.number(text))
        mixed.append(not (text.isupper() or text.islower()))
        size += len(numbered[-1])
        if size >= TOKENS_A_BATCH:
            yield numbered, mixed
            numbered, mixed, size = [], [], 0
    if numbered:
        yield numbered, mixed
