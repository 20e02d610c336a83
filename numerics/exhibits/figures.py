"""The catalog's figures. Their data are made up, from fixed seeds."""

from collections.abc import Callable
from functools import cache
from io import StringIO
from typing import NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes

import numerics
from derivations import catalog
from derivations.algebra.notation import text
from derivations.deriving.likelihood import Likelihood
from derivations.deriving.likelihood.model import plain_name
from numerics import plots
from numerics.exhibits.trials import estimator_trials
from numerics.linear.features import written


class Figure(NamedTuple):
    draw: Callable[..., object]
    caption: str
    panels: int = 1


@cache
def svg(figure: Figure) -> str:
    drawing = StringIO()
    with rc_context({"svg.hashsalt": "chalkproof"}):  # The same bytes on every build.
        canvas = plots.figure(figure.draw, figure.panels)
        canvas.savefig(drawing, format="svg", metadata={"Date": None})
    return drawing.getvalue()


def _rng() -> np.random.Generator:
    return np.random.default_rng(4)


def _descent(ax: Axes) -> None:
    rng = _rng()
    X = rng.normal(size=(120, 2)) @ [[1.0, 0.6], [0.0, 0.8]]
    y = np.where(rng.random(120) < numerics.sigmoid(X @ [1.5, -1.0]), 1, -1)
    descent = numerics.gradient_descent(X, y, rate=2, steps=40, start=[-2, -2.5], intercept=False)
    plots.descent_path(X, y, descent.path, ax=ax)


def _circle(left: Axes, right: Axes) -> None:
    X = _rng().uniform(-1, 1, size=(160, 2))
    signal = numerics.function(catalog.load("circle-transform"))(*X.T, 0.75)
    clear = np.abs(signal) > 0.05
    squares = written(["x_1^2", "x_2^2"], ["x1", "x2"], intercept=True)
    plots.feature_space(X[clear], np.sign(signal[clear]), squares, axes=(left, right))


def _line(ax: Axes) -> None:
    rng = _rng()
    x = rng.uniform(0, 10, 30)
    y = 2 + 0.8 * x + rng.normal(size=30)
    plots.regression_line(numerics.fit_least_squares(x, y, names=["x"]), x, y, ax=ax)


def _boundaries(*axes: Axes) -> None:
    rng = _rng()
    X = rng.uniform(-2, 2, size=(260, 2))
    y = np.sign(X[:, 1] - 0.6 * X[:, 0] ** 3 + 1.1 * X[:, 0] + rng.logistic(0, 0.25, 260))
    y = y.astype(int)
    for ax, degree, title in zip(axes, (1, 3), ("linear", "third order"), strict=False):
        fit = numerics.fit_logistic(X, y, degree=degree)
        plots.decision_boundary(fit, X, y, ax=ax)
        ax.set_title(f"{title}: {fit.error(X, y):.0%} misclassified")


def likelihood(derivation: Likelihood) -> Figure:
    """The likelihood of a small sample along each parameter, with the others at their estimates."""
    trial = next(estimator_trials(derivation))
    given, estimate = dict(trial.arguments), trial.value
    sample = given.pop("sample")
    shown = {plain_name(symbol): text(symbol) for symbol in derivation.solution.model.symbols}
    height = numerics.estimator(derivation).log_likelihood(sample, **given)

    def draw(*axes: Axes) -> None:
        plots.likelihood_curves(height, estimate, axes=axes)
        for name, ax in zip(estimate, axes, strict=True):
            ax.set_xlabel(shown[name])

    known = "".join(f", with {shown[name]} = {value}" for name, value in given.items())
    caption = f"The likelihood of the sample {', '.join(map(str, sample))}{known}."
    return Figure(draw, caption, len(estimate))


_SIGMOID = Figure(
    lambda ax: plots.sigmoid_reflection(ax=ax),
    "The sigmoid and its reflection cross at one half, and always add up to 1.",
)
_DESCENT = Figure(_descent, "Contours of the cross-entropy error, and 40 steps down its gradient.")
_LINE = Figure(_line, "The least-squares line has the least sum of squared residuals.")
_PLANE = Figure(
    lambda ax: plots.hyperplane([1, 2], -4, [4, 3], ax=ax),
    "The plane with $w = (1, 2)$ and $b = -4$, its normal, and the distance of the point $(4, 3)$.",
)

FIGURES = {
    **dict.fromkeys(["sigmoid-reflection", "sigmoid-slope", "softmax-two-classes"], _SIGMOID),
    **dict.fromkeys(
        [
            "likelihood-to-cross-entropy",
            "cross-entropy-gradient",
            "cross-entropy-hessian",
            "gradient-descent",
        ],
        _DESCENT,
    ),
    **dict.fromkeys(["least-squares", "least-squares-as-likelihood"], _LINE),
    **dict.fromkeys(["signed-distance", "origin-distance", "projection"], _PLANE),
    "sigmoid-level-set": Figure(_boundaries, "The probability is one half along a straight line."),
    "circle-transform": Figure(
        _circle, "The circle is a line in $z_1 = x_1^2$ and $z_2 = x_2^2$.", 2
    ),
    "polynomial-transform": Figure(_boundaries, "Logistic regression on 2 features and on 9.", 2),
}
