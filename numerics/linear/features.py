"""Feature transforms: formulas in the inputs, evaluated a block of rows at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, combinations_with_replacement
from math import comb
from typing import Any

import numpy as np
import sympy as sp

from derivations.algebra.notation import leaves, substitute
from derivations.errors import InputError
from numerics.compile import compile_kernel
from numerics.inputs import Floats, as_floats, as_matrix
from numerics.linear.errors import listing
from numerics.linear.rows import Rows

MOST_FEATURES = 5000

_kernel = lru_cache(maxsize=32)(compile_kernel)


def input_symbols(names: Sequence[str]) -> tuple[sp.Symbol, ...]:
    return tuple(sp.Symbol(name) for name in names)


@dataclass(frozen=True)
class Transform:
    """Maps rows of inputs to rows of features."""

    inputs: tuple[sp.Symbol, ...]
    formulas: tuple[sp.Expr, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(str(formula).replace("**", "^") for formula in self.formulas)

    def __call__(self, X: Any) -> Floats:
        columns = np.ascontiguousarray(as_floats(as_matrix(X), "X").T)
        if len(columns) != len(self.inputs):
            raise InputError(f"X has {len(columns)} columns, not {len(self.inputs)}")
        features = np.empty((len(self.formulas), columns.shape[1]))
        for place, feature in enumerate(_kernel(self.inputs, self.formulas)(*columns)):
            features[place] = feature
        return features.T


def polynomial(rows: Rows, degree: int) -> Transform:
    """Every monomial of degree 1 to `degree`, but those that 0/1 columns make redundant."""
    width = len(rows.names)
    if comb(width + degree, degree) - 1 > MOST_FEATURES:
        raise InputError(f"degree {degree} in {width} inputs gives over {MOST_FEATURES} features")

    def indicators(X: Floats, y: Floats, weights: Any) -> tuple[Any, Any]:
        ones = (X == 1).astype(float)
        return np.count_nonzero(ones != X, axis=0), ones.T @ ones

    others, together = rows.reduce(indicators)

    def redundant(i: int, j: int) -> bool:
        """Whether x_i x_j is x_i again, or is always 0, as for two levels of one category."""
        return bool(others[i] == others[j] == 0 and (i == j or together[i, j] == 0))

    inputs = input_symbols(rows.names)
    monomials = (
        sp.Mul(*(inputs[i] for i in factors))
        for order in range(1, degree + 1)
        for factors in combinations_with_replacement(range(width), order)
        if not any(redundant(*pair) for pair in combinations(sorted(set(factors)), 2))
        and not any(redundant(i, i) and factors.count(i) > 1 for i in set(factors))
    )
    return Transform(inputs, tuple(monomials))


def written(formulas: Sequence[str | sp.Expr], names: Sequence[str], intercept: bool) -> Transform:
    """A transform from LaTeX or SymPy, in which x_1, x_2, ... or their names stand for columns."""
    if isinstance(formulas, str) or not isinstance(formulas, Sequence):
        raise InputError('a transform is a list of formulas, such as ["x_1^2", "x_2^2"]')
    inputs = input_symbols(names)
    known = {f"x{number}": symbol for number, symbol in enumerate(inputs, 1)}
    known |= {"x": inputs[0]} if len(inputs) == 1 else {}
    known |= {_bare(symbol.name): symbol for symbol in inputs}

    def column(leaf: sp.Expr) -> sp.Symbol:
        if _bare(str(leaf)) not in known:
            raise InputError(
                f"the transform uses {leaf}, which is not an input; they are {listing(names)}, "
                f"or x_1 to x_{len(names)}"
            )
        return known[_bare(str(leaf))]

    features = [
        substitute(formula, {leaf: column(leaf) for leaf in leaves(formula)})
        for formula in map(_read, formulas)
    ]
    # The textbook's leading 1 is the intercept.
    return Transform(inputs, tuple(f for f in features if f.free_symbols or not intercept))


def _bare(name: str) -> str:
    """The name without markup, so that x_1, x_{1}, x[1] and x1 are one."""
    for mark in ("\\mathrm", "\\text", *"\\_{}[]"):
        name = name.replace(mark, "")
    return name


def _read(formula: Any) -> sp.Expr:
    if isinstance(formula, str):
        from derivations.deriving.problems import read_problem

        return read_problem(formula).expression
    if not isinstance(formula, sp.Expr | int | float):
        raise InputError(f"a feature must be LaTeX or a SymPy expression, not {formula!r}")
    return sp.sympify(formula, strict=True)
