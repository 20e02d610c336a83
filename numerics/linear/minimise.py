"""Minimise a smooth convex loss over many rows with few passes over them.

Newton's method on a sample gives a starting point and a Hessian. Each later pass computes only
the exact gradient, which alone decides convergence. Whatever goes less well than that, from
separation to collinearity, is left to Newton's method on all the rows.
"""

from dataclasses import replace
from itertools import islice

import numpy as np

from numerics.inputs import Floats, is_dask
from numerics.linear.basis import invert
from numerics.linear.design import GRAM_LIMIT, MILD_OFFSET, Design, guess_basis, survey
from numerics.linear.losses import Loss
from numerics.linear.newton import newton, newton_steps, relative_size
from numerics.linear.objective import Objective
from numerics.linear.rows import Rows
from numerics.linear.sampling import draw_sample

PROBE_ROWS = 512
SAMPLE_CELLS = 1 << 22
SAMPLE_STEPS = 12
SINGLE_LIMIT = 1e3  # the variance inflation up to which a float32 Hessian is good enough
MOST_PASSES = 20
TOLERANCE = 3e-8  # for the error that is predicted to remain


def minimise(
    loss: Loss, rows: Rows, intercept: bool, l2: float, level: float, share: float | None = None
) -> tuple[Objective, Floats]:
    """The objective and its minimum, sought from the constant signal `level`.

    `share` is that of the label +1, if the targets are signs.
    """
    if (size := _sample_size(rows)) and not is_dask(rows.X):
        probe = rows.probe(PROBE_ROWS)
        design = Design(rows, guess_basis(rows, probe, intercept, l2), l2)
        if design.basis.offsets.max() <= MILD_OFFSET**3:
            sample = replace(design, raw=draw_sample(rows, probe, size, share))
            if warm := _warm_start(Objective(loss, sample), level):
                objective = Objective(loss, design)
                return objective, _polish(objective, *warm)
    objective = Objective(loss, survey(rows, intercept, l2).design)
    return objective, newton(objective, _constant(objective.design, level))


def _sample_size(rows: Rows) -> int:
    """0 if there are too few rows for a sample to pay."""
    count, width = len(rows), len(rows.names) + 1
    if count < 20 * width or count * width < 40_000:
        return 0
    size = min(count // 8, int(7 * (count * width) ** 0.5), SAMPLE_CELLS // width)
    return max(size, 12 * width)


def _constant(design: Design, level: float) -> Floats:
    point = np.zeros(len(design.basis.scale))
    point[0] = level * design.basis.intercept
    return point if design.basis.mix is None else np.linalg.solve(design.basis.mix, point)


def _warm_start(sample: Objective, level: float) -> tuple[Objective, Floats, Floats] | None:
    """The sample in a precision that suits it, its rough minimum and its inverse Hessian there."""
    for dtype, limit in ((np.float32, SINGLE_LIMIT), (np.float64, GRAM_LIMIT)):
        held = Objective(sample.loss, replace(sample.design, held=dtype))
        steps = newton_steps(held, _constant(held.design, level))
        for point, change, hessian, inverse in islice(steps, SAMPLE_STEPS):
            if change is None or not (inverse.diagonal() * hessian.diagonal()).max() < limit:
                break
            if relative_size(change, point) < 0.1:
                return held, point + change, inverse
        else:
            return None
    return None


def _polish(objective: Objective, sample: Objective, point: Floats, inverse: Floats) -> Floats:
    """Quasi-Newton steps for as long as they shrink quickly, and then Newton's if need be."""
    gradient = objective.gradient(point)
    if not np.isfinite(gradient).all():
        objective.design.raw.require_finite()
    change, best = -inverse @ gradient, point
    size = relative_size(change, point)
    for _ in range(MOST_PASSES):
        point = point + change
        if size > 0.02:
            fresh = invert(sample.expand(point).hessian, GRAM_LIMIT)
            inverse = inverse if fresh is None else fresh
        previous, gradient = gradient, objective.gradient(point)
        inverse = _secant_update(inverse, change, gradient - previous)
        change = -inverse @ gradient
        rate, size = relative_size(change, point) / (size or 1), relative_size(change, point)
        if not rate < 0.7:
            break
        if size * max(rate / (1 - rate), 0.02) <= TOLERANCE:
            return point + change
        best = point
    return newton(objective, best)


def _secant_update(inverse: Floats, change: Floats, response: Floats) -> Floats:
    """The BFGS update: the nearest inverse Hessian that takes the response to the change."""
    work, image = change @ response, inverse @ response
    if not work > 0:
        return inverse
    half = np.outer(change, ((1 + response @ image / work) * change / 2 - image) / work)
    return inverse + half + half.T
