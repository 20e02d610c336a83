"""Go from a sample's minimum to that of all the rows, by quasi-Newton steps.

A gradient costs one pass and a full Hessian several, so the sample's Hessian is kept for as
long as it is the cheaper way. Only a float64 gradient over all the rows can end the search.
"""

from collections.abc import Callable
from dataclasses import replace

from numerics.inputs import Floats
from numerics.linear.basis import invert
from numerics.linear.objective import Objective

Measure = Callable[[Floats, Floats], float]  # the size of a change at a point

MOST_PASSES = 24
MOST_SETBACKS = 3
REMAINING_ERROR = 5e-8
NEAR = 0.015  # From this distance, one full Hessian serves to the end.
ROUGH_UNTIL = 1e-5  # Shorter steps would drown in a float32 gradient's rounding.


def polish(
    objective: Objective, sample: Objective, point: Floats, inverse: Floats, measure: Measure
) -> Floats | None:
    """The minimum, from the sample's minimum and inverse Hessian; None if progress is poor."""
    rough = Objective(objective.loss, replace(objective.design, precision=sample.design.precision))
    gradient = rough.gradient(point)
    change, setbacks = -inverse @ gradient, 0
    # `rate` is the factor by which the steps shrink, so size * rate is the error after the next.
    size, rate = measure(change, point), (len(point) / len(sample.design.raw)) ** 0.5
    for _ in range(MOST_PASSES):
        if setbacks > MOST_SETBACKS or not size < 10:
            break
        point, last_gradient, last_size = point + change, gradient, size
        if _hessian_pays(size, rate, len(point)):
            gradient, fresh = _expand(rough, point)
            if fresh is None:
                break
            inverse, change = fresh, -fresh @ gradient
            size = measure(change, point)
            rate = min(size, 0.5)
        else:
            is_exact = size * rate < ROUGH_UNTIL or size * rate**2 < 3 * REMAINING_ERROR
            gradient = (objective if is_exact else rough).gradient(point)
            inverse = _secant_update(inverse, change, gradient - last_gradient)
            change = -inverse @ gradient
            size = measure(change, point)
            rate = size / (last_size or 1)
            if is_exact and size * min(max(rate, 0.01), 1) <= REMAINING_ERROR:
                return _confirmed(point, gradient, change, sample, rough, measure)
        setbacks += not size < last_size / 2
    return None


def _expand(objective: Objective, point: Floats) -> tuple[Floats, Floats | None]:
    gradient, hessian, _, _ = objective.expand(point)
    return gradient, invert(hessian, 10 * objective.design.inflation_limit)


def _confirmed(
    point: Floats,
    gradient: Floats,
    change: Floats,
    sample: Objective,
    rough: Objective,
    measure: Measure,
) -> Floats | None:
    """Take the last step only if a fresh Hessian bears it out.

    A step is also short if the Hessian overstates a curvature that has since faded, as it does
    under separation.
    """
    if (inverse := _expand(sample, point)[1]) is not None:
        doubt = measure(change + inverse @ gradient, point)
        if doubt <= max(measure(change, point) / 2, REMAINING_ERROR):
            return point + change
    if (inverse := _expand(rough, point)[1]) is None:
        return None
    change = -inverse @ gradient
    return point + change if measure(change, point) < ROUGH_UNTIL else None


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
