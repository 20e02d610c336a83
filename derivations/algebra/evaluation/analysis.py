"""Derivatives, limits, integrals and series, by numerical means alone."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

from derivations.algebra.evaluation.scalars import Number, TooLarge, Undecided, Undefined
from derivations.algebra.terms import ONE, Term, switches

if TYPE_CHECKING:
    from derivations.algebra.evaluation.evaluator import Evaluator, Value

ROUGH = 1e-9
"""The relative error allowed to a limit, an integral or a series."""
QUADRATURE_BITS = 70
LIMIT_BITS = 1200
SERIES_TERMS = 1500


def derivative(at: Evaluator, term: Term) -> Value:
    """Central differences at raised precision. A kink has no derivative."""
    mp, (body, variable) = at.mp, term.args
    bits, earlier, at.tolerance = mp.prec, at.tolerance, 0.0
    slopes = []
    with mp.workprec(bits * 3 // 2 + 60):
        centre = at.entries(at(body))
        step, noise, curved = (mp.ldexp(1, -n) for n in (bits // 2 + 20, mp.prec - 10, bits // 4))
        if at.tolerance:  # an integral or a limit is too rough for a tiny step
            step, noise, curved, at.tolerance = mp.ldexp(1, -17), 1e-16, 0.01, 100 * ROUGH
        for key in at.keys(variable):
            x = at.lookup(key)
            above, below = (at.entries(at.at(body, {key: x + h})) for h in (step, -step))
            column = []
            for high, middle, low in zip(above, centre, below, strict=True):
                bend, rise = abs(high - 2 * middle + low), abs(high - low)
                if bend > curved * (rise + step * (1 + abs(middle))):
                    raise Undefined
                column.append((high - low) / (2 * step) if rise > noise * abs(middle) else mp.zero)
            slopes.append(column)
    at.tolerance = max(at.tolerance, earlier)
    if body.is_scalar or variable.is_scalar:
        return at.filled(term, [+slope for column in slopes for slope in column])
    return at.array(term, lambda i, j: +slopes[j][i])


def limit(at: Evaluator, term: Term) -> Value:
    mp, point = at.mp, at(term.args[2])
    if mp.isinf(point):
        sides = [-1 if point > 0 else 1]
    else:
        sides = {"+": [1], "-": [-1], "": [1, -1]}[term.value]
    found = []
    for side in sides:
        try:
            found.append(_approach(at, term, point, side))
        except Undecided:
            raise
        except Undefined:
            if not found and side == sides[-1]:
                raise
    for a, b in zip(found[0], found[-1], strict=True):
        if a != b and not abs(a - b) <= ROUGH * abs(a) < mp.inf:
            raise Undecided
    at.tolerance = max(at.tolerance, ROUGH)
    return at.filled(term, found[0])


def _approach(at: Evaluator, term: Term, point: Number, side: int) -> list[Number]:
    mp, (body, variable, _) = at.mp, term.args

    def ladder(*rungs: int) -> list[tuple[Number, ...]]:
        values = []
        for rung, bits in enumerate(rungs):
            # Whole numbers of both parities, so that (-1)^n does not seem to settle.
            distance = mp.ldexp(1, bits) + (rung == 1)
            x = -side * distance if mp.isinf(point) else point + side / distance
            values.append(at.entries(at.at(body, {(variable.value, ()): x})))
        return list(zip(*values, strict=True))

    span, at.span = at.span, 0
    try:
        with mp.workprec(mp.prec + LIMIT_BITS):
            found = [_settled(at, *entry) for entry in ladder(60, 120, 240)]
            if at.span < LIMIT_BITS:
                return found
            # An exponential may have swamped its neighbours so far out, as in 1 - e^{-e^x}.
            near = ladder(5, 6, 7)
            return [
                far if _heads_for(at, far, *entry) else _settled(at, *entry)
                for far, entry in zip(found, near, strict=True)
            ]
    except TooLarge as error:
        raise Undecided from error
    finally:
        at.span = span


def _heads_for(at: Evaluator, target: Number, first: Number, second: Number, third: Number) -> bool:
    if at.mp.isinf(target):
        return bool((third - second) * at.mp.sign(target) > 0.9 * abs(second - first) > 0)
    return bool(abs(third - target) <= 0.8 * abs(second - target))


def _settled(at: Evaluator, far: Number, near: Number, nearest: Number) -> Number:
    if abs(near - nearest) <= ROUGH**2 * abs(nearest) and abs(far - near) <= 1e-3 * abs(near):
        return +nearest
    if abs(nearest) <= 1e-5 * abs(near) <= 1e-8 * abs(far) or not (near or nearest):
        return at.mp.zero
    first, second = near - far, nearest - near
    if first * second > 0 and abs(second) > 1.9 * abs(first):
        return at.mp.inf * at.mp.sign(second)
    raise Undecided


def _kinks(at: Evaluator, body: Term, variable: Term) -> list[Number]:
    """Where a condition or an absolute value that is linear in the variable switches."""
    found = []
    for gap in (gap for gap in switches(body) if variable.value in gap.names):
        start, end = (at.at(gap, {(variable.value, ()): at.mp.mpf(x)}) for x in (0.5, 1.5))
        if start != end:
            found.append(0.5 - start / (end - start))
    return found


def integral(at: Evaluator, term: Term) -> Number:
    if len(term.args) < 4 or not term.is_scalar:
        raise Undecided
    mp, (body, variable) = at.mp, term.args[:2]
    low, high = at(term.args[2]), at(term.args[3])
    direction, low, high = (1 if low <= high else -1), min(low, high), max(low, high)
    bits, span, magnitude = mp.prec, at.span, mp.zero

    def integrand(x: Number) -> Number:
        nonlocal magnitude
        try:
            with mp.workprec(bits):
                value = at.at(body, {(variable.value, ()): x})
        except Undefined:
            if min(x - low, high - x) > 1e-18 and abs(x) < 1e15:
                raise
            return mp.zero
        magnitude = max(magnitude, min(abs(value), 1) if abs(x) < 1e3 else 0)
        return value

    inner = sorted({x for x in (*_kinks(at, body, variable), mp.zero) if low < x < high})
    total = error = size = mp.zero
    with mp.workprec(QUADRATURE_BITS):
        for piece in pairwise([low, *inner, high]):
            value, estimate = mp.quad(integrand, piece, error=True, maxdegree=6)
            total, error, size = total + value, error + estimate, size + abs(value)
    at.span = span
    # mpmath's error estimate is absolute, so it says nothing of a tiny or a huge integral.
    if error > 1e-12 * min(1, max(size, magnitude)) or size > 1e12 or 0 < magnitude < 1e-6:
        raise Undecided
    at.tolerance = max(at.tolerance, ROUGH)
    return mp.zero if abs(total) < 1e-14 * max(size, magnitude) else direction * total


def series(at: Evaluator, term: Term) -> Number:
    """Add terms until they are negligible; extrapolate where they fall off like a power."""
    if term.op != "sum" or term.shape != (ONE, ONE):
        raise Undecided
    mp, (body, index, first, _) = at.mp, term.args
    start, span = at.whole(first), at.span

    def summand(k: Number) -> Number:
        return at.at(body, {(index.value, ()): mp.mpf(k)})

    at.tolerance = max(at.tolerance, ROUGH)
    try:
        total, largest, quiet = mp.zero, mp.zero, 0
        far, farther = (abs(summand(start + k)) for k in (10**6, 10**7))
        if far and farther > far / 50:
            raise Undefined  # no faster than 1/k^1.7: divergent, or too slow to trust
        if farther > far * 1e-30:
            with mp.workprec(QUADRATURE_BITS):
                results = [mp.nsum(summand, [start, mp.inf], method=m) for m in ("r", "l")]
            if abs(results[0] - results[1]) > 1e-12 * abs(results[0]):
                raise Undecided
            return results[0]
        for k in range(start, start + SERIES_TERMS):
            value = summand(k)
            total, largest = total + value, max(largest, abs(value))
            quiet = quiet + 1 if abs(value) < 1e-18 * min(largest, abs(total) or largest) else 0
            if quiet > 8:
                return mp.zero if abs(total) < 1e-40 * largest else total
        raise Undecided
    finally:
        at.span = span
