"""The sum of a loss over the rows, plus the penalty, as a function of the coordinates v."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from numerics.inputs import Floats
from numerics.linear.design import Design
from numerics.linear.losses import Loss


class Expansion(NamedTuple):
    value: float
    magnitude: float  # of the terms in the value, which sets its rounding error
    gradient: Floats
    hessian: Floats


@dataclass(frozen=True)
class Objective:
    loss: Loss
    design: Design

    def expand(self, v: Floats) -> Expansion:
        design, loss = self.design, self.loss

        def block(Z: Floats, y: Floats, weights: Floats | None) -> tuple[Any, ...]:
            terms = loss.expansion(Z @ v.astype(Z.dtype, copy=False), y)
            value, slope, curvature = terms if weights is None else (t * weights for t in terms)
            # Rounding can make a vanishing curvature negative. A product with itself is half price.
            rooted = Z.T * np.sqrt(np.abs(curvature))
            return float(value.sum()), float(np.abs(value).sum()), slope @ Z, rooted @ rooted.T

        value, magnitude, gradient, hessian = design.rows.reduce(block)
        if not design.l2:
            return Expansion(value, magnitude, gradient, hessian.astype(float, copy=False))
        pull = design.penalty @ v
        cost = pull @ v / 2
        return Expansion(value + cost, magnitude + cost, gradient + pull, hessian + design.penalty)

    def gradient(self, v: Floats) -> Floats:
        return self.gradient_and_squares(v, squares=False)[0]

    def gradient_and_squares(self, v: Floats, squares: bool = True) -> tuple[Floats, float]:
        """The gradient, and on request the weighted sum of the squared slopes."""
        design, basis, loss = self.design, self.design.basis, self.loss
        rows, level, direction = design.rows, 0.0, v
        if design.can_skip_basis:
            weights = basis.weights(v)
            rows, level, direction = (
                design.raw,
                weights[0] * basis.intercept,
                weights[basis.features],
            )

        def block(X: Floats, y: Floats, weights: Floats | None) -> tuple[Any, ...]:
            signal = X @ direction
            signal += level
            slope = loss.slope(signal, y)
            weighted = slope if weights is None else slope * weights
            return weighted.sum(), weighted @ X, weighted @ slope if squares else 0.0

        total, gradient, square_sum = rows.reduce(block)
        if design.can_skip_basis:
            gradient = basis.gradient(total, gradient)
        return gradient + design.penalty @ v if design.l2 else gradient, square_sum
