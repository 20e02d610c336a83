"""Newton's method, which either reaches the minimum or says why there is none."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from numerics.inputs import Floats
from numerics.linear.basis import EPS, invert
from numerics.linear.errors import ConvergenceError
from numerics.linear.objective import Objective
from numerics.linear.separation import refuse_separation

MOST_STEPS = 300
MOST_RETREATS = 40
TOLERANCE = 1e-7  # for the last step; convergence is quadratic, so its square remains
SINGULAR = 1e14
PATIENCE = 6  # steps that fail to halve, between two looks for separation


class Step(NamedTuple):
    """A point, and the step that Newton's method proposes there unless the Hessian is singular."""

    point: Floats
    change: Floats | None
    hessian: Floats
    inverse: Floats | None


def relative_size(change: Floats, point: Floats) -> float:
    """The length of a change, in which large coordinates count relative to themselves."""
    sizes = np.abs(point)
    shares = change / (sizes + (min(1.0, sizes.max()) or 1.0))
    return float(shares @ shares) ** 0.5


def newton_steps(objective: Objective, point: Floats) -> Iterator[Step]:
    """Each point is lower than the last. Ends if no lower one can be found."""
    here, radius = objective.expand(point), np.inf
    rounding = 64 * np.finfo(objective.design.rows.dtype).eps
    while True:
        inverse = invert(here.hessian, SINGULAR)
        newton = None if inverse is None else -(inverse @ here.gradient)
        yield Step(point, newton, here.hessian, inverse)
        for _ in range(MOST_RETREATS):
            change = newton
            if change is None or not change @ change <= radius**2:
                radius = min(radius, 10 * (1 + np.linalg.norm(point)))
                change = _damped(here.hessian, here.gradient, radius)
            there = objective.expand(point + change)
            promised = 1e-4 * (here.gradient @ change)
            if there.value <= here.value + promised + rounding * here.magnitude < np.inf:
                break
            radius = min(radius, np.linalg.norm(change)) / 4
        else:
            return
        point, here, radius = point + change, there, 4 * radius


def _damped(hessian: Floats, gradient: Floats, radius: float) -> Floats:
    """A downhill step no longer than the radius, even where the loss has no curvature."""
    damping = np.linalg.norm(gradient) / radius + np.finfo(float).tiny
    damping += 16 * EPS * hessian.diagonal()
    return -np.linalg.solve(hessian + np.diag(damping), gradient)


def newton(objective: Objective, start: Floats) -> Floats:
    """The minimum, judged by the size of the steps: under separation only the gradient vanishes."""
    previous, slow = np.inf, 0
    direction = start
    for point, change, _, _ in islice(newton_steps(objective, start), MOST_STEPS):
        if change is None:
            refuse_separation(objective, direction, tolerance=1e-7)
            continue
        if relative_size(change, point) <= TOLERANCE:
            return point + change
        direction, length = change, float(change @ change) ** 0.5
        if length > previous / 2:
            slow += 1
            # Steps that stall at this size are rounding noise, unless they lead away for ever.
            is_noise = length <= 1e-9 * (1 + np.linalg.norm(point))
            if is_noise or (slow >= PATIENCE and slow % 3 == 0):
                refuse_separation(objective, change, tolerance=1e-10)
            if is_noise:
                return point + change
        previous = length
    raise ConvergenceError(
        "Newton's method did not converge: the loss may have no minimum, or many, or a kink at "
        "its minimum; with l2 > 0 a smooth convex loss has exactly one"
    )
