"""What a list of conditions says about one symbol's range, and about an expression's sign."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr, Symbol


class Limit(NamedTuple):
    value: Expr
    strict: bool


class Range(NamedTuple):
    lower: tuple[Limit, ...] = ()
    upper: tuple[Limit, ...] = ()
    others: tuple[Basic, ...] = ()
    """Conditions on the symbol that are not a plain limit."""

    def conditions(self, symbol: Expr) -> tuple[Basic, ...]:
        above = (sp.Rel(symbol, at, ">" if strict else ">=") for at, strict in self.lower)
        below = (sp.Rel(symbol, at, "<" if strict else "<=") for at, strict in self.upper)
        return (*above, *below, *self.others)

    @property
    def ends(self) -> tuple[Expr, ...]:
        return tuple(limit.value for limit in (*self.lower, *self.upper))


def is_inequality(condition: Basic) -> bool:
    return bool(condition.is_Relational) and condition.rel_op in ("<", "<=", ">", ">=")


def conjuncts(conditions: Iterable[Basic]) -> tuple[Basic, ...]:
    """The same conditions, with each `and` and each |u| < c taken apart."""
    found: list[Basic] = []
    for condition in (part for whole in conditions for part in sp.And.make_args(whole)):
        gap = condition.gts - condition.lts if is_inequality(condition) else sp.S.Zero
        if moduli := [m for m in gap.atoms(sp.Abs) if gap.coeff(m).is_negative]:
            inside, sign = moduli[0].args[0], condition.rel_op.replace("<", ">")
            found += [sp.Rel(gap.xreplace({moduli[0]: u}), 0, sign) for u in (inside, -inside)]
        else:
            found.append(condition)
    return tuple(dict.fromkeys(condition for condition in found if condition != sp.true))


@lru_cache(maxsize=1024)
def range_of(symbol: Symbol, conditions: tuple[Basic, ...]) -> Range:
    lower: list[Limit] = []
    upper: list[Limit] = []
    others = []
    for condition in (c for c in conditions if c.has(symbol)):
        gap = condition.gts - condition.lts if is_inequality(condition) else sp.S.Zero
        slope = gap.diff(symbol)
        if slope.is_number and slope != 0:
            limit = Limit(sp.expand_mul(-gap.subs(symbol, 0) / slope), "=" not in condition.rel_op)
            (lower if slope > 0 else upper).append(limit)
        else:
            others.append(condition)
    return Range(_tightest(lower, 1), _tightest(upper, -1), tuple(others))


def _tightest(limits: Sequence[Limit], inward: int) -> tuple[Limit, ...]:
    """The limits that involve symbols, then the tightest of those that are numbers."""
    numbers = [limit for limit in limits if limit.value.is_number]
    numbers.sort(key=lambda limit: (inward * limit.value, limit.strict))
    return (*dict.fromkeys(limit for limit in limits if limit not in numbers), *numbers[-1:])


@lru_cache(maxsize=1024)
def roots(expr: Expr, symbol: Symbol) -> tuple[Expr, ...]:
    """Where a linear or quadratic expression, or its numerator, vanishes."""
    if not _is_modest(expr):
        return ()
    polynomial = sp.numer(sp.together(expr)).as_poly(symbol)
    if polynomial is None or polynomial.degree() not in (1, 2):
        return ()
    return tuple(root for root in sp.roots(polynomial) if not root.has(sp.I))


def _is_modest(expr: Expr) -> bool:
    """Whether it can be multiplied out, as (1 - p)^1000000 cannot."""
    return all(abs(power.exp) <= 6 for power in expr.atoms(sp.Pow) if power.exp.is_Number)


def approximate(known: Mapping[Symbol, Expr]) -> dict[Basic, Expr]:
    """Large constants as floats, since SymPy would work out n! or 2^n to the last digit."""
    return {symbol: sp.Float(at, 30) if abs(at) > 1000 else at for symbol, at in known.items()}


class Signs:
    """Proves signs inside a region, by writing each of its symbols in terms of positive ones."""

    def __init__(
        self, symbols: Sequence[Symbol], conditions: tuple[Basic, ...], known: Mapping[Symbol, Expr]
    ) -> None:
        self._values: dict[Basic, Expr] = approximate(known)
        for symbol in reversed([symbol for symbol in symbols if symbol not in known]):
            span = range_of(symbol, conditions)
            self._values[symbol] = self._between(self._end(span.lower), self._end(span.upper))

    def _end(self, limits: Sequence[Limit]) -> Expr | None:
        usable = (at for at, _ in limits if at.free_symbols <= self._values.keys())
        return next((at.xreplace(self._values) for at in usable), None)

    @staticmethod
    def _between(lower: Expr | None, upper: Expr | None) -> Expr:
        t = sp.Dummy(positive=True)
        if lower is None:
            return sp.Dummy(real=True) if upper is None else upper - t
        return lower + t if upper is None else (lower + upper * t) / (1 + t)

    def __call__(self, expr: Expr) -> int:
        """1 or -1 if that is the sign throughout the region's interior, or 0 if unproved."""
        if expr.is_positive or isinstance(expr, sp.exp):
            return 1
        if expr.is_Mul:
            return int(sp.prod(self(factor) for factor in expr.args))
        if expr.is_Pow:
            base = self(expr.base)
            return base ** abs(int(expr.exp)) if expr.exp.is_Integer else max(base, 0)
        if isinstance(expr, sp.log):
            return self(expr.args[0] - 1)
        if isinstance(expr, sp.factorial):
            return int(self(expr.args[0] + 1) > 0)
        if isinstance(expr, sp.gamma | sp.beta):
            return int(all(self(argument) > 0 for argument in expr.args))
        if isinstance(expr, sp.binomial):
            return int(self(expr.args[1] + 1) > 0 and self(expr.args[0] - expr.args[1] + 1) > 0)
        if expr.is_Add and len(signs := set(map(self, expr.args))) == 1 and signs != {0}:
            return signs.pop()
        if isinstance(expr, sp.Piecewise) and len(signs := {self(v) for v, _ in expr.args}) == 1:
            return signs.pop()
        if expr.has(sp.Rel):
            return 0  # A case may hold only on the edge, which the substitution leaves out.
        value = expr.xreplace(self._values)
        if value.is_Add and value.is_rational_function() and _is_modest(value):
            value = sp.factor(value)
        return 1 if value.is_positive else -1 if value.is_negative else 0
