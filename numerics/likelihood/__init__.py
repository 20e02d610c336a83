"""Estimators compiled from derivations by maximum likelihood."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from derivations import catalog
from derivations.deriving.likelihood import Likelihood
from derivations.deriving.likelihood.model import plain_name
from derivations.deriving.likelihood.solution import Solution
from derivations.errors import InputError
from numerics.inputs import Floats, as_floats
from numerics.likelihood.checks import Survey, as_sample, constants, require_values
from numerics.likelihood.direct import Direct, is_direct
from numerics.likelihood.search import Search
from numerics.likelihood.surface import Compiled, Surface
from numerics.likelihood.verdict import maximum
from numerics.linear.threads import block_threads

if TYPE_CHECKING:
    from derivations.deriving.derivation import Derivation


class Estimate(dict[str, float]):
    """Each parameter's estimate, by name: `{"lambda": 0.5}`."""

    stderr: dict[str, float | None]
    """From the observed information. None on an edge, or if it needs a constant that is unknown."""
    size: int

    @property
    def estimates(self) -> dict[str, float]:
        return dict(self)

    def summary(self) -> str:
        rows = [("parameter", "estimate", "standard error")]
        for name, value in self.items():
            error = self.stderr[name]
            rows.append((name, f"{value:.10g}", "none" if error is None else f"{error:.4g}"))
        first, second = (max(len(row[column]) for row in rows) for column in (0, 1))
        lines = [f"  {name:{first}}  {value:>{second}}  {error:>14}" for name, value, error in rows]
        return "\n".join([f"From {self.size} observation{'s' * (self.size != 1)}:", *lines])

    def __float__(self) -> float:
        if len(self) != 1:
            raise TypeError(f"choose one of the estimates: {', '.join(self)}")
        return next(iter(self.values()))


class Estimator:
    """Call it with a sample, and by name any constant that the derivation left as a symbol."""

    def __init__(self, solution: Solution) -> None:
        self._solution, self.model = solution, solution.model
        self._names = {parameter: plain_name(parameter) for parameter in self.model.parameters}
        self._direct = Direct(solution) if is_direct(solution) else None
        self._survey = Survey(self.model, self._direct.first if self._direct else ())

    @cached_property
    def _compiled(self) -> Compiled:
        return Compiled(self._solution)

    def __call__(self, sample: Any, /, **given: float) -> Estimate:
        x, known = as_sample(sample), constants(self.model, given)
        require_values(self._survey.needs | (self._direct.needs if self._direct else set()), known)
        with np.errstate(all="ignore"):
            values = self._survey(x, known)
            errors = self._direct(x, values) if self._direct else None
            if errors is None:
                require_values(set(self.model.constants), known)
                with block_threads(1):  # The BLAS's threads only slow products this small.
                    point, by_place = maximum(Search(self._compiled, x, known), x)
                values = dict(zip(self._names, point, strict=True))
                errors = {self.model.parameters[k]: error for k, error in by_place.items()}
        estimate = Estimate({name: float(values[p]) for p, name in self._names.items()})
        estimate.stderr = {
            name: float(errors[p]) if p in errors else None for p, name in self._names.items()
        }
        estimate.size = len(x)
        return estimate

    def density(self, x: Any, parameters: dict[str, float], /, **given: float) -> Floats:
        """The density at each of `x`; it is 0 outside the support."""
        x = as_floats(x, "x")
        surface, point = self._surface(x.reshape(-1), parameters, given)
        with np.errstate(all="ignore"):
            density, inside = self._compiled.density(surface.at(x, point))
        return np.where(inside, density, 0 * x) / self.model.total

    def log_likelihood(self, sample: Any, /, **given: float) -> Callable[[dict[str, float]], float]:
        """The function of the parameters that is maximised, with any log-prior included."""
        x = as_sample(sample)
        surface = self._surface(x, dict.fromkeys(self._names.values(), 0.0), given)[0]
        with np.errstate(all="ignore"):
            self._survey(x, surface.constants)
            axes = surface.axes()

        def height(parameters: dict[str, float]) -> float:
            point = np.array([parameters[name] for name in self._names.values()], dtype=float)
            if not all(
                a.lower < v < a.upper or v in a.closed for a, v in zip(axes, point, strict=True)
            ):
                return -np.inf
            with np.errstate(all="ignore"):
                return surface.height(point)

        return height

    def _surface(
        self, x: Floats, parameters: dict[str, float], given: dict[str, float]
    ) -> tuple[Surface, Floats]:
        known = constants(self.model, given)
        require_values(set(self.model.constants), known)
        point = np.array([parameters[name] for name in self._names.values()], dtype=float)
        return Surface(self._compiled, x, np.ones(len(x)), known), point


def estimator(derivation: Derivation) -> Estimator:
    """The function from a sample to its estimates, for a derivation made by `derivations.mle`."""
    if not isinstance(derivation, Likelihood):
        raise InputError("an estimator needs a derivation made by derivations.mle")
    return _compiled(derivation.solution)


_compiled = lru_cache(maxsize=32)(Estimator)


def gaussian_mean(x: Any) -> float:
    """The maximum-likelihood estimate of a Gaussian's mean."""
    return float(estimator(catalog.load("gaussian-mean"))(x))


def exponential_rate(t: Any) -> float:
    """The maximum-likelihood estimate of the rate of exponential waiting times."""
    return float(estimator(catalog.load("exponential-rate"))(t))
