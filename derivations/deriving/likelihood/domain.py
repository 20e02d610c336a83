"""Find the values of the parameters and constants for which a formula is a density.

Each symbol's axis is cut where a part of the formula vanishes. The domain is the run of pieces,
around one good point, on which the total stays what it is there.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise, product
from math import ceil, copysign, inf, isinf

import sympy as sp
from sympy import Basic, Expr, Symbol

from derivations.deriving.likelihood.model import Model, ModelError, describe
from derivations.deriving.likelihood.ranges import Limit, Range, approximate, is_inequality, roots
from derivations.deriving.likelihood.totals import Point, Total, Totals, parts, value_at

Piece = tuple[Expr, Expr]


def trial_points(model: Model) -> Iterator[Point]:
    """Unremarkable values that meet the stated conditions, the likeliest to suit first."""
    choices = []
    for place, symbol in enumerate(model.symbols):
        pieces = sorted(
            pairwise(_cuts(model, symbol)), key=lambda piece: (bool(piece[0] < 0), abs(piece[0]))
        )
        values = [_inside(piece, place) for piece in pieces]
        values.append(max(values) * 3 + 2)
        if symbol in model.integers:
            values = sorted({float(ceil(value)) for value in values}, key=lambda n: (n < 2, abs(n)))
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
    domain = tuple(dict.fromkeys([*found, *model.domain, *joint]))
    # Drop any condition on the variable that the domain makes true.
    ends = model.support._replace(others=()).conditions(model.variable)
    sign = replace(model, conditions=(*ends, *domain)).sign
    others = (c for c in model.support.others if not (is_inequality(c) and sign(c.gts - c.lts) > 0))
    return replace(model, conditions=(*ends, *others, *domain))


def _ties(model: Model, point: Point) -> Iterator[Basic]:
    """A sum of several symbols that is a factor of the density keeps its sign, as b - a does."""
    formulas = [
        model.density,
        *(pair.expr for p in model.density.atoms(sp.Piecewise) for pair in p.args),
    ]
    factors = [factor for formula in formulas for factor in sp.Mul.make_args(formula)]
    for base in dict.fromkeys(factor.as_base_exp()[0] for factor in factors):
        free = base.free_symbols - model.known.keys()
        if base.is_Add and len(free) > 1 and model.variable not in free and base.is_polynomial():
            signed = base if value_at(base, point) > 0 else -base
            above = sp.Add(*(term for term in signed.args if not term.could_extract_minus_sign()))
            if above != signed:
                yield above > above - signed


class _Scan:
    """Moves one symbol at a time away from a point at which the formula is a density."""

    def __init__(self, model: Model, point: Point, joint: list[Basic]) -> None:
        self.model, self.point, self.joint, self.totals = model, point, joint, Totals(model)
        self.own = [condition for condition in model.domain if condition not in joint]

    def range(self, symbol: Symbol) -> Range:
        start = sp.Float(self.point[symbol])
        if symbol in self.model.integers:
            return Range((Limit(sp.S.Zero, True),) * (not self._suits(symbol, -float(start))))
        cuts = _cuts(self.model, symbol)
        below = [cut for cut in reversed(cuts) if cut < start]
        # A formula in σ² alone cannot tell σ from -σ, so the positive one is meant.
        formulas = sp.Tuple(self.model.density, self.model.prior)
        if start > 0 and formulas.has(symbol) and formulas.xreplace({symbol: -symbol}) == formulas:
            below = [cut for cut in below if cut >= 0]
        above = [cut for cut in cuts if cut > start]
        return Range(self._limit(symbol, [start, *below]), self._limit(symbol, [start, *above]))

    def _limit(self, symbol: Symbol, stops: list[Expr]) -> tuple[Limit, ...]:
        """Go from stop to stop for as long as the formula stays a density."""
        good, end = float(stops[0]), stops[0]
        for near, far in pairwise(stops):
            close, middle, *distant = _between(float(near), float(far))
            if near != stops[0] and not self._suits(symbol, middle):
                if self._suits(symbol, close):
                    return (self._bisected(symbol, close, middle),)
                break
            for value in (close, middle, *distant):
                total = self._total(symbol, value)
                if total and total.value < 0:
                    return (self._bisected(symbol, good, value),)
                good = value
            end = far
        if end.is_infinite:
            return ()
        return (Limit(end, not self._suits(symbol, float(end), at_end=True)),)

    def _bisected(self, symbol: Symbol, good: float, bad: float) -> Limit:
        """An end that no part of the formula shows. It is known roughly, so it is left open."""
        for _ in range(20):
            middle = (good + bad) / 2
            good, bad = (middle, bad) if self._suits(symbol, middle) else (good, middle)
        return Limit(sp.Rational(f"{good:.3g}"), True)

    def _suits(self, symbol: Symbol, value: float, at_end: bool = False) -> bool:
        point = {**self.point, symbol: value}
        if not meets(self.own, point) or not _prior_allows(self.model, point, at_end):
            return False
        if not meets(self.joint, point):
            # That rules out this point, but says nothing of the value with other companions.
            return not at_end or any(c.is_Relational and c.has(symbol) for c in self.own)
        return self.totals(point, self.model.support, self.model.discrete).is_near(self.model.total)

    def _total(self, symbol: Symbol, value: float) -> Total | None:
        """A total can look constant at one point and drift far from it, as a truncated one does."""
        point = {**self.point, symbol: value}
        if symbol not in self.model.parameters or not meets([*self.own, *self.joint], point):
            return None
        total = self.totals(point, self.model.support, self.model.discrete)
        if total.is_sure and total.error < 1e-8 and not total.is_near(self.model.total):
            factor = self.model.density.as_independent(self.model.variable, as_Add=False)[0]
            exact = factor.xreplace({s: sp.Float(at, 30) for s, at in point.items()}).evalf(30)
            if not abs(value_at(sp.nfloat(factor), point) / exact - 1) < 1e-9:
                return None  # It is the normalising factor that has lost its digits.
            there = (self.point, self.model.total), (point, total.value)
            raise ModelError(describe(self.model, symbol, *there))
        return total


def _between(near: float, far: float) -> list[float]:
    if isinf(far):
        return [near + copysign(distance, far) for distance in (0.02, 1.5, 6, 40)]
    return [near + (far - near) * fraction for fraction in (0.01, 0.5, 0.9, 0.998)]


def _cuts(model: Model, symbol: Symbol) -> list[Expr]:
    known = approximate(model.known)
    formulas = sp.Tuple(model.density, model.prior, *model.domain).xreplace(known)
    places = [sp.S.Zero, *(end.xreplace(known) for end in model.support.ends)]
    cuts = {sp.S.Zero, sp.S.One, -sp.S.One}
    for part, place in product(parts(formulas), places):
        if (there := part.xreplace({model.variable: place})).free_symbols == {symbol}:
            cuts.update(root for root in roots(there, symbol) if root.is_real)
    return [-sp.oo, *sorted(cuts), sp.oo]


def _inside(piece: Piece, place: int) -> float:
    """A value within the piece. It differs from symbol to symbol, so that none coincide."""
    lower, upper = map(float, piece)
    fraction = 0.43 + 0.3 * place / (place + 3)
    if isinf(lower) or isinf(upper):
        return upper - 3 * fraction if isinf(lower) else lower + 3 * fraction
    return lower + (upper - lower) * fraction


def meets(conditions: list[Basic] | tuple[Basic, ...], point: Point) -> bool:
    values = {symbol: sp.Rational(value) for symbol, value in point.items()}
    try:
        return all(condition.xreplace(values) == sp.true for condition in conditions)
    except TypeError:  # SymPy refuses to compare numbers that are not real.
        return False


def _prior_allows(model: Model, point: Point, at_end: bool = False) -> bool:
    factors = [value_at(factor, point) for factor in sp.Mul.make_args(model.prior)]
    return all(0 <= factor < inf if at_end else factor >= 0 for factor in factors)
