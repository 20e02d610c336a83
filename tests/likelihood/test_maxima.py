"""The estimate is the true maximiser, or an error names why there is none."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import stats

import derivations
import numerics

from .densities import BERNOULLI, EXPONENTIAL, GAMMA, GAUSSIAN, POISSON

CAUCHY = r"\frac{1}{\pi(1+(x-\theta)^2)}"
PARETO = r"\frac{\alpha c^\alpha}{x^{\alpha+1}}"
TRIANGLE = (
    r"\begin{cases} 2x/c & 0 \le x \le c \\ \frac{2(1-x)}{1-c} & c < x \le 1 \\"
    r" 0 & \text{otherwise} \end{cases}"
)


def estimator(density, names, *facts, **options):
    return numerics.estimator(derivations.mle(density, names.split(), assume=facts, **options))


@pytest.fixture(scope="module")
def cauchy():
    return estimator(CAUCHY, "theta")


@given(st.lists(st.floats(-60, 60), min_size=3, max_size=9, unique=True))
@example([-20, -19.5, 0, 30, 30.2, 30.4, -55])  # the median is at a lower peak
@settings(max_examples=40)
def test_of_many_peaks_the_highest_is_found(cauchy, sample):
    def heights(places):
        return stats.cauchy.logpdf(np.array(sample)[:, None], places).sum(axis=0)

    assert heights(cauchy(sample)["theta"]) >= heights(np.linspace(-60, 60, 6001)).max() - 1e-9


def test_a_stationary_point_between_two_peaks_is_not_returned(cauchy):
    assert abs(cauchy([-5, 5])["theta"]) == pytest.approx(np.sqrt(24))


def test_two_roots_in_the_domain_are_compared():
    fit = estimator(r"\frac{1}{\sqrt{2\pi\theta^2}} e^{-(x-\theta)^2/(2\theta^2)}", "theta")
    for sample in (np.array([1.0, 2, 4]), np.array([-1.0, -2, -4])):
        roots = np.roots([1, sample.mean(), -np.mean(sample**2)])
        best = max(roots, key=lambda t: stats.norm.logpdf(sample, t, abs(t)).sum())
        assert fit(sample)["theta"] == pytest.approx(best)


@pytest.mark.parametrize(
    ("density", "names", "facts", "sample", "expected"),
    [
        (r"1/\theta", "theta", [r"0 < x < \theta"], [1, 4, 2], [4]),
        (r"1/\theta", "theta", [r"0 < x \le \theta", r"\theta \ge 5"], [1, 4, 2], [5]),
        (r"\frac{1}{2\theta}", "theta", [r"|x| \le \theta"], [1, -4, 2], [4]),
        (r"1/\theta", "theta", [r"\theta \le x \le 2\theta"], [3, 5, 4], [2.5]),
        ("1", "theta", [r"\theta \le x \le \theta + 1"], [3.25, 3.75], [3]),
        (r"\frac{1}{2h}", "c h", [r"c - h \le x \le c + h"], [1, 2, 7], [4, 3]),
        (r"\frac{1}{N}", "N", [r"x \in \{1, \dots, N\}"], [19, 60, 42], [60]),
        (r"\frac{1}{\theta} \mathbf{1}_{[0,\theta]}(x)", "theta", [], [1, 4, 2], [4]),
        (r"\theta", "theta", [r"0 < x \le 1/\theta"], [1, 4, 2], [0.25]),
        (PARETO, "alpha c", [], [2, 2 * np.e, 2 * np.e**2], [1, 2]),
        (BERNOULLI, "p", [], [0, 0, 0], [0]),
        (BERNOULLI, "p", [], [1, 1], [1]),
        (BERNOULLI, "p", [r"0.5 \le p \le 1"], [0, 0, 1], [0.5]),
        (POISSON, "lambda", [], [0, 0], [0]),
        (GAUSSIAN, "mu sigma^2", [r"\mu \ge 0"], [-1, -3], [0, 5]),
        (EXPONENTIAL, "lambda", [r"\lambda \le 2"], [0.1, 0.2], [2]),
        (r"\frac{1+\theta x}{2}", "theta", [r"-1 \le x \le 1"], [0.5, 0.9, -0.1], [1]),
        (r"\binom{n}{x} p^x (1-p)^{n-x}", "n", ["p = 0.3"], [4], [13]),
    ],
)
def test_a_maximum_on_an_edge_is_found(density, names, facts, sample, expected):
    estimate = estimator(density, names, *facts)(sample)
    assert list(estimate.values()) == pytest.approx(expected, rel=1e-12, abs=0)
    assert None in estimate.stderr.values()


def test_a_maximum_at_a_kink_is_found():
    sample = stats.triang(0.3).rvs(40, random_state=1)
    best = max(sample, key=lambda mode: stats.triang.logpdf(sample, mode).sum())
    assert estimator(TRIANGLE, "c")(sample)["c"] == best


def test_a_kink_is_compared_with_the_peaks_between_kinks():
    density = r"\frac{\beta}{2\alpha\Gamma(1/\beta)} e^{-(|x-\mu|/\alpha)^\beta}"
    fit = estimator(density, "mu alpha beta", r"\beta \ge 1/2")
    for shape in (0.7, 1.6):
        sample = stats.gennorm(shape, 3, 2).rvs(80, random_state=2)
        mu, alpha, beta = fit(sample).values()
        rival = stats.gennorm.logpdf(sample, *stats.gennorm.fit(sample)).sum()
        assert stats.gennorm.logpdf(sample, beta, mu, alpha).sum() >= rival - 1e-9


def test_the_median_has_the_standard_error_of_the_fisher_information():
    estimate = estimator(r"\frac{1}{2b} e^{-|x-\mu|/b}", "mu b")([0, 1, 3, 10])
    assert estimate == {"mu": 2, "b": 3}
    assert estimate.stderr == {"mu": 1.5, "b": 1.5}


def test_cases_for_single_values_give_counts():
    genes = r"\begin{cases} t^2 & x = 0 \\ 2t(1-t) & x = 1 \\ (1-t)^2 & x = 2 \end{cases}"
    assert estimator(genes, "t")([0, 0, 0, 1, 2])["t"] == pytest.approx(0.7)


@pytest.mark.parametrize(
    ("density", "names", "facts", "prior", "sample", "expected"),
    [
        (BERNOULLI, "p", ["a = 2", "b = 3"], "p^{a-1} (1-p)^{b-1}", [1, 1, 0], 3 / 6),
        (POISSON, "lambda", [], r"\lambda^2 e^{-3\lambda}", [1, 4], 7 / 5),
        (GAUSSIAN, "mu", [r"\sigma = 2"], r"e^{-(\mu - 1)^2/2}", [3, 5], 3 / 1.5),
        (GAUSSIAN, "mu", [r"\sigma = 1"], r"e^{-3|\mu|}", [1, 1.5], 0),
        (GAUSSIAN, "mu", [r"\sigma = 1"], r"e^{-3|\mu|}", [3, 5], 2.5),
        (GAUSSIAN, "mu", [r"\sigma = 1"], r"\mathbb{1}[0 \le \mu \le 2]", [3, 5], 2),
        (GAUSSIAN, "sigma^2", [r"\mu = 0"], r"1/\sigma^2", [3, 5], 34 / 4),
        (r"1/\theta", "theta", [r"0 < x \le \theta"], r"\theta^9 e^{-\theta}", [1, 2], 7),
    ],
)
def test_a_prior_gives_the_posterior_mode(density, names, facts, prior, sample, expected):
    estimate = estimator(density, names, *facts, prior=prior)(sample)
    assert float(estimate) == pytest.approx(expected, rel=1e-10, abs=0)


@pytest.mark.parametrize(
    ("density", "names", "facts", "sample", "cause"),
    [
        (GAUSSIAN, "mu sigma", [], [0.1, 0.1, 0.1], "σ → 0"),
        (GAUSSIAN, "mu sigma", [], [4], "σ → 0"),
        (EXPONENTIAL, "lambda", [], [0, 0], "λ → ∞"),
        (BERNOULLI, "p", ["0 < p < 1"], [1, 1], "p → 1"),
        (GAMMA, "alpha beta", [], [0.1, 0.1, 0.1], "α → ∞"),
        (GAMMA, "alpha beta", [r"x \ge 0"], [1, 0, 2], "infinite density"),
        (PARETO, "alpha c", [], [2, 2], "α → ∞"),
        (r"\frac{1}{b-a}", "a b", [r"a \le x \le b"], [0, 0], "every observation is the same"),
        (r"\binom{x+r-1}{x} p^r (1-p)^x", "r p", [], [3, 4, 3, 4], "r → ∞"),
        (r"\binom{n}{x} p^x (1-p)^{n-x}", "n p", [], [0, 9, 1, 14], "n → ∞"),
        (
            r"\binom{x+r-1}{x} \left(\frac{r}{r+m}\right)^r \left(\frac{m}{r+m}\right)^x",
            "m r",
            [],
            [2, 3, 1, 6, 2, 3, 4, 7, 6, 2, 3, 6, 5, 4, 4, 6, 2, 4, 4, 8, 2, 7, 6, 4, 7],
            "r → ∞",
        ),
        (r"\frac{e^{t x}}{1 + e^t}", "t", [r"x \in \{0, 1\}"], [0, 0], "t → -∞"),
        (r"a b e^{-a b x}", "a b", [], [1, 2], "flat in some direction"),
        (r"k (x-c)^{k-1} e^{-(x-c)^k}", "k c", ["x > c"], [1.2, 2, 2.5], "it is infinite at"),
    ],
)
def test_a_likelihood_with_no_maximum_is_an_error(density, names, facts, sample, cause):
    with pytest.raises(ValueError, match=f"no maximum.*{cause}|{cause}.*no maximum"):
        estimator(density, names, *facts)(sample)


@pytest.mark.parametrize(
    ("density", "names", "facts", "sample", "cause"),
    [
        (EXPONENTIAL, "lambda", [], [1, -2], "-2 in row 1 .*outside the support, x ≥ 0"),
        (POISSON, "lambda", [], [1, 2.5], "2.5 in row 1 .*whole numbers"),
        (BERNOULLI, "p", [], [0, 2], "2 in row 1 .*outside the support"),
        (r"\binom{n}{x} p^x (1-p)^{n-x}", "p", ["n = 10"], [11], "11 in row 0 .*outside"),
        (PARETO, "alpha", ["c = 2"], [3, 1], "1 in row 1 .*outside"),
        (PARETO, "alpha c", [], [3, -1], "outside the support"),
        (r"1/\theta", "theta", [r"\theta \le x \le 2\theta"], [1, 3], "outside the support"),
        (EXPONENTIAL, "lambda", [], [2, np.nan, 4], "NaN in row 1"),
        (GAUSSIAN, "mu sigma", [], [2, np.inf], "inf in row 1"),
        (GAUSSIAN, "mu sigma", [], [], "empty"),
        (GAUSSIAN, "mu sigma", [], [[1, 2], [3, 4]], "one column"),
        (GAUSSIAN, "sigma", [], [1, 2], "needs a value for mu"),
    ],
)
def test_data_that_the_model_cannot_produce_are_an_error(density, names, facts, sample, cause):
    with pytest.raises(ValueError, match=cause):
        estimator(density, names, *facts)(sample)


@pytest.mark.parametrize("trials", [1, 1000, 10**6])
def test_a_known_constant_may_be_of_any_size(trials):
    fit = estimator(r"\binom{n}{x} p^x (1-p)^{n-x}", "p", f"n = {trials}")
    assert fit([0, 1])["p"] == pytest.approx(0.5 / trials)
    for spread in (1e-4 / trials, 5000 * trials):
        assert estimator(GAUSSIAN, "mu", f"sigma = {spread:g}")([3]).stderr["mu"] == pytest.approx(
            spread
        )


def test_a_constant_may_appear_in_the_support_alone():
    fit = estimator(r"\theta x^{\theta-1}", "theta", "b = 1", "0 < x < b")
    assert fit([np.exp(-2)])["theta"] == pytest.approx(0.5)


def test_a_quadratics_root_keeps_its_digits():
    fit = estimator(EXPONENTIAL, "lambda", prior=r"e^{-\lambda^2/2}")
    assert fit([1e12, 3e12])["lambda"] == pytest.approx(5e-13, rel=1e-14, abs=0)


def test_a_support_that_may_end_on_either_side_is_followed():
    sample = stats.genpareto(-0.3).rvs(200, random_state=0)
    sigma, xi = estimator(r"(1 + \xi x/\sigma)^{-1/\xi-1} / \sigma", "sigma xi", "x > 0")(
        sample
    ).values()
    assert (xi, 0, sigma) == pytest.approx(stats.genpareto.fit(sample, floc=0), abs=1e-3)


def test_a_constant_can_be_given_with_the_sample():
    fit = estimator(GAUSSIAN, "mu")
    assert fit([1, 2, 3, 6]).stderr == {"mu": None}
    assert fit([1, 2, 3, 6], sigma=4).stderr == {"mu": 2}
    with pytest.raises(ValueError, match="σ > 0"):
        fit([1, 2], sigma=-1)
