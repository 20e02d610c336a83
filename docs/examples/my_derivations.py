"""Two derivations of one's own, for `derive docs`."""

from sympy import Symbol, expand

import derivations
from derivations import Derivation

rayleigh = derivations.mle(
    r"\frac{x}{\sigma^2} e^{-x^2 / (2\sigma^2)}", ["sigma"], assume=["x > 0", r"\sigma > 0"]
)


def bernoulli_variance() -> Derivation:
    p = Symbol("p", real=True)
    return Derivation("The variance of a coin", start=p * (1 - p) ** 2 + (1 - p) * p**2).step(
        expand, "Multiply out; the cubes cancel."
    )
