"""A density with everything that is known about its variable, parameters and constants."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import sympy as sp
from sympy import Basic, Expr, Symbol

from derivations.algebra.notation import text
from derivations.deriving.likelihood.ranges import Range, Signs, range_of
from derivations.errors import InputError


class ModelError(InputError):
    """The formula is not a density, or its likelihood has no maximum."""


@dataclass(frozen=True)
class Model:
    """Every symbol is a plain real one: what is known of it is in `conditions`."""

    density: Expr
    """The formula that holds on the support."""
    variable: Symbol
    parameters: tuple[Symbol, ...]
    conditions: tuple[Basic, ...] = ()
    known: Mapping[Symbol, Expr] = field(default_factory=dict, hash=False)
    integers: frozenset[Symbol] = frozenset()
    prior: Expr = sp.S.One
    total: float = 1.0
    """What the density sums or integrates to, for any value of the parameters."""

    @cached_property
    def constants(self) -> tuple[Symbol, ...]:
        used = sp.Tuple(self.density, self.prior, *self.conditions).free_symbols
        return tuple(sp.ordered(used - {self.variable, *self.parameters}))

    @cached_property
    def symbols(self) -> tuple[Symbol, ...]:
        return (*self.parameters, *self.constants)

    @property
    def discrete(self) -> bool:
        return self.variable in self.integers

    @cached_property
    def counts(self) -> bool:
        """Whether the variable stands in a factorial or its like, as a count does."""
        gammas = self.density.atoms(sp.gamma, sp.factorial, sp.binomial, sp.beta)
        return any(gamma.has(self.variable) for gamma in gammas)

    @cached_property
    def support(self) -> Range:
        return range_of(self.variable, self.conditions)

    @cached_property
    def domain(self) -> tuple[Basic, ...]:
        return tuple(c for c in self.conditions if not c.has(self.variable))

    @cached_property
    def moving(self) -> tuple[Symbol, ...]:
        """The parameters on which the support depends."""
        support = sp.Tuple(*self.support.ends, *self.support.others)
        return tuple(p for p in self.parameters if support.has(p))

    @cached_property
    def sign(self) -> Signs:
        return Signs((self.variable, *self.symbols), self.conditions, self.known)


def plain_name(symbol: Symbol) -> str:
    r"""The name as a key or an argument: "lambda" for \lambda, "sigma^2" for \sigma^{2}."""
    return symbol.name.replace(r"\mathrm", "").translate(str.maketrans("", "", "\\{} "))


def describe(model: Model, parameter: Symbol, *totals: tuple[Mapping[Symbol, float], float]) -> str:
    """The complaint that the density's total changes with a parameter."""
    name, verb = text(parameter), "sum" if model.discrete else "integrate"
    where = " and ".join(map(text, model.support.conditions(model.variable))) or "the whole line"
    found = " but ".join(f"{total:.7g} at {name} = {at[parameter]:.3g}" for at, total in totals)
    return (
        f"the density does not {verb} to 1: its total depends on {name}, "
        f"being {found} (over {where})"
    )
