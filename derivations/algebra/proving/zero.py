"""Decide that a polynomial is zero, by cases where it has labels or kinks."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from derivations.algebra.proving import elementary, sums
from derivations.algebra.proving.factoring import over_common_denominator
from derivations.algebra.proving.polynomials import (
    ONE,
    Atom,
    Poly,
    atom,
    bound_indices,
    collect,
    constant,
    single,
    total,
    workspace,
)
from derivations.algebra.proving.signs import domain_of, signs_of

MOST_SPLITS = 6


def numerator(poly: Poly) -> Poly:
    """Over a common denominator, with each sin² written as 1 - cos²."""
    poly = over_common_denominator(poly)[0]
    for sin in (a for a in poly.atoms() if a.kind == "sin"):
        parts = collect(poly, sin)
        if all(type(exponent) is int for exponent in parts):
            square, lowest = ONE - single(atom("cos", *sin.args), 2), min(0, *parts)
            poly = total(
                part * square ** int((e - lowest) // 2) * single(sin, (e - lowest) % 2)
                for e, part in parts.items()
            )
    return poly


def with_structure(poly: Poly) -> Poly:
    """Use symmetry and the values of labels. No derivative may be taken after this."""
    space = workspace()
    space.uses_structure = True
    families = frozenset(
        (a.label, len(a.args))
        for a in poly.all_atoms()
        if a.kind == "entry" and (domain_of(a).values or a.label in space.assumptions.structure)
    )
    return sums.rewrite(poly, lambda _: None, families) if families else poly


def _free_atoms(poly: Poly) -> list[Atom]:
    atoms = poly.all_atoms()
    hidden = {index.only_atom for a in atoms for index in bound_indices(a.kind, a.args)}
    return [a for a in atoms if a.free.isdisjoint(hidden)]


def solved(equation: Poly) -> Iterator[dict[Atom, Poly]]:
    """Each way to solve `equation = 0` for an atom in which it is linear."""
    equation = numerator(equation)
    inside = {a for outer in equation.atoms() for arg in outer.args for a in arg.all_atoms()}
    for a in sorted(equation.atoms(), reverse=True):
        parts = collect(equation, a)
        if a.kind in ("constant", "base") or not a.free or a in inside or not set(parts) <= {0, 1}:
            continue
        if 0 not in signs_of(parts[1]):
            yield {a: -parts.get(0, constant(0)) * elementary.reciprocal(parts[1])}


@contextmanager
def _supposing_positive(poly: Poly) -> Iterator[None]:
    workspace().positive.append(poly)
    try:
        yield
    finally:
        workspace().positive.pop()


def is_zero(poly: Poly, equations: Sequence[Poly] = (), splits: int = MOST_SPLITS) -> bool:
    """Whether it is zero wherever it is defined and each of the `equations` is zero."""
    if not (reduced := numerator(poly)):
        return True
    for position, equation in enumerate(equations):
        for values in solved(equation):
            if (changed := sums.substitute(poly, values)) != poly:
                rest = [sums.substitute(other, values) for other in equations[position + 1 :]]
                if is_zero(changed, rest, splits):
                    return True
    for a in _free_atoms(poly) if splits else ():
        if a.kind in ("sign", "delta"):
            return _is_zero_on_each_side(poly, a, equations, splits - 1)
        if a.kind == "entry" and 0 < len(values_of := domain_of(a).values) <= sums.MOST_LABELS:
            cases = ({a: constant(value)} for value in values_of)
            return all(
                is_zero(sums.substitute(poly, case), equations, splits - 1) for case in cases
            )
    return any(a.label == "undefined" for a in reduced.atoms()) and not _has_switch(reduced)


def _has_switch(poly: Poly) -> bool:
    return any(a.kind in ("sign", "delta") for a in poly.all_atoms())


def _is_zero_on_each_side(poly: Poly, switch: Atom, equations: Sequence[Poly], splits: int) -> bool:
    inner = switch.args[0]
    possible = signs_of(inner)
    if switch.kind == "delta":
        at_zero = sums.substitute(poly, {switch: ONE})
        if not is_zero(sums.substitute(poly, {switch: constant(0)}), equations, splits):
            return False
    else:
        at_zero = sums.substitute(poly, {switch: constant(0)})
        for side in sorted(possible - {0}):
            with _supposing_positive(inner.scaled(side)):
                on_side = sums.rewrite(poly, {switch: constant(side)}.get, switch.free or None)
                if not is_zero(on_side, equations, splits):
                    return False
    is_kink = switch.kind == "sign" and switch in workspace().kinks
    return 0 not in possible or is_kink or is_zero(at_zero, [inner, *equations], splits)
