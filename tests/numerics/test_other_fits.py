"""Fits of a user's own loss, feature transforms, and the two teaching algorithms."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import sympy as sp
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.svm import LinearSVC

import numerics
from numerics import InputError, fit_least_squares, fit_linear, fit_logistic, fit_perceptron

s, y = sp.symbols("s y")
POISSON = r"e^{s} - y s"
PROBIT = -sp.log((1 + sp.erf(y * s / sp.sqrt(2))) / 2)


def features_and_signal(rows):
    random = np.random.default_rng(0)
    X = random.standard_normal((rows, 3))
    return X, X @ [0.5, -0.3, 0.1], random


@pytest.mark.parametrize("level", [-2, 0.5, 12])
@pytest.mark.parametrize("rows", [200, 20_000])
def test_poisson_matches_statsmodels(rows, level):
    X, signal, random = features_and_signal(rows)
    counts = random.poisson(np.exp(level + signal))
    expected = sm.GLM(counts, sm.add_constant(X), sm.families.Poisson()).fit(tol=1e-12)
    fit = fit_linear(POISSON, X, counts)
    assert fit.weights == pytest.approx(expected.params, abs=2e-7)
    assert fit.stderr == pytest.approx(expected.bse, rel=1e-6)


@pytest.mark.parametrize("rows", [200, 20_000])
def test_probit_matches_statsmodels(rows):
    X, signal, random = features_and_signal(rows)
    is_positive = random.standard_normal(rows) < 3 * signal
    expected = sm.Probit(is_positive, sm.add_constant(X)).fit(disp=0)
    fit = fit_linear(PROBIT, X, 2 * is_positive - 1)
    assert fit.weights == pytest.approx(expected.params, abs=2e-7)
    assert fit.stderr == pytest.approx(expected.bse, rel=1e-6)


def test_a_loss_that_needs_a_positive_signal_matches_statsmodels():
    X, signal, random = features_and_signal(300)
    waits = random.exponential(1 / (3 + signal))
    with pytest.warns(match="domain"):
        expected = sm.GLM(waits, sm.add_constant(X), sm.families.Gamma()).fit(tol=1e-12)
    assert fit_linear(r"y s - \ln s", X, waits).weights == pytest.approx(expected.params)


def test_the_zero_one_cross_entropy_is_logistic_regression():
    X, signal, random = features_and_signal(300)
    labels = random.logistic(size=300) < signal
    fit = fit_linear(r"-y \ln \sigma(s) - (1 - y) \ln(1 - \sigma(s))", X, labels)
    assert fit.weights == pytest.approx(fit_logistic(X, labels).weights)


@pytest.mark.parametrize("unit", [1e-12, 1, 1e12])
@pytest.mark.parametrize("rows", [200, 20_000])
def test_the_squared_loss_is_least_squares_in_any_units(rows, unit):
    X, signal, random = features_and_signal(rows)
    targets = unit * (signal + random.standard_normal(rows))
    expected = np.linalg.lstsq(sm.add_constant(X), targets)[0]
    assert fit_linear((s - y) ** 2, X, targets).weights == pytest.approx(expected, abs=1e-7 * unit)


@pytest.mark.parametrize(
    ("loss", "slope"),
    [
        (sp.log(sp.cosh(s - y)), np.tanh),
        (sp.sqrt(1 + (s - y) ** 2), lambda r: r / np.hypot(1, r)),
        (
            sp.Piecewise(((s - y) ** 2 / 2, abs(s - y) < 1), (abs(s - y) - sp.S.Half, True)),
            lambda r: r.clip(-1, 1),
        ),
    ],
)
def test_robust_losses_converge_from_where_they_have_no_curvature(loss, slope):
    X, signal, random = features_and_signal(300)
    targets = 1e5 + 1e4 * signal + random.standard_cauchy(300)
    residuals = fit_linear(loss, X, targets).predict(X) - targets
    assert slope(residuals) @ sm.add_constant(X) == pytest.approx(np.zeros(4), abs=1e-6)


def test_the_squared_hinge_is_a_support_vector_machine():
    X, signal, random = features_and_signal(100)
    signs = np.sign(signal + random.standard_normal(100))
    expected = LinearSVC(C=0.5, fit_intercept=False, dual=False, tol=1e-12).fit(X, signs).coef_[0]
    fit = fit_linear(r"\max(0, 1 - y s)^2", X, signs, l2=2, intercept=False)
    assert fit.coef == pytest.approx(expected)


def test_the_penalty_is_half_l2_times_the_squared_weights():
    X, signal, random = features_and_signal(50)
    counts = random.poisson(np.exp(signal))

    def objective(w):
        signals = w[0] + X @ w[1:]
        return np.sum(np.exp(signals) - counts * signals) + 3 / 2 * w[1:] @ w[1:]

    expected = minimize(objective, np.zeros(4)).x
    assert fit_linear(POISSON, X, counts, l2=3).weights == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("loss", "targets", "cause"),
    [
        (POISSON, [1, 2, 3, 1, 0, 0], "no finite estimate exists: x1 separates 2 of"),
        (POISSON, [0] * 6, "no finite estimate exists"),
        (PROBIT, [-1, 1, -1, 1, 1, 1], "no finite estimate exists: x1"),
        (sp.log(1 + (s - y) ** 2), [1, 2, 3, 1, 0, 0], "not convex"),
        (PROBIT, [0, 1, 0, 1, 1, 0], r"code the labels as -1 and \+1"),
        (sp.Min(1, (s - y) ** 2), [1, 2, 3, 1, 0, 0], "not convex"),
        (abs(s - y), [1, 2, 3, 1, 0, 0], "kink"),
        (sp.Max(0, 1 - y * s), [-1, 1, -1, 1, 1, -1], "kink"),
        (s - sp.log(y) * sp.exp(s), [-1, 2, 3, 1, 0, 0], "finite for y from -1 to 3"),
        ("(s - t)^2", [1, 2, 3, 1, 0, 0], "without t"),
        (len, [1, 2, 3, 1, 0, 0], "LaTeX or a SymPy expression"),
    ],
)
def test_a_loss_with_no_trustworthy_minimum_is_refused(loss, targets, cause):
    with pytest.raises(InputError, match=cause):
        fit_linear(loss, [0, 0, 0, 0, 1, 1], targets)


GRID = pd.DataFrame([(u, v) for u in range(-3, 4) for v in range(-3, 4)], columns=["u", "v"])
u, v = sp.symbols("u v")


def test_a_polynomial_fit_is_a_formula_in_the_inputs():
    fit = fit_least_squares(GRID, 1 + 2 * GRID.u**2 * GRID.v - GRID.v, degree=3)
    assert fit.names == ("u", "v", "u^2", "u*v", "v^2", "u^3", "u^2*v", "u*v^2", "v^3")
    assert fit.formula().subs({u: 10, v: 5}) == pytest.approx(996)
    assert fit.predict([10, 5]) == pytest.approx(996)


def test_indicators_add_no_redundant_monomials():
    X = GRID.assign(low=GRID.u < 0, high=GRID.u > 1).drop(columns="u")
    names = fit_least_squares(X, GRID.u, degree=2).names
    assert names == ("v", "low", "high", "v^2", "low*v", "high*v")


@pytest.mark.parametrize(
    "transform", [["1", "x_1^2", "x_{2}^2"], ["u^2", "v^2"], [u**2, sp.Symbol("x2") ** 2]]
)
def test_a_written_transform_gives_the_boundary_in_the_inputs(transform):
    inside = GRID.u**2 + GRID.v**2 < 6
    fit = fit_logistic(GRID, inside, transform=transform, l2=0.01)
    assert fit.error(GRID, inside) == 0
    assert fit.transform([[2, 3]]).tolist() == [[4, 9]]
    assert all(5 < root**2 < 8 for root in sp.solve(fit.boundary().subs(v, 0)))
    assert fit.boundary().free_symbols == {u, v}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"transform": ["x_3"]}, "not an input; they are u and v"),
        ({"transform": [r"\ln u"]}, r"log\(u\) has no finite value in row 0"),
        ({"transform": "x_1^2"}, "a list of formulas"),
        ({"transform": [u], "degree": 2}, "not both"),
        ({"degree": 0}, "whole number from 1"),
        ({"degree": 10**9}, "over 5000 features"),
    ],
)
def test_bad_transforms_are_named(options, cause):
    with pytest.raises(InputError, match=cause):
        fit_least_squares(GRID, GRID.u, **options)


def test_gradient_descent_takes_the_textbooks_steps_to_the_minimum():
    X, signal, random = features_and_signal(100)
    signs, A = np.where(random.logistic(size=100) < signal, 1, -1), sm.add_constant(X)
    descent = numerics.gradient_descent(X, signs, rate=0.7, steps=500, start=[1, 0, 0, -1])
    w = descent.path[3]
    assert descent.path[4] == pytest.approx(w + 0.7 * (signs * expit(-signs * (A @ w))) @ A / 100)
    assert descent.errors[3] == pytest.approx(np.logaddexp(0, -signs * (A @ w)).mean())
    assert descent.path.shape == (501, 4) and descent.gradient_norm < 1e-12
    assert descent.weights == pytest.approx(sm.Logit(signs > 0, A).fit(disp=0).params)


def test_gradient_descent_reports_divergence():
    with pytest.raises(numerics.ConvergenceError, match="lower the rate"):
        numerics.gradient_descent([1, 2, 30], [1, 2, 3], rate=5, loss=(s - y) ** 2)


def test_the_perceptron_stops_once_it_separates():
    x, labels = [0, 1, 2, 3, 4, 40], list("aaabbb")
    fit = fit_perceptron(x, labels)
    assert fit.predict(x).tolist() == labels
    assert fit.history[0] > 0 == fit.history[-1] and fit.stderr is None


def test_the_pocket_keeps_the_best_weights_met():
    X, signal, random = features_and_signal(200)
    labels = 0.2 * random.standard_normal(200) < signal
    fit = fit_perceptron(np.column_stack([X, X[:, 0]]), labels, updates=300)
    assert fit.error(np.column_stack([X, X[:, 0]]), labels) == fit.history.min() < fit.history[-1]


def test_the_pocket_reaches_the_reference_range_on_the_digits(shared):
    digits = pd.read_csv(shared / "data/digits-train.csv")
    fit = fit_perceptron(digits[["intensity", "symmetry"]], digits.digit, positive=1)
    assert fit.history[0] == 111 / 7291
    assert 88 <= round(7291 * fit.error(digits, digits.digit)) <= 90
