"""The Gaussian mean and the exponential rate, from their derivations to their digits."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import derivations
import numerics
from derivations import catalog
from derivations.algebra.notation import latex

from .densities import GAUSSIAN


def exact_mean(values):
    return sum(map(Fraction, values)) / len(values)


@pytest.mark.parametrize(
    ("name", "result", "curvature"),
    [
        ("gaussian-mean", r"\hat{\mu} = \bar{x}", r"-\frac{N}{\sigma^{2}}"),
        ("exponential-rate", r"\hat{\alpha} = \frac{1}{\bar{T}}", r"-\frac{N}{\alpha^{2}}"),
    ],
)
def test_the_derivation_ends_at_the_textbook_result(name, result, curvature):
    derivation = catalog.load(name)
    assert list(map(latex, derivation.conclusions)) == [result]
    second, sign = derivation.steps[-2:]
    assert (latex(second.expression), sign.relation, sign.expression) == (curvature, "<", 0)


@given(st.lists(st.floats(-1e300, 1e300), min_size=1, max_size=30))
@example([1e16, 1, -1e16])  # a plain sum loses the 1
@example([1.5e308, 1.5e308])  # the total overflows
def test_gaussian_mean_is_the_exact_mean_rounded(values):
    expected = float(exact_mean(values))
    assert numerics.gaussian_mean(values) == pytest.approx(expected, rel=1e-15, abs=1e-320)


@given(st.lists(st.floats(1e-300, 1e300), min_size=1, max_size=30))
def test_exponential_rate_is_the_exact_reciprocal_rounded(times):
    expected = float(1 / exact_mean(times))
    assert numerics.exponential_rate(times) == pytest.approx(expected, rel=1e-15, abs=0)


@pytest.mark.parametrize("dtype", [np.float64, np.int64])
def test_a_large_offset_costs_no_digits_in_a_large_sample(dtype):
    sample = (np.tile([-1, 0, 1], 700_000) + 10**12).astype(dtype)
    estimate = numerics.estimator(derivations.mle(GAUSSIAN, ["mu", "sigma^2"]))(sample)
    assert estimate == pytest.approx({"mu": 1e12, "sigma^2": 2 / 3}, rel=1e-15)


@pytest.mark.parametrize("bad", [np.nan, -1.0, np.inf])
def test_one_bad_value_among_millions_is_found(bad):
    times = np.ones(2_500_000)
    times[2_400_001] = bad
    with pytest.raises(ValueError, match="row 2400001"):
        numerics.exponential_rate(times)


@pytest.mark.parametrize(
    ("number", "mean"), [(1, 10000002), (2, 1.2), (3, 1000000.2), (4, 10000000.2)]
)
def test_nists_certified_means(shared, number, mean):
    lines = (shared / "data" / "nist" / f"NumAcc{number}.dat").read_text().split("---")[-1]
    values = np.array(lines.strip("- \n").split(), dtype=float)
    assert numerics.gaussian_mean(values) == pytest.approx(mean, rel=1e-15)


def test_the_estimator_follows_the_starting_point():
    by_rate = derivations.mle(r"\alpha e^{-\alpha T}", "alpha")
    doubled = derivations.mle(r"2 \alpha e^{-2 \alpha T}", "alpha")
    assert [float(numerics.estimator(d)([1, 3])) for d in (by_rate, doubled)] == [0.5, 0.25]
