"""What a linear model is made of: terms computed from columns, and a response."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from analysis.counties.data.areas import AreaTable
from analysis.counties.data.strays import StrayRule
from analysis.models.arrays import Array

FUNCTIONS: dict[str, Callable[..., Any]] = {
    "log": np.log,
    "log10": np.log10,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
    "square": np.square,
    "abs": np.abs,
}
OPERATORS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "×": np.multiply,
    "/": np.divide,
    "^": np.power,
    "=": np.equal,
}


@dataclass(frozen=True)
class Term:
    """A column, or else a function or an operator and its operands, which may be numbers."""

    symbol: str
    operands: tuple["Term | float", ...] = ()

    def __str__(self) -> str:
        if not self.operands:
            return self.symbol
        if self.symbol in FUNCTIONS:
            return f"{self.symbol}({self.operands[0]})"
        return f" {self.symbol} ".join(map(_operand_text, self.operands))

    @property
    def columns(self) -> list[str]:
        if not self.operands:
            return [self.symbol]
        return columns_of(part for part in self.operands if isinstance(part, Term))

    def compute(self, values: Mapping[str, Array]) -> Array:
        if not self.operands:
            return values[self.symbol]
        parts = [part.compute(values) if isinstance(part, Term) else part for part in self.operands]
        return (FUNCTIONS.get(self.symbol) or OPERATORS[self.symbol])(*parts) * 1.0


def _operand_text(part: Term | float) -> str:
    if not isinstance(part, Term):
        return f"{part:g}"
    return f"({part})" if len(part.operands) > 1 else str(part)


def columns_of(terms: Iterable[Term]) -> list[str]:
    return list(dict.fromkeys(name for term in terms for name in term.columns))


def design(terms: Sequence[Term], names: Sequence[str], table: Array) -> Array:
    """A row for each term, from a table whose columns have these names."""
    values = dict(zip(names, table.T, strict=True))
    with np.errstate(all="ignore"):
        return np.array([term.compute(values) for term in terms])


def prepared(areas: AreaTable, names: list[str]) -> Array:
    """These columns as a model of all the rows sees them: strays pulled in and gaps filled."""
    table = areas.values[names].to_numpy()
    return StrayRule.learn(table, areas.clean).apply(table)


def log_shift(values: Array) -> float | None:
    """What to add so that every value has a log: little, and only for zeros. None if negative."""
    least = np.nanmin(values)
    if least != 0:
        return 0.0 if least > 0 else None
    return float(f"{np.quantile(values[values > 0], 0.1) / 2:.2g}")


def logged_terms(areas: AreaTable) -> tuple[Term, ...]:
    """The log of each predictor, but for flags and those with negative values."""
    terms = []
    for name, column in areas.values[areas.predictors].items():
        shift = log_shift(column.to_numpy()) if column.nunique() > 2 else None
        inside = Term("+", (Term(name), shift)) if shift else Term(name)
        terms.append(inside if shift is None else Term("log", (inside,)))
    return tuple(terms)


@dataclass(frozen=True)
class Response:
    """The target as it is, or the log of the target plus `shift`."""

    target: str
    logged: bool = False
    shift: float = 0.0

    @classmethod
    def log_if_possible(cls, areas: AreaTable) -> Self:
        shift = log_shift(areas.y)
        return cls(areas.target, shift is not None, shift or 0.0)

    def __str__(self) -> str:
        inside = f"{self.target} + {self.shift:g}" if self.shift else self.target
        return f"log({inside})" if self.logged else inside

    def of(self, y: Array) -> Array:
        return np.log(y + self.shift) if self.logged else y

    def predict(self, scores: Array, residuals: Array) -> Array:
        """Scores on the target's own scale. Training residuals give Duan's smearing factor."""
        if not self.logged:
            return scores
        # The bound keeps a wild extrapolation's squared error finite.
        smeared = np.exp(np.minimum(scores, 100)) * np.exp(residuals).mean(axis=-1, keepdims=True)
        return np.maximum(smeared - self.shift, 0)
