"""Vectors and matrices of symbolic size.

An array is a noncommutative SymPy expression, so Add collects like terms and Mul keeps the order
of a product. Whatever is 1 by 1 is wrapped as a commutative scalar. Constructors normalise, so
equal expressions tend to be identical. SymPy's MatrixExpr is not used: it keeps 1 by 1 products as
matrices, and differentiates scalar functions of them to zero.
"""

from __future__ import annotations

from importlib import import_module
from typing import Any

from sympy import Add, Expr, IndexedBase, Mul, S, Symbol, default_sort_key, sympify
from sympy.concrete.expr_with_limits import ExprWithLimits

from derivations.errors import InputError

Shape = tuple[Expr, Expr]
SCALAR: Shape = (S.One, S.One)


def shape(expr: Any) -> Shape:
    if expr.is_commutative:
        return SCALAR
    if expr.is_Mul:
        chain = [factor for factor in expr.args if not factor.is_commutative]
        return shape(chain[0])[0], shape(chain[-1])[1]
    if expr.is_Add:
        return shape(next(term for term in expr.args if not term.is_commutative))
    return shape(expr.args[0]) if expr.is_Pow or isinstance(expr, ExprWithLimits) else expr.shape


def factors(expr: Any) -> tuple[Expr, list[Any]]:
    """A product's scalar coefficient, and its array factors in order with powers written out."""
    scalars, chain = [], []
    for factor in Mul.make_args(expr):
        if factor.is_commutative:
            scalars.append(factor)
        elif factor.is_Pow and factor.exp.is_Integer:
            base = factor.base if factor.exp > 0 else Inverse(factor.base)
            chain += factors(base)[1] * abs(factor.exp)
        else:
            chain.append(factor)
    return Mul(*scalars), chain


def matmul(*operands: Any) -> Any:
    """The matrix product. Identities and inverses cancel, and 1 by 1 stretches become scalars."""
    scalars: list[Expr] = []
    chain: list[Any] = []
    for operand in operands:
        coefficient, arrays = factors(sympify(operand, strict=True))
        scalars.append(coefficient)
        for array in arrays:
            if chain and shape(chain[-1])[1] != shape(array)[0]:
                sizes = [" by ".join(map(str, shape(side))) for side in (chain[-1], array)]
                raise InputError(f"a {sizes[0]} array cannot multiply a {sizes[1]} one")
            if chain and _are_inverse(chain[-1], array):
                array = Identity(shape(chain.pop())[0])
            if chain and isinstance(array, Identity):
                continue
            if chain and isinstance(chain[-1], Identity):
                chain.pop()
            chain.append(array)
            rows = [place for place, factor in enumerate(chain) if shape(factor)[0] == 1]
            if rows and shape(array)[1] == 1:
                scalars.append(_scalar(chain[rows[-1] :]))
                del chain[rows[-1] :]
    return Mul(*scalars, *chain)


def _are_inverse(left: Any, right: Any) -> bool:
    def inverts(a: Any, b: Any) -> bool:
        if isinstance(a, Transpose):
            return inverts(a.args[0], Transpose(b))
        return isinstance(a, Inverse) and a.args[0] == b

    return inverts(left, right) or inverts(right, left)


def _scalar(chain: list[Any]) -> Expr:
    """Of a 1 by 1 product and its transpose, the plainer stands for both."""
    if len(chain) == 2 and all(f.func is Ones for f in (Transpose(chain[0]), chain[1])):
        return shape(chain[1])[0]
    flipped = [Transpose(factor) for factor in reversed(chain)]

    def plainness(form: list[Any]) -> Any:
        first, flips = Transpose(form[0]), sum(isinstance(part, Transpose) for part in form)
        name = first.name if isinstance(first, Array) else "~"
        return first.func is not Ones, flips, name != "w", name, [*map(default_sort_key, form)]

    return Expr.__new__(Scalar, *min(chain, flipped, key=plainness))


def dot(left: Any, right: Any) -> Any:
    """The inner product of two arrays of one shape."""
    rows, columns = shape(left)
    if rows == 1:
        return matmul(left, Transpose(right))
    product = matmul(Transpose(left), right)
    return product if columns == 1 else Trace(product)


class Notation:
    """Lets SymPy's own printers show a node that they do not know."""

    def _sympystr(self, printer: Any) -> str:
        return import_module("derivations.algebra.notation").text(self)

    def _latex(self, printer: Any) -> str:
        return import_module("derivations.algebra.notation").latex(self)

    def _pretty(self, printer: Any) -> Any:
        return printer.emptyPrinter(self)


class ArrayExpr(Notation, Expr):
    is_commutative = False
    is_number = False
    _op_priority = 11.0

    def __mul__(self, other: Any) -> Any:
        return matmul(self, other)

    def __rmul__(self, other: Any) -> Any:
        return matmul(other, self)

    @property
    def T(self) -> Any:
        return Transpose(self)

    @property
    def shape(self) -> Shape:
        return shape(self.args[0])


class Array(ArrayExpr):
    """A named vector or matrix. `Array("x", d).at(n)` is the vector x_n of a family."""

    def __new__(cls, name: Any, rows: Any, columns: Any = 1, *indices: Any) -> Any:
        label = Symbol(name) if isinstance(name, str) else name
        sizes = (sympify(size, strict=True) for size in (rows, columns, *indices))
        return Expr.__new__(cls, label, *sizes)

    @property
    def name(self) -> str:
        return self.args[0].name

    @property
    def shape(self) -> Shape:
        return self.args[1], self.args[2]

    @property
    def indices(self) -> tuple[Expr, ...]:
        return self.args[3:]

    def at(self, *indices: Any) -> Array:
        return Array(*self.args[:3], *indices)

    def __getitem__(self, position: Any) -> Any:
        position = position if isinstance(position, tuple) else (position,)
        return IndexedBase(self.name, real=True)[(*self.indices, *position)]

    _iterable = False


class Identity(ArrayExpr):
    @property
    def shape(self) -> Shape:
        return self.args[0], self.args[0]


class Ones(ArrayExpr):
    """A column of ones."""

    @property
    def shape(self) -> Shape:
        return self.args[0], S.One


class Zeros(Ones):
    """The origin, where a formula has to show it."""


class Basis(Ones):
    """Basis(size, j) is the column with 1 in place j and 0 elsewhere."""


class Column(ArrayExpr):
    """A vector whose entries are written out."""

    @property
    def shape(self) -> Shape:
        return S(len(self.args)), S.One


class Diagonal(ArrayExpr):
    """The diagonal matrix of a vector, or the vector on the diagonal of a matrix."""

    def __new__(cls, array: Any) -> Any:
        coefficient, chain = factors(array)
        if not chain:
            return coefficient
        if len(chain) == 1 and chain[0].func is Ones:
            return coefficient * Identity(chain[0].args[0])
        for place, factor in enumerate(chain[:-1], 1):
            if shape(factor)[1] == 1:  # the diagonal of an outer product
                column, row = Mul(*chain[:place]), Mul(*chain[place:])
                return coefficient * Entrywise(each(column) * each(Transpose(row)))
        return coefficient * Expr.__new__(cls, Mul(*chain))

    @property
    def shape(self) -> Shape:
        rows, columns = shape(self.args[0])
        return rows, rows if columns == 1 else S.One


class Transpose(ArrayExpr):
    def __new__(cls, array: Any) -> Any:
        if array.is_commutative or isinstance(array, Identity):
            return array
        if isinstance(array, Diagonal) and array.shape[1] != 1:
            return array
        if isinstance(array, Transpose):
            return array.args[0]
        if array.is_Mul or (array.is_Pow and array.exp.is_Integer):
            coefficient, chain = factors(array)
            return Mul(coefficient, *map(cls, reversed(chain)))
        if isinstance(array, ExprWithLimits):
            return array.func(cls(array.function), *array.limits)
        if array.is_Add and (shape(array)[0] == 1 or shape(array)[1] != 1):
            return Add(*map(cls, array.args))
        if isinstance(array, Inverse) and cls(array.args[0]) == array.args[0]:
            return array
        return Expr.__new__(cls, array)

    @property
    def shape(self) -> Shape:
        return shape(self.args[0])[::-1]


class Inverse(ArrayExpr):
    def __new__(cls, matrix: Any) -> Any:
        coefficient, chain = factors(matrix)
        if coefficient != 1 or not chain:
            return cls(Mul(*chain)) / coefficient if chain else 1 / coefficient
        if isinstance(matrix, Transpose):
            return Transpose(cls(matrix.args[0]))
        if isinstance(matrix, Identity | Inverse):
            return matrix.args[0] if isinstance(matrix, Inverse) else matrix
        return Expr.__new__(cls, matrix)


class ScalarOf(Notation, Expr):
    """A real number computed from arrays."""

    is_commutative = True
    is_real = True
    is_number = False


class Scalar(ScalarOf):
    """A 1 by 1 product. Its arguments are the factors."""

    def __new__(cls, *chain: Any) -> Any:
        return matmul(*chain)


class Trace(ScalarOf):
    def __new__(cls, matrix: Any) -> Any:
        if matrix.is_commutative:
            return matrix
        if matrix.is_Add:
            return Add(*map(cls, matrix.args))
        coefficient, chain = factors(matrix)
        for place, factor in enumerate(chain):
            if shape(factor)[0] == 1:
                return matmul(coefficient, *chain[place:], *chain[:place])
        if isinstance(chain[0], Identity):
            return coefficient * chain[0].args[0]
        return coefficient * Expr.__new__(cls, Mul(*chain))


class Determinant(ScalarOf):
    pass


class Norm(ScalarOf):
    """Norm(v, p) for p = 1, 2 or oo. For a matrix, p = 2 is Frobenius's."""

    is_nonnegative = True

    def __new__(cls, array: Any, order: Any = 2) -> Any:
        coefficient, chain = factors(array)
        if not chain:
            return abs(coefficient)
        return abs(coefficient) * Expr.__new__(cls, Mul(*chain), sympify(order, strict=True))


class Entry(ScalarOf):
    """Entry(array, row, column), counted from 1."""

    def __new__(cls, array: Any, row: Any, column: Any = S.One) -> Any:
        if array.is_commutative:
            return array
        if isinstance(array, Transpose):
            return cls(array.args[0], column, row)
        if isinstance(array, Array):
            places = zip((row, column), array.shape, strict=True)
            return array[tuple(place for place, size in places if size != 1)]
        return Expr.__new__(cls, array, row, column)


class Each(ScalarOf):
    """Within Entrywise, the typical entry of an array."""


class Entrywise(ArrayExpr):
    """A scalar formula in Each(...) applied entry by entry: Entrywise(exp(Each(z)) * Each(y))."""

    def __new__(cls, body: Any, size: Shape | None = None) -> Any:
        arrays = entries(body)
        if not arrays and size is None:
            return body
        rows, columns = size or shape(arrays[0].args[0])
        if body.is_Add:
            return Add(*(cls(term, (rows, columns)) for term in body.args))
        varying = [factor for factor in Mul.make_args(body) if entries(factor)]
        coefficient = Mul(*(factor for factor in Mul.make_args(body) if factor not in varying))
        if not varying:
            return coefficient * ones(rows, columns)
        if len(varying) == 1 and isinstance(varying[0], Each):
            return coefficient * varying[0].args[0]
        if len(varying) == 1 and varying[0].is_Add:
            return coefficient * cls(varying[0])
        return coefficient * Expr.__new__(cls, Mul(*varying))

    @property
    def shape(self) -> Shape:
        return shape(entries(self.args[0])[0].args[0])


def ones(rows: Expr, columns: Expr) -> Any:
    return Mul(Ones(rows) if rows != 1 else 1, Transpose(Ones(columns)) if columns != 1 else 1)


def each(array: Any) -> Any:
    """The typical entry of an array, as a scalar formula. Entrywise undoes it."""
    if array.is_commutative:
        return array
    if array.is_Add:
        return Add(*map(each, array.args))
    coefficient, chain = factors(array)
    if Mul(*chain) == ones(*shape(array)):
        return coefficient
    if len(chain) == 1 and isinstance(chain[0], Entrywise):
        return coefficient * chain[0].args[0]
    return coefficient * (
        each(chain[0]) if chain[0].is_Add and not chain[1:] else Each(Mul(*chain))
    )


def entries(body: Any) -> list[Each]:
    """The Each nodes that belong to this formula and not to an Entrywise within it."""
    if isinstance(body, Each):
        return [body]
    if isinstance(body, ScalarOf | ArrayExpr):
        return []
    return list(dict.fromkeys(entry for arg in body.args for entry in entries(arg)))
