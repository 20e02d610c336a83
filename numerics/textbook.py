"""The catalog's results as NumPy functions, each compiled from its derivation on first use."""

from collections.abc import Callable
from functools import lru_cache
from math import isfinite
from typing import Any

import numpy as np

from derivations import catalog
from derivations.deriving.signal import s
from derivations.errors import InputError
from numerics.compile import compile_formula
from numerics.inputs import Floats, as_column, as_floats, as_matrix, as_numbers, require_finite
from numerics.linear.losses import catalog_loss
from numerics.linear.rows import Rows, weighted_sum

_compiled = lru_cache(maxsize=16)(compile_formula)


def sigmoid(signal: Any) -> Any:
    """The logistic function, entry by entry, accurate in both tails."""
    formula = catalog.load("sigmoid-reflection").results["sigmoid"]
    return _compiled((s,), formula)(as_floats(signal, "the signal"))


def signed_distance(X: Any, w: Any, b: Any) -> Any:
    """The distance of each row, or of one point, from the plane b + w.x = 0; positive along w."""
    X, w, b = as_floats(X, "X"), _weights(w), as_floats(b, "b")
    if X.ndim not in (1, 2) or X.shape[-1] != len(w):
        raise InputError(f"w has {len(w)} entries, but the shape of X is {X.shape}")
    if b.ndim:
        raise InputError("b must be one number")
    require_finite(b, "b")
    if not w.any():
        raise InputError("w is zero, so b + w.x = 0 is not a hyperplane")
    # The same plane, with weights whose squares neither overflow nor vanish.
    exponent = np.frexp(np.abs(w).max())[1]
    w, b = np.ldexp(w, -exponent), np.ldexp(b, -exponent)
    with np.errstate(invalid="ignore"):
        signal = X @ w
    if not np.isfinite(signal).all():
        require_finite(X, "X")
    derivation = catalog.load("signed-distance")
    distance = _compiled(tuple(derivation.parameters), derivation.results["distance"])
    return distance(b, signal, np.linalg.norm(w))


def cross_entropy(w: Any, X: Any, y: Any) -> float:
    """The mean logistic loss of the weights; rows of X are samples, and y is -1 or +1."""
    loss = catalog_loss("logistic-loss")
    return float(_mean(lambda signal, X, y: loss.value(signal, y).sum(), w, X, y))


def cross_entropy_gradient(w: Any, X: Any, y: Any) -> Floats:
    """The gradient of `cross_entropy` in w."""
    loss = catalog_loss("logistic-loss")
    return _mean(lambda signal, X, y: weighted_sum(X, loss.slope(signal, y)), w, X, y)


def _weights(w: Any) -> Floats:
    w = np.atleast_1d(as_floats(w, "w"))
    if w.ndim != 1:
        raise InputError(f"w must be a vector, but its shape is {w.shape}")
    if not all(map(isfinite, w.tolist())):
        require_finite(w, "w")
    return w


@np.errstate(all="ignore")
def _mean(total: Callable[[Floats, Floats, Floats], Any], w: Any, X: Any, y: Any) -> Any:
    w, X = _weights(w), as_matrix(X)
    if X.shape[1] != len(w) or len(X) == 0:
        raise InputError(f"w has {len(w)} entries, but the shape of X is {X.shape}")
    y = as_column(as_numbers(y, "y"), "y", len(X))
    rows = Rows(X, y, None, ("x",) * len(w))

    def block(X: Floats, y: Floats, weights: Any) -> tuple[Any, Any, Any]:
        signal = X @ w
        return total(signal, X, y), signal.sum(), np.count_nonzero(np.abs(y) != 1)

    with rows.threads():
        result, checksum, odd_labels = rows.reduce(block)
    if not isfinite(checksum):
        require_finite(X, "X")
    if odd_labels:
        require_finite(y, "y")
        raise InputError("y must be -1 or +1; for labels 0 and 1, pass 2 * y - 1")
    return result / len(X)
