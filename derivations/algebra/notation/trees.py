"""Walking and rewriting expressions without capturing a bound index or evaluating a relation."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from itertools import chain, count
from typing import Any

import sympy
from sympy import Add, Basic, Indexed, Symbol
from sympy.core.function import AppliedUndef
from sympy.matrices import expressions as matrices
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction

from derivations.algebra.notation import arrays
from derivations.algebra.notation.arrays import Array, each, matmul
from derivations.algebra.notation.nodes import Indexing, Product, Sum, derivative
from derivations.errors import InputError


def rebuild(expr: Any, args: Iterable[Any]) -> Any:
    """`expr` with new arguments."""
    args = tuple(args)
    if args == expr.args:
        return expr
    if expr.is_Relational:
        return expr.func(*args, evaluate=False)
    if expr.is_Mul and not all(arg.is_commutative for arg in args):
        return matmul(*args)
    if isinstance(expr, arrays.Each):
        return each(*args)
    if isinstance(expr, arrays.Entrywise):
        return arrays.Entrywise(args[0], None if arrays.entries(args[0]) else expr.shape)
    return expr.func(*args)


def transform(expr: Any, rule: Callable[[Any], Any]) -> Any:
    """Apply `rule` to every node, from the leaves up. It returns None to keep a node."""
    if not isinstance(expr, Indexed | Array):
        expr = rebuild(expr, [transform(arg, rule) for arg in expr.args])
    found = rule(expr)
    return expr if found is None else found


@lru_cache(maxsize=1 << 14)
def leaves(expr: Any) -> frozenset[Any]:
    """The free symbols, and the indexed scalars and arrays whatever their indices."""
    if isinstance(expr, Symbol | Indexed | Array):
        return frozenset({expr}).union(*map(leaves, expr.args[1:]))
    found = frozenset[Any]().union(*map(leaves, expr.args))
    return found - {expr.args[1][0]} if isinstance(expr, Indexing) else found


def name_of(leaf: Any) -> str:
    return leaf.base.label.name if isinstance(leaf, Indexed) else leaf.name


def family(leaf: Any) -> tuple[str, bool]:
    """What x_i, x_j and the vector x have in common, and the plain symbol x does not."""
    return name_of(leaf), isinstance(leaf, Symbol)


def depends(expr: Any, variable: Any) -> bool:
    """Whether `expr` varies with a symbol, or with any entry of an array or indexed family."""
    if isinstance(variable, Symbol):
        return variable in leaves(expr)
    name = name_of(variable)
    return any(not leaf.is_Symbol and name_of(leaf) == name for leaf in leaves(expr))


def fresh_name(candidates: Iterable[str], *exprs: Any) -> str:
    """The first candidate that names nothing in `exprs`."""
    symbols = set().union(*(expr.atoms(Symbol) for expr in exprs))
    used = {symbol.name.lstrip("\\") for symbol in symbols}
    names = chain(candidates, (f"t_{{{number}}}" for number in count(1)))
    return next(name for name in names if name.lstrip("\\") not in used)


def fresh_index(*exprs: Any) -> Symbol:
    return Symbol(fresh_name("jklmipqr", *exprs), integer=True, positive=True)


def apart(node: Any, *others: Any) -> Any:
    """A sum or product whose index is not free in any of `others`."""
    index, first, last = node.limits[0]
    # By name, since SymPy tells apart two symbols k that a reader cannot.
    if not any(family(leaf) == family(index) for other in others for leaf in leaves(other)):
        return node
    renamed = fresh_index(node, *others)
    return node.func(substitute(node.function, {index: renamed}), (renamed, first, last))


def substitute(expr: Any, values: Mapping[Any, Any]) -> Any:
    """Replace subexpressions all at once."""
    if expr in values:
        return adopt(values[expr])
    if isinstance(expr, Indexing):
        index, first, last = expr.args[1]
        inner = {old: new for old, new in values.items() if old != index}
        outer = [old for old in inner if expr.args[0].has(old) and not depends(old, index)]
        node = apart(expr, *(adopt(inner[old]) for old in outer))
        limit = (node.args[1][0], substitute(first, values), substitute(last, values))
        return node.func(substitute(node.function, inner), limit)
    kept = 1 if isinstance(expr, Indexed | Array) else 0
    return rebuild(expr, [*expr.args[:kept], *(substitute(a, values) for a in expr.args[kept:])])


def unfold(expr: Any, *definitions: Any) -> Any:
    """Write out the names that the equations define. Later ones may use earlier ones."""
    for definition in reversed(definitions):
        expr = _unfold_one(expr, definition.lhs, definition.rhs)
    return expr


def _unfold_one(expr: Any, name: Any, value: Any) -> Any:
    def places(node: Any) -> tuple[Any, ...]:
        return node.args if isinstance(node, AppliedUndef) else getattr(node, "indices", ())

    if not places(name):
        return substitute(expr, {name: value})

    def write_out(node: Any) -> Any:
        if node.func != name.func or len(places(node)) != len(places(name)):
            return None
        if not isinstance(node, AppliedUndef) and name_of(node) != name_of(name):
            return None
        return substitute(value, dict(zip(places(name), places(node), strict=True)))

    return transform(expr, write_out)


def _adopt_sum(body: Any, *limits: Any) -> Any:
    """SymPy counts a matrix's entries from 0, so a sum over them is moved up by one."""
    for index, first, last in limits:
        places = {place for leaf in body.atoms(Indexed, arrays.Entry) for place in leaf.args[1:]}
        if first == 0 and index + 1 in places and index not in places:
            body, first, last = substitute(body, {index: index - 1}), 1, last + 1
        body = Sum(body, (index, first, last))
    return body


_FROM_SYMPY: dict[type, Callable[..., Any]] = {
    sympy.Sum: _adopt_sum,
    sympy.Product: Product,
    matrices.MatMul: matmul,
    matrices.MatAdd: Add,
    matrices.MatPow: lambda base, exponent: matmul(base**exponent),
    matrices.Inverse: lambda matrix, *_: arrays.Inverse(matrix),
    matrices.Transpose: arrays.Transpose,
    matrices.Trace: arrays.Trace,
    matrices.Determinant: lambda a: a if a.is_commutative else arrays.Determinant(a),
    matrices.Identity: arrays.Identity,
    matrices.OneMatrix: arrays.ones,
    matrices.ZeroMatrix: lambda *_: sympy.S.Zero,
    matrices.DiagMatrix: arrays.Diagonal,
    matrices.HadamardProduct: lambda *all_: arrays.Entrywise(sympy.Mul(*map(each, all_))),
    matrices.HadamardPower: lambda base, power: arrays.Entrywise(each(base) ** each(power)),
    matrices.matexpr.MatrixElement: lambda a, i, j: arrays.Entry(a, i + 1, j + 1),
}


def adopt(expr: Any) -> Any:
    """An expression with SymPy's own sums and matrix expressions turned into this notation."""
    if not isinstance(expr, Basic):
        if not isinstance(expr, int | float):
            raise InputError(f"expected a SymPy expression, not {type(expr).__name__}: {expr!r}")
        return sympy.Number(expr)
    if isinstance(expr, matrices.MatrixSymbol):
        scalar = expr.shape == (1, 1)
        return Symbol(expr.name, real=True) if scalar else Array(expr.name, *expr.shape)
    if isinstance(expr, ElementwiseApplyFunction):
        return arrays.Entrywise(expr.function(each(adopt(expr.expr))))
    if isinstance(expr, Indexed | Array):
        return expr
    args = [adopt(arg) for arg in expr.args]
    if type(expr) in _FROM_SYMPY:
        return _FROM_SYMPY[type(expr)](*args)
    if isinstance(expr, sympy.Derivative) and not args[1][0].is_commutative:
        return derivative(args[0], *args[1])
    if isinstance(expr, matrices.MatrixExpr):
        raise InputError(f"SymPy's {type(expr).__name__} is not supported; use a MatrixSymbol")
    return matmul(*args) if expr.is_Mul and not expr.is_commutative else rebuild(expr, args)
