"""Calls of a derivation's solver on small made-up arguments that meet its assumptions."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from sympy import Symbol, Tuple

import numerics
from derivations.deriving.derivation import Derivation
from derivations.deriving.likelihood import Likelihood
from derivations.deriving.likelihood.model import plain_name
from derivations.errors import InputError
from numerics.vectorised.compiled import lowered
from numerics.vectorised.layout import Layout

_ATTEMPTS = 1000
_SAMPLE_SIZE = 8

# The solver refuses what its assumptions rule out, so arguments are simply drawn from these.
_KINDS: list[Callable[[np.random.Generator, tuple[int, ...]], Any]] = [
    lambda rng, shape: rng.normal(0, 1.5, shape).round(1),
    lambda rng, shape: rng.uniform(1, 4, shape).round(1),
    lambda rng, shape: rng.uniform(0.05, 0.95, shape).round(2),
    lambda rng, shape: rng.choice([-1, 1], shape),
    lambda rng, shape: rng.integers(0, 2, shape),
    lambda rng, shape: rng.integers(1, 3, shape),
]
_SHARES = [0.45, 0.15, 0.1, 0.1, 0.1, 0.1]


@dataclass(frozen=True)
class Trial:
    arguments: dict[str, Any]
    """Numbers or nested lists, by the names that the solver takes."""
    value: Any


def function_trials(derivation: Derivation, result: str) -> Iterator[Trial]:
    layout = layout_of(derivation, result)
    sizes = sizes_of(layout)
    shapes = {
        argument.name: tuple(int(length.subs(sizes)) for length in argument.lengths)
        for argument in layout.arguments.values()
    }
    solver = numerics.function(derivation, result)
    return _trials(lambda arguments: solver(**arguments), shapes)


def estimator_trials(derivation: Likelihood) -> Iterator[Trial]:
    """The argument "sample" comes first, then the density's constants."""
    model, solver = derivation.solution.model, numerics.estimator(derivation)
    constants = {plain_name(constant): () for constant in model.constants}

    def estimate(arguments: dict[str, Any]) -> Any:
        return solver(arguments["sample"], **{name: arguments[name] for name in constants})

    return _trials(estimate, {"sample": (_SAMPLE_SIZE,), **constants})


def layout_of(derivation: Derivation, result: str) -> Layout:
    return lowered(derivation, [result])[0].layout


def sizes_of(layout: Layout) -> dict[Symbol, int]:
    """Small sizes that all differ, with more samples than dimensions."""
    lengths = Tuple(*(length for a in layout.arguments.values() for length in a.lengths))
    symbols = sorted(lengths.free_symbols, key=lambda size: (size.name in "Nnm", size.name))
    return dict(zip(symbols, count(3)))


def _trials(call: Callable[[Any], Any], shapes: dict[str, tuple[int, ...]]) -> Iterator[Trial]:
    rng = np.random.default_rng(0)
    for _ in range(_ATTEMPTS):
        kinds = rng.choice(len(_KINDS), len(shapes), p=_SHARES)
        drawn = zip(shapes.items(), kinds, strict=True)
        arguments = {name: _KINDS[kind](rng, shape).tolist() for (name, shape), kind in drawn}
        try:
            with np.errstate(all="ignore"):
                value = call(arguments)
        except InputError:
            continue
        if isinstance(value, dict) or np.isfinite(value).all():
            yield Trial(arguments, value)
