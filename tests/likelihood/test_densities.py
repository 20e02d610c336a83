"""Every density's page passes the checker, and its estimator is at least as good as SciPy's."""

from functools import cache

import numpy as np
import pytest
from scipy import optimize

import derivations
import numerics
from derivations.rendering.markdown import unmarked

from .densities import CASES

each_density = pytest.mark.parametrize("name", CASES)


@cache
def derived(name):
    return CASES[name].derive()


def sample_of(name, size):
    return CASES[name].law(*CASES[name].truth).rvs(size, random_state=size)


def scipy_log_likelihood(name, sample):
    def height(parameters):
        with np.errstate(all="ignore"):
            law = CASES[name].law(*parameters)
            terms = law.logpmf(sample) if hasattr(law.dist, "pmf") else law.logpdf(sample)
        return np.nan_to_num(terms.sum(), nan=-1e300, neginf=-1e300)

    return height


@each_density
def test_the_page_reads_back_through_the_checker(name):
    report = derivations.check(unmarked(derived(name))[0])
    doubts = [step for step in report.steps if step.verdict in ("refuted", "unchecked")]
    assert report.exit_status == 0, doubts


@each_density
def test_the_page_says_whether_there_is_a_closed_form(name):
    page = unmarked(derived(name))[0]
    assert ("no closed form" not in page) == CASES[name].closed
    assert not any(leftover in page for leftover in ("Piecewise", "Mean", "Dummy"))


@each_density
@pytest.mark.parametrize("size", [30, 3000])
def test_no_search_of_scipys_likelihood_beats_the_estimate(name, size):
    sample = sample_of(name, size)
    estimate = list(numerics.estimator(derived(name))(sample).values())
    height = scipy_log_likelihood(name, sample)
    rival = optimize.minimize(
        lambda p: -height(p), CASES[name].truth, method="Nelder-Mead", options={"maxfev": 120}
    )
    assert height(estimate) >= -rival.fun - 1e-9
    assert estimate == pytest.approx(CASES[name].truth, rel=8 / np.sqrt(size))


@pytest.mark.parametrize(
    "name",
    ["gaussian", "gaussian-variance", "exponential", "binomial", "poisson", "geometric"]
    + ["inverse-gaussian", "gamma", "beta", "weibull", "logistic", "cauchy", "negative-binomial"],
)
def test_standard_errors_come_from_the_curvature_of_scipys_likelihood(name):
    sample = sample_of(name, 400)
    estimate = numerics.estimator(derived(name))(sample)
    peak, height = np.array(list(estimate.values())), scipy_log_likelihood(name, sample)
    steps = np.diag(1e-4 * peak)

    def curvature(u, v):
        corners = (a * b * height(peak + a * u + b * v) for a in (1, -1) for b in (1, -1))
        return sum(corners) / (4 * u.sum() * v.sum())

    covariance = np.linalg.inv([[-curvature(u, v) for u in steps] for v in steps])
    # Central differences of a sum of 400 terms keep about four digits.
    assert list(estimate.stderr.values()) == pytest.approx(np.sqrt(covariance.diagonal()), rel=1e-3)


@pytest.mark.parametrize(
    ("name", "fixed", "converted"),
    [
        ("gamma", {"floc": 0}, lambda a, _, scale: (a, 1 / scale)),
        ("beta", {"floc": 0, "fscale": 1}, lambda a, b, *_: (a, b)),
        ("logistic", {}, lambda *both: both),
        ("gumbel", {}, lambda *both: both),
        ("laplace", {}, lambda *both: both),
    ],
)
@pytest.mark.parametrize("size", [41, 20_001])
def test_estimates_agree_with_scipys_exact_fits(name, fixed, converted, size):
    sample, case = sample_of(name, size), CASES[name]
    expected = converted(*case.law(*case.truth).dist.fit(sample, **fixed))
    estimate = numerics.estimator(derived(name))(sample)
    assert list(estimate.values()) == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("name", ["gaussian", "laplace", "logistic", "gumbel", "cauchy"])
@pytest.mark.parametrize(("unit", "origin"), [(1e-9, 0), (1e9, 0), (1, 1.7e9)])
def test_units_and_origin_do_not_change_the_answer(name, unit, origin):
    estimator, sample = numerics.estimator(derived(name)), sample_of(name, 50)
    place, spread = estimator(sample).values()
    moved_place, moved_spread = estimator(unit * sample + origin).values()
    # At 1.7e9 the values themselves are rounded to 2e-7.
    assert (moved_place - origin) / unit == pytest.approx(place, abs=1e-5)
    assert moved_spread / unit == pytest.approx(spread, abs=1e-5)


@each_density
def test_the_fitted_density_is_scipys(name):
    case, points = CASES[name], np.r_[sample_of(name, 5), -7.0]
    law = case.law(*case.truth)
    expected = law.pmf(points) if hasattr(law.dist, "pmf") else law.pdf(points)
    parameters = dict(zip(case.names.split(), case.truth, strict=True))
    assert numerics.estimator(derived(name)).density(points, parameters) == pytest.approx(expected)
