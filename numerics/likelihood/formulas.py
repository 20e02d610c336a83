"""Compile a model's formulas, and the statistics of a sample that they are written in."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import sympy as sp
from sympy import Basic, Expr, Symbol

from derivations.algebra.notation import Indicator
from derivations.deriving.likelihood.model import Model
from derivations.deriving.likelihood.sample import SIZE, Greatest, Least, Mean, Median, Statistic
from numerics.compile import compile_kernel
from numerics.inputs import Floats

Values = Mapping[Symbol, Any]

_BLOCK = 1 << 15
"""So many values, and what is computed from them, stay in the processor's cache."""
_FEW = 2048


class Kernel:
    """Formulas in one observation and the model's symbols, called with a value for each symbol."""

    def __init__(self, model: Model, formulas: Sequence[Basic]) -> None:
        formulas = [f if isinstance(f, Expr) else Indicator(f) for f in formulas]
        whole = sp.Tuple(*formulas).replace(Indicator, lambda c: sp.Piecewise((1, c), (0, True)))
        statistics = tuple(sp.ordered(whole.atoms(Statistic)))
        slots = {atom: sp.Dummy(real=True) for atom in statistics}
        self.inputs = (*statistics, *sp.ordered(whole.xreplace(slots).free_symbols - {*slots.values()}))
        for symbol in self.inputs[len(statistics) :]:
            # A sign helps the stable rewriting, but would settle a condition that is to be tested.
            is_signed = model.sign(symbol) > 0 and not whole.has(sp.Piecewise)
            sign = "nonnegative" if symbol in model.integers else "positive"
            slots[symbol] = sp.Dummy(**{sign if is_signed else "real": True})
        self._function = compile_kernel(list(slots.values()), list(whole.xreplace(slots)))
        # NumPy's `and` and `or`, as SymPy prints them, need operands of one shape.
        self._is_logical = whole.has(sp.And, sp.Or)

    def __call__(self, values: Mapping[Any, Any]) -> list[Any]:
        arguments = [values[name] for name in self.inputs]
        return self._function(*(np.broadcast_arrays(*arguments) if self._is_logical else arguments))


class Statistics:
    """Computes several statistics in one pass over a sample."""

    def __init__(self, model: Model, statistics: Sequence[Statistic]) -> None:
        self._x, self.statistics = model.variable, statistics
        self._bodies = [Kernel(model, [statistic.body]) for statistic in statistics]
        is_log = [s == Mean(sp.log(self._x), self._x) for s in statistics]
        self._reducers: list[Callable[[Floats, Any], Any]] = [
            _mean_log if shortcut else _REDUCERS[type(s)]
            for s, shortcut in zip(statistics, is_log, strict=True)
        ]

    def __call__(self, sample: Floats, values: Values) -> dict[Any, Any]:
        values = dict(values)

        def reduce(block: Floats, chosen: int) -> Any:
            body = self._bodies[chosen]
            return self._reducers[chosen](block, lambda: body({**values, self._x: block})[0])

        chosen = range(len(self.statistics))
        if len(sample) <= 4 * _BLOCK or any(isinstance(s, Median) for s in self.statistics):
            return {self.statistics[k]: np.float64(reduce(sample, k)) for k in chosen}
        blocks = [sample[start : start + _BLOCK] for start in range(0, len(sample), _BLOCK)]
        table = np.array([[reduce(block, k) for k in chosen] for block in blocks], dtype=float)
        shares = np.array([len(block) for block in blocks]) / len(sample)
        return {
            statistic: _combine(statistic, column, shares)
            for statistic, column in zip(self.statistics, table.T, strict=True)
        }


def _combine(statistic: Statistic, column: Floats, shares: Floats) -> np.float64:
    if isinstance(statistic, Mean):
        return column[0] + shares @ (column - column[0])
    return column.min() if isinstance(statistic, Least) else column.max()


def _mean(_: Floats, body: Callable[[], Floats]) -> Any:
    terms = body()
    mean = np.add.reduce(terms) / len(terms)
    if not math.isfinite(mean):
        return np.add.reduce(terms / len(terms))  # It may be only the total that overflows.
    if len(terms) > _FEW:
        return mean
    # A few terms can be added exactly, and so the mean of equal values is that value.
    return mean + math.fsum([*terms.tolist(), *[-mean] * len(terms)]) / len(terms)


def _mean_log(block: Floats, body: Callable[[], Floats]) -> Any:
    """The mean of ln x for x >= 0, with one logarithm for the product of each sixteen values."""
    if len(block) > _FEW:
        whole = len(block) // 16 * 16
        try:
            with np.errstate(over="raise", under="raise"):
                products = np.multiply.reduce(block[:whole].reshape(16, -1))
            mean = (np.log(products).sum() + np.log(block[whole:]).sum()) / len(block)
            if abs(mean) > 1e-2:  # Nearer to 0, the products' rounding would cost digits.
                return mean
        except FloatingPointError:
            pass
    return _mean(block, body)


_REDUCERS: dict[type, Callable[[Floats, Any], Any]] = {
    Mean: _mean,
    Median: lambda _, body: np.median(body()),
    Least: lambda _, body: body().min(),
    Greatest: lambda _, body: body().max(),
}


class SampleFormula:
    """Formulas in statistics. It computes those that it is not handed, and keeps them."""

    def __init__(self, model: Model, formulas: Sequence[Basic]) -> None:
        self._model, self.kernel = model, Kernel(model, formulas)
        self.statistics = [name for name in self.kernel.inputs if isinstance(name, Statistic)]
        self._passes: dict[tuple[Statistic, ...], Statistics] = {}

    def __call__(self, sample: Floats, values: dict[Any, Any]) -> list[Any]:
        if missing := tuple(statistic for statistic in self.statistics if statistic not in values):
            if missing not in self._passes:
                self._passes[missing] = Statistics(self._model, missing)
            values |= self._passes[missing](sample, values)
        values[SIZE] = np.float64(len(sample))
        return self.kernel(values)
