"""Densities as users type them, each beside the same law in SciPy."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import stats

import derivations

GAUSSIAN = r"\frac{1}{\sqrt{2\pi\sigma^2}} e^{-\frac{(x-\mu)^2}{2\sigma^2}}"
GAMMA = r"\frac{\beta^\alpha}{\Gamma(\alpha)} x^{\alpha-1} e^{-\beta x}"
WEIBULL = r"\frac{k}{\lambda}\left(\frac{x}{\lambda}\right)^{k-1} e^{-(x/\lambda)^k}"
BERNOULLI = r"p^x (1-p)^{1-x}"
POISSON = r"\frac{\lambda^x e^{-\lambda}}{x!}"
EXPONENTIAL = r"\lambda e^{-\lambda x}"


class Case(NamedTuple):
    density: str
    names: str
    facts: tuple[str, ...]
    law: Callable
    """SciPy's distribution, from the parameters in the order of `names`."""
    truth: tuple[float, ...]
    closed: bool = True

    def derive(self):
        return derivations.mle(self.density, self.names.split(), assume=self.facts)

    def command(self):
        facts = [word for fact in self.facts for word in ("--assume", fact)]
        return ["mle", self.density, "--for", *self.names.split(), *facts]


CASES = {
    "gaussian": Case(GAUSSIAN, "mu sigma", (), stats.norm, (3, 2)),
    "gaussian-variance": Case(
        GAUSSIAN, "mu sigma^2", (r"\sigma > 0",), lambda m, v: stats.norm(m, np.sqrt(v)), (3, 4)
    ),
    "exponential": Case(EXPONENTIAL, "lambda", ("x > 0",), lambda r: stats.expon(0, 1 / r), (2,)),
    "exponential-by-cases": Case(
        r"\begin{cases} e^{-x/\theta} / \theta & x \ge 0 \\ 0 & \text{otherwise} \end{cases}",
        "theta",
        (),
        lambda mean: stats.expon(0, mean),
        (2,),
    ),
    "bernoulli": Case(BERNOULLI, "p", (r"x \in \{0, 1\}", "0 < p < 1"), stats.bernoulli, (0.3,)),
    "binomial": Case(
        r"\binom{n}{x} p^x (1-p)^{n-x}", "p", ("n = 10",), lambda p: stats.binom(10, p), (0.3,)
    ),
    "poisson": Case(POISSON, "lambda", (), stats.poisson, (4,)),
    "geometric": Case("(1-p)^{k-1} p", "p", (), stats.geom, (0.3,)),
    "rayleigh": Case(
        r"\frac{x}{\sigma^2} e^{-x^2/(2\sigma^2)}",
        "sigma",
        (),
        lambda s: stats.rayleigh(0, s),
        (2,),
    ),
    "log-normal": Case(
        r"\frac{1}{x\sigma\sqrt{2\pi}} \exp\left(-\frac{(\ln x - \mu)^2}{2\sigma^2}\right)",
        "mu sigma",
        ("x > 0",),
        lambda m, s: stats.lognorm(s, 0, np.exp(m)),
        (0.7, 0.5),
    ),
    "pareto": Case(
        r"\frac{\alpha x_m^\alpha}{x^{\alpha+1}}",
        "alpha x_m",
        (r"x \ge x_m",),
        lambda a, m: stats.pareto(a, 0, m),
        (3, 2),
    ),
    "inverse-gaussian": Case(
        r"\sqrt{\frac{\lambda}{2\pi x^3}} \exp\left(-\frac{\lambda(x-\mu)^2}{2\mu^2 x}\right)",
        "mu lambda",
        (),
        lambda m, s: stats.invgauss(m / s, 0, s),
        (2, 4),
    ),
    "power": Case(r"(\theta+1) x^\theta", "theta", (), lambda t: stats.powerlaw(t + 1), (-0.5,)),
    "uniform": Case(
        r"\frac{1}{\theta}", "theta", (r"0 < x \le \theta",), lambda t: stats.uniform(0, t), (3,)
    ),
    "uniform-by-indicator": Case(
        r"\frac{1}{b-a} \mathbb{1}[a \le x \le b]",
        "a b",
        (),
        lambda a, b: stats.uniform(a, (b - a) * (1 + 1e-15)),
        (1, 4),
    ),
    "shifted-exponential": Case(
        r"\lambda e^{-\lambda(x-a)}", "lambda a", (), lambda r, a: stats.expon(a, 1 / r), (2, 5)
    ),
    "laplace": Case(r"\frac{1}{2b} e^{-|x-\mu|/b}", "mu b", (), stats.laplace, (3, 2)),
    "gamma": Case(
        GAMMA, "alpha beta", ("x > 0",), lambda a, b: stats.gamma(a, 0, 1 / b), (2.5, 0.5), False
    ),
    "beta": Case(r"\frac{x^{a-1}(1-x)^{b-1}}{B(a, b)}", "a b", (), stats.beta, (2, 5), False),
    "weibull": Case(
        WEIBULL, "k lambda", (), lambda k, s: stats.weibull_min(k, 0, s), (1.7, 3), False
    ),
    "logistic": Case(
        r"\frac{e^{-(x-\mu)/s}}{s(1+e^{-(x-\mu)/s})^2}", "mu s", (), stats.logistic, (3, 2), False
    ),
    "gumbel": Case(
        r"\frac{1}{\beta} e^{-(x-\mu)/\beta} e^{-e^{-(x-\mu)/\beta}}",
        "mu beta",
        (),
        stats.gumbel_r,
        (3, 2),
        False,
    ),
    "cauchy": Case(
        r"\frac{\gamma}{\pi(\gamma^2 + (x-x_0)^2)}", "x_0 gamma", (), stats.cauchy, (3, 2), False
    ),
    "negative-binomial": Case(
        r"\binom{x+r-1}{x} p^r (1-p)^x", "r p", (), stats.nbinom, (2.5, 0.3), False
    ),
    "falling-triangle": Case(
        r"\frac{2(\theta-x)}{\theta^2}",
        "theta",
        (r"0 \le x \le \theta",),
        lambda t: stats.triang(0, 0, t),
        (3,),
        False,
    ),
}
