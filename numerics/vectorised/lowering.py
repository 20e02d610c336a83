"""From sums and matrix notation to stable NumPy code with no Python loop in it.

An expression is lowered to a scalar formula for its typical entry, whose symbols stand for arrays
with named axes. So `stabilise` sees each formula whole, and sums become matrix products.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any

import sympy as sp
from sympy import Add, Dummy, Indexed, Mul, Piecewise, S, Symbol, exp

from derivations.algebra.notation import (
    Indicator,
    Largest,
    Product,
    Sum,
    arrays,
    latex,
    leaves,
    shape,
)
from derivations.algebra.notation.nodes import ForEach, Indexing
from derivations.algebra.notation.trees import family, substitute
from derivations.errors import InputError
from numerics.compile import lower
from numerics.stable import stabilise
from numerics.vectorised.layout import Layout
from numerics.vectorised.tensors import (
    INVERSE,
    Run,
    Tensor,
    code,
    contract,
    is_view,
    selected,
    union,
    without_repeats,
)


class Lowering:
    def __init__(self, layout: Layout, shift_exponentials: bool = False) -> None:
        self.layout, self.shift_exponentials = layout, shift_exponentials
        self.tensors: dict[Symbol, Tensor] = {}
        self.ranges: dict[Any, tuple[Any, Any]] = {}
        self.shifts: set[Symbol] = set()
        self.branches = False

    def result(self, expr: Any) -> Any:
        """Code for a whole scalar, vector or matrix, or a tuple of them."""
        if isinstance(expr, sp.Tuple):
            is_flat = all(
                part.is_commutative and not isinstance(part, ForEach) for part in sp.flatten(expr)
            )
            slots = ", ".join(["{}"] * len(expr))
            template = (
                f"numpy.array(numpy.broadcast_arrays({slots}), float)" if is_flat else f"({slots})"
            )
            return code(template, *map(self.result, expr))
        axes = []
        while isinstance(expr, ForEach):
            expr, axis = self._opened(expr)
            axes.append(axis)
        row, column = map(self.axis, shape(expr))
        value = self._full(self._entry(expr, row, column), [a for a in (*axes, row, column) if a])
        return code("numpy.array({})", value) if is_view(value) else value

    def condition(self, fact: Any) -> Any:
        """Code for whether a fact holds of every entry."""
        return code("numpy.all({})", self._tensor(self._entry(fact), stable=False).code)

    def axis(self, last: Any, first: Any = 1) -> Any:
        if last == 1 == first:
            return None
        self.ranges[axis := Dummy(integer=True)] = (S(first), last)
        return axis

    def _opened(self, node: Any) -> tuple[Any, Any]:
        """An indexed body in terms of a new axis, and that axis."""
        index, first, last = node.args[1]
        if (first + last).has(*self.ranges):
            raise InputError(f"the limits of {latex(node)} vary, which has no vectorised form")
        self.ranges[axis := Dummy(integer=True)] = (first, last)
        return substitute(node.args[0], {index: axis}), axis

    def _named(self, tensor: Tensor, **traits: Any) -> Symbol:
        for symbol, known in self.tensors.items():
            if known == tensor:
                return symbol
        symbol = Symbol(f"t{len(self.tensors):04}", real=True, **traits)
        self.tensors[symbol] = tensor
        return symbol

    def _tensor(self, formula: Any, stable: bool = True) -> Tensor:
        parts = {s: self.tensors[s] for s in sorted(formula.free_symbols, key=str)}
        axes = union(parts.values())
        formula = lower(stabilise(formula)) if stable else formula
        return Tensor(formula.xreplace({s: part.along(axes) for s, part in parts.items()}), axes)

    def _number(self, size: Any) -> Any:
        value = self._tensor(self._entry(S(size))).code
        return value if S(size).free_symbols <= self.layout.sizes.keys() else code("int({})", value)

    def _length(self, axis: Any) -> Any:
        return self.ranges[axis][1] - self.ranges[axis][0] + 1

    def _full(self, formula: Any, axes: Sequence[Any]) -> Any:
        tensor = self._tensor(formula)
        if set(tensor.axes) == set(axes):
            return tensor.along(axes)
        lengths = [self._number(self._length(axis)) for axis in axes]
        template = f"numpy.full(({'{}, ' * len(axes)}), {{}}, float)"
        return code(template, *lengths, tensor.along(axes))

    def _entry(self, node: Any, row: Any = None, column: Any = None) -> Any:
        """The formula for a scalar, or for the entry of an array at two axes."""
        if isinstance(node, Symbol):
            return self._symbol(node)
        if isinstance(node, Indexed | arrays.Array):
            return self._data(
                node, [*node.indices, *(a for a in (row, column) if a and not node.is_commutative)]
            )
        if isinstance(node, Indexing):
            return self._indexing(node, row, column)
        if isinstance(node, arrays.Each):
            return self._entry(node.args[0], row, column)
        if isinstance(node, arrays.ScalarOf):
            return self._scalar(node)
        if isinstance(node, sp.KroneckerDelta):
            node = Indicator(sp.Eq(*node.args, evaluate=False))
        if isinstance(node, Indicator):
            return self._chosen([(S.One, self._entry(node.args[0], row, column))], S.Zero)
        if isinstance(node, Piecewise):
            cases = [[self._entry(part, row, column) for part in case] for case in node.args]
            return self._chosen(cases)
        if node.is_Mul and (guards := [part for part in node.args if _guards_index(part)]):
            # The other factors may then read past an end of the data, so they are not used at all.
            rest = self._entry(Mul(*(p for p in node.args if p not in guards)), row, column)
            inside = sp.And(*(self._entry(guard.args[0]) for guard in guards))
            return self._chosen([(rest, inside)], S.Zero)
        if isinstance(node, sp.Derivative | sp.Integral | sp.Limit):
            raise InputError(f"{latex(node)} has not been worked out, so it cannot be computed")
        if isinstance(node, sp.Expr) and not node.is_commutative and not node.is_Add:
            return self._array(node, row, column)
        args = [self._entry(arg, row, column) for arg in node.args]
        return node.func(*args) if args else node

    def _chosen(self, cases: Sequence[Any], otherwise: Any = S.NaN) -> Any:
        """The first value whose condition holds."""
        self.branches = True
        for value, where in reversed(cases):
            if where in (S.true, S.false):
                otherwise = value if where else otherwise
                continue
            parts = [self._tensor(where, stable=False), *map(self._tensor, (value, otherwise))]
            axes = union(parts)
            codes = [part.along(axes) for part in parts]
            is_plain = (value, otherwise) == (1, 0)
            template = "numpy.asarray({}, float)" if is_plain else "numpy.where({}, {}, {})"
            otherwise = self._named(Tensor(code(template, *codes[: 1 if is_plain else 3]), axes))
        return otherwise

    def _symbol(self, symbol: Symbol) -> Any:
        if symbol in self.ranges:
            first, last = self.ranges[symbol]
            steps = code(
                "numpy.arange({}, {}, dtype=float)", self._number(first), self._number(last + 1)
            )
            return self._named(Tensor(steps, (symbol,)))
        if symbol in self.layout.sizes:
            owner, place, offset = self.layout.sizes[symbol]
            length = code(f"{{}}.shape[{place}]", self.layout.arguments[owner].slot)
            return self._named(Tensor(length), positive=True) - offset
        return self._data(symbol, [])

    def _data(self, leaf: Any, indices: list[Any]) -> Any:
        argument = self.layout.arguments[family(leaf)]
        places = [(i, span) for i, span in zip(indices, argument.axes, strict=True) if span]
        tensor = selected(argument.slot, [self._selection(*place) for place in places])
        signs = ("positive", "nonnegative") if leaf.is_commutative else ()
        return self._named(tensor, **{s: True for s in signs if getattr(leaf, f"is_{s}")})

    def _selection(self, index: Any, span: Any) -> int | Run | Tensor:
        """The places along one axis of an argument that an index reads, counted from 0."""
        (shift, axis), (first, last) = index.as_coeff_Add(), span
        if axis == 0 and (shift - first).is_Integer:
            return int(shift - first)
        if axis in self.ranges:
            low, high = (end + shift for end in self.ranges[axis])
            if (low, high) == (first, last):
                return Run(axis)
            if not ((low - first).is_negative or (high - last).is_positive):
                return Run(axis, (self._number(low - first), self._number(high - first + 1)))
        return self._tensor(self._entry(index - first))

    def _indexing(self, node: Any, row: Any, column: Any) -> Any:
        body, axis = self._opened(node)
        if isinstance(node, Sum):
            terms = [body] if body.is_commutative else Add.make_args(body)
            return Add(*(self._summed(*self._factors(t, row, column, axis)) for t in terms))
        return self._reduced(
            self._entry(body), [axis], {Product: "prod", Largest: "max"}.get(type(node), "min")
        )

    def _reduced(self, formula: Any, axes: list[Any], method: str) -> Any:
        if method == "prod" and formula.is_positive:
            return exp(self._summed([sp.log(formula)], axes))
        every = [*dict.fromkeys([*self._tensor(formula).axes, *axes])]
        return self._named(Tensor(self._full(formula, every), tuple(every)).reduced(method, axes))

    def _factors(
        self, node: Any, row: Any, column: Any, *summed: Any
    ) -> tuple[list[Any], list[Any]]:
        """A product's factors as formulas, and the axes to sum over."""
        coefficient, chain = arrays.factors(node)
        formulas, axes = [self._entry(_safe_at_zero(coefficient, chain))], list(summed)
        for place, factor in enumerate(chain, 1):
            is_last = place == len(chain)
            if isinstance(factor, arrays.Diagonal) and factor.shape[1] != 1 and not is_last:
                formulas.append(self._vector(factor.args[0], row))
                continue
            onward = column if is_last else self.axis(shape(factor)[1])
            formulas.append(self._entry(factor, row, onward))
            axes, row = axes + [onward] * (not is_last), onward
        return formulas, [axis for axis in axes if axis]

    def _vector(self, vector: Any, axis: Any) -> Any:
        return self._entry(vector, *((axis, None) if shape(vector)[1] == 1 else (None, axis)))

    def _summed(self, formulas: list[Any], axes: list[Any]) -> Any:
        def varies(part: Any) -> bool:
            return any(axis in self.tensors[s].axes for s in part.free_symbols for axis in axes)

        parts = Mul.make_args(Mul(*formulas))
        outside = Mul(*(part for part in parts if not varies(part)))
        inside = [part for part in parts if varies(part)]
        used = union(self.tensors[s] for part in inside for s in part.free_symbols)
        outside *= Mul(*(self._entry(self._length(axis)) for axis in axes if axis not in used))
        if not inside:
            return outside
        # Factors that can overflow stay in one formula; the rest are left to BLAS.
        curved = Mul(*(p for p in inside if p.atoms(sp.Function) or not p.is_polynomial()))
        plain = [p for p in inside if not p.atoms(sp.Function) and p.is_polynomial()]
        is_positive = all(part.is_positive for part in inside) or None
        if (shift := self._shift(curved, axes)) is not None:
            curved, outside = sp.powsimp(curved * exp(-shift), combine="exp"), outside * exp(shift)
        plain = [base for p in plain for base in ([p.base] * 2 if p.is_Pow and p.exp == 2 else [p])]
        tensors = [self._tensor(part) for part in (curved, *plain) if part != 1]
        return outside * self._named(contract(tensors, set(axes)), positive=is_positive)

    def _shift(self, curved: Any, axes: list[Any]) -> Any:
        """The largest exponent in a sum of exponentials, which is taken out to avoid overflow."""
        exponent = Add(*(part.exp for part in Mul.make_args(curved) if isinstance(part, exp)))
        rest = [part for part in Mul.make_args(curved) if not isinstance(part, exp)]
        if not self.shift_exponentials or exponent == 0 or any(part.has(exp) for part in rest):
            return None
        if exponent.free_symbols & self.shifts:
            return None
        self.shifts.add(shift := self._named(self._tensor(exponent).reduced("max", axes)))
        return shift

    def _array(self, node: Any, row: Any, column: Any) -> Any:
        inner = node.args[0]
        if node.is_Mul or node.is_Pow:
            return self._summed(*self._factors(node, row, column))
        match node:
            case arrays.Transpose():
                return self._entry(inner, column, row)
            case arrays.Entrywise():
                return self._entry(inner, row, column)
            case arrays.Basis():
                return self._entry(sp.KroneckerDelta(row, node.args[1]))
            case arrays.Ones():
                return S.Zero if isinstance(node, arrays.Zeros) else S.One
            case arrays.Identity():
                eye = code("numpy.eye({})", self._number(inner))
                return self._named(Tensor(eye, (row, column))) if row != column else S.One
            case arrays.Diagonal() if column is None:
                return self._entry(inner, row, row)
            case arrays.Diagonal():
                return self._vector(inner, row) * self._array(
                    arrays.Identity(node.shape[0]), row, column
                )
            case arrays.Inverse():
                matrix, batch = self._matrix(inner)
                return self._named(
                    without_repeats(Tensor(code(INVERSE, matrix), (*batch, row, column)))
                )
            case arrays.Column():
                place = self._entry(row)
                entries = enumerate(map(self._entry, node.args), 1)
                return self._chosen([(entry, sp.Eq(place, k)) for k, entry in entries])
        raise InputError(f"{latex(node)} has not been worked out, so it cannot be computed")

    def _matrix(self, node: Any) -> tuple[Any, list[Any]]:
        """Code for a matrix, or a stack of them, and the axes of the stack."""
        own = [*map(self.axis, shape(node))]
        formula = self._entry(node, *own)
        batch = [axis for axis in self._tensor(formula).axes if axis not in own]
        return self._full(formula, batch + own), batch

    def _scalar(self, node: Any) -> Any:
        array = node.args[0]
        if isinstance(node, arrays.Scalar):
            return self._summed(*self._factors(Mul(*node.args), None, None))
        if isinstance(node, arrays.Determinant):
            matrix, batch = self._matrix(array)
            both = code("numpy.linalg.slogdet({})", matrix)
            sign, size = (
                self._named(Tensor(code(f"{{}}[{k}]", both), tuple(batch))) for k in (0, 1)
            )
            return sign * exp(size)
        row, column = map(self.axis, shape(array))
        axes = [axis for axis in (row, column) if axis]
        if isinstance(node, arrays.Trace):
            return self._summed(*self._factors(array, row, row, row))
        entry = self._entry(array, row, column)
        if isinstance(node, arrays.Entry):
            picks = [
                sp.KroneckerDelta(a, k)
                for a, k in zip((row, column), node.args[1:], strict=True)
                if a
            ]
            return self._summed([entry, *map(self._entry, picks)], axes)
        if node.args[1] == 2:
            whole = self._named(self._tensor(entry))
            return sp.sqrt(self._summed([whole**2], axes))
        if len(axes) == 2:
            raise InputError(f"{latex(node)} is a matrix norm that cannot be computed here")
        return (
            self._summed([abs(entry)], axes)
            if node.args[1] == 1
            else self._reduced(abs(entry), axes, "max")
        )


def _guards_index(part: Any) -> bool:
    return isinstance(part, Indicator) and all(leaf.is_integer for leaf in leaves(part))


def _safe_at_zero(coefficient: Any, chain: list[Any]) -> Any:
    """The gradient u / |u| of a norm is taken as 0 at its kink, like sign(0)."""
    present = {*chain, *(-factor for factor in chain)}
    for norm in sorted(coefficient.atoms(arrays.Norm), key=str):
        if 1 / norm in Mul.make_args(coefficient) and set(Mul.make_args(norm.args[0])) <= present:
            coefficient *= norm / sp.Max(norm, sys.float_info.min**0.5, evaluate=False)
    return coefficient
