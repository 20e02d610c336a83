"""What a step may take for granted about its symbols."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from fractions import Fraction

from derivations.algebra.terms import Family, Term, number, relation


@dataclass(frozen=True)
class Domain:
    """The values that each entry of a symbol may take."""

    low: Fraction | None = None
    high: Fraction | None = None
    excluded: frozenset[Fraction] = frozenset()
    """Single values left out, which is also how an end is made open."""
    integer: bool = False
    values: tuple[Fraction, ...] = ()
    span: tuple[Term, Term] | None = None
    """The first and last value of an index, where they depend on a size."""
    is_size: bool = False

    def admits(self, value: Fraction) -> bool:
        return (
            (self.low is None or value >= self.low)
            and (self.high is None or value <= self.high)
            and value not in self.excluded
            and (not self.integer or value.denominator == 1)
            and (not self.values or value in self.values)
        )

    @property
    def is_empty(self) -> bool:
        if self.values:
            return not any(map(self.admits, self.values))
        if self.low is None or self.high is None:
            return False
        return self.low > self.high or (self.low == self.high and not self.admits(self.low))

    def conditions(self, symbol: Term) -> list[Term]:
        """The domain as relations on a symbol, but for its being whole."""
        if self.values:
            return [Term("any", tuple(relation("=", symbol, number(v)) for v in self.values))]
        ends = [(end, sign) for end, sign in ((self.low, ">"), (self.high, "<")) if end is not None]
        found = [
            relation(sign + "=" * (end not in self.excluded), symbol, number(end))
            for end, sign in ends
        ]
        found += [
            relation("!=", symbol, number(v)) for v in sorted(self.excluded - {self.low, self.high})
        ]
        return found + ([relation("<=", symbol, self.span[1])] if self.span else [])

    def narrowed(self, other: Domain) -> Domain:
        lows = [end for end in (self.low, other.low) if end is not None]
        highs = [end for end in (self.high, other.high) if end is not None]
        return Domain(
            max(lows, default=None),
            min(highs, default=None),
            self.excluded | other.excluded,
            self.integer or other.integer,
            other.values or self.values,
            other.span or self.span,
            self.is_size or other.is_size,
        )


def bounded(sign: str, value: Fraction) -> Domain:
    """The domain of x in `x sign value`."""
    return Domain(
        low=value if ">" in sign else None,
        high=value if "<" in sign else None,
        excluded=frozenset({value} if sign in ("<", ">", "!=") else ()),
    )


def one_of(values: tuple[Fraction, ...]) -> Domain:
    whole = all(value.denominator == 1 for value in values)
    return Domain(min(values), max(values), integer=whole, values=values)


REAL = Domain()
POSITIVE = bounded(">", Fraction(0))
PROBABILITY = POSITIVE.narrowed(bounded("<", Fraction(1)))
INTEGER = Domain(integer=True)
COUNT = Domain(low=Fraction(0), integer=True)
SIZE = Domain(low=Fraction(1), integer=True, is_size=True)


@dataclass(frozen=True)
class Condition:
    """A relation that holds for every value of the indices in `over`."""

    term: Term
    over: tuple[tuple[Term, Term, Term], ...] = ()
    """Each index with its first and last value."""
    unknowns: tuple[Family, ...] = ()
    """The symbols to solve an equation for, if it matters which."""


@dataclass(frozen=True)
class Assumptions:
    domains: dict[Family, Domain] = field(default_factory=dict)
    structure: dict[str, frozenset[str]] = field(default_factory=dict)
    """For a matrix: any of "symmetric", "definite" and "diagonal"."""
    conditions: tuple[Condition, ...] = ()

    def domain(self, family: Family) -> Domain:
        return self.domains.get(family, REAL)

    def given(self, *conditions: Condition) -> Assumptions:
        return replace(self, conditions=(*self.conditions, *conditions))

    def restricted(self, family: Family, domain: Domain) -> Assumptions:
        return replace(self, domains=self.domains | {family: self.domain(family).narrowed(domain)})

    def structured(self, name: str, *kinds: str) -> Assumptions:
        known = self.structure.get(name, frozenset())
        return replace(self, structure=self.structure | {name: known.union(kinds)})
