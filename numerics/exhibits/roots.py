"""A high-precision reference for estimates that have no closed form: the root of the score."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any

import mpmath
import sympy as sp

from derivations.deriving.likelihood import Likelihood
from derivations.deriving.likelihood.model import plain_name
from numerics.exhibits.trials import estimator_trials


def root_differences(derivation: Likelihood, digits: int, samples: int) -> Iterator[float]:
    """For each sample with an interior maximum, how far the estimates lie from the exact root."""
    model = derivation.solution.model
    symbols = (model.variable, *model.parameters, *model.constants)
    slots = {symbol: sp.Dummy(real=True) for symbol in symbols}  # Users' names reach no source.

    def slopes(density: sp.Expr) -> Callable[..., list[Any]]:
        logarithm = sp.log(density.subs(model.known).xreplace(slots))
        gradient = [logarithm.diff(slots[parameter]) for parameter in model.parameters]
        return sp.lambdify(list(slots.values()), gradient, "mpmath")

    of_datum, of_prior = slopes(model.density), slopes(model.prior)

    def score(sample: list[Any], constants: list[Any], *point: Any) -> list[Any]:
        terms = [
            of_prior(0, *point, *constants),
            *(of_datum(x, *point, *constants) for x in sample),
        ]
        return [sum(column) for column in zip(*terms, strict=True)]

    for trial in islice(estimator_trials(derivation), samples):
        if None in trial.value.stderr.values():
            continue
        sample = [mpmath.mpf(x) for x in trial.arguments["sample"]]
        constants = [mpmath.mpf(trial.arguments[plain_name(c)]) for c in model.constants]
        estimates = [trial.value[plain_name(parameter)] for parameter in model.parameters]
        try:
            with mpmath.workdps(digits):
                root = mpmath.findroot(
                    partial(score, sample, constants), estimates, solver="mdnewton"
                )
                gaps = [abs(a - b) / max(1, abs(a)) for a, b in zip(root, estimates, strict=True)]
        except (ArithmeticError, ValueError):
            continue
        yield float(max(gaps))
