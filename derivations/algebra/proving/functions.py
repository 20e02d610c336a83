"""Each named function in terms of those that the normal form has rules for."""

from collections.abc import Callable
from functools import reduce

from derivations.algebra.proving.elementary import (
    HALF,
    absolute,
    cos_and_sin,
    exp,
    function,
    log,
    power,
    reciprocal,
    sign,
)
from derivations.algebra.proving.polynomials import ONE, Poly


def _larger(a: Poly, b: Poly) -> Poly:
    return (a + b + absolute(a - b)).scaled(HALF)


def _factorial(x: Poly) -> Poly:
    return function("gamma", x + ONE)


_OF_ONE: dict[str, Callable[[Poly], Poly]] = {
    "exp": exp,
    "log": log,
    "abs": absolute,
    "sign": sign,
    "factorial": _factorial,
    "cos": lambda x: cos_and_sin(x)[0],
    "sin": lambda x: cos_and_sin(x)[1],
    "tan": lambda x: cos_and_sin(x)[1] * reciprocal(cos_and_sin(x)[0]),
    "cosh": lambda x: (exp(x) + exp(-x)).scaled(HALF),
    "sinh": lambda x: (exp(x) - exp(-x)).scaled(HALF),
    "tanh": lambda x: (exp(x + x) - ONE) * reciprocal(exp(x + x) + ONE),
    "asinh": lambda x: log(x + power(x * x + ONE, HALF)),
    "atanh": lambda x: (log(ONE + x) - log(ONE - x)).scaled(HALF),
}


def applied(name: str, *args: Poly) -> Poly:
    if name in _OF_ONE:
        return _OF_ONE[name](*args)
    if name == "max":
        return reduce(_larger, args)
    if name == "min":
        return -reduce(_larger, (-arg for arg in args))
    if name == "binomial":
        n, k = args
        return _factorial(n) * reciprocal(_factorial(k) * _factorial(n - k))
    return function(name, *args)
