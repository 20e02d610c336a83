"""Minimise a smooth convex loss, trying the quick ways first.

Plain Newton steps solve a small problem outright, and a sample of a large one. Whatever goes less
well, from separation to collinearity, is left to the safeguarded method on all the rows.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from numerics.inputs import Floats
from numerics.linear.basis import is_well_determined
from numerics.linear.design import PROBE_ROWS, Design, guess_basis, survey
from numerics.linear.losses import Loss
from numerics.linear.newton import has_converged, newton, relative_size
from numerics.linear.objective import Objective
from numerics.linear.polishing import Measure, polish
from numerics.linear.rows import Rows
from numerics.linear.sampling import draw_sample

SAMPLE_PROBE_ROWS = 256
SAMPLE_TOLERANCE = 0.15  # After such a step, the sample's own error is the larger.
MOST_STEPS = 16


class Reached(NamedTuple):
    point: Floats
    inverse_hessian: Floats
    measure: Measure


def minimise(
    loss: Loss, rows: Rows, intercept: bool, l2: float, level: float, share: float | None = None
) -> tuple[Objective, Floats]:
    """The objective and its minimum, sought from the constant signal `level`.

    `share` is that of the label +1, if the targets are signs.
    """
    if size := _sample_size(rows):
        probe = rows.probe(SAMPLE_PROBE_ROWS)
        design = Design(rows, guess_basis(rows, probe, intercept, l2), l2)
        found = _by_way_of_sample(loss, design, draw_sample(rows, probe, size, share), level)
    else:
        design = Design(rows, guess_basis(rows, rows.probe(PROBE_ROWS), intercept, l2), l2)
        plain = _plain_newton(objective := Objective(loss, design), level)
        found = plain and (objective, plain.point)
    if found:
        return found
    objective = Objective(loss, survey(rows, intercept, l2).design)
    return objective, newton(objective, _constant(objective.design, level))


def _by_way_of_sample(
    loss: Loss, design: Design, rows: Rows, level: float
) -> tuple[Objective, Floats] | None:
    for precision in design.precisions:
        sample = Objective(loss, replace(design, raw=rows, precision=precision, is_held=True))
        if start := _plain_newton(sample, level, SAMPLE_TOLERANCE):
            objective = Objective(loss, design)
            point = polish(objective, sample, *start)
            return None if point is None else (objective, point)
    return None


def _sample_size(rows: Rows) -> int:
    """0 if there are too few rows for a sample to pay."""
    count, width = len(rows), len(rows.names) + 1
    if count < 20 * width or count * width < 30_000:
        return 0
    return max(min(count // 10, int(30 * count**0.5)), 12 * width)


def _constant(design: Design, level: float) -> Floats:
    point = np.zeros(len(design.basis.scale))
    point[0] = level * design.basis.intercept
    return point if design.basis.mix is None else np.linalg.solve(design.basis.mix, point)


def _plain_newton(objective: Objective, level: float, tolerance: float = 0.0) -> Reached | None:
    """The minimum, if it is well determined and undamped steps reach it briskly."""
    point = change = _constant(objective.design, level)
    previous, size, measure = np.inf, 0.0, None
    for _ in range(MOST_STEPS):
        gradient, hessian, _, _ = objective.expand(point)
        try:
            inverse = np.linalg.inv(hessian)
        except np.linalg.LinAlgError:
            return None
        step = inverse.dot(gradient)
        if not 0 <= (decrement := step.dot(gradient)) < previous:  # The last step went too far.
            if measure is None:
                return None
            change = change / 2
            point = point + change
            continue
        measure = measure or _measure(hessian, objective.design.basis.intercept)
        previous, change, point = decrement, step, point - step
        last_size, size = size, measure(step, point)
        if size <= tolerance or has_converged(size, last_size):
            is_sound = is_well_determined(hessian, inverse, objective.design.inflation_limit)
            return Reached(point, inverse.astype(float), measure) if is_sound else None
    return None


def _measure(hessian: Floats, intercept: bool) -> Measure:
    """Sizes in each column's own units, which the Hessian at a constant signal reveals."""
    squares = hessian.diagonal().astype(float)
    units = np.sqrt(squares / (squares[0] if intercept else squares.min()))
    return lambda change, point: relative_size(units * change, units * point)
