"""Textbook notation that SymPy lacks, or that it rewrites too eagerly."""

from __future__ import annotations

from typing import Any

import sympy
from sympy import Basic, Expr, Function, S, Tuple, exp
from sympy.concrete.expr_with_limits import ExprWithLimits
from sympy.logic.boolalg import Boolean

from derivations.algebra.notation.arrays import ArrayExpr, Notation, Shape, shape


class Indexing(ExprWithLimits):
    """An operator over one index. Further limits nest, the first innermost, as in SymPy."""

    def __new__(cls, body: Any, *limits: Any) -> Any:
        body = sympy.sympify(body, strict=True)
        for limit in limits:
            if body is S.Zero and issubclass(cls, sympy.Sum):
                break
            node = Expr.__new__(cls, body, Tuple(*limit))
            node.is_commutative = body.is_commutative
            body = node
        return body

    def _eval_derivative(self, variable: Any) -> Any:
        from derivations.algebra.notation.calculus import gradient_of

        return gradient_of(self, variable)

    def _eval_subs(self, old: Any, new: Any) -> Any:
        from derivations.algebra.notation.trees import substitute

        return substitute(self, {old: new})


class Sum(Indexing, sympy.Sum):
    """A sum that stays as written, and whose index is never captured."""


class Product(Indexing, sympy.Product):
    """A product that stays as written, and whose index is never captured."""


class Extreme(Notation, Indexing):
    def _eval_is_extended_real(self) -> bool:
        return True

    def _eval_is_extended_positive(self) -> bool | None:
        return self.function.is_positive or None


class Largest(Extreme):
    """Largest(x[i], (i, 1, N))."""


class Smallest(Extreme):
    """Smallest(x[i], (i, 1, N))."""


class ForEach(Notation, Indexing):
    """ForEach(g[j], (j, 1, d)) is the array of g_1 to g_d, for a solver to return."""


class Argmax(Notation, Expr):
    """Argmax(objective, variable)."""

    is_number = False

    @property
    def shape(self) -> Shape:
        return shape(self.args[1])

    def _eval_is_commutative(self) -> bool:
        return self.args[1].is_commutative


class Argmin(Argmax):
    """Argmin(objective, variable)."""


class Gradient(ArrayExpr):
    """Gradient(scalar, array), not yet worked out, and laid out like the array."""

    @property
    def shape(self) -> Shape:
        return shape(self.args[1])


class Hessian(ArrayExpr):
    """Hessian(scalar, vector), not yet worked out."""

    @property
    def shape(self) -> Shape:
        return shape(self.args[1])[0], shape(self.args[1])[0]


def derivative(expr: Any, variable: Any, order: int = 1) -> Any:
    """The first or second derivative, not yet worked out, in a scalar or an array."""
    if variable.is_commutative:
        return sympy.Derivative(expr, (variable, order))
    return (Gradient if order == 1 else Hessian)(expr, variable)


class Sigmoid(Function):
    """The logistic function, kept by name."""

    is_real = is_positive = True

    def fdiff(self, argindex: int = 1) -> Expr:
        return self * (1 - self)

    def _eval_rewrite_as_exp(self, signal: Expr, **hints: Any) -> Expr:
        return 1 / (1 + exp(-signal))


class Indicator(Notation, Expr):
    """1 where a condition holds, and 0 elsewhere."""

    is_commutative = is_integer = is_nonnegative = True
    is_number = False

    def __new__(cls, condition: Any) -> Any:
        if condition in (S.true, S.false):
            return S.One if condition else S.Zero
        return Expr.__new__(cls, condition)

    def _eval_derivative(self, variable: Any) -> Expr:
        return S.Zero

    def _eval_rewrite_as_Piecewise(self, condition: Any, **hints: Any) -> Expr:
        return sympy.Piecewise((1, condition), (0, True))


class Member(Notation, Boolean):
    """Member(x, set): a SymPy set, or Space(rows, columns)."""

    is_Boolean = True


class Implies(Notation, Boolean):
    """One condition leads to another. SymPy's own would decide or reorder them."""

    is_Boolean = True


class Equivalent(Implies):
    """Each of two conditions leads to the other."""


class Space(Basic):
    """The real vectors or matrices of a shape."""


class Span(Basic):
    """The integers from a first to a last."""

    def __new__(cls, first: Any, last: Any) -> Any:
        return Basic.__new__(cls, *Tuple(first, last))


class Written(Notation, Boolean):
    """A fact that is shown as given, in LaTeX: Written(Str(...))."""

    is_Boolean = True
