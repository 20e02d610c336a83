"""Sums and products that also return their rounding error, for twice the working precision.

Each function returns (high, low), whose exact sum is the result.
"""

from typing import Any

import numpy as np

Pair = tuple[Any, Any]


def two_sum(a: Any, b: Any) -> Pair:
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


def add_pairs(a: Pair, b: Pair) -> Pair:
    total, error = two_sum(a[0], b[0])
    return two_sum(total, error + a[1] + b[1])


def _halves(a: Any) -> Pair:
    """Two parts of 26 bits each, so that their products with other such parts are exact."""
    shifted = (2.0**27 + 1) * a
    high = shifted - (shifted - a)
    return high, a - high


def two_product(a: Any, b: Any) -> Pair:
    product = a * b
    (a_high, a_low), (b_high, b_low) = _halves(a), _halves(b)
    return product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low


def dot(matrix: Any, vector: Pair) -> Pair:
    """matrix @ vector, for a vector that is itself a pair."""
    products, errors = two_product(matrix, vector[0])
    # Rounded to one coarse grid, the products add up with no error at all.
    _, exponents = np.frexp(np.abs(products).sum(axis=1, keepdims=True))
    grid = np.ldexp(2.0, exponents)
    coarse = (products + grid) - grid
    rest = ((products - coarse) + errors).sum(axis=1) + matrix @ vector[1]
    return two_sum(coarse.sum(axis=1), rest)
