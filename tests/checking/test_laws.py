"""The table of distributions, against SciPy."""

import pytest
from scipy import stats

import derivations

LAWS = {
    "N(1, 4)": stats.norm(1, 2),
    r"\mathrm{Gamma}(3, 1/2)": stats.gamma(3, scale=2),
    r"\mathrm{Exp}(1/2)": stats.expon(scale=2),
    r"\mathrm{Beta}(2, 5)": stats.beta(2, 5),
    "U(1, 4)": stats.uniform(1, 3),
    r"\mathrm{Laplace}(1, 2)": stats.laplace(1, 2),
    r"\mathrm{Bernoulli}(0.3)": stats.bernoulli(0.3),
    r"\mathrm{Bin}(5, 0.3)": stats.binom(5, 0.3),
    r"\mathrm{Poisson}(2)": stats.poisson(2),
    r"\mathrm{Geom}(0.5)": stats.geom(0.5),
    r"\chi^2_3": stats.chi2(3),
}


@pytest.mark.parametrize(("written", "law"), LAWS.items(), ids=LAWS)
def test_moments_and_densities_agree_with_scipy(written, law):
    for body, expected in (
        ("X^4", law.moment(4)),
        ("1/(1 + X^2)", law.expect(lambda x: 1 / (1 + x * x))),
    ):
        for factor, verdicts in ((1, ("proved", "tested")), (1.1, ("refuted",))):
            text = rf"Let $X \sim {written}$. $$E[{body}] \approx {factor * expected:.4f}$$"
            assert derivations.check(text).steps[-1].verdict in verdicts, text
