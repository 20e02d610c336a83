"""Sums of symbolic length in normal form, and substitution, which has to rebuild them."""

import math
from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction
from itertools import groupby, permutations
from itertools import product as combinations

from derivations.algebra.budget import spend
from derivations.algebra.proving import elementary
from derivations.algebra.proving.elementary import reciprocal
from derivations.algebra.proving.polynomials import (
    ONE,
    ZERO,
    Atom,
    Monomial,
    Poly,
    atom,
    bound_indices,
    collect,
    constant,
    fresh_index,
    monomial,
    product,
    single,
    total,
    workspace,
)
from derivations.algebra.proving.signs import domain_of

LONGEST_WRITTEN_OUT = 30
MOST_LABELS = 4
Rule = Callable[[Atom], Poly | None]


def entry(name: str, *indices: Poly) -> Poly:
    space = workspace()
    structure = space.assumptions.structure.get(name) if len(indices) == 2 else None
    if structure and space.uses_structure:
        indices = tuple(sorted(indices, key=lambda index: sorted(index.terms.items())))
        if "diagonal" in structure:
            on_diagonal = single(atom("entry", indices[0], indices[0], label=name))
            return elementary.delta(indices[0] - indices[1]) * on_diagonal
    return single(atom("entry", *indices, label=name))


def rewrite(poly: Poly, rule: Rule, affected: frozenset[Hashable] | None) -> Poly:
    """Rebuild every atom that depends on something `affected` (None: every atom), from the
    inside out. The rule may give an atom's replacement instead."""
    done: dict[Atom, Poly | None] = {}

    def of_atom(a: Atom) -> Poly | None:
        if affected is not None and not a.free & affected:
            return None
        if a not in done:
            found = rule(a)
            done[a] = found if found is not None else _rebuilt(a, of_poly)
        return done[a]

    def of_poly(inner: Poly) -> Poly:
        parts = []
        for factors, coefficient in inner.terms.items():
            changed = [(of_atom(a), e) for a, e in factors]
            kept = tuple(
                item for item, (new, _) in zip(factors, changed, strict=True) if new is None
            )
            powers = [elementary.power(new, e) for new, e in changed if new is not None]
            parts.append(product([monomial(kept, coefficient), *powers]))
        return total(parts)

    return of_poly(poly)


def substitute(poly: Poly, values: dict[Atom, Poly]) -> Poly:
    affected = frozenset().union(*({a} if a.kind == "index" else a.free for a in values))
    return rewrite(poly, values.get, affected if all(a.free for a in values) else None)


def opened(a: Atom, convert: Callable[[Poly], Poly] = lambda end: end) -> tuple[Poly, list[Atom]]:
    """The body of an atom that binds indices, in new indices that nothing else uses."""
    old = [index.atoms()[0] for index in bound_indices(a.kind, a.args)]
    new = [fresh_index(*map(convert, index.args)) for index in old]
    return substitute(a.args[0], {x: single(y) for x, y in zip(old, new, strict=True)}), new


def _rebuilt(a: Atom, convert: Callable[[Poly], Poly]) -> Poly | None:
    if a.kind in ("index", "constant"):
        return None
    if bound_indices(a.kind, a.args):
        body, indices = opened(a, convert)
        if a.kind == "sum":
            return summation(convert(body), *indices)
        if a.kind == "signs":
            return indexed_product(convert(body), indices[0])
        return matrix_atom(a.kind, convert(body), indices, *map(convert, a.args[3:]))
    args = [convert(arg) for arg in a.args]
    if a.kind == "entry":
        return entry(a.label, *args)
    if a.kind == "base":
        return args[0]
    if a.kind == "function":
        return elementary.function(a.label[0], *args, orders=a.label[1])
    if a.kind in ("cos", "sin"):
        return elementary.cos_and_sin(args[0])[a.kind == "sin"]
    return getattr(elementary, a.kind)(*args)


def written_out(index: Atom) -> range | None:
    first, last = (end.rational for end in index.args)
    if first is None or last is None or last - first >= LONGEST_WRITTEN_OUT:
        return None
    return range(int(first), int(last) + 1)


def summation(body: Poly, *indices: Atom) -> Poly:
    """The sum over indices whose ranges do not depend on one another."""
    for index in indices:
        if (values := written_out(index)) is not None:
            rest = [other for other in indices if other is not index]
            return summation(total(substitute(body, {index: constant(i)}) for i in values), *rest)
    if not indices:
        return body
    if workspace().uses_structure:
        body = split_labels(body, lambda a: not a.free.isdisjoint(indices))
    body = _partial_fractions(body, indices)
    return total(_close(m, list(indices)).scaled(c) for m, c in body.terms.items())


def split_labels(poly: Poly, wanted: Callable[[Atom], bool]) -> Poly:
    """Interpolate through each value of a label, so that the result is a polynomial in it."""
    hidden = {i.only_atom for a in poly.all_atoms() for i in bound_indices(a.kind, a.args)}
    for a in poly.all_atoms():
        if a.kind != "entry" or not 0 < len(values := domain_of(a).values) <= MOST_LABELS:
            continue
        if wanted(a) and a.free.isdisjoint(hidden):
            poly = total(
                substitute(poly, {a: constant(v)})
                * product((single(a) - constant(u)).scaled(1 / (v - u)) for u in values if u != v)
                for v in values
            )
    return poly


def _pivot(base: Atom, indices: Iterable[Atom]) -> tuple[Atom, dict] | None:
    """An atom of the base in which its highest and lowest coefficients can be inverted."""
    for a in sorted(base.args[0].atoms(), key=lambda a: a.skeleton):
        if a.kind not in ("base", "sign", "delta", "parity") and not a.free.isdisjoint(indices):
            parts = collect(base.args[0], a)
            ends = parts[max(parts)], parts[min(parts)]
            if len(ends[0].terms) == 1 and min(parts) == 0 and 0 in parts and len(parts) > 1:
                return a, parts
    return None


def _partial_fractions(body: Poly, indices: tuple[Atom, ...]) -> Poly:
    """Divide out each denominator, so that e^s/(1 + e^s) and 1 - 1/(1 + e^s) come out alike."""
    bases = [a for a in body.atoms() if a.kind == "base" and not a.free.isdisjoint(indices)]
    for base in sorted(bases, key=lambda a: a.skeleton):
        if (found := _pivot(base, indices)) is None:
            continue
        variable, parts = found
        degree, finished = max(parts), []
        while body:
            pending = []
            for term in body.summands():
                powers = dict(next(iter(term.terms)))
                exponent = powers.get(variable, 0)
                end = degree if exponent >= degree else 0
                is_reduced = 0 <= exponent < degree or len(parts[end].terms) > 1
                if powers.get(base, 0) >= 0 or is_reduced:
                    finished.append(term)
                    continue
                # lead = base - (the rest of the base), and the term is a multiple of lead.
                lead = parts[end] * single(variable, end)
                share = term * reciprocal(lead)
                raised = total(p * single(base, e + 1) for e, p in collect(share, base).items())
                pending.append(raised - share * (base.args[0] - lead))
            body = total(pending)
        body = total(finished)
    return body


def _close(factors: Monomial, indices: list[Atom]) -> Poly:
    for position, (a, exponent) in enumerate(factors):
        if a.free.isdisjoint(indices):
            continue
        rest = monomial(factors[:position] + factors[position + 1 :])
        if a.kind == "delta" and (found := _picked(a, indices)):
            others = [index for index in indices if index is not found[0]]
            return summation(substitute(rest, {found[0]: found[1]}), *others)
        if (
            a.kind == "sum"
            and type(exponent) is int
            and exponent > 0
            and all(index.atoms()[0].free.isdisjoint(indices) for index in a.args[1:])
        ):
            body, inner = opened(a)
            return summation(rest * single(a, exponent - 1) * body, *indices, *inner)
    groups: list[tuple[list[Atom], Monomial]] = [([index], ()) for index in indices]
    outside: Monomial = ()
    for item in factors:
        linked = [group for group in groups if not item[0].free.isdisjoint(group[0])]
        if not linked:
            outside += (item,)
            continue
        groups = [group for group in groups if group not in linked]
        joined = sorted([item, *(member for _, members in linked for member in members)])
        groups.append(([index for group, _ in linked for index in group], tuple(joined)))
    return product([monomial(outside), *(_connected(members, group) for group, members in groups)])


def _picked(condition: Atom, indices: list[Atom]) -> tuple[Atom, Poly] | None:
    """The index that a delta fixes and its value, if that surely lies in the index's range."""
    for index in indices:
        parts = collect(condition.args[0], index)
        if set(parts) != {0, 1} or parts[1].rational is None or parts[0].depends_on(index):
            continue
        value = parts[0].scaled(-1 / Fraction(parts[1].rational))
        other = value.only_atom
        if value in index.args or (other and span_of(other) == index.args):
            return index, value
    return None


def span_of(a: Atom) -> tuple[Poly, ...] | None:
    if a.kind == "entry":
        return workspace().spans.get((a.label, len(a.args)))
    return a.args if a.kind == "index" else None


def _connected(factors: Monomial, indices: list[Atom]) -> Poly:
    first, last = indices[0].args
    if not factors:
        return last - first + ONE
    if len(indices) == 1 and (closed := _closed_form(factors, indices[0])) is not None:
        return closed
    renamed, places = _canonical(monomial(factors), indices, interchangeable=True)
    if len(renamed.terms) != 1:
        return single(atom("sum", renamed, *places)) if renamed else ZERO
    ((body, coefficient),) = renamed.terms.items()
    return single(atom("sum", monomial(body), *places)).scaled(coefficient)


def _closed_form(factors: Monomial, index: Atom) -> Poly | None:
    """Sums of powers of the index, and geometric sums."""
    first, last = index.args
    body = monomial(factors)
    if len(factors) == 1 and factors[0][0] is index and type(n := factors[0][1]) is int and n > 0:
        # The differences of i^(n+1) telescope, and leave sums of lower powers.
        lower = (summation(single(index, k), index).scaled(math.comb(n + 1, k)) for k in range(n))
        return ((last + ONE) ** (n + 1) - first ** (n + 1) - total(lower)).scaled(
            Fraction(1, n + 1)
        )
    if all(a.kind in ("exp", "parity") for a, _ in factors):
        ratio = substitute(body, {index: single(index) + ONE}) * reciprocal(body)
        if not ratio.depends_on(index) and ratio != ONE:
            ends = substitute(body, {index: first}) - substitute(body, {index: last + ONE})
            return ends * reciprocal(ONE - ratio)
    return None


def _canonical(body: Poly, indices: list[Atom], interchangeable: bool) -> tuple[Poly, list[Poly]]:
    """Rename the indices so that bodies that differ only in those names come out equal."""
    height = 1 + max((a.height for a in body.atoms()), default=0)

    def role(index: Atom) -> tuple[int, list[int]]:
        return index.skeleton, sorted(a.skeleton for a in body.atoms() if index in a.free)

    groups = [[index] for index in indices]
    if interchangeable:
        groups = [list(group) for _, group in groupby(sorted(indices, key=role), key=role)]
    spend(10 * math.prod(math.factorial(len(group)) for group in groups))
    candidates = []
    for orders in combinations(*map(permutations, groups)):
        order = [index for group in orders for index in group]
        places = [single(atom("index", *i.args, label=(height, n))) for n, i in enumerate(order)]
        candidates.append((substitute(body, dict(zip(order, places, strict=True))), places))
    return min(candidates, key=lambda candidate: sorted(candidate[0].terms.items()))


def indexed_product(body: Poly, index: Atom) -> Poly:
    """The product's size is the exponential of a sum; only its sign needs an atom of its own."""
    if (values := written_out(index)) is not None:
        return product(substitute(body, {index: constant(i)}) for i in values)
    count = index.args[1] - index.args[0] + ONE
    side = elementary.sign(body)
    if side.depends_on(index):
        renamed, places = _canonical(side, [index], interchangeable=False)
        side = single(atom("signs", renamed, *places))
    else:
        side = elementary.raised(side, count) if side != ONE else ONE
    return side * elementary.exp(summation(elementary.log(body), index))


def matrix_atom(kind: str, body: Poly, indices: list[Atom], *position: Poly) -> Poly:
    """The determinant of the matrix with these entries, or an entry of its inverse."""
    candidates = []
    for step in (1, -1):  # transposing the matrix transposes its inverse
        renamed, places = _canonical(body, indices[::step], interchangeable=False)
        candidates.append((renamed, *places, *position[::step]))
    best = min(candidates, key=lambda args: [sorted(arg.terms.items()) for arg in args])
    return single(atom(kind, *best))
