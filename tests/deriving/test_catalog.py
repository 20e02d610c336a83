from itertools import combinations_with_replacement

import numpy as np
import pytest
from scipy.special import expit, log_softmax, softmax

import derivations
import numerics
from derivations.catalog import ENTRIES, load
from derivations.errors import InputError
from derivations.rendering import render

random = np.random.default_rng(0)
X, w, target = random.normal(size=(7, 3)), random.normal(size=3), random.normal(size=7)
y, x, b, s = np.sign(target), X[0], 0.7, np.linspace(-5, 5, 7)
wrong = expit(-y * (X @ w))
slope = -X.T @ (y * wrong) / 7
# The foot of the perpendicular, as the shortest move that meets the plane's equation.
move = np.linalg.lstsq(w[None], [-b - w @ x])[0]
monomials = sum(len(list(combinations_with_replacement(range(3), q))) for q in range(1, 5))

SOLVERS = [
    ("sigmoid-reflection", "sigmoid", [s], expit(s)),
    ("sigmoid-slope", "slope", [s], expit(s) * expit(-s)),
    ("sigmoid-level-set", "score", [x, w, b], expit(b + w @ x)),
    ("logistic-loss", "slope", [s, y], -y * expit(-y * s)),
    ("squared-loss", "curvature", [s, y], np.full(7, 2)),
    ("label-forms", "loss", [s, y], -np.log(np.where(y > 0, expit(s), 1 - expit(s)))),
    ("likelihood-to-cross-entropy", "loss", [w, X, y], -np.log(1 - wrong).mean()),
    ("cross-entropy-gradient", "gradient", [w, X, y], slope),
    ("cross-entropy-hessian", "hessian", [w, X, y], X.T @ np.diag(wrong * (1 - wrong)) @ X / 7),
    ("gradient-descent", "update", [w, X, y, 0.1], w - 0.1 * slope),
    ("softmax-gradient", "gradient", [w, 2], softmax(w) - [0, 1, 0]),
    ("softmax-gradient", "loss", [w, 2], -log_softmax(w)[1]),
    ("softmax-two-classes", "probability", [w[:2]], softmax(w[:2])[0]),
    ("least-squares", "weights", [X, target], np.linalg.lstsq(X, target)[0]),
    (
        "ridge",
        "weights",
        [X, target, 4],
        np.linalg.lstsq(np.vstack([X, 2 * np.eye(3)]), [*target, 0, 0, 0])[0],
    ),
    ("least-squares-as-likelihood", "loss", [w, X, target], np.sum((target - X @ w) ** 2)),
    (
        "signed-distance",
        "distance",
        [b, w @ x, np.linalg.norm(w)],
        -np.sign(move @ w) * np.linalg.norm(move),
    ),
    ("origin-distance", "distance", [w, -b], np.linalg.norm(np.linalg.lstsq(w[None], [b])[0])),
    ("projection", "projection", [x, w, b], x + move),
    ("circle-transform", "signal", [3, 4, 6], 11),
    ("polynomial-transform", "size", [3, 4], monomials),
]


@pytest.mark.parametrize(
    ("name", "result", "arguments", "expected"), SOLVERS, ids=[row[0] for row in SOLVERS]
)
def test_an_entrys_solver_agrees_with_an_oracle(name, result, arguments, expected):
    np.testing.assert_allclose(numerics.function(load(name), result)(*arguments), expected, 1e-12)


@pytest.mark.parametrize("name", ENTRIES)
def test_an_entry_reads_back_through_the_checker(name):
    report = derivations.check(render(load(name), "markdown"))
    assert report.exit_status == 0, str(report)


@pytest.mark.parametrize("name", ENTRIES)
def test_the_index_gives_each_entrys_title(name):
    assert load(name).title == ENTRIES[name].title


def test_the_gradient_is_the_textbooks():
    assert "−(1/N) Σₙ₌₁ᴺ yₙ xₙ / (1 + e^(yₙ wᵀ xₙ))" in str(load("cross-entropy-gradient"))


def test_the_capacity_bound_is_marked_as_quoted():
    assert "quoted, not derived" in " ".join(str(load("polynomial-transform")).split())


def test_a_mistyped_name_gets_a_suggestion():
    with pytest.raises(InputError, match="did you mean ridge"):
        load("rigde")
