"""Polynomials over atoms, with rational coefficients and rational exponents.

| kind of atom | label | args | stands for |
| --- | --- | --- | --- |
| entry | a name | its indices | a scalar, or one entry of an array |
| index | a number, or a canonical place | first, last | a bound index |
| constant | "pi", "inf" or "undefined" | | |
| base | | a polynomial | that polynomial, under a root or in a denominator |
| exp, sin, cos | | a monomial | |
| log | | an irreducible factor | the logarithm of its absolute value |
| sign, delta | | a factor | its sign; whether it is zero |
| parity | | a factor, a monomial | the factor's sign to a whole power |
| sum, signs | | body, its indices | a connected sum; a product of signs |
| inverse, det | | entry, row index, column index, (row, column) | |
| function | (name, derivative orders) | the arguments | anything else |
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import count
from typing import Any

from derivations.algebra.assumptions import Assumptions
from derivations.algebra.budget import OverBudget, spend

Rational = int | Fraction
LARGEST_BITS = 20_000


class Unprovable(Exception):
    """The term is outside what the normal form covers."""


@dataclass
class Workspace:
    """What one proof knows and has built."""

    assumptions: Assumptions
    atoms: dict[Hashable, Atom] = field(default_factory=dict)
    skeletons: dict[Hashable, int] = field(default_factory=dict)
    factored: dict[Poly, Any] = field(default_factory=dict)
    spans: dict[Hashable, tuple[Poly, ...]] = field(default_factory=dict)
    """The first and last value of each free index."""
    positive: list[Poly] = field(default_factory=list)
    not_negative: list[Poly] = field(default_factory=list)
    being_signed: set[Atom] = field(default_factory=set)
    kinks: set[Atom] = field(default_factory=set)
    """Sign atoms that were differentiated across: nothing is claimed where they are zero."""
    opaque: set[Hashable] = field(default_factory=set)
    """Arrays that an undefined function takes whole, so that no entry of them can be varied."""
    uses_structure: bool = False
    """Symmetry and two-valued labels apply only once all derivatives have been taken."""
    serial: Iterator[int] = field(default_factory=count)


_current: ContextVar[Workspace] = ContextVar("workspace")
workspace = _current.get


@contextmanager
def working_under(assumptions: Assumptions) -> Iterator[Workspace]:
    token = _current.set(Workspace(assumptions))
    try:
        yield _current.get()
    finally:
        _current.reset(token)


def bound_indices(kind: str, args: tuple[Poly, ...]) -> tuple[Poly, ...]:
    return args[1:] if kind in ("sum", "signs") else args[1:3] if kind in ("inverse", "det") else ()


class Atom:
    """Made only by `atom`, so that equal atoms are the same object."""

    __slots__ = ("kind", "label", "args", "order", "free", "height", "skeleton")

    def __init__(self, kind: str, label: Any, args: tuple[Poly, ...], space: Workspace) -> None:
        self.kind, self.label, self.args, self.order = kind, label, args, len(space.atoms)
        inner = [a for arg in args for a in arg.atoms()]
        bound = {index.only_atom for index in bound_indices(kind, args)}
        own = {self} if kind == "index" else {(label, len(args))} if kind == "entry" else set()
        self.free: frozenset[Hashable] = frozenset(own).union(*(a.free for a in inner)) - bound
        """The families and bound indices that it depends on."""
        self.height: int = bool(bound) + max((a.height for a in inner), default=0)
        outline = (kind, None if kind == "index" else label, *sorted(a.skeleton for a in inner))
        self.skeleton: int = space.skeletons.setdefault(outline, len(space.skeletons))
        """A rank that does not depend on the names of bound indices."""

    def __lt__(self, other: Atom) -> bool:
        return self.order < other.order

    def __repr__(self) -> str:
        return f"{self.kind}[{self.label}]{list(self.args)}"


Monomial = tuple[tuple[Atom, Rational], ...]


def atom(kind: str, *args: Poly, label: Any = None) -> Atom:
    space, key = workspace(), (kind, label, args)
    if key not in space.atoms:
        spend(3)
        space.atoms[key] = Atom(kind, label, args, space)
    return space.atoms[key]


def tidy(value: Rational) -> Rational:
    return value if type(value) is int or value.denominator != 1 else value.numerator


def _reduced(factor: Atom, exponent: Rational) -> Rational:
    if factor.kind == "sign":
        return 1 if exponent % 2 else 2
    if factor.kind == "delta":
        return 1
    return exponent % 2 if factor.kind == "parity" else tidy(exponent)


def _merge(left: Monomial, right: Monomial) -> Monomial:
    if not left or not right:
        return left or right
    powers = dict(left)
    for factor, exponent in right:
        powers[factor] = (
            _reduced(factor, powers[factor] + exponent) if factor in powers else exponent
        )
    return tuple(sorted(item for item in powers.items() if item[1]))


class Poly:
    __slots__ = ("terms", "_hash")

    def __init__(self, terms: dict[Monomial, Rational]) -> None:
        self.terms = terms
        self._hash: int | None = None

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(frozenset(self.terms.items()))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.terms == other.terms

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __repr__(self) -> str:
        return " + ".join(f"{c}*{list(m)}" if m else str(c) for m, c in self.terms.items()) or "0"

    def __add__(self, other: Poly) -> Poly:
        return total((self, other))

    def __neg__(self) -> Poly:
        return self.scaled(-1)

    def __sub__(self, other: Poly) -> Poly:
        return total((self, other.scaled(-1)))

    def __mul__(self, other: Poly) -> Poly:
        spend(len(self.terms) * len(other.terms))
        return total(
            monomial(_merge(m, n), a * b)
            for m, a in self.terms.items()
            for n, b in other.terms.items()
        )

    def __pow__(self, times: int) -> Poly:
        if times > 1 and len(self.terms) == 1:
            ((factors, coefficient),) = self.terms.items()
            if times * (Fraction(coefficient).numerator * coefficient.denominator).bit_length() > (
                LARGEST_BITS if abs(coefficient) != 1 else times
            ):
                raise OverBudget
            powers = ((a, _reduced(a, e * times)) for a, e in factors)
            return monomial(tuple(item for item in powers if item[1]), coefficient**times)
        spend(times)
        return product([self] * times if self else [self][:times])

    def scaled(self, factor: Rational) -> Poly:
        return Poly({m: tidy(c * factor) for m, c in self.terms.items()} if factor else {})

    def atoms(self) -> list[Atom]:
        return list({factor: None for factors in self.terms for factor, _ in factors})

    def all_atoms(self) -> list[Atom]:
        """Its atoms and those inside them, innermost first."""
        found: dict[Atom, None] = {}
        pending = self.atoms()
        while pending:
            if (factor := pending.pop()) not in found:
                found[factor] = None
                pending.extend(a for arg in factor.args for a in arg.atoms())
        return sorted(found)

    def depends_on(self, variable: Hashable) -> bool:
        return any(variable in factor.free for factors in self.terms for factor, _ in factors)

    def summands(self) -> list[Poly]:
        return [Poly({m: c}) for m, c in self.terms.items()]

    @property
    def rational(self) -> Rational | None:
        return self.terms.get((), 0) if not any(self.terms) else None

    @property
    def only_atom(self) -> Atom | None:
        if len(self.terms) == 1:
            ((factors, coefficient),) = self.terms.items()
            if coefficient == 1 and len(factors) == 1 and factors[0][1] == 1:
                return factors[0][0]
        return None


def constant(value: Rational) -> Poly:
    return Poly({(): tidy(value)} if value else {})


ZERO, ONE = constant(0), constant(1)


def monomial(factors: Monomial, coefficient: Rational = 1) -> Poly:
    """One term; a base to a whole positive power is multiplied out."""
    for factor, exponent in factors:
        if factor.kind == "base" and exponent >= 1:
            whole = int(exponent)
            rest = monomial(_merge(factors, ((factor, -whole),)), coefficient)
            return rest * factor.args[0] ** whole
    return Poly({factors: tidy(coefficient)})


def single(factor: Atom, exponent: Rational = 1) -> Poly:
    exponent = _reduced(factor, exponent) if exponent else 0
    return monomial(((factor, exponent),)) if exponent else ONE


def total(parts: Iterable[Poly]) -> Poly:
    terms: dict[Monomial, Rational] = {}
    for part in parts:
        for factors, coefficient in part.terms.items():
            if factors not in terms:
                terms[factors] = coefficient
            elif combined := terms[factors] + coefficient:
                terms[factors] = tidy(combined)
            else:
                del terms[factors]
    spend(len(terms) // 4)
    return Poly(terms)


def product(factors: Iterable[Poly]) -> Poly:
    result = ONE
    for factor in factors:
        result = factor if result is ONE else result * factor
    return result


def collect(poly: Poly, variable: Atom) -> dict[Rational, Poly]:
    """The coefficient of each power of an atom."""
    groups: dict[Rational, dict[Monomial, Rational]] = {}
    for factors, coefficient in poly.terms.items():
        rest = tuple(item for item in factors if item[0] is not variable)
        groups.setdefault(dict(factors).get(variable, 0), {})[rest] = coefficient
    return {exponent: Poly(terms) for exponent, terms in groups.items()}


def fresh_index(first: Poly, last: Poly) -> Atom:
    return atom("index", first, last, label=next(workspace().serial))
