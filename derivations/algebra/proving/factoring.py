"""A polynomial as a number times powers of atoms and of irreducible polynomials."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from derivations.algebra.budget import OverBudget, limited_calls, spend
from derivations.algebra.proving.polynomials import (
    Atom,
    Monomial,
    Poly,
    Rational,
    collect,
    monomial,
    single,
    tidy,
    total,
    workspace,
)

MOST_TERMS, MOST_ATOMS, HIGHEST_DEGREE = 60, 10, 16
"""Larger polynomials are left whole, which can only lose a proof."""
_Sparse = tuple[tuple[tuple[int, ...], Fraction], ...]


@dataclass(frozen=True)
class Factored:
    coefficient: Rational
    factors: tuple[tuple[Poly, Rational], ...]
    """Each is a single atom or an irreducible polynomial whose first term has coefficient 1."""


def over_common_denominator(poly: Poly) -> tuple[Poly, dict[Atom, Rational]]:
    """The numerator, and the power of each base that divides it."""
    denominator: dict[Atom, Rational] = {}
    while True:
        lowest: dict[Atom, int] = {}
        for factors in poly.terms:
            for factor, exponent in factors:
                if factor.kind == "base" and exponent < 0:
                    lowest[factor] = max(lowest.get(factor, 0), math.ceil(-exponent))
        if not lowest:
            return poly, denominator
        # One base at a time, so that the terms that share a power are multiplied out together.
        base = max(lowest)
        denominator[base] = denominator.get(base, 0) + lowest[base]
        poly = total(
            part * single(base, exponent + lowest[base])
            for exponent, part in collect(poly, base).items()
        )


def _content(poly: Poly) -> Monomial:
    powers = [dict(factors) for factors in poly.terms]
    lowest = ((a, min(power.get(a, 0) for power in powers)) for a in sorted(poly.atoms()))
    return tuple(item for item in lowest if item[1])


def _without(poly: Poly, content: Monomial) -> Poly:
    removed = dict(content)

    def divided(factors: Monomial) -> Monomial:
        powers = dict.fromkeys(removed, 0) | dict(factors)
        left = ((a, tidy(e - removed.get(a, 0))) for a, e in powers.items())
        return tuple(sorted(item for item in left if item[1]))

    return Poly({divided(factors): c for factors, c in poly.terms.items()})


def _first_term(poly: Poly) -> Monomial:
    return min(poly.terms, key=lambda m: (len(m), sorted((a.skeleton, e) for a, e in m), m))


def factor(poly: Poly) -> Factored:
    """Raises ZeroDivisionError for zero."""
    known = workspace().factored
    if poly not in known:
        known[poly] = _factor(poly)
    return known[poly]


def _factor(poly: Poly) -> Factored:
    denominator: dict[Atom, Rational] = {}
    if len(poly.terms) > 1:
        poly, denominator = over_common_denominator(poly)
    if not poly:
        raise ZeroDivisionError
    content = _content(poly)
    powers: dict[Poly, Rational] = {}
    coefficient: Rational = 1

    def include(part: Poly, exponent: Rational) -> None:
        powers[part] = powers.get(part, 0) + exponent

    for a, exponent in (*content, *((a, -e) for a, e in denominator.items())):
        is_root = a.kind == "base" and exponent != int(exponent)
        include(a.args[0] if a.kind == "base" and not is_root else Poly({((a, 1),): 1}), exponent)
    for part, times in _irreducibles(_without(poly, content)):
        lead = part.terms[_first_term(part)]
        coefficient *= lead**times
        if len(part.terms) > 1:
            include(part.scaled(1 / Fraction(lead)), times)
        elif any(part.terms):
            include(monomial(_first_term(part)), times)
    return Factored(tidy(coefficient), tuple(item for item in powers.items() if item[1]))


def _irreducibles(poly: Poly) -> list[tuple[Poly, int]]:
    atoms = sorted(poly.atoms())
    if len(poly.terms) == 1 or len(poly.terms) > MOST_TERMS or len(atoms) > MOST_ATOMS:
        return [(poly, 1)]
    powers = [dict(factors) for factors in poly.terms]
    units = []
    for a in atoms:
        exponents = [Fraction(power[a]) for power in powers if a in power]
        unit = Fraction(1, math.lcm(*(e.denominator for e in exponents)))
        if exponents == [unit] or (set(exponents) == {unit} and len(exponents) == len(powers) - 1):
            return [(poly, 1)]  # linear in this atom, with a lone term for one coefficient
        units.append(unit)
    sparse = tuple(
        (tuple(int(power.get(a, 0) / u) for a, u in zip(atoms, units, strict=True)), Fraction(c))
        for power, c in zip(powers, poly.terms.values(), strict=True)
    )
    if max(sum(exponents) for exponents, _ in sparse) > HIGHEST_DEGREE:
        return [(poly, 1)]
    spend(20 * len(sparse) * len(atoms))

    def rebuilt(part: _Sparse) -> Poly:
        return Poly(
            {
                tuple((a, tidy(e * u)) for a, e, u in zip(atoms, row, units, strict=True) if e): (
                    tidy(coefficient)
                )
                for row, coefficient in part
            }
        )

    return [(rebuilt(part), times) for part, times in _factor_with_sympy(sparse)]


@lru_cache(maxsize=1024)
def _factor_with_sympy(sparse: _Sparse) -> tuple[tuple[_Sparse, int], ...]:
    from sympy import QQ, ring

    width = len(sparse[0][0])
    polynomials = ring([f"x{i}" for i in range(width)], QQ)[0]
    poly = polynomials({row: QQ(c.numerator, c.denominator) for row, c in sparse})
    try:
        with limited_calls(300_000):
            number, parts = poly.factor_list()
    except OverBudget:
        return ((sparse, 1),)
    return tuple(
        (tuple((row, Fraction(int(c.numerator), int(c.denominator))) for row, c in part.items()), n)
        for part, n in [(polynomials(number), 1), *parts]
    )
