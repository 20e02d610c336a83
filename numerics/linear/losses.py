"""Derived losses of the signal, in the form that the solvers call."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from sympy import Expr, Rational

from derivations import catalog
from derivations.deriving.derivation import Derivation
from derivations.deriving.signal import s, signal_loss, y
from derivations.errors import InputError
from numerics.compile import compile_kernel
from numerics.inputs import Floats


@lru_cache(maxsize=64)
def _kernel(*formulas: Expr) -> Any:
    return compile_kernel([s, y], formulas)


@dataclass(frozen=True)
class Loss:
    """Holds formulas, not code, so that it can be pickled; each is compiled on first use."""

    formula: Expr
    slope_formula: Expr
    curvature_formula: Expr

    @classmethod
    def derived(cls, derivation: Derivation) -> "Loss":
        return cls(*(derivation.results[name] for name in ("loss", "slope", "curvature")))

    def scaled(self, factor: float) -> "Loss":
        return _scaled(self, float(factor))

    def value(self, signal: Floats, target: Floats) -> Floats:
        return _evaluate(signal, target, self.formula)[0]

    def slope(self, signal: Floats, target: Floats) -> Floats:
        return _evaluate(signal, target, self.slope_formula)[0]

    def value_and_slope(self, signal: Floats, target: Floats) -> list[Floats]:
        return _evaluate(signal, target, self.formula, self.slope_formula)

    def derivatives(self, signal: Floats, target: Floats) -> list[Floats]:
        """The slope and the curvature."""
        return _evaluate(signal, target, self.slope_formula, self.curvature_formula)

    def expansion(self, signal: Floats, target: Floats) -> list[Floats]:
        """The slope, the curvature and the value."""
        return _evaluate(signal, target, self.slope_formula, self.curvature_formula, self.formula)


@lru_cache(maxsize=8)
def _scaled(loss: Loss, factor: float) -> Loss:
    return Loss(*(Rational(factor) * formula for formula in vars(loss).values()))


def _evaluate(signal: Floats, target: Floats, *formulas: Expr) -> list[Floats]:
    results = _kernel(*formulas)(signal, target)
    return [r if isinstance(r, np.ndarray) and r.ndim else np.full_like(signal, r) for r in results]


def catalog_loss(name: str) -> Loss:
    return Loss.derived(catalog.load(name))


@lru_cache(maxsize=64)
def _derived_loss(loss: str | Expr) -> Loss:
    return Loss.derived(signal_loss(loss))


def user_loss(loss: str | Expr | Derivation) -> Loss:
    if isinstance(loss, Derivation):
        if not {"loss", "slope", "curvature"} <= loss.results.keys():
            raise InputError("this derivation does not give a loss with its slope and curvature")
        return Loss.derived(loss)
    if not isinstance(loss, str | Expr):
        raise InputError("the loss must be LaTeX or a SymPy expression in the signal s and label y")
    return _derived_loss(loss)
