"""What the sections of a likelihood's page share: the page so far, and its notation."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import sympy as sp
from sympy import Basic, Expr

from derivations.algebra.notation import latex
from derivations.deriving.derivation import Derivation
from derivations.deriving.likelihood.model import plain_name
from derivations.deriving.likelihood.sample import Mean
from derivations.deriving.likelihood.solution import Solution
from derivations.deriving.likelihood.symbols import Notation


@dataclass(frozen=True)
class Likelihood(Derivation):
    """A derivation by maximum likelihood, with the solution that `numerics.estimator` compiles."""

    solution: Solution = None  # type: ignore[assignment]

    def with_estimates(
        self, values: Mapping[str, float], errors: Mapping[str, float | None], size: int
    ) -> Any:
        page = self.section(f"From the {size} observation{'s' * (size != 1)}")
        for parameter in self.solution.model.parameters:
            value, error = values[plain_name(parameter)], errors[plain_name(parameter)]
            spread = "" if error is None else f", with a standard error of {error:.4g}"
            page = page.remark(f"The estimate of {inline(parameter)} is {value:.10g}{spread}.")
        return page


def inline(*formulas: Basic) -> str:
    *first, last = (f"${latex(formula)}$" for formula in formulas)
    return " and ".join(filter(None, [", ".join(first), last]))


def equation(left: Basic, right: Basic | int) -> sp.Eq:
    return sp.Eq(left, right, evaluate=False)


class Writer:
    def __init__(self, solution: Solution) -> None:
        self.solution, self.model = solution, solution.model
        self.notation, parameters = Notation(self.model), self.model.parameters
        self.has_prior = self.model.prior != 1
        self.noun = "log-posterior" if self.has_prior else "log-likelihood"
        self.objective = sp.Function(self.notation.name(r"\ell", "J"))(*parameters)
        method = "Maximum a posteriori" if self.has_prior else "Maximum-likelihood"
        title = f"{method} estimate{'s' * (len(parameters) > 1)} of {inline(*parameters)}"
        self.page: Any = Likelihood(title, solution=solution)

    def section(self, heading: str) -> None:
        self.page = self.page.section(heading)

    def remark(self, text: str) -> None:
        self.page = self.page.remark(text)

    def assume(self, facts: list[Basic], text: str = "Assume") -> None:
        self.page = self.page.assume(*facts, text=text) if facts else self.page

    def define(self, name: Basic, value: Basic, text: str) -> None:
        self.page = self.page.define(name, value, text)

    def begin(self, start: Basic, text: str = "") -> None:
        self.page = self.page.begin(start, text)

    def step(self, line: Basic, reason: str, relation: str | None = None) -> None:
        """Add a line that the solution has computed, unless it repeats the last."""
        self.page = self.page.attempt(lambda _: line, reason, relation)

    def compare(self, line: Expr) -> int:
        """End the chain with the line's sign, if that is proved for every sample."""
        # A sign that rests on a prior's constants is a fact about their values, not the model.
        particular = self.model.prior.free_symbols - {*self.model.parameters}
        sign = 0 if line.has(Mean, *particular) else self.model.sign(line)
        if sign:
            self.step(sp.S.Zero, "The assumptions fix the sign.", ">" if sign > 0 else "<")
        return sign
