"""Sums over coordinates, rewritten as products and norms of whole vectors and matrices."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from sympy import Abs, Add, Indexed, Mul, S

from derivations.algebra.notation import arrays as a
from derivations.algebra.notation.nodes import Indexing, Sum
from derivations.algebra.notation.trees import depends, name_of, rebuild

# The letter that each axis of the lifted array answers to, and its length: rows, then columns.
Axes = Mapping[Any, Any]


class _NotLiftable(Exception):
    pass


def index_ranges(expr: Any, name: str) -> list[tuple[Any, Any] | None]:
    """For each index of a name, the range of a sum that runs over it, if one does."""
    found: dict[int, Any] = {}

    def visit(node: Any, scope: dict[Any, Any]) -> None:
        if isinstance(node, Indexing):
            index, first, last = node.args[1]
            scope = {**scope, index: outer_bounds(first, last, scope)}
        if isinstance(node, Indexed | a.Array) and name_of(node) == name:
            for place, index in enumerate(node.indices):
                spans = [found[place]] if found.get(place) else []
                for letter in (
                    index.free_symbols & scope.keys() if index.is_Symbol or index.is_Add else ()
                ):
                    if (shift := index - letter).is_Integer:
                        spans.append(tuple(end + shift for end in scope[letter]))
                if index.is_Integer and spans:
                    spans.append((index, spans[0][1]))
                found[place] = _widest(spans)
        for arg in node.args:
            visit(arg, scope)

    for _ in range(2):  # a fixed index such as w_0 widens a range that is found after it
        visit(expr, {})
    return [found[place] for place in sorted(found)]


def outer_bounds(first: Any, last: Any, scope: Mapping[Any, Any]) -> tuple[Any, Any]:
    """The widest range of an index whose limits move with the outer indices in `scope`."""
    for index, (low, high) in scope.items():
        first = first.subs(index, high if first.diff(index).is_negative else low)
        last = last.subs(index, low if last.diff(index).is_negative else high)
    return first, last


def _widest(spans: list[Any]) -> Any:
    if not spans:
        return None
    first, last = spans[0]
    for low, high in spans[1:]:
        first = low if (first - low).is_positive else first
        last = high if (high - last).is_positive else last
    return first, last


def lift(expr: Any, variable: Any) -> Any:
    """Rewrite every sum over the entries of `variable` that has a form without indices."""
    return _Lifter(expr, variable).lift(expr)


class _Lifter:
    def __init__(self, whole: Any, variable: Any) -> None:
        self.whole, self.variable = whole, variable
        self.arrays = {array.name: array for array in (*whole.atoms(a.Array), variable)}
        mine = [leaf for leaf in whole.atoms(Indexed) if name_of(leaf) == variable.name]
        self.coordinates = {index for leaf in mine for index in leaf.indices}

    def lift(self, node: Any) -> Any:
        if isinstance(node, Indexed | a.Array) or not node.args:
            return node
        if type(node) is Sum and type(node.function) is Sum:
            body, inner = node.function.args
            both = self._total(self.lift(body), node.args[1], inner)
            by_turns = self._total(self.lift(node.function), node.args[1])
            candidates = [form for form in (by_turns, both) if form is not None]
            if plain := [form for form in candidates if not form.has(a.Basis)]:
                return plain[0]
        node = rebuild(node, map(self.lift, node.args))
        lifted = self._total(*node.args) if type(node) is Sum else None
        return node if lifted is None else lifted

    def _total(self, body: Any, *limits: Any) -> Any:
        if not body.is_commutative or any(first != 1 for _, first, _ in limits):
            return None
        axes = {index: last for index, _, last in limits}
        carriers = [
            *body.atoms(a.Basis),
            *(e for e in body.atoms(Indexed, a.Entry) if depends(e, self.variable)),
        ]
        if not any(depends(carrier, index) for carrier in carriers for index in axes):
            return None
        try:
            return _add_up(self._typical(body, axes), (*axes.values(), S.One)[:2])
        except _NotLiftable:
            return None

    def _typical(self, node: Any, axes: Axes) -> Any:
        """A formula in the summed indices, as one in the typical entries of arrays."""
        if not any(depends(node, index) for index in axes):
            return node
        if isinstance(node, Indexed):
            node = self._with_basis(node, axes)
        elif isinstance(node, a.Entry):
            node = _picked(node.args[0], node.args[1:])
        if isinstance(node, a.Scalar):
            return a.each(_stripped(list(node.args), axes))
        if node.is_Symbol or isinstance(node, a.ScalarOf | Indexing):
            raise _NotLiftable
        return rebuild(node, (self._typical(arg, axes) for arg in node.args))

    def _with_basis(self, leaf: Any, axes: Axes) -> Any:
        """An entry as a product with basis vectors: A_ij is e_i^T A e_j."""
        name, indices = name_of(leaf), leaf.indices
        if name in self.arrays:
            size = self.arrays[name].shape
        else:
            spans = index_ranges(self.whole, name)
            is_family = (
                name.islower() and indices[0] not in self.coordinates and indices[-1] in axes
            )
            spans = spans[-1:] if is_family and len(axes) == 1 else spans
            if len(spans) > 2 or any(span is None or span[0] != 1 for span in spans):
                raise _NotLiftable
            size = (*(span[1] for span in spans if span), S.One)[:2]
        depth = len(indices) - sum(length != 1 for length in size)
        places = iter(indices[depth:])
        position = [S.One if length == 1 else next(places) for length in size]
        return _picked(a.Array(name, *size, *indices[:depth]), position)


def _picked(array: Any, position: Any) -> Any:
    row, column = (
        S.One if length == 1 else a.Basis(length, place)
        for length, place in zip(a.shape(array), position, strict=True)
    )
    return a.matmul(a.Transpose(row), array, column)


def _stripped(chain: list[Any], axes: Axes) -> Any:
    """The array whose entry a product with basis vectors picks out."""
    rows, *others = (a.Basis(length, index) for index, length in axes.items())
    columns = others[0] if others else None
    if chain[-1] == rows or a.Transpose(chain[0]) == columns:
        chain = [a.Transpose(factor) for factor in reversed(chain)]
    has_row, has_column = a.Transpose(chain[0]) == rows, chain[-1] == columns
    middle = chain[has_row : len(chain) - has_column]
    if any(depends(factor, index) for factor in middle for index in axes):
        raise _NotLiftable
    left = [] if has_row else [a.Ones(rows.args[0])]
    right = [a.Ones(columns.args[0]).T] if columns and not has_column else []
    return a.matmul(*left, *middle, *right)


def _add_up(body: Any, size: Any) -> Any:
    """The sum of a formula over all entries."""
    if body.is_Add:
        return Add(*(_add_up(term, size) for term in body.args))
    varying = [factor for factor in Mul.make_args(body) if a.entries(factor)]
    constant = Mul(*(factor for factor in Mul.make_args(body) if factor not in varying))
    if not varying:
        return constant * Mul(*size)
    if len(varying) == 1:
        if varying[0].is_Add:
            return constant * _add_up(varying[0], size)
        if varying[0].is_Pow and varying[0].exp == 2:
            return constant * a.Norm(a.Entrywise(varying[0].base)) ** 2
        if isinstance(varying[0], Abs) and size[1] == 1:
            return constant * a.Norm(a.Entrywise(varying[0].args[0]), 1)
        return constant * a.matmul(
            a.Ones(size[0]).T, a.Entrywise(varying[0]), a.ones(size[1], S.One)
        )
    first = next((factor for factor in varying if isinstance(factor, a.Each)), varying[0])
    rest = Mul(*(factor for factor in varying if factor != first))
    return constant * a.dot(a.Entrywise(first), a.Entrywise(rest))
