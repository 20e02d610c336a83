"""Working out pending derivatives, and Hessians from gradients."""

from __future__ import annotations

from typing import Any

from sympy import Add, Derivative, Expr, Indexed, Mul, S
from sympy.core.function import AppliedUndef

from derivations.algebra.notation import arrays as a
from derivations.algebra.notation.arrays import Array, Entrywise, Transpose, matmul, shape
from derivations.algebra.notation.calculus import carriers, gradient_of, pull_back, slope_in
from derivations.algebra.notation.nodes import Gradient, Hessian, Sum
from derivations.algebra.notation.tidying import multiply_out
from derivations.algebra.notation.trees import depends, transform
from derivations.errors import InputError

_NO_FORM = "this Hessian has no compact form here; the gradient alone can be derived"


def differentiate(expr: Any) -> Any:
    """Work out every derivative, gradient and Hessian in `expr`."""

    def work_out(node: Any) -> Any:
        if isinstance(node, Gradient):
            return gradient_of(*node.args)
        if isinstance(node, Hessian):
            return jacobian_of(gradient_of(*node.args), node.args[1])
        if not isinstance(node, Derivative) or node.expr.has(AppliedUndef):
            return None
        result = node.expr
        for variable in node.variables:
            result = gradient_of(result, variable)
        return result

    return transform(expr, work_out)


def jacobian_of(gradient: Any, vector: Any) -> Any:
    """The Hessian, from the gradient: the matrix H for which the gradient of v^T g is H v."""
    direction = Array("direction#", *shape(vector))
    return _without(pull_back(gradient, direction, vector), direction)


def _without(linear: Expr, direction: Array) -> Any:
    """The array M for which `linear` is M times `direction`."""
    if linear == 0:
        return S.Zero
    if linear == direction:
        return a.Identity(direction.shape[0])
    if linear.is_Add:
        return Add(*(_without(term, direction) for term in linear.args))
    if isinstance(linear, Sum):
        return Sum(_without(linear.function, direction), *linear.limits)
    if isinstance(linear, Indexed):
        return Transpose(a.Basis(direction.shape[0], *linear.indices))
    if isinstance(linear, a.Entry) and shape(linear.args[0])[1] == 1:
        row = Transpose(a.Basis(shape(linear.args[0])[0], linear.args[1]))
        return matmul(row, _without(linear.args[0], direction))
    if isinstance(linear, Entrywise):
        terms = []
        for part in dict.fromkeys(carriers(linear.args[0], direction)):
            slope = Entrywise(slope_in(linear.args[0], part), linear.shape)
            if isinstance(part, a.Each):
                slope, part = a.Diagonal(slope), part.args[0]
            terms.append(matmul(slope, _without(part, direction)))
        return Add(*terms)
    if isinstance(linear, a.Diagonal) and linear.shape[1] == 1:
        return _without_on_diagonal(linear.args[0], direction)
    coefficient, chain = a.factors(Mul(*linear.args) if isinstance(linear, a.Scalar) else linear)
    if depends(coefficient, direction) and (chain or coefficient.is_Mul):
        part = next(f for f in Mul.make_args(coefficient) if depends(f, direction))
        rest = Mul(*(f for f in Mul.make_args(coefficient) if f != part))
        return matmul(rest, *chain, _without(part, direction))
    if isinstance(linear, a.Scalar) and depends(chain[0], direction):
        chain = [Transpose(factor) for factor in reversed(chain)]
    if chain and depends(chain[-1], direction) and (chain[1:] or coefficient != 1):
        return matmul(coefficient, *chain[:-1], _without(chain[-1], direction))
    raise InputError(_NO_FORM)


def _without_on_diagonal(matrix: Any, direction: Array) -> Any:
    """The diagonal of L diag(u) R is (L * R^T, entry by entry) times u."""
    terms = []
    for term in Add.make_args(multiply_out(matrix)):
        coefficient, chain = a.factors(term)
        places = [place for place, factor in enumerate(chain) if depends(factor, direction)]
        if not places:
            terms.append(_without(a.Diagonal(Mul(*chain)) * coefficient, direction))
            continue
        place, identity = places[0], a.Identity(shape(matrix)[0])
        if not isinstance(chain[place], a.Diagonal):
            raise InputError(_NO_FORM)
        left, right = matmul(identity, *chain[:place]), matmul(*chain[place + 1 :], identity)
        weights = Entrywise(a.each(left) * a.each(Transpose(right)))
        terms.append(matmul(coefficient, weights, _without(chain[place].args[0], direction)))
    return Add(*terms)
