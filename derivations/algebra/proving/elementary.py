"""Powers, logarithms and the other elementary functions, in normal form."""

from collections import Counter
from fractions import Fraction

from derivations.algebra.budget import spend
from derivations.algebra.proving.factoring import factor
from derivations.algebra.proving.polynomials import (
    ONE,
    ZERO,
    Poly,
    Rational,
    Unprovable,
    atom,
    constant,
    monomial,
    product,
    single,
    total,
)
from derivations.algebra.proving.signs import NOT_NEGATIVE, is_whole, signs_of

HALF = Fraction(1, 2)
LARGEST_MULTIPLE = 12
"""The most by which an angle is multiplied, or a gamma function shifted, term by term."""


def _primes(value: Rational) -> dict[int, int]:
    """The small prime factors of a positive rational; a large cofactor stays whole."""
    found: Counter[int] = Counter()
    for number, direction in ((value.numerator, 1), (value.denominator, -1)):
        prime = 2
        while prime * prime <= number and prime < 1000:
            while number % prime == 0:
                spend()
                found[prime] += direction
                number //= prime
            prime += 1
        if number > 1:
            found[number] += direction
    return found


def _part_to(part: Poly, exponent: Rational) -> Poly:
    """A factor to a power; for a fractional power it must not be negative."""
    if (lone := part.only_atom) is not None:
        if lone.kind == "delta" and exponent < 0:
            return part
        return single(lone, exponent)
    if (value := part.rational) is not None:
        whole = exponent.numerator // exponent.denominator
        scaled = constant(Fraction(value) ** (1 if whole > 0 else -1)) ** abs(whole)
        return scaled * single(atom("base", part), exponent - whole)
    return single(atom("base", part), exponent)


def _size_to(part: Poly, exponent: Rational) -> Poly:
    """|part| to a power."""
    lone = part.only_atom
    if exponent % 2 == 0 or signs_of(part) <= NOT_NEGATIVE or (lone and lone.kind == "base"):
        return _part_to(part, exponent)
    if exponent.denominator == 1:
        return _part_to(part, exponent) * sign(part)
    return single(atom("base", -part if 1 not in signs_of(part) else part * sign(part)), exponent)


def power(base: Poly, exponent: Rational) -> Poly:
    if exponent.denominator == 1 and exponent >= 0:
        return base ** int(exponent)
    if not base and exponent > 0:
        return ZERO
    factored = factor(base)
    if exponent.denominator == 1:
        number = constant(1 / Fraction(factored.coefficient)) ** int(-exponent)
        return number * product(_part_to(part, e * exponent) for part, e in factored.factors)
    if factored.coefficient < 0 and not factored.factors:
        raise Unprovable
    primes = _primes(abs(Fraction(factored.coefficient))).items()
    return product(_part_to(constant(prime), n * exponent) for prime, n in primes) * product(
        _size_to(part, e * exponent) for part, e in factored.factors
    )


def reciprocal(poly: Poly) -> Poly:
    return power(poly, -1)


def raised(base: Poly, exponent: Poly) -> Poly:
    """A power with any exponent. One that may not be whole presumes a positive base."""
    if (value := exponent.rational) is not None:
        return power(base, value)
    if not base:
        raise Unprovable
    size = exp(exponent * log(base))
    if not is_whole(exponent):
        return size
    factored = factor(base)
    parts = [*factored.factors, *([(-ONE, 1)] if factored.coefficient < 0 else [])]
    return size * product(
        parity(part, monomial(factors, times * e))
        for part, e in parts
        if e.denominator == 1
        for factors, times in exponent.terms.items()
    )


def parity(part: Poly, exponent: Poly) -> Poly:
    """The sign of a factor to a whole power."""
    signs = signs_of(part)
    if -1 not in signs:
        return ONE
    part = part if 1 in signs else -ONE
    return product(
        single(atom("parity", part, monomial(factors)), times)
        if factors
        else sign(part) ** (times % 2)
        for factors, times in ((m, int(c)) for m, c in exponent.terms.items())
    )


def exp(poly: Poly) -> Poly:
    parts = []
    for factors, coefficient in poly.terms.items():
        if len(factors) == 1 and factors[0][0].kind == "log" and factors[0][1] == 1:
            parts.append(_size_to(factors[0][0].args[0], coefficient))
        else:
            parts.append(single(atom("exp", monomial(factors)), coefficient))
    return product(parts)


def log(poly: Poly) -> Poly:
    """log |poly|, which is log poly wherever that is real, and always splits over factors."""
    factored = factor(poly)
    primes = _primes(abs(Fraction(factored.coefficient))).items()
    parts = [single(atom("log", constant(prime))).scaled(n) for prime, n in primes]
    for part, exponent in factored.factors:
        lone = part.only_atom
        if lone and lone.kind == "exp":
            parts.append(lone.args[0].scaled(exponent))
        elif lone and lone.kind == "base":
            parts.append(log(lone.args[0]).scaled(exponent))
        elif not (lone and lone.kind in ("sign", "signs", "parity")):
            parts.append(single(atom("log", part)).scaled(exponent))
    return total(parts)


def sign(poly: Poly) -> Poly:
    if len(signs := signs_of(poly)) == 1:
        return constant(min(signs))
    try:
        factored = factor(poly)
    except ZeroDivisionError:
        return ZERO
    parts = [ONE if factored.coefficient > 0 else -ONE]
    for part, exponent in factored.factors:
        signs, lone = signs_of(part), part.only_atom
        if exponent < 0:
            signs -= {0}
        if len(signs) == 1:
            own = constant(min(signs))
        elif lone and lone.kind in ("sign", "signs", "delta", "parity"):
            own = part
        else:
            own = sign(lone.args[0]) if lone and lone.kind == "base" else single(atom("sign", part))
        parts.append(own if exponent % 2 == 1 else own * own)
    return product(parts)


def absolute(poly: Poly) -> Poly:
    try:
        factored = factor(poly)
    except ZeroDivisionError:
        return ZERO
    sizes = product(_size_to(part, exponent) for part, exponent in factored.factors)
    return sizes.scaled(abs(Fraction(factored.coefficient)))


def is_positive(poly: Poly) -> Poly:
    """1 where the polynomial is positive, else 0."""
    side = sign(poly)
    return (side * side + side).scaled(HALF)


def delta(poly: Poly) -> Poly:
    """1 where the polynomial is zero, else 0."""
    if 0 not in signs_of(poly) or not poly:
        return ZERO if poly else ONE
    return single(atom("delta", poly.scaled(1 / Fraction(poly.terms[min(poly.terms)]))))


def cos_and_sin(angle: Poly) -> tuple[Poly, Poly]:
    """By the addition formulas, down to the angles that are single monomials."""
    cos, sin = ONE, ZERO
    for factors, times in angle.terms.items():
        unit = monomial(factors)
        if unit == pi() and (2 * times).denominator == 1:
            step, count = (ZERO, ONE), int(2 * times) % 4
        else:
            count = abs(times.numerator) if abs(times.numerator) <= LARGEST_MULTIPLE else 1
            unit = unit.scaled(abs(Fraction(times)) / count)
            step = (
                single(atom("cos", unit)),
                single(atom("sin", unit)).scaled(1 if times > 0 else -1),
            )
        for _ in range(count):
            cos, sin = cos * step[0] - sin * step[1], sin * step[0] + cos * step[1]
    return cos, sin


def pi() -> Poly:
    return single(atom("constant", label="pi"))


def function(name: str, *args: Poly, orders: tuple[int, ...] = ()) -> Poly:
    """A function with no rules here, or its derivative in the arguments that `orders` lists."""
    if name == "gamma" and not orders:
        return _gamma(args[0])
    return single(atom("function", *args, label=(name, orders)))


def _gamma(x: Poly) -> Poly:
    offset = x.terms.get((), 0)
    steps = offset.numerator // offset.denominator - (x.rational == int(offset))
    if abs(steps) > LARGEST_MULTIPLE ** (1 if x.rational is None else 2):
        steps = 0
    start = x - constant(steps)
    known = {ONE: ONE, constant(HALF): power(pi(), HALF)}
    value = known.get(start) or single(atom("function", start, label=("gamma", ())))
    if steps >= 0:
        return value * product(start + constant(k) for k in range(steps))
    return value * product(reciprocal(x + constant(k)) for k in range(-steps))
