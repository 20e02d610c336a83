"""Find the values of the parameters and constants for which a formula is a density.

Each symbol's axis is cut where a part of the formula vanishes. The domain is the run of pieces,
around one good point, on which the total stays what it is there.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise, product
from math import inf, isinf

import sympy as sp
from sympy import Basic, Expr, Symbol

from derivations.deriving.likelihood.model import Model, ModelError, describe
from derivations.deriving.likelihood.ranges import Limit, Range, roots
from derivations.deriving.likelihood.totals import Point, Totals, parts, value_at

Piece = tuple[Expr, Expr]


def trial_points(model: Model) -> Iterator[Point]:
    """Unremarkable values that meet the stated conditions, the likeliest to suit first."""
    choices = []
    for place, symbol in enumerate(model.symbols):
        pieces = sorted(_pieces(model, symbol), key=lambda piece: (bool(piece[0] < 0), abs(piece[0])))
        values = [_inside(piece, place, symbol in model.integers) for piece in pieces]
        values = [value for value in values if value is not None]
        values.append(max(values) * 3 + 2)
        own = [c for c in model.domain if c.free_symbols == {symbol}]
        values = [value for value in values if meets(own, {symbol: value})]
        choices.append([float(model.known[symbol])] if symbol in model.known else values)
    ranks = islice(product(*(range(len(values)) for values in choices)), 20_000)
    for rank in sorted(ranks, key=lambda rank: (max(rank), sum(rank))):
        point = {s: values[r] for s, values, r in zip(model.symbols, choices, rank, strict=True)}
        if meets(model.domain, point) and _prior_allows(model, point):
            yield point


def with_domain(model: Model, point: Point) -> Model:
    """The model with a range for each symbol, and the conditions that tie symbols together."""
    joint = [c for c in model.domain if len(c.free_symbols - model.known.keys()) > 1]
    joint += [c for c in _ties(model, point) if model.sign(c.lhs - c.rhs) <= 0]
    scan = _Scan(model, point, joint)
    free = [symbol for symbol in model.symbols if symbol not in model.known]
    found = [c for symbol in free for c in scan.range(symbol).conditions(symbol)]
    support = model.support.conditions(model.variable)
    return replace(model, conditions=tuple(dict.fromkeys([*support, *found, *model.domain, *joint])))


def _ties(model: Model, point: Point) -> Iterator[Basic]:
    """A sum of several symbols that is a factor of the density keeps its sign, as b - a does."""
    formulas = [model.density, *(pair.expr for p in model.density.atoms(sp.Piecewise) for pair in p.args)]
    factors = [factor for formula in formulas for factor in sp.Mul.make_args(formula)]
    for base in dict.fromkeys(factor.as_base_exp()[0] for factor in factors):
        free = base.free_symbols - model.known.keys()
        if base.is_Add and len(free) > 1 and model.variable not in free and base.is_polynomial():
            signed = base if value_at(base, point) > 0 else -base
            above = sp.Add(*(term for term in signed.args if not term.could_extract_minus_sign()))
            if above != signed:
                yield above > above - signed


class _Scan:
    def __init__(self, model: Model, point: Point, joint: list[Basic]) -> None:
        self.model, self.point, self.joint, self.totals = model, point, joint, Totals(model)
        self.own = [condition for condition in model.domain if condition not in joint]

    def range(self, symbol: Symbol) -> Range:
        start = self.point[symbol]
        if symbol in self.model.integers:
            return Range((Limit(sp.S.Zero, True),) * (not self._suits(symbol, -start)))
        pieces = _pieces(self.model, symbol)
        home = next(i for i, (lower, upper) in enumerate(pieces) if lower <= start < upper)
        formulas = sp.Tuple(self.model.density, self.model.prior)
        is_even = start > 0 and formulas.has(symbol) and formulas.xreplace({symbol: -symbol}) == formulas
        below = [piece for piece in reversed(pieces[:home]) if not is_even or piece[0] >= 0]
        run = [*self._run(symbol, below)[::-1], pieces[home], *self._run(symbol, pieces[home + 1 :])]
        for piece in run:
            self._refuse_leaks(symbol, piece)
        lower, upper = (
            () if end.is_infinite else (Limit(end, not self._suits(symbol, float(end), at_end=True)),)
            for end in (run[0][0], run[-1][1])
        )
        return Range(lower, upper)

    def _run(self, symbol: Symbol, pieces: list[Piece]) -> list[Piece]:
        good = (self._suits(symbol, _inside(piece, 1, False)) for piece in pieces)  # type: ignore[arg-type]
        return pieces[: next((i for i, suits in enumerate(good) if not suits), len(pieces))]

    def _suits(self, symbol: Symbol, value: float, at_end: bool = False) -> bool:
        point = {**self.point, symbol: value}
        if not meets(self.own, point) or not _prior_allows(self.model, point, at_end):
            return False
        if not meets(self.joint, point):
            return not at_end or any(_closes(c, symbol, value) for c in self.own)
        return self.totals(point, self.model.support, self.model.discrete).is_near(self.model.total)

    def _refuse_leaks(self, symbol: Symbol, piece: Piece) -> None:
        """A total can look constant at one point and drift far from it, as a truncated one does."""
        if symbol not in self.model.parameters:
            return
        lower, upper = map(float, piece)
        for value in _extremes(lower, upper):
            point = {**self.point, symbol: value}
            total = self.totals(point, self.model.support, self.model.discrete)
            leaks = total.is_sure and total.error < 1e-8 and not total.is_near(self.model.total)
            if leaks and meets(self.model.domain, point) and meets(self.joint, point):
                there = (self.point, self.model.total), (point, total.value)
                raise ModelError(describe(self.model, symbol, *there))


def _closes(condition: Basic, symbol: Symbol, value: float) -> bool:
    return bool(condition.is_Relational) and value_at(condition.lhs - condition.rhs, {symbol: value}) == 0


def _extremes(lower: float, upper: float) -> list[float]:
    if isinf(lower) or isinf(upper):
        end, outward = (upper, -1) if isinf(lower) else (lower, 1)
        return [end + outward * distance for distance in (0.1, 5, 40)]
    return [lower + (upper - lower) * fraction for fraction in (0.002, 0.1, 0.9)]


def _pieces(model: Model, symbol: Symbol) -> list[Piece]:
    formulas = sp.Tuple(model.density, model.prior, *model.domain).xreplace(model.known)
    places = [sp.S.Zero, *(end.xreplace(model.known) for end in model.support.ends)]
    cuts = {sp.S.Zero, sp.S.One, -sp.S.One}
    for part, place in product(parts(formulas), places):
        if (there := part.xreplace({model.variable: place})).free_symbols == {symbol}:
            cuts.update(root for root in roots(there, symbol) if root.is_real)
    return list(pairwise([sp.S(-inf), *sorted(cuts), sp.S(inf)]))


def _inside(piece: Piece, place: int, whole: bool) -> float | None:
    """A value within the piece. It differs from symbol to symbol, so that none coincide."""
    lower, upper = map(float, piece)
    fraction = 0.43 + 0.3 * place / (place + 3)
    if isinf(lower) or isinf(upper):
        reach = 3 + place if whole else 3 * fraction
        value = upper - reach if isinf(lower) else lower + reach
    else:
        value = lower + (upper - lower) * fraction
    value = float(round(value)) if whole else value
    return value if lower < value < upper or (whole and lower < value <= upper) else None


def meets(conditions: list[Basic] | tuple[Basic, ...], point: Point) -> bool:
    values = {symbol: sp.Rational(value) for symbol, value in point.items()}
    try:
        return all(condition.xreplace(values) == sp.true for condition in conditions)
    except TypeError:  # SymPy refuses to compare numbers that are not real.
        return False


def _prior_allows(model: Model, point: Point, at_end: bool = False) -> bool:
    factors = [value_at(factor, point) for factor in sp.Mul.make_args(model.prior)]
    return all(0 <= factor < inf if at_end else factor >= 0 for factor in factors)
