"""Turn scalar SymPy formulas into stable NumPy functions that work entry by entry.

Only names made here reach the source that `lambdify` runs, and SciPy is imported only by a
formula that needs one of its special functions.
"""

import re
from collections.abc import Callable, Sequence
from math import prod
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr
from sympy.codegen.cfunctions import expm1, log1p
from sympy.core.function import AppliedUndef
from sympy.printing.codeprinter import PrintMethodNotImplementedError
from sympy.printing.numpy import SciPyPrinter
from sympy.printing.precedence import PRECEDENCE

from derivations.errors import InputError
from numerics import stable

BLOCK = 12_000  # entries at a time, so that the temporaries stay in cache


def compile_formula(
    arguments: Sequence[Expr], formula: Expr | Sequence[Expr]
) -> Callable[..., Any]:
    """A function of array-likes that gives float64 values in their broadcast shape.

    An argument is a symbol or any other part of the formula, such as x[n]. Several formulas
    give a tuple, and share the work that they have in common.
    """
    several = isinstance(formula, Sequence)
    formulas = formula if several else [formula]
    kernel = compile_kernel(arguments, formulas)

    def evaluate(*values: Any) -> Any:
        arrays = [np.asarray(value, dtype=float) for value in values]
        shape = np.broadcast(*arrays, 0).shape
        if prod(shape) > BLOCK and all(array.shape in ((), shape) for array in arrays):
            results = tuple(
                _by_blocks(kernel, arrays, len(formulas), prod(shape)).reshape(-1, *shape)
            )
        else:
            found = (np.asarray(result, dtype=float) for result in kernel(*arrays))
            results = tuple((r if r.shape == shape else np.full(shape, r))[()] for r in found)
        return results if several else results[0]

    return evaluate


def _by_blocks(kernel: Callable[..., Any], arrays: list[Any], count: int, size: int) -> Any:
    flat, results = (
        [array.ravel() if array.ndim else array for array in arrays],
        np.empty((count, size)),
    )
    for start in range(0, size, BLOCK):
        span = slice(start, start + BLOCK)
        parts = kernel(*(array[span] if array.ndim else array for array in flat))
        for result, part in zip(results, parts, strict=True):
            result[span] = part
    return results


def compile_kernel(arguments: Sequence[Expr], formulas: Sequence[Expr]) -> Callable[..., Any]:
    """The bare function for inner loops: float arrays in, a list out, and constants stay scalar."""
    slots = {argument: sp.Dummy(**_facts(argument)) for argument in arguments}
    bodies = sp.Tuple(*(sp.sympify(formula, strict=True) for formula in formulas)).xreplace(slots)
    _refuse_unbound(bodies, set(slots.values()))
    # Plain names, unlike dummies, order the terms alike in every run, and so round alike.
    names = {slot: sp.Symbol(f"a{i}", **slot.assumptions0) for i, slot in enumerate(slots.values())}
    try:
        return sp.lambdify(
            list(names.values()),
            [lower(stable.stabilise(body)) for body in bodies.xreplace(names)],
            modules=[{}],  # The printer imports what it uses; "numpy" would import all of NumPy.
            printer=Printer({"fully_qualified_modules": False, "strict": True}),
            cse=True,
            docstring_limit=0,
        )
    except PrintMethodNotImplementedError as error:
        part = re.findall(r"\w+", str(error).splitlines()[0])[-1]
        raise InputError(f"the formula uses {part}, which has no numerical form") from None


def _facts(argument: Expr) -> dict[str, bool]:
    facts = ("positive", "nonnegative", "negative", "nonpositive")
    return {"real": True} | {fact: True for fact in facts if getattr(argument, f"is_{fact}")}


def _refuse_unbound(formula: sp.Basic, bound: set[Expr]) -> None:
    if left := formula.atoms(sp.Sum, sp.Product, sp.Integral, sp.Derivative, sp.Limit):
        raise InputError(f"a {type(left.pop()).__name__} in the formula has no closed form")
    unbound = (formula.free_symbols - bound) | {call.func for call in formula.atoms(AppliedUndef)}
    if unbound:
        listed = ", ".join(sorted(map(str, unbound)))
        raise InputError(f"the formula uses {listed}, for which there is no value")


class CallBase(sp.Function):
    """A library call that SymPy leaves as it is. Printers look for bases whose names end so."""

    target: str


def _call(target: str) -> type[CallBase]:
    return type(target.replace(".", "_"), (CallBase,), {"target": target})


_abs, _maximum, _where, _greater, _equal, _reciprocal = (
    _call(f"numpy.{name}")
    for name in ("absolute", "maximum", "where", "greater", "equal", "reciprocal")
)
_ndtr, _log_ndtr, _erfcx, _gammasgn = (
    _call(f"scipy.special.{name}") for name in ("ndtr", "log_ndtr", "erfcx", "gammasgn")
)


def lower(expr: Expr) -> Expr:
    """Spell out the stable functions, so that a loss and its slope can share one exponential."""

    def decay(u: Expr) -> Expr:
        return sp.exp(-_abs(-u if u.could_extract_minus_sign() else u))

    def is_above_zero(u: Expr) -> Expr:
        return _greater(0, -u) if u.could_extract_minus_sign() else _greater(u, 0)

    def sigmoid_pair(product: Expr) -> Expr:
        powers = product.as_powers_dict()
        for base in [base for base in powers if isinstance(base, stable.Sigmoid)]:
            u = base.args[0]
            if powers[base] == powers.get(mirror := stable.Sigmoid(-u)):
                return product * (decay(u) / (1 + decay(u)) ** 2 / base / mirror) ** powers[base]
        return product

    def log_sum_exp(*terms: Expr) -> Expr:
        if len(terms) > 2:
            return log_sum_exp(terms[0], log_sum_exp(*terms[1:]))
        return _maximum(*terms) + log1p(decay(terms[0] - terms[1]))

    def log_one_minus_exp(u: Expr) -> Expr:
        # Each form is accurate on one side of -1; clipping keeps the other from warning.
        near, far = sp.log(-expm1(u)), log1p(-sp.exp(-_maximum(-u, 1)))
        return _where(_greater(u, -1), near, far)

    spellings: dict[Any, Callable[..., Expr]] = {
        stable.Sigmoid: lambda u: _maximum(decay(u), is_above_zero(u)) / (1 + decay(u)),
        stable.Softplus: lambda u: _maximum(u, 0) + log1p(decay(u)),
        stable.LogSumExp: log_sum_exp,
        stable.Log1mExp: log_one_minus_exp,
        stable.XLogY: lambda u, v: u * sp.log(_where(_equal(u, 0), 1, v)),
        stable.XLog1pY: lambda u, v: u * log1p(_where(_equal(u, 0), 0, v)),
        stable.NormalCdf: _ndtr,
        stable.LogNormalCdf: _log_ndtr,
        stable.InverseMills: lambda u: sp.sqrt(2 / sp.pi) * _reciprocal(_erfcx(-u / sp.sqrt(2))),
        stable.GammaSign: _gammasgn,
    }
    return expr.replace(lambda node: node.is_Mul, sigmoid_pair).replace(
        lambda node: node.func in spellings, lambda node: spellings[node.func](*node.args)
    )


class Printer(SciPyPrinter):
    """Prints lowered formulas as NumPy code; `module_imports` then lists what the code needs."""

    def _apply(self, target: str, args: Sequence[Expr]) -> str:
        return f"{self._module_format(target)}({', '.join(map(self._print, args))})"

    def _print_CallBase(self, expr: CallBase) -> str:
        return self._apply(expr.target, expr.args)

    def _print_polygamma(self, expr: Expr) -> str:
        order, u = expr.args
        if order == 0:
            return self._apply("scipy.special.psi", [u])
        if order == 1:  # SciPy's polygamma is a slow wrapper around this.
            return self._apply("scipy.special.zeta", [sp.Integer(2), u])
        return self._apply("scipy.special.polygamma", [order, u])

    def _print_Float(self, expr: Expr) -> str:
        return repr(float(expr))  # SymPy would print 15 digits of the 17.

    def _print_Integer(self, expr: Expr) -> str:
        return str(expr) if abs(expr) < 2**53 else f"{expr}.0"

    def _print_Pow(self, expr: Expr, rational: bool = False) -> str:
        """Small whole powers as squares and products, which are ten times as fast as `pow`."""
        if expr.exp not in (-4, -3, -2, -1, 3, 4):
            return super()._print_Pow(expr, rational)
        base = self.parenthesize(expr.base, PRECEDENCE["Pow"])
        base = base if expr.exp > 0 else f"(1/{base})"
        powers = {1: base, 2: f"({base}**2)", 3: f"({base}**2*{base})", 4: f"(({base}**2)**2)"}
        return powers[abs(expr.exp)]
