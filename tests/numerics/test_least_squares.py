"""Least squares keeps its digits, whatever the units, offsets and conditioning."""

import re

import mpmath
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import Ridge

from numerics import CollinearityError, InputError, fit_least_squares

NIST = ["Norris", "Pontius", "NoInt1", "NoInt2", "Longley", "Filip"]
NIST += [f"Wampler{number}" for number in range(1, 6)]


def precise_solution(X, y, weights, l2):
    """The normal equations in 100-digit arithmetic."""
    with mpmath.workdps(100):
        A = mpmath.matrix(np.column_stack([np.ones(len(X)), X]).tolist())
        weighted = A.T * mpmath.diag(weights.tolist())
        gram = weighted * A + mpmath.diag([0] + [l2] * X.shape[1])
        return np.array(gram**-1 * weighted * mpmath.matrix(y.tolist()), dtype=float)


@pytest.mark.parametrize("name", NIST)
def test_nist_certified_values(shared, name):
    lines = (shared / f"data/nist/{name}.dat").read_text().splitlines()
    data = np.loadtxt(lines[60:])
    certified = np.array([line.split()[1:] for line in lines if re.match(r"\s*B\d+ ", line)], float)
    intercept = not name.startswith("NoInt")
    degree = 1 if name == "Longley" else len(certified) - intercept
    X = data[:, 1:] ** np.arange(1, degree + 1)
    fit = fit_least_squares(X, data[:, 0], intercept=intercept)
    # Forming Filip's tenth powers in float64 already costs the other digits.
    digits = 7 if name == "Filip" else 13
    assert fit.weights == pytest.approx(certified[:, 0], rel=10.0**-digits, abs=0)
    assert fit.stderr == pytest.approx(certified[:, 1], rel=1e-7, abs=1e-15)


def test_ames_reference_values(shared):
    ames = pd.read_csv(shared / "data/ames.csv")
    fit = fit_least_squares(ames.living_area, ames.sale_price)
    assert fit.weights == pytest.approx([13289.63436475965, 111.69400085780035], rel=1e-12)
    assert fit.error(ames, ames.sale_price) ** 0.5 == pytest.approx(56504.87666906322)
    assert fit.names == ("living_area",)


@settings(max_examples=60)
@given(
    seed=st.integers(0, 1000),
    degree=st.integers(1, 6),
    offset=st.sampled_from([0, 1, 10]),
    noise=st.sampled_from([0, 1e-6, 1e6]),
    unit=st.sampled_from([1e-12, 1, 1e12]),
    l2=st.sampled_from([0, 0, 1e-3]),
)
def test_thirteen_digits_on_ill_conditioned_weighted_polynomials(
    seed, degree, offset, noise, unit, l2
):
    random = np.random.default_rng(seed)
    X = (offset + random.uniform(-1, 1, (20, 1))) ** np.arange(1, degree + 1)
    y = 1 + X.sum(axis=1) + noise * random.standard_normal(20)
    X[:, 0] *= unit
    weights = random.uniform(0.1, 3, 20)
    fit = fit_least_squares(X, y, sample_weight=weights, l2=l2)
    assert fit.weights == pytest.approx(precise_solution(X, y, weights, l2), rel=1e-13, abs=0)


def test_many_ill_conditioned_rows_keep_their_digits():
    x = np.arange(21.0)
    X, y = x[:, None] ** np.arange(1, 8), 1e9 * np.cos(3 * x) + x**7
    fit = fit_least_squares(np.tile(X, (3000, 1)), np.tile(y, 3000))
    assert fit.weights == pytest.approx(precise_solution(X, y, np.ones(21), 0), rel=1e-10)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("rows", [30, 40_000])
def test_weighted_fits_and_their_summaries_match_statsmodels(rows, intercept):
    random = np.random.default_rng(0)
    X, weights = random.normal(5, 2, (rows, 3)), random.uniform(0.5, 2, rows)
    y = X @ [1, 0, -2] + random.standard_normal(rows)
    fit = fit_least_squares(X, y, sample_weight=weights, intercept=intercept)
    expected = sm.WLS(y, sm.add_constant(X) if intercept else X, weights).fit()
    assert fit.weights == pytest.approx(expected.params, abs=1e-12)
    assert fit.covariance == pytest.approx(expected.cov_params(), rel=1e-9)
    p_values = [float(line.split()[-1]) for line in fit.summary().splitlines()[2:]]
    assert p_values == pytest.approx(expected.pvalues, rel=1e-2)


@pytest.mark.parametrize("shape", [(30, 3), (5, 12), (40_000, 3)])
def test_l2_is_ridges_alpha(shape):
    random = np.random.default_rng(0)
    X, y = random.normal(5, 2, shape), random.normal(9, 1, shape[0])
    peer = Ridge(alpha=2.5).fit(X, y)
    assert fit_least_squares(X, y, l2=2.5).weights == pytest.approx([peer.intercept_, *peer.coef_])


def test_no_rank_cut_off_drops_a_small_column():
    i = np.arange(8)
    fit = fit_least_squares(np.column_stack([1e6 * (i + 1), i % 2]), 4 + i + 5 * (i % 2))
    assert fit.weights == pytest.approx([3, 1e-6, 5], rel=1e-15)


def test_float32_does_not_change_the_answer():
    x = np.arange(1_000_000, 1_000_008, dtype=np.float32)
    assert fit_least_squares(x, 3 * x + 2).weights == pytest.approx([2, 3], rel=1e-15)


@pytest.mark.parametrize("rows", [8, 80_000])
def test_predictions_keep_their_digits_far_from_the_origin(rows):
    ticks = np.arange(rows) % 8
    fit = fit_least_squares(1.7e12 + ticks, ticks / 3)
    assert fit.predict(1.7e12 + ticks[:8]) == pytest.approx(ticks[:8] / 3, abs=1e-13)


@pytest.mark.parametrize("level", [0, 7])
def test_a_constant_target_is_fitted_by_the_intercept(level):
    fit = fit_least_squares([1, 2, 4], [level] * 3)
    assert fit.weights == pytest.approx([level, 0], abs=1e-20)
    assert fit.stderr == pytest.approx([0, 0], abs=1e-15)


def test_an_exact_fit_with_no_rows_to_spare_has_no_standard_errors():
    fit = fit_least_squares([1, 2], [3, 5])
    assert fit.weights == pytest.approx([1, 2])
    assert np.isnan(fit.stderr).all()


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_targets_whose_squares_do_not_fit_are_refused(unit):
    with pytest.raises(InputError, match="change its units"):
        fit_least_squares([1, 2, 3], [unit, 3 * unit, 2 * unit])


a = np.array([0.1, 0.2, 0.3, 0.4, 0.5])


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"celsius": a, "other": a**2, "kelvin": a + 273.15}, "columns celsius and kelvin are"),
        ({"a": a, "late": a + 1.7e9}, "columns a and late are"),
        ({"a": a, "b": a**2, "sum": a + 1e-3 * a**2}, "columns a, b and sum are"),
        ({"on": a > 0.25, "off": a < 0.25}, "columns on and off are"),
        ({"a": a, "same": 0 * a + 3}, "column same is constant"),
        ({"intercept": 0 * a + 1, "a": a}, "column intercept is constant"),
        ({"a": a, "rounded": a + 0.3 - a}, "column rounded is constant"),
        ({str(k): a**k for k in range(1, 6)}, "6 weights to find from only 5 rows"),
    ],
)
def test_collinear_columns_are_named_and_l2_fits_them(columns, cause):
    X, y = pd.DataFrame(columns), np.array([1, 3, 2, 5, 4])
    with pytest.raises(CollinearityError, match=f"{cause}.*l2"):
        fit_least_squares(X, y)
    expected = precise_solution(X.to_numpy(float), y, np.ones(5), 1e-8)
    assert fit_least_squares(X, y, l2=1e-8).weights == pytest.approx(expected, rel=1e-9)
