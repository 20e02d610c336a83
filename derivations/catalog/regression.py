"""Linear regression: the normal equations, ridge, and the noise model behind least squares."""

from typing import Any

from sympy import Eq, Ne, Symbol, exp, pi, sqrt

from derivations.algebra.notation import Argmax, Array, Determinant, Norm, Product, derivative, dot
from derivations.catalog.symbols import N, d, in_sample_error, samples, v, w, x_n, y_n
from derivations.deriving import rules
from derivations.deriving.derivation import Derivation
from derivations.deriving.differentiation import work_out

X, y = Array("X", N, d), Array("y", N)
penalty = Symbol("lambda", positive=True)


def least_squares() -> Derivation:
    page = Derivation(
        "Least squares and the normal equations",
        summary="The weights with the least squared error solve one linear system.",
    ).assume(
        Ne(Determinant(X.T * X), 0),
        text="The rows of $X$ are the inputs. Assume that its columns are independent, so that",
    )
    return _minimise(page, Norm(X * w - y) ** 2 / N, "The Gram matrix is invertible.").taking(X, y)


def ridge() -> Derivation:
    page = Derivation(
        "Ridge regression",
        summary="A penalty on the weights gives one solution even when features are collinear.",
    ).remark("The rows of $X$ are the inputs.")
    error = Norm(X * w - y) ** 2 + penalty * Norm(w) ** 2
    return _minimise(page, error, "The penalty makes the matrix invertible.").taking(X, y, penalty)


def _minimise(page: Derivation, error: Any, why_invertible: str) -> Derivation:
    curvature = derivative(in_sample_error, w, 2)
    page = work_out(
        page.define(in_sample_error, error, "Define the error")
        .begin(derivative(in_sample_error, w), "Its gradient is")
        .expand_names("Write out the error.")
    )
    return (
        page.begin(Eq(page.last, 0, evaluate=False), "Set the gradient to zero:")
        .step(rules.both_sides(rules.multiply_out), "Multiply out.", r"\iff")
        .step(rules.separate(w), "Collect the weights on the left: the normal equations.", r"\iff")
        .step(rules.solve_for(w), why_invertible, r"\iff")
        .keep("weights")
        .conclude()
        .begin(
            dot(v, curvature * v), r"This is the minimum, since along any direction $\mathbf{v}$,"
        )
        .expand_names("Write out the error.")
        .step(rules.differentiate, "Differentiate the gradient again.")
        .step(
            rules.in_turn(rules.multiply_out, rules.tidy),
            "A vector times itself is its squared norm.",
        )
        .step(rules.sign_of, "A square is not negative.", r"\ge")
    )


def gaussian_noise() -> Derivation:
    sigma = Symbol("sigma", positive=True)
    density = exp(-((y_n - dot(w, x_n)) ** 2) / (2 * sigma**2)) / (sqrt(2 * pi) * sigma)
    page = (
        Derivation(
            "Least squares is Gaussian maximum likelihood",
            summary="Under Gaussian noise, the most likely weights have the least squared error.",
        )
        .begin(
            Argmax(Product(density, samples), w),
            r"Each label is its signal plus independent noise of spread $\sigma$. The most likely"
            " weights are",
        )
        .step(rules.take_logarithm, "The logarithm is increasing, so the maximiser stays.")
        .step(rules.expand_logs, "The logarithm of a product is the sum of the logarithms.")
        .step(rules.split_sums, "Sum term by term.")
        .step(rules.drop_constants, "Drop constant terms; a negative factor makes it a minimum.")
    )
    return page.keep("loss", page.last.args[0]).taking(w)
