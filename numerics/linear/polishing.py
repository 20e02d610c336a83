"""Go from a sample's minimum to that of all the rows, by quasi-Newton steps.

A gradient costs one pass and a full Hessian several, so the sample's Hessian is kept for as
long as it is the cheaper way. Only a float64 gradient over all the rows can end the search.
"""

from dataclasses import replace

import numpy as np

from numerics.inputs import Floats
from numerics.linear.basis import invert
from numerics.linear.design import Design
from numerics.linear.newton import newton, relative_size
from numerics.linear.objective import Objective

MOST_PASSES = 24
MOST_SETBACKS = 3
REMAINING_ERROR = 5e-8
NEAR = 0.015  # From this distance, one full Hessian serves to the end.
ROUGH_UNTIL = 1e-5  # Shorter steps would drown in a float32 gradient's rounding.


def polish(objective: Objective, sample: Design, start: Floats, inverse: Floats) -> Floats:
    """The minimum, given the sample's minimum and its inverse Hessian."""
    rough = Objective(objective.loss, replace(objective.design, precision=sample.precision))
    point, gradient = start, rough.gradient(start)
    if not np.isfinite(gradient).all():
        objective.design.raw.require_finite()
    change, setbacks, softness = (
        -inverse @ gradient,
        0,
        np.sort(inverse.diagonal())[len(point) // 2],
    )
    # `rate` is the factor by which the steps shrink, so size * rate is the error after the next.
    size, rate = relative_size(change, point), (len(point) / len(sample.raw)) ** 0.5
    for _ in range(MOST_PASSES):
        point, last_gradient, last_size = point + change, gradient, size
        if _hessian_pays(size, rate, len(point)):
            gradient, hessian, _, _ = rough.expand(point)
            if (fresh := invert(hessian, 10 * rough.design.inflation_limit)) is None:
                break
            inverse, change = fresh, -fresh @ gradient
            size = relative_size(change, point)
            rate = min(size, 0.5)
        else:
            is_exact = size * rate < ROUGH_UNTIL or size * rate**2 < 3 * REMAINING_ERROR
            gradient = (objective if is_exact else rough).gradient(point)
            inverse = _secant_update(inverse, change, gradient - last_gradient)
            change = -inverse @ gradient
            size = relative_size(change, point)
            rate = size / (last_size or 1)
            # Rows far outside the probe's spread make a short step a long one in the signal.
            reach = (abs(change @ gradient) * softness) ** 0.5 / (1 + np.abs(point).max())
            if is_exact and rate < 0.5 and max(size, reach) * max(rate, 0.003) <= REMAINING_ERROR:
                return point + change
        setbacks += not size < last_size / 2
        if setbacks > MOST_SETBACKS or not size < 10:
            break
    return newton(objective, point if size < NEAR else start)


def _hessian_pays(size: float, rate: float, width: int) -> bool:
    """Whether gradients alone would take longer than a full Hessian and the gradients after it."""
    passes = 3.5 + width / 80
    return size * rate ** (passes + 1) > REMAINING_ERROR and (size * rate < NEAR or rate > 0.5)


def _secant_update(inverse: Floats, change: Floats, response: Floats) -> Floats:
    """The BFGS update: the nearest inverse Hessian that takes the response to the change."""
    work, image = change @ response, inverse @ response
    if not work > 0:
        return inverse
    half = change[:, None] * (((1 + response @ image / work) * change / 2 - image) / work)
    return inverse + half + half.T
