"""Refuse a sample, or values of constants, that the model cannot have produced."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import sympy as sp
from sympy import Basic, Symbol

from derivations.algebra.notation import Indicator, text
from derivations.deriving.likelihood.domain import meets
from derivations.deriving.likelihood.model import Model, plain_name
from derivations.deriving.likelihood.ranges import Range
from derivations.deriving.likelihood.sample import Greatest, Least, Mean, Statistic
from derivations.errors import InputError
from numerics.inputs import Floats, as_floats, describe_place, require_finite
from numerics.likelihood.formulas import Kernel, Values
from numerics.likelihood.statistics import Statistics


class ObservationError(InputError):
    """One observation is at fault, in `row` of the sample."""

    def __init__(self, sample: Floats, row: Any, complaint: str) -> None:
        super().__init__(f"the value {sample[row]:.15g}{describe_place([row])} {complaint}")
        self.row, self.complaint = int(row), complaint


def as_sample(values: Any) -> Floats:
    sample = as_floats(values, "the sample")
    if sample.ndim != 1 and sample.shape[1:] != (1,):
        raise InputError(
            f"the sample must be one column of numbers, but its shape is {sample.shape}"
        )
    if not len(sample):
        raise InputError("the sample is empty")
    return sample.reshape(-1)


def constants(model: Model, given: Mapping[str, float]) -> dict[Symbol, Any]:
    """The values that the derivation assumed, and those given by name."""
    values: dict[Symbol, Any] = {s: np.float64(value) for s, value in model.known.items()}
    free = {plain_name(symbol): symbol for symbol in model.constants if symbol not in model.known}
    for name, value in given.items():
        symbol = free.get(name.rstrip("_"))
        if symbol is None:
            raise InputError(
                f"{name} is not one of the constants to give: {', '.join(free) or 'none'}"
            )
        number = as_floats(value, name)
        if number.ndim or not np.isfinite(number) or (symbol in model.integers and number % 1):
            raise InputError(
                f"{name} must be one {'whole' if symbol in model.integers else 'finite'} number"
            )
        values[symbol] = number[()]
    for condition in model.domain if given else ():
        if condition.free_symbols <= values.keys() and not meets([condition], values):
            raise InputError(f"the constants do not meet {text(condition)}")
    return values


def require_values(needed: set[Symbol], values: Values) -> None:
    if missing := sorted(plain_name(symbol) for symbol in needed if symbol not in values):
        raise InputError(
            f"the estimate needs a value for {' and '.join(missing)}: assume one "
            f"(--assume '{missing[0]} = ...'), or estimate it too"
        )


class Survey:
    """The first pass over a sample: it checks the support, and gathers statistics on the way."""

    def __init__(self, model: Model, wanted: Sequence[Statistic]) -> None:
        self._model, x = model, model.variable
        fixed = Range(*(_fixed(side, model) for side in model.support))
        self._rules: dict[Basic, str] = {
            rule: f"is outside the support, {text(rule)}" for rule in fixed.conditions(x)
        }
        summaries = [
            *Range(lower=fixed.lower).conditions(Least(x, x)),
            *Range(upper=fixed.upper).conditions(Greatest(x, x)),
            *(Least(Indicator(rule), x) > 0 for rule in fixed.others),
        ]
        if model.discrete:
            self._rules[sp.Eq(x, sp.floor(x))] = "is outside the support, which holds whole numbers"
            summaries.append(Greatest(x - sp.floor(x), x) <= 0)
        self.needs = sp.Tuple(*self._rules).free_symbols - {x}
        self._is_inside = Kernel(model, summaries)
        self._mean = Mean(x, x)
        needed = dict.fromkeys([self._mean, *self._is_inside.inputs, *wanted])
        self._statistics = Statistics(model, [s for s in needed if isinstance(s, Statistic)])

    def __call__(self, sample: Floats, values: Values) -> dict[Any, Any]:
        found = {**values, **self._statistics(sample, values)}
        if not np.isfinite(found[self._mean]):
            require_finite(sample, "the sample")
        if not all(self._is_inside(found)):
            for rule, complaint in self._rules.items():
                [holds] = Kernel(self._model, [rule])({**values, self._model.variable: sample})
                if not holds.all():
                    raise ObservationError(sample, holds.argmin(), complaint)
        return found


def _fixed(side: Sequence[Any], model: Model) -> tuple[Any, ...]:
    """The parts of a support that no parameter moves."""
    return tuple(
        part
        for part in side
        if not (part if isinstance(part, Basic) else part.value).has(*model.parameters)
    )
