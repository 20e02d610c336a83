"""Limits, integrals, series and optima: SymPy finds them, with all else hidden in plain symbols."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import sympy

from derivations.algebra import assumptions as domains
from derivations.algebra.budget import OverBudget, limited_calls
from derivations.algebra.proving import elementary, sums
from derivations.algebra.proving.calculus import derivative
from derivations.algebra.proving.functions import applied
from derivations.algebra.proving.lowering import Lowering
from derivations.algebra.proving.polynomials import (
    ONE,
    ZERO,
    Atom,
    Poly,
    Unprovable,
    atom,
    constant,
    product,
    single,
    total,
    workspace,
)
from derivations.algebra.proving.signs import POSITIVE, is_whole, signs_by_factoring, signs_of
from derivations.algebra.terms import FUNCTIONS, Term

SYMPY_CALLS = 1_200_000


def _fresh(domain: domains.Domain) -> Atom:
    space = workspace()
    name = f"#{next(space.serial)}"
    space.assumptions = space.assumptions.restricted((name, 0), domain)
    return atom("entry", label=name)


def _with_sympy(find: Callable[..., sympy.Expr], variable: Atom, *polys: Poly) -> Poly:
    symbols: dict[Atom, sympy.Symbol] = {}

    def export(poly: Poly) -> sympy.Expr:
        return sympy.Add(
            *(
                sympy.Mul(sympy.Rational(c), *(of_atom(a) ** sympy.Rational(e) for a, e in factors))
                for factors, c in poly.terms.items()
            )
        )

    def of_atom(a: Atom) -> sympy.Expr:
        if a.kind == "constant" and a.label != "undefined":
            return sympy.pi if a.label == "pi" else sympy.oo
        if a.kind == "base":
            return export(a.args[0])
        if a.kind in ("exp", "sin", "cos", "sign"):
            return getattr(sympy, a.kind)(export(a.args[0]))
        if a.kind == "log":
            inner = export(a.args[0])
            return sympy.log(inner if -1 not in signs_of(a.args[0]) else abs(inner))
        if a.kind == "function" and a.label in (("gamma", ()), ("erf", ()), ("atan", ())):
            return getattr(sympy, a.label[0])(export(a.args[0]))
        if a is not variable and variable.free & a.free:
            raise Unprovable
        if a not in symbols:
            signs = signs_of(single(a))
            known = {"positive": signs == POSITIVE, "nonnegative": -1 not in signs, "real": True}
            known["integer"] = is_whole(single(a))
            symbols[a] = sympy.Symbol(f"x{len(symbols)}", **{k: True for k in known if known[k]})
        return symbols[a]

    try:
        with limited_calls(SYMPY_CALLS):
            found = find(of_atom(variable), *map(export, polys))
    except (OverBudget, Exception) as error:  # SymPy gives up with errors of many kinds
        raise Unprovable from error
    return _imported(found, {symbol: a for a, symbol in symbols.items()})


def _imported(expr: sympy.Expr, atoms: dict[sympy.Symbol, Atom]) -> Poly:
    if expr in atoms:
        return single(atoms[expr])
    if expr.is_Rational:
        return constant(Fraction(expr.p, expr.q))
    if expr in (sympy.oo, -sympy.oo):
        return single(atom("constant", label="inf")).scaled(1 if expr > 0 else -1)
    if expr in (sympy.pi, sympy.E):
        return elementary.pi() if expr == sympy.pi else elementary.exp(ONE)
    name = type(expr).__name__.lower()
    if name not in ("add", "mul", "pow", *FUNCTIONS):
        raise Unprovable
    args = [_imported(arg, atoms) for arg in expr.args]
    if name in ("add", "mul"):
        return total(args) if name == "add" else product(args)
    if name in ("log", "pow") and 1 not in signs_of(args[0]) and not is_whole(args[-1]):
        raise Unprovable  # complex
    if name == "pow":
        return elementary.raised(*args)
    return applied(name, *args)


def _body(lower: Lowering, term: Term, variable: Atom, i: Poly, j: Poly) -> Poly:
    bound = lower.binding({term.args[1].value: single(variable)})
    return replace(bound, learns=False)(term.args[0], i, j)


def limit(lower: Lowering, term: Term, i: Poly, j: Poly) -> Poly:
    point = lower(term.args[2])
    is_infinite = any(a.kind == "constant" and a.label == "inf" for a in point.atoms())
    found = []
    for side in {"+": [1], "-": [-1]}.get(term.value, [1] if is_infinite else [1, -1]):
        t = _fresh(domains.POSITIVE)
        approach = (
            single(t) * elementary.sign(point) if is_infinite else point + single(t).scaled(side)
        )
        body = replace(lower.binding({term.args[1].value: approach}), learns=False)(
            term.args[0], i, j
        )
        found.append(
            _with_sympy(
                lambda x, f: sympy.limit(f, x, sympy.oo if is_infinite else 0, "+-"[is_infinite]),
                t,
                body,
            )
        )
    if found[0] != found[-1]:
        raise Unprovable
    return found[0]


def integral(lower: Lowering, term: Term, i: Poly, j: Poly) -> Poly:
    if len(term.args) < 4:
        raise Unprovable
    low, high = lower(term.args[2]), lower(term.args[3])
    is_positive = -1 not in signs_of(low) | signs_of(high)
    x = _fresh(domains.POSITIVE if is_positive else domains.REAL)

    def find(x: Any, f: Any, a: Any, b: Any) -> Any:
        return sympy.integrate(sympy.powsimp(f), (x, a, b))

    return _with_sympy(find, x, _body(lower, term, x, i, j), low, high)


def series(lower: Lowering, term: Term, i: Poly, j: Poly) -> Poly:
    if term.op != "sum":
        raise Unprovable
    first = lower(term.args[2])
    k = _fresh(domains.COUNT if -1 not in signs_of(first) else domains.INTEGER)

    def find(k: Any, f: Any, a: Any) -> Any:
        found = sympy.summation(sympy.powsimp(f), (k, a, sympy.oo))
        # Outside its condition the series diverges, and then the step claims nothing.
        return found.replace(sympy.Piecewise, lambda *branches: branches[0][0])

    return _with_sympy(find, k, _body(lower, term, k, i, j), first)


def optimum(lower: Lowering, term: Term, i: Poly, j: Poly) -> Poly:
    """The vertex of a parabola."""
    if len(term.args) > 2 or not term.args[1].is_scalar:
        raise Unprovable
    x = _fresh(domains.REAL)
    body = _body(lower, term, x, i, j)
    slope = derivative(body, x)
    curvature = derivative(slope, x)
    wrong_way = 1 if term.value.endswith("max") else -1
    is_kinked = any(x.free & kink.free for kink in workspace().kinks)
    if (
        is_kinked
        or curvature.depends_on((x.label, 0))
        or wrong_way in signs_by_factoring(curvature)
    ):
        raise Unprovable
    vertex = -sums.substitute(slope, {x: ZERO}) * elementary.reciprocal(curvature)
    return vertex if term.value.startswith("arg") else sums.substitute(body, {x: vertex})
