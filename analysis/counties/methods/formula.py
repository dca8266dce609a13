"""Read a model formula into terms. It is parsed and checked, and never run as Python."""

import ast
import re
from itertools import product
from typing import NoReturn

import numpy as np

from analysis.counties.data.areas import AreaTable, a_few
from analysis.counties.methods.terms import FUNCTIONS, Response, Term, columns_of, design, prepared
from analysis.runtime.errors import InputError
from analysis.tables.columns import named_column

MAX_LENGTH, MAX_TERMS, MAX_LEVELS = 4000, 500, 60
TOKEN = re.compile(
    r"`(?P<quoted>[^`]+)`|(?:np\.)?(?P<function>[^\W\d]\w*)\s*(?=\()|(?P<name>[^\W\d][\w.]*)"
    r"|(?P<sign>\d+\.?\d*(?:e-?\d+)?|\.\d+|\*\*|[-+*/:^().])|(?P<other>\S)"
)
# Python's ** binds tighter than *, as a formula's colon does.
AS_PYTHON = {":": "**", "^": "**", ".": "everything"}
ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "×", ast.Div: "/", ast.Pow: "^"}
RULES = (
    "A formula is written like y ~ a + log(b) + a:c + I(a/b). It may use + - * : and ., the "
    f"functions {', '.join(FUNCTIONS)}, C and I, and backticks around a name with spaces or signs."
)


def parse_formula(formula: str, areas: AreaTable) -> tuple[Response, tuple[Term, ...]]:
    """With nothing left of a ~, the response is the target."""
    left, _, right = formula.rpartition("~")
    reader = _Reader(areas)
    if len(formula) > MAX_LENGTH:
        _refuse(f"is longer than {MAX_LENGTH:,} characters")
    try:
        terms = tuple(dict.fromkeys(reader.terms(reader.parse(right))))
        response = reader.response(left) if left.strip() else Response(areas.target)
    except (SyntaxError, RecursionError, MemoryError, OverflowError):
        _refuse("can't be read")
    names = columns_of(terms)
    if not terms:
        _refuse("has no predictor")
    if areas.target in names:
        raise InputError(f"The formula has the target, {areas.target}, among its predictors.")
    for name in set(names) & areas.barred.keys():
        _bar(name, areas)
    table = design(terms, names, prepared(areas, names))
    for term, column in zip(terms, table, strict=True):
        _check_computable(str(term), column, areas)
    if not np.ptp(table, axis=1).any():
        _refuse("has no term that varies")
    return response, terms


def _refuse(fault: str) -> NoReturn:
    raise InputError(f"The formula {fault}. {RULES}")


def _bar(name: str, areas: AreaTable) -> NoReturn:
    raise InputError(
        f"The formula can't use {name}: it is {areas.barred[name].lower()}. Remove it."
    )


def _check_computable(name: str, values: np.ndarray, areas: AreaTable) -> None:
    if (broken := ~(np.abs(values) < 1e100)).any():
        raise InputError(
            f"The formula's {name} has no value for {areas.id_name} "
            f"{a_few(areas.area[broken].unique())} of {areas.file}, as with the log of zero or a "
            "division by it. Use log1p or sqrt, or leave the areas out with -P exclude."
        )


class _Reader:
    def __init__(self, areas: AreaTable) -> None:
        self.areas = areas
        self.known = list(dict.fromkeys([*areas.values, *areas.levels, *areas.barred]))
        self.names: dict[str, str] = {}

    def parse(self, text: str) -> ast.expr:
        """Only placeholders, listed functions, numbers and signs reach Python's parser."""
        return ast.parse(" ".join(map(self._word, TOKEN.finditer(text))), mode="eval").body

    def _word(self, token: re.Match[str]) -> str:
        if name := token["quoted"] or token["name"]:
            column = name if name in self.known else named_column(self.areas.file, self.known, name)
            if column not in self.areas.values and column not in self.areas.levels:
                _bar(column, self.areas)
            self.names[placeholder := f"column{len(self.names)}"] = column
            return placeholder
        if token["other"] or token["function"] not in (None, "C", "I", *FUNCTIONS):
            _refuse(f"may not hold {token[0].strip()}")
        return token["function"] or AS_PYTHON.get(token[0], token[0])

    def response(self, text: str) -> Response:
        term, areas = self.value(self.parse(text)), self.areas
        if isinstance(term, Term):
            values = design([term], term.columns, areas.values[term.columns].to_numpy())[0]
            _check_computable(str(term), values, areas)
            for response in (
                Response(areas.target),
                *(Response(areas.target, True, s) for s in (0, 1)),
            ):
                possible = not response.logged or areas.y.min() + response.shift > 0
                if possible and np.allclose(
                    values, response.of(areas.y), rtol=1e-5, atol=1e-5 * values.std()
                ):
                    return response
        raise InputError(
            f"The formula's left side must be {areas.target}, its log or its log1p, so that errors "
            "can be compared. To model another column, add -P target:NAME."
        )

    def terms(self, node: ast.expr) -> list[Term]:
        match node:
            case ast.Name("everything"):
                return list(map(Term, self.areas.predictors))
            case ast.Name(name) | ast.Call(ast.Name("C"), [ast.Name(name)]) if (
                self.names.get(name) in self.areas.levels
            ):
                return list(map(Term, self.areas.levels[self.names[name]]))
            case ast.Call(ast.Name("C"), [ast.Name(name)]) if name in self.names:
                column = self.names[name]
                levels = np.unique(self.areas.values[column].dropna()).tolist()
                if len(levels) > MAX_LEVELS:
                    _refuse(f"takes {column} as categories, and it has more than {MAX_LEVELS}")
                return [Term("=", (Term(column), level)) for level in levels[1:]]
            case ast.Constant(1):
                return []
            case ast.Constant() | ast.UnaryOp() | ast.BinOp(_, ast.Sub(), ast.Constant()):
                _refuse("can't drop the intercept, or add a number")
            case ast.BinOp(left, ast.Add(), right):
                return self.terms(left) + self.terms(right)
            case ast.BinOp(left, ast.Sub(), right):
                dropped = self.terms(right)
                return [term for term in self.terms(left) if term not in dropped]
            case ast.BinOp(_, ast.Div()) | ast.BinOp(_, _, ast.Constant()):
                _refuse("needs I() around arithmetic, such as I(a^2) or I(a/b)")
            case ast.BinOp(left, ast.Mult() | ast.Pow() as sign, right):
                first, second = self.terms(left), self.terms(right)
                if (len(first) + 1) * (len(second) + 1) > MAX_TERMS:
                    _refuse(f"has more than {MAX_TERMS} terms")
                crossed = [a if a == b else Term("×", (a, b)) for a, b in product(first, second)]
                return first + second + crossed if isinstance(sign, ast.Mult) else crossed
        term = self.value(node)
        return [term] if isinstance(term, Term) and term.columns else _refuse("has a constant term")

    def value(self, node: ast.expr) -> Term | float:
        match node:
            case ast.Name(name) if self.names.get(name) in self.areas.values:
                return Term(self.names[name])
            case ast.Constant(int() | float() as constant):
                return float(constant)
            case ast.UnaryOp(ast.USub(), operand):
                return Term("×", (-1.0, self.value(operand)))
            case ast.Call(ast.Name("I"), [inside], []):
                return self.value(inside)
            case ast.Call(ast.Name(function), [inside], []) if function in FUNCTIONS:
                return Term(function, (self.value(inside),))
            case ast.BinOp(left, sign, right) if type(sign) in ARITHMETIC:
                return Term(ARITHMETIC[type(sign)], (self.value(left), self.value(right)))
        _refuse("has a part that is no number, numeric column or function of one")
