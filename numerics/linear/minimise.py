"""Minimise a smooth convex loss, trying the quick ways first.

Plain Newton steps solve a small problem outright, and a sample of a large one. Whatever goes less
well, from separation to collinearity, is left to the safeguarded method on all the rows.
"""

from dataclasses import replace

import numpy as np

from numerics.inputs import Floats
from numerics.linear.basis import invert
from numerics.linear.design import PROBE_ROWS, Design, guess_basis, survey
from numerics.linear.losses import Loss
from numerics.linear.newton import has_converged, newton, relative_size
from numerics.linear.objective import Objective
from numerics.linear.polishing import polish
from numerics.linear.rows import Rows
from numerics.linear.sampling import draw_sample

SAMPLE_PROBE_ROWS = 256
SAMPLE_TOLERANCE = 0.15  # After such a step, the sample's own error is the larger.
MOST_STEPS = 16


def minimise(
    loss: Loss, rows: Rows, intercept: bool, l2: float, level: float, share: float | None = None
) -> tuple[Objective, Floats]:
    """The objective and its minimum, sought from the constant signal `level`.

    `share` is that of the label +1, if the targets are signs.
    """
    size = _sample_size(rows)
    probe = rows.probe(SAMPLE_PROBE_ROWS if size else PROBE_ROWS)
    design = Design(rows, guess_basis(rows, probe, intercept, l2), l2)
    objective, start = Objective(loss, design), _constant(design, level)
    if not size:
        if found := _plain_newton(objective, start):
            return objective, found[0]
    else:
        sample = draw_sample(rows, probe, size, share)
        for precision in design.precisions:
            held = Objective(loss, replace(design, raw=sample, precision=precision, is_held=True))
            if found := _plain_newton(held, start, SAMPLE_TOLERANCE):
                return objective, polish(objective, held.design, *found)
    objective = Objective(loss, survey(rows, intercept, l2).design)
    return objective, newton(objective, _constant(objective.design, level))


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


def _plain_newton(
    objective: Objective, point: Floats, tolerance: float = 0.0
) -> tuple[Floats, Floats] | None:
    """The minimum and the inverse Hessian, if they are well determined and reached briskly."""
    previous, change, size = np.inf, point, 0.0
    for _ in range(MOST_STEPS):
        gradient, hessian, _, _ = objective.expand(point)
        try:
            step = np.linalg.solve(hessian, gradient)
        except np.linalg.LinAlgError:
            return None
        if not (decrement := step.dot(gradient)) < previous:  # The last step went too far.
            if previous == np.inf:
                return None
            change = change / 2
            point = point + change
            continue
        previous, change, point = decrement, step, point - step
        last_size, size = size, relative_size(step, point)
        if size <= tolerance or has_converged(size, last_size):
            inverse = invert(hessian, objective.design.inflation_limit)
            return None if inverse is None else (point, inverse)
    return None
