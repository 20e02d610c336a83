"""Textbook results, by name. An entry's module is imported only when it is loaded."""

from __future__ import annotations

from difflib import get_close_matches
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from derivations.errors import InputError

if TYPE_CHECKING:
    from derivations.deriving.derivation import Derivation


class Entry(NamedTuple):
    module: str
    function: str
    title: str


ENTRIES = {
    "gaussian-mean": Entry(
        "estimation", "gaussian_mean", "The Gaussian mean by maximum likelihood"
    ),
    "exponential-rate": Entry(
        "estimation", "exponential_rate", "The exponential rate by maximum likelihood"
    ),
    "sigmoid-reflection": Entry(
        "sigmoid", "reflection", "The sigmoid's two forms and its reflection"
    ),
    "sigmoid-slope": Entry("sigmoid", "slope", "The sigmoid's slope, monotonicity and limits"),
    "sigmoid-level-set": Entry("sigmoid", "level_set", "The decision boundary is a hyperplane"),
    "logistic-loss": Entry("losses", "logistic_loss", "The logistic loss in the signal"),
    "label-forms": Entry("losses", "label_forms", "The 0/1 and ±1 cross-entropies agree"),
    "likelihood-to-cross-entropy": Entry(
        "cross_entropy", "from_likelihood", "Maximum likelihood is minimum cross-entropy"
    ),
    "cross-entropy-gradient": Entry(
        "cross_entropy", "gradient", "The gradient of the cross-entropy error"
    ),
    "cross-entropy-hessian": Entry("cross_entropy", "hessian", "The cross-entropy error is convex"),
    "gradient-descent": Entry(
        "cross_entropy", "descent", "Gradient descent for logistic regression"
    ),
    "softmax-gradient": Entry("softmax", "gradient", "The gradient of the softmax loss"),
    "softmax-two-classes": Entry(
        "softmax", "two_classes", "With two classes, softmax is the sigmoid"
    ),
    "squared-loss": Entry("losses", "squared_loss", "The squared loss in the signal"),
    "least-squares": Entry("regression", "least_squares", "Least squares and the normal equations"),
    "ridge": Entry("regression", "ridge", "Ridge regression"),
    "least-squares-as-likelihood": Entry(
        "regression", "gaussian_noise", "Least squares is Gaussian maximum likelihood"
    ),
    "signed-distance": Entry(
        "hyperplane", "signed_distance", "The signed distance from a hyperplane"
    ),
    "origin-distance": Entry(
        "hyperplane", "origin_distance", "A hyperplane's distance from the origin"
    ),
    "projection": Entry("hyperplane", "projection", "Projection onto a hyperplane"),
    "circle-transform": Entry("features", "circle", "A circle is linear in squared features"),
    "polynomial-transform": Entry(
        "features", "polynomial_size", "The size of the polynomial transform"
    ),
}


@cache
def load(name: str) -> Derivation:
    if name not in ENTRIES:
        similar = get_close_matches(name, ENTRIES, n=1)
        advice = f"did you mean {similar[0]}?" if similar else "`derive list` shows the names"
        raise InputError(f"the catalog has no entry {name!r}; {advice}")
    entry = ENTRIES[name]
    return getattr(import_module(f"{__name__}.{entry.module}"), entry.function)()
