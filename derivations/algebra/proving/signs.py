"""What the assumptions say about the sign of a polynomial."""

from fractions import Fraction

from derivations.algebra.assumptions import Domain
from derivations.algebra.budget import spend
from derivations.algebra.proving.factoring import factor
from derivations.algebra.proving.polynomials import (
    ONE,
    Atom,
    Monomial,
    Poly,
    Rational,
    collect,
    constant,
    total,
    workspace,
)

Signs = frozenset[int]
"""The signs that a value may have."""
POSITIVE, NOT_NEGATIVE, NEGATIVE = frozenset({1}), frozenset({0, 1}), frozenset({-1})
ANY = frozenset({-1, 0, 1})


def _of_number(value: Rational) -> Signs:
    return frozenset({(value > 0) - (value < 0)})


def times(left: Signs, right: Signs) -> Signs:
    return frozenset(a * b for a in left for b in right)


def plus(left: Signs, right: Signs) -> Signs:
    if (1 in left and -1 in right) or (-1 in left and 1 in right):
        return ANY
    return frozenset(a or b for a in left for b in right)


def raised(signs: Signs, exponent: Rational) -> Signs:
    if exponent < 0:
        signs -= {0}
    return signs if exponent % 2 == 1 else frozenset(map(abs, signs))


def domain_of(entry: Atom) -> Domain:
    return workspace().assumptions.domain((entry.label, len(entry.args)))


def _of_atom(a: Atom) -> Signs:
    spend()
    pending = workspace().being_signed
    if a in pending:
        return ANY  # what is known to be positive may mention the atom itself
    pending.add(a)
    try:
        return _by_kind(a)
    finally:
        pending.remove(a)


def _by_kind(a: Atom) -> Signs:
    space, itself = workspace(), Poly({((a, 1),): 1})
    found = ANY
    if a.kind == "entry":
        domain = domain_of(a)
        low, high = domain.low, domain.high
        possible = (low is None or low < 0, domain.admits(Fraction(0)), high is None or high > 0)
        found = frozenset(sign for sign in (-1, 0, 1) if possible[sign + 1])
    elif a.kind == "exp" or (a.kind == "constant" and a.label != "undefined"):
        return POSITIVE
    elif a.kind in ("base", "sign"):
        found = signs_of(a.args[0])
    elif a.kind == "delta":
        return NOT_NEGATIVE
    elif a.kind == "index" and -1 not in signs_of(a.args[0]):
        found = signs_of(a.args[0]) | POSITIVE
    elif a.kind == "sum" and (body := signs_of(a.args[0])) != ANY and not body >= {-1, 1}:
        ranges = [index.atoms()[0].args for index in a.args[1:]]
        is_filled = all(-1 not in signs_of(last - first) for first, last in ranges)
        found = body if is_filled else body | {0}
    elif a.kind == "log" and (size := signs_of(a.args[0])) <= NOT_NEGATIVE and size:
        found = signs_of(a.args[0] - ONE)
    elif a.kind == "function" and a.label[0] == "gamma" and signs_of(a.args[0]) == POSITIVE:
        return POSITIVE
    for known, allowed in ((space.positive, POSITIVE), (space.not_negative, NOT_NEGATIVE)):
        if itself in known:
            found &= allowed
        elif known and -itself in known:
            found &= times(allowed, NEGATIVE)
    return found or ANY


def _of_monomial(factors: Monomial, coefficient: Rational) -> Signs:
    signs = _of_number(coefficient)
    for a, exponent in factors:
        signs = times(signs, raised(_of_atom(a), exponent))
    return signs


def _termwise(poly: Poly) -> Signs:
    signs = _of_number(0)
    for factors, coefficient in poly.terms.items():
        if (signs := plus(signs, _of_monomial(factors, coefficient))) == ANY:
            break
    return signs


def _from_bounds(poly: Poly) -> Signs:
    """Put a bounded entry at its bound plus or minus a slack, and look at each power of that."""
    for a in poly.atoms():
        if a.kind != "entry" or not set(parts := collect(poly, a)) <= {0, 1}:
            continue
        domain = domain_of(a)
        for end, direction in ((domain.low, 1), (domain.high, -1)):
            if end:
                slack = NOT_NEGATIVE if domain.admits(end) else POSITIVE
                at_end = total((parts.get(0, constant(0)), parts[1].scaled(end)))
                signs = times(slack, _termwise(parts[1].scaled(direction)))
                if signs != ANY and (signs := plus(signs, _direct(at_end, False))) != ANY:
                    return signs
    return ANY


def _from_known(poly: Poly) -> Signs:
    """Take away a multiple of something known to be positive, and look at the rest."""
    space = workspace()
    for known, allowed in ((space.positive, POSITIVE), (space.not_negative, NOT_NEGATIVE)):
        for other in known:
            for factors in (m for m in other.terms if m in poly.terms):
                ratio = Fraction(poly.terms[factors]) / other.terms[factors]
                part = times(allowed, _of_number(ratio))
                if (signs := plus(part, _termwise(poly - other.scaled(ratio)))) != ANY:
                    return signs
    return ANY


def _direct(poly: Poly, use_known: bool = True) -> Signs:
    signs = _termwise(poly)
    if len(signs) > 1 and len(poly.terms) > 1:
        signs &= _from_bounds(poly)
    if len(signs) > 1 and use_known:
        signs &= _from_known(poly)
    return signs or ANY


def signs_of(poly: Poly) -> Signs:
    return _direct(poly)


def signs_by_factoring(poly: Poly) -> Signs:
    if len(signs := _direct(poly)) == 1:
        return signs
    try:
        factored = factor(poly)
    except ZeroDivisionError:
        return _of_number(0)
    found = _of_number(factored.coefficient)
    for part, exponent in factored.factors:
        found = times(found, raised(_direct(part), exponent))
    return (signs & found) or ANY


def is_whole(poly: Poly) -> bool:
    return all(
        type(coefficient) is int and all(_is_whole(a) and e == int(e) > 0 for a, e in factors)
        for factors, coefficient in poly.terms.items()
    )


def _is_whole(a: Atom) -> bool:
    if a.kind == "entry":
        return domain_of(a).integer
    return a.kind in ("index", "sign", "delta") or (a.kind == "sum" and is_whole(a.args[0]))


def learn_defined(poly: Poly, strictly: bool) -> None:
    """Record that a logarithm's or a root's argument is positive, as it must be to have a value."""
    if poly.rational is not None or -1 not in signs_of(poly) and not strictly:
        return
    factored = factor(poly)
    rest, open_factors = _of_number(factored.coefficient), []
    for part, exponent in factored.factors:
        signs = raised(signs_of(part), exponent)
        if strictly:
            signs -= {0}
        if len(signs) == 1:
            rest = times(rest, signs)
        else:
            open_factors.append((part, exponent))
        if strictly and signs_of(part) == NOT_NEGATIVE:
            workspace().positive.append(part)
    if len(open_factors) == 1 and open_factors[0][1] % 2 == 1:
        known = workspace().positive if strictly else workspace().not_negative
        known.append(open_factors[0][0].scaled(min(rest)))
