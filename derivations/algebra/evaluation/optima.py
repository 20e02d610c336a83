"""Maxima and minima, by Newton's method from several starts."""

from __future__ import annotations

import random
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from derivations.algebra.budget import spend
from derivations.algebra.evaluation.analysis import ROUGH
from derivations.algebra.evaluation.scalars import Number, Undecided, Undefined
from derivations.algebra.terms import Term

if TYPE_CHECKING:
    from derivations.algebra.evaluation.evaluator import Evaluator, Value

Objective = Callable[[list[Number]], Number]
STARTS = 3
PROBES = 40
NEWTON_STEPS = 30
FARTHEST = 10**4


def optimum(at: Evaluator, term: Term) -> Value:
    """A strict smooth optimum that no probe improves on; any other kind is Undecided."""
    mp, (body, variable, *conditions) = at.mp, term.args
    keys, sign = at.keys(variable), -1 if term.value.endswith("max") else 1

    def cost(x: list[Number]) -> Number:
        values = dict(zip(keys, x, strict=True))
        with suppress(Undefined):
            if all(at.at(condition, values) for condition in conditions):
                return sign * at.at(body, values)
        return mp.inf

    chance, span = random.Random(0), at.span
    with mp.workprec(max(mp.prec, 300)):
        probes = [
            [mp.mpf(chance.uniform(-1, 1)) * reach for _ in keys]
            for reach in (1, 1, 3, 10, 100)
            for _ in range(PROBES // 5)
        ]
        ranked = sorted(((cost(x), x) for x in probes), key=lambda pair: pair[0])
        found = [_descend(at, cost, x) for value, x in ranked[:STARTS] if value < mp.inf]
        if not found:
            raise Undecided
        best = min(found, key=cost)
        lowest = cost(best)
        for other in found:
            is_rival = cost(other) - lowest <= 1e-20 * abs(lowest)
            if is_rival and term.value.startswith("arg") and _apart(other, best):
                raise Undecided
    at.span, at.tolerance = span, max(at.tolerance, ROUGH)
    if term.value.startswith("arg"):
        return at.filled(term, [+x if abs(x) > 1e-25 else mp.zero for x in best])
    return sign * lowest if abs(lowest) > 1e-40 else mp.zero


def _apart(a: list[Number], b: list[Number]) -> bool:
    return any(abs(x - y) > 1e-12 * (1 + abs(x)) for x, y in zip(a, b, strict=True))


def _descend(at: Evaluator, cost: Objective, start: list[Number]) -> list[Number]:
    mp, size = at.mp, len(start)
    x, h = mp.matrix(start), mp.ldexp(1, -80)
    unit = [mp.matrix([h * (i == j) for j in range(size)]) for i in range(size)]

    def f(point: Value) -> Number:
        return cost(list(point))

    for _ in range(NEWTON_STEPS):
        here, up, down = f(x), [f(x + e) for e in unit], [f(x - e) for e in unit]
        if mp.inf in (*up, *down):
            raise Undecided
        slope = mp.matrix([(a - b) / (2 * h) for a, b in zip(up, down, strict=True)])
        curvature = mp.zeros(size)
        for i in range(size):
            curvature[i, i] = (up[i] - 2 * here + down[i]) / h**2
            for j in range(i):
                mixed = (f(x + unit[i] + unit[j]) - up[i] - up[j] + here) / h**2
                curvature[i, j] = curvature[j, i] = mixed
        spend(40 * size**3)
        scale = mp.mnorm(curvature, 1)
        if scale and min(mp.eigsy(curvature, eigvals_only=True)) > 1e-15 * scale:
            step = mp.lu_solve(curvature, -slope)
            if mp.norm(step) < 1e-28:
                return list(x + step)
        elif mp.norm(slope):
            step = -slope / mp.norm(slope) * (1 + mp.norm(x)) / 2
        else:
            break
        length = next((t for t in (2.0**-k for k in range(30)) if f(x + t * step) < here), None)
        if length is None:
            break
        x += length * step
        if mp.norm(x) > FARTHEST:
            break
    raise Undecided
