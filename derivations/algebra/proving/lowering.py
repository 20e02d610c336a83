"""One entry of a term, as a polynomial in normal form."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from derivations.algebra import terms
from derivations.algebra.budget import spend
from derivations.algebra.laws import LAWS
from derivations.algebra.proving import calculus, elementary, sums
from derivations.algebra.proving.elementary import HALF, absolute, exp, power, reciprocal
from derivations.algebra.proving.functions import applied
from derivations.algebra.proving.polynomials import (
    ONE,
    ZERO,
    Atom,
    Poly,
    Unprovable,
    atom,
    constant,
    fresh_index,
    product,
    single,
    total,
    workspace,
)
from derivations.algebra.proving.signs import POSITIVE, learn_defined, signs_of
from derivations.algebra.terms import Term, family

LARGEST_EXPLICIT_MATRIX = 5


@dataclass(frozen=True)
class Lowering:
    bound: dict[str, Poly] = field(default_factory=dict)
    learns: bool = True
    """Whether the term must have a value, so that its logs and roots show what is positive."""

    def __call__(self, term: Term, i: Poly = ONE, j: Poly = ONE) -> Poly:
        spend()
        if term.is_scalar:
            i = j = ONE
        if term.op in ("limit", "integral", "optimum"):
            from derivations.algebra.proving import analysis

            return getattr(analysis, term.op)(self, term, i, j)
        if (rule := getattr(self, f"_{term.op}", None)) is None:
            raise Unprovable
        return rule(term, i, j)

    def binding(self, values: dict[str, Poly]) -> Lowering:
        return replace(self, bound=self.bound | values)

    def over(self, size: Term, body: Callable[[Poly], Poly]) -> Poly:
        """The sum over one dimension."""
        if size.op == "number" and size.value <= sums.LONGEST_WRITTEN_OUT:
            return total(body(constant(k + 1)) for k in range(int(size.value)))
        index = fresh_index(ONE, self(size))
        return sums.summation(body(single(index)), index)

    def variable(self, term: Term, i: Poly, j: Poly) -> Atom:
        position = (
            index for index, size in zip((i, j), term.shape, strict=True) if size != terms.ONE
        )
        return atom("entry", *map(self, term.args), *position, label=term.value)

    def _number(self, term: Term, i: Poly, j: Poly) -> Poly:
        return constant(term.value)

    def _constant(self, term: Term, i: Poly, j: Poly) -> Poly:
        return exp(ONE) if term.value == "e" else single(atom("constant", label=term.value))

    def _symbol(self, term: Term, i: Poly, j: Poly) -> Poly:
        if term.value in self.bound:
            return self.bound[term.value]
        return single(self.variable(term, i, j))

    def _add(self, term: Term, i: Poly, j: Poly) -> Poly:
        return total(self(arg, i, j) for arg in term.args)

    def _mul(self, term: Term, i: Poly, j: Poly) -> Poly:
        parts, chain = [], []
        for arg in term.args:
            if arg.is_scalar:
                parts.append(self(arg))
                continue
            chain.append(arg)
            if (chain[0].shape[0], arg.shape[1]) == terms.SCALAR:
                parts.append(self._chain(chain, ONE, ONE))
                chain = []
        return product([*parts, self._chain(chain, i, j)] if chain else parts)

    def _chain(self, arrays: list[Term], i: Poly, j: Poly) -> Poly:
        first, *rest = arrays
        if not rest:
            return self(first, i, j)
        return self.over(first.shape[1], lambda k: self(first, i, k) * self._chain(rest, k, j))

    def _power(self, term: Term, i: Poly, j: Poly) -> Poly:
        base, exponent = term.args[0], self(term.args[1])
        times = exponent.rational
        if not base.is_scalar:
            if times is None or times.denominator != 1 or not 0 < times <= 8:
                raise Unprovable
            return self._chain([base] * int(times), i, j)
        if base.op == "call" and base.value == "abs" and times is not None and times % 2 == 0:
            base = base.args[0]
        if base.op == "mul" and times == -1 and all(arg.is_scalar for arg in base.args):
            return product(self(terms.power(arg, term.args[1])) for arg in base.args)
        if base.op == "power" and times == -1 and base.args[1].op == "number":
            return self(terms.power(base.args[0], terms.negate(base.args[1])))
        inner = self(base)
        if self.learns and times is not None and times.denominator != 1:
            learn_defined(inner, strictly=times < 0)
        elif self.learns and times is None and not elementary.is_whole(exponent):
            learn_defined(inner, strictly=True)
        return elementary.raised(inner, exponent)

    def _call(self, term: Term, i: Poly, j: Poly) -> Poly:
        if term.is_scalar and not all(arg.is_scalar for arg in term.args):
            raise Unprovable
        args = [self(arg, i, j) for arg in term.args]
        if term.value == "log" and self.learns:
            learn_defined(args[0], strictly=True)
        return applied(term.value, *args)

    def _apply(self, term: Term, i: Poly, j: Poly) -> Poly:
        args = []
        for arg in term.args:
            if not arg.is_scalar and arg.op != "symbol":
                raise Unprovable
            # An array argument is stood for by an entry that no index can be.
            args.append(self(arg, constant(HALF), constant(HALF)))
        if not all(arg.is_scalar for arg in term.args):
            workspace().opaque.update(family(arg) for arg in term.args if not arg.is_scalar)
        return elementary.function(term.value, *args)

    def _transpose(self, term: Term, i: Poly, j: Poly) -> Poly:
        return self(term.args[0], j, i)

    def _identity(self, term: Term, i: Poly, j: Poly) -> Poly:
        return elementary.delta(i - j)

    def _ones(self, term: Term, i: Poly, j: Poly) -> Poly:
        return ONE

    def _hadamard(self, term: Term, i: Poly, j: Poly) -> Poly:
        return product(self(arg, i, j) for arg in term.args)

    def _trace(self, term: Term, i: Poly, j: Poly) -> Poly:
        return self.over(term.args[0].shape[0], lambda k: self(term.args[0], k, k))

    def _diag(self, term: Term, i: Poly, j: Poly) -> Poly:
        inner = term.args[0]
        if terms.ONE not in inner.shape:
            return self(inner, i, i)
        return elementary.delta(i - j) * (
            self(inner, i) if inner.shape[1] == terms.ONE else self(inner, ONE, i)
        )

    def _norm(self, term: Term, i: Poly, j: Poly) -> Poly:
        inner = term.args[0]
        if term.value == "inf":
            raise Unprovable
        size = absolute if term.value == "1" else lambda x: x * x
        rows, columns = inner.shape
        found = self.over(rows, lambda r: self.over(columns, lambda c: size(self(inner, r, c))))
        if found.rational is None:
            workspace().not_negative.append(found)
        return found if term.value == "1" else power(found, HALF)

    def _entry(self, term: Term, i: Poly, j: Poly) -> Poly:
        return self(term.args[0], self(term.args[1]), self(term.args[2]))

    def _matrix(self, term: Term, i: Poly, j: Poly) -> Poly:
        (rows, columns), row, column = (size.value for size in term.shape), i.rational, j.rational
        if row is None or column is None or not (1 <= row <= rows and 1 <= column <= columns):
            raise Unprovable
        return self(term.args[int((row - 1) * columns + column - 1)])

    def _tabulate(self, term: Term, i: Poly, j: Poly) -> Poly:
        return self.binding({term.args[1].value: i, term.args[2].value: j})(term.args[0])

    def _inverse(self, term: Term, i: Poly, j: Poly) -> Poly:
        inner = term.args[0]
        size = self(inner.shape[0])
        if size.rational is None:
            indices = [fresh_index(ONE, size), fresh_index(ONE, size)]
            position = (i, j) if term.op == "inverse" else ()
            return sums.matrix_atom(term.op, self(inner, *map(single, indices)), indices, *position)
        if size.rational > LARGEST_EXPLICIT_MATRIX or i.rational is None or j.rational is None:
            raise Unprovable
        order = [constant(k + 1) for k in range(int(size.rational))]
        rows = [[self(inner, r, c) for c in order] for r in order]
        if term.op == "det":
            return _determinant(rows)
        return _cofactor(rows, int(j.rational) - 1, int(i.rational) - 1) * reciprocal(
            _determinant(rows)
        )

    _det = _inverse

    def _sum(self, term: Term, i: Poly, j: Poly) -> Poly:
        body, name, first, last = term.args
        if last == terms.INFINITY:
            from derivations.algebra.proving import analysis

            return analysis.series(self, term, i, j)
        index = fresh_index(self(first), self(last))
        if (values := sums.written_out(index)) is not None:
            parts = (self.binding({name.value: constant(k)})(body, i, j) for k in values)
            return total(parts) if term.op == "sum" else product(parts)
        inner = self.binding({name.value: single(index)})(body, i, j)
        return (sums.summation if term.op == "sum" else sums.indexed_product)(inner, index)

    _product = _sum

    def _cases(self, term: Term, i: Poly, j: Poly) -> Poly:
        branch, result, remaining = replace(self, learns=False), ZERO, ONE
        for condition, value in zip(term.args[::2], term.args[1::2], strict=True):
            taken = remaining * branch(condition)
            if taken:
                result, remaining = result + taken * branch(value, i, j), remaining - taken
        return result + remaining * single(atom("constant", label="undefined"))

    def _relation(self, term: Term, i: Poly, j: Poly) -> Poly:
        if not term.args[0].is_scalar:
            raise Unprovable
        gap = self(term.args[1]) - self(term.args[0])
        if term.value in ("=", "!="):
            return elementary.delta(gap) if term.value == "=" else ONE - elementary.delta(gap)
        return (
            elementary.is_positive(gap) if term.value == "<" else ONE - elementary.is_positive(-gap)
        )

    def _all(self, term: Term, i: Poly, j: Poly) -> Poly:
        return product(map(self, term.args))

    def _any(self, term: Term, i: Poly, j: Poly) -> Poly:
        return ONE - product(ONE - self(arg) for arg in term.args)

    def _derivative(self, term: Term, i: Poly, j: Poly) -> Poly:
        body, variable = term.args
        if variable.value in self.bound:
            inner, target = self(body, i, j), self.bound[variable.value].only_atom
        elif body.is_scalar or variable.is_scalar:
            inner, target = self(body, i, j), self.variable(variable, i, j)
        else:
            inner, target = self(body, i, ONE), self.variable(variable, j, ONE)
        if target is None or target.kind != "entry" or family(variable) in workspace().opaque:
            raise Unprovable
        return calculus.derivative(inner, target)

    def _let(self, term: Term, i: Poly, j: Poly) -> Poly:
        body, name, value = term.args
        if name.is_scalar and not name.args and signs_of(self(value)) == POSITIVE:
            workspace().positive.append(self(name))

        def rule(a: Atom) -> Poly | None:
            if a.kind != "entry" or a.label != name.value:
                return None
            placed, position = self._placed(name, a), iter(a.args[len(name.args) :])
            return placed(value, *(ONE if n == terms.ONE else next(position) for n in name.shape))

        return sums.rewrite(self(body, i, j), rule, frozenset({family(name)}))

    def _placed(self, pattern: Term, a: Atom) -> Lowering:
        places = {place.value: index for place, index in zip(pattern.args, a.args, strict=False)}
        return replace(self.binding(places), learns=False)

    def _expectation(self, term: Term, i: Poly, j: Poly) -> Poly:
        laws = {family(law.args[0]): law for law in term.args[1:]}

        def moment(a: Atom, order: int) -> Poly:
            law = laws[a.label, len(a.args)]
            return self._placed(law.args[0], a)(LAWS[law.value].moment(order, *law.args[1:]))

        inner = replace(self, learns=False)(term.args[0], i, j)
        coins = {name for name, law in laws.items() if law.value == "bernoulli"}
        inner = sums.split_labels(inner, lambda a: (a.label, len(a.args)) in coins)
        return calculus.expectation(inner, frozenset(laws), moment)


def _cofactor(rows: list[list[Poly]], i: int, j: int) -> Poly:
    minor = [row[:j] + row[j + 1 :] for k, row in enumerate(rows) if k != i]
    return _determinant(minor).scaled((-1) ** (i + j))


def _determinant(rows: list[list[Poly]]) -> Poly:
    return total(x * _cofactor(rows, 0, j) for j, x in enumerate(rows[0])) if rows else ONE
