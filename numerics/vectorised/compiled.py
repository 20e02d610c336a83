"""Lambdified results, behind checks of their arguments."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from functools import lru_cache
from importlib import import_module
from keyword import iskeyword
from math import isfinite
from typing import Any

import numpy as np
import sympy as sp

from derivations.algebra.notation import text
from derivations.algebra.notation.arrays import Scalar
from derivations.algebra.notation.nodes import Indexing, Sum
from derivations.deriving.derivation import Derivation
from derivations.errors import InputError
from numerics.inputs import as_floats, require_finite
from numerics.vectorised.conditions import tests
from numerics.vectorised.layout import Layout
from numerics.vectorised.lowering import Lowering
from numerics.vectorised.tensors import CodePrinter, shared_parts

_FLOAT = np.dtype(float)


def function(derivation: Derivation, *names: str) -> Function:
    """A stable, vectorised function for a derivation's first result, or for those named.

    Several names give a tuple and share their work, so `function(d, "loss", "gradient")` is what
    `scipy.optimize.minimize(..., jac=True)` takes. Every result is also an attribute.
    """
    if not isinstance(derivation, Derivation):
        raise InputError(f"expected a Derivation, not {type(derivation).__name__}")
    return Function(derivation, names or tuple(results_of(derivation))[:1])


def results_of(derivation: Derivation) -> dict[str, Any]:
    return dict(derivation.results or derivation.keep("result").results)


def lowered(derivation: Derivation, names: Sequence[str]) -> tuple[Lowering, list[Any]]:
    """Code for each named result, and the lowering that knows its arguments."""
    results = results_of(derivation)
    for name in names:
        if name not in results:
            raise InputError(f"there is no result {name!r}; choose from {', '.join(results)}")
        if not isinstance(results[name], sp.Expr | sp.Tuple):
            raise InputError(f"{text(results[name])} is a condition, so it has no value to compute")
    # A Hessian may take a direction, which the other results should not ask for.
    shared = [value for name, value in results.items() if name != "hessian" or name in names]
    shared.sort(key=lambda value: value is not results.get("loss"))
    layout = Layout(shared, derivation.parameters)
    lowering = Lowering(layout, any(map(_divides_by_exponentials, shared)))
    return lowering, [lowering.result(results[name]) for name in names]


def _divides_by_exponentials(expr: Any) -> bool:
    """Whether a sum of exponentials stands in a logarithm or a denominator, as in softmax."""
    below = [
        node.args[0]
        for node in expr.atoms(sp.log, sp.Pow)
        if not node.is_Pow or node.exp.is_negative
    ]
    return any(total.has(sp.exp) for part in below for total in part.atoms(Sum, Scalar))


class Function:
    """Call it with the arguments in `arguments`, by position or by name."""

    def __init__(self, derivation: Derivation, names: Sequence[str]) -> None:
        self._derivation, self._names = derivation, tuple(names)
        lowering, bodies = lowered(derivation, names)
        self._layout, self._branches = lowering.layout, lowering.branches
        arguments = list(self._layout.arguments.values())
        self.arguments = tuple(argument.name for argument in arguments)
        self.__signature__ = inspect.Signature(
            [inspect.Parameter(n, inspect.Parameter.POSITIONAL_OR_KEYWORD) for n in self.arguments]
        )
        slots = [argument.slot for argument in arguments]
        self._kernel = _lambdified(slots, bodies)
        results = self._layout.results
        facts = tests(derivation.assumptions, self._layout)
        self._facts = list(facts)
        self._test = _lambdified(slots, list(facts.values())) if facts else None
        self._is_entrywise = not (any(a.lengths for a in arguments) or results.has(Indexing))
        self._checked = lru_cache(maxsize=64)(self._check_shapes)

    def __getattr__(self, name: str) -> Function:
        if name.startswith("_") or name not in results_of(self._derivation):
            raise AttributeError(f"the derivation has no result {name!r}")
        setattr(self, name, Function(self._derivation, [name]))
        return getattr(self, name)

    def __repr__(self) -> str:
        return f"<function {', '.join(self._names)}({', '.join(self.arguments)})>"

    def __call__(self, *values: Any, **named: Any) -> Any:
        # An optimiser calls this thousands of times, so the usual path is kept free of calls.
        if named or len(values) != len(self.arguments):
            values = self._bound(values, named)
        arrays: list[Any] = []
        shapes = []
        for value in values:
            if type(value) is float:
                value = np.float64(value)
            elif type(value) is not np.ndarray or value.dtype is not _FLOAT:
                value = as_floats(value, self.arguments[len(arrays)])
            arrays.append(value)
            shapes.append(value.shape)
        shape = self._checked(*shapes)
        if shape is None:
            results = self._evaluate(arrays)
        elif self._is_entrywise:
            results = [_spread(result, shape) for result in self._evaluate(arrays)]
        else:
            results = self._evaluate([arrays[0].reshape(shape), *arrays[1:]])
            results = [r.ravel() if getattr(r, "shape", None) == shape else r for r in results]
        return results[0] if len(results) == 1 else tuple(results)

    def _bound(self, values: Any, named: dict[str, Any]) -> tuple[Any, ...]:
        named = {name + "_" * iskeyword(name): value for name, value in named.items()}
        try:
            return self.__signature__.bind(*values, **named).args
        except TypeError as error:
            raise InputError(f"{error}; the arguments are {', '.join(self.arguments)}") from None

    def _check_shapes(self, *shapes: tuple[int, ...]) -> tuple[int, ...] | None:
        """The shape that scalar formulas broadcast to, or that of a matrix passed flat."""
        if not self._is_entrywise:
            return shape if shapes and (shape := self._layout.check(shapes)) != shapes[0] else None
        try:
            return np.broadcast_shapes(*shapes)
        except ValueError:
            raise InputError(f"the shapes {', '.join(map(str, shapes))} do not broadcast") from None

    def _evaluate(self, arrays: list[Any]) -> list[Any]:
        if self._test is not None and not all(holds := self._test(*arrays)):
            self._require_finite(arrays)
            raise InputError(f"the derivation assumes {self._facts[holds.index(False)]}")
        try:
            if not self._branches:
                results = self._kernel(*arrays)
            else:
                # A comparison hides a NaN, and a branch that is not taken may warn.
                self._require_finite(arrays, most_axes=1)
                with np.errstate(all="ignore"):
                    results = self._kernel(*arrays)
        except np.linalg.LinAlgError:
            raise InputError("a matrix that the formula inverts is singular") from None
        # Reading the data twice would double the time, so a bad value is sought by its effect.
        for result in results:
            if not (isfinite(result) if type(result) is np.float64 else _is_finite(result)):
                self._require_finite(arrays)
        return results

    def _require_finite(self, arrays: list[Any], most_axes: int = 64) -> None:
        for array, name in zip(arrays, self.arguments, strict=True):
            if array.ndim <= most_axes and not _is_finite(array):
                require_finite(array, name)


def _is_finite(value: Any) -> bool:
    """False may be an overflow of the total, so it calls for a closer look."""
    if type(value) is not np.ndarray:
        return all(map(_is_finite, value)) if type(value) is tuple else isfinite(value)
    if value.ndim == 1 and len(value) < 32:
        return isfinite(sum(value.tolist()))
    return isfinite(np.vdot(value, value))


def _spread(result: Any, shape: tuple[int, ...]) -> Any:
    """A result that is constant in an argument still has that argument's shape."""
    result = np.asarray(result, dtype=float)
    is_whole = result.shape[max(0, result.ndim - len(shape)) :] == shape
    return result[()] if is_whole else result + np.zeros(shape)


def _lambdified(slots: Sequence[Any], bodies: Sequence[Any]) -> Callable[..., Any]:
    printer = CodePrinter()
    printer.doprint(sp.Tuple(*bodies))
    for module in printer.module_imports:
        import_module(module)
    modules = {
        name: import_module(name)
        for name in {"numpy", *(m.split(".")[0] for m in printer.module_imports)}
    }
    return sp.lambdify(
        slots, list(bodies), modules=[modules], printer=printer, cse=shared_parts, docstring_limit=0
    )
