"""The gradient and Hessian of any loss, derived step by step."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import Any

from sympy import (
    Abs,
    Derivative,
    Eq,
    Function,
    I,
    Max,
    Min,
    Piecewise,
    Symbol,
    Tuple,
    exp,
    floor,
    sign,
)

from derivations.algebra.notation import (
    Array,
    Entrywise,
    Indicator,
    Inverse,
    Sigmoid,
    Sum,
    Transpose,
    depends,
    derivative,
    dot,
    expand_logs,
    latex,
    pull_constants,
    shape,
    substitute,
    text,
    transform,
)
from derivations.algebra.notation.derivatives import jacobian_of
from derivations.algebra.notation.nodes import Extreme, Indexing
from derivations.algebra.notation.trees import apart, fresh_name
from derivations.deriving.derivation import Derivation
from derivations.deriving.differentiation import simplify_line, work_out
from derivations.deriving.problems import read_problem, unsquared_norms
from derivations.deriving.rules import put
from derivations.deriving.variables import Variable, another, shaped, variables_for
from derivations.errors import InputError


def gradient(
    loss: Any, wrt: Any, *, assume: Sequence[Any] = (), hessian: bool = False
) -> Derivation:
    r"""Derive the gradient of a scalar `loss`, given as LaTeX or SymPy, for symbolic sizes.

    `wrt` is a scalar, vector or matrix, or a list of them. `assume` holds facts such as
    "A is symmetric". The derivation's `results` are "gradient", "loss" and perhaps "hessian".

    >>> latex(gradient(r"\|Xw - y\|^2", "w").results["gradient"])
    '2 X^\\top (X \\mathbf{w} - \\mathbf{y})'
    """
    wanted = list(wrt) if isinstance(wrt, list | tuple) else [wrt]
    problem = read_problem(loss, assume, [name for name in wanted if isinstance(name, str)])
    _require_loss(problem.expression, wanted)
    named = [problem.find(name) for name in wanted]
    found = [variable for symbol in named for variable in variables_for(problem.expression, symbol)]
    variables = list({variable.symbol: variable for variable in found}.values())
    page, name = _opening(problem.expression, problem.facts, variables)
    slopes = []
    for variable in variables:
        page = _first_derivative(page, name, variable).conclude()
        slopes.append(page.last)
    tables = [v.tabulate(slope) for v, slope in zip(variables, slopes, strict=True)]
    page = page.keep("gradient", Tuple(*tables) if tables[1:] else tables[0]).keep("loss", name)
    if hessian:
        page = _hessian(page.section("Second derivatives"), name, variables, slopes)
    if any(step.expression.has(Entrywise) for step in page.steps):
        page = page.remark(r"Functions, quotients and $\odot$ act on arrays entry by entry.")
    if any(_has_kink(problem.expression, variable.symbol) for variable in variables):
        page = page.remark(
            "This holds wherever the loss is smooth. At a kink, where it has no derivative, the"
            " formula picks a slope from between those on either side."
        )
    return page.taking(*(variable.symbol for variable in variables))


def _require_loss(expression: Any, wanted: Sequence[Any]) -> None:
    if not wanted:
        raise InputError("name at least one variable to differentiate in")
    if not expression.is_commutative:
        rows, columns = map(text, shape(expression))
        raise InputError(
            f"a loss is one number, but {text(expression)} is {rows} by {columns};"
            " take its norm, its trace or its sum"
        )
    if expression.has(I):
        raise InputError("a loss is real, but this one holds the imaginary unit")


def _opening(
    loss: Any, facts: Sequence[Any], variables: Sequence[Variable]
) -> tuple[Derivation, Any]:
    symbols = [variable.symbol for variable in variables]
    loss = transform(
        loss, lambda node: apart(node, *symbols) if isinstance(node, Indexing) else None
    )
    letter = fresh_name("LJfE", loss)
    is_whole = all(not getattr(symbol, "indices", ()) for symbol in symbols)
    name = Function(letter, real=True)(*symbols) if is_whole else Symbol(letter, real=True)
    listed = ", ".join(f"${latex(symbol)}$" for symbol in symbols)
    page = Derivation("The gradient of a loss", summary=f"Differentiated with respect to {listed}.")
    page = page.assume(*dict.fromkeys([*facts, *(fact for v in variables for fact in v.ranges)]))
    if loss.has(Sigmoid):
        z = Symbol(fresh_name("zsut", loss), real=True)
        page = page.define(Sigmoid(z), Sigmoid(z).rewrite(exp), "Define the sigmoid")
    return page.define(name, loss, "Define the loss"), name


def _first_derivative(page: Derivation, name: Any, variable: Variable) -> Derivation:
    word = "derivative" if variable.symbol.is_commutative else "gradient"
    loss = page.definitions[-1].rhs
    page = (
        page.begin(
            derivative(name, variable.symbol), f"Its {word} in ${latex(variable.symbol)}$ is"
        )
        .step(put({name: loss}), "Write out the loss.")
        .attempt(_to_body(variable.compact), "Write the sums over entries as vector products.")
        .attempt(_to_body(expand_logs), "Take the logarithms of products and powers apart.")
    )
    return _use_symmetry(work_out(page))


def _to_body(rule: Any) -> Any:
    return lambda line: line.func(rule(line.args[0]), *line.args[1:])


def _use_symmetry(page: Derivation) -> Derivation:
    facts = [f for f in page.assumptions if isinstance(f, Eq) and f.lhs == Transpose(f.rhs)]
    flips = {side: side.args[0] for f in facts for side in f.args if isinstance(side, Transpose)}

    def flip(node: Any) -> Any:
        if isinstance(node, Transpose) and isinstance(node.args[0], Inverse):
            matrix = node.args[0].args[0]
            return node.args[0] if substitute(Transpose(matrix), flips) == matrix else None
        return flips.get(node)

    reason = "A symmetric matrix is its own transpose, and so is its inverse."
    shorter = page.attempt(lambda line: transform(line, flip), reason) if flips else page
    return page if shorter is page else simplify_line(shorter)


def _hessian(
    page: Derivation, name: Any, variables: Sequence[Variable], slopes: Sequence[Any]
) -> Derivation:
    if variables[1:]:
        return _second_partials(page, name, variables, slopes)
    variable, slope = variables[0], slopes[0]
    symbol = variable.symbol
    if symbol.is_commutative:
        other = another(variable, slope, page.definitions[-1])
        page = _second_partial(page.assume(*other.ranges), name, symbol, other.symbol, slope)
        return page.keep("hessian", variable.tabulate(other.tabulate(page.last)))
    if shape(symbol)[1] != 1 or variable.limits:
        return _along_direction(page, variable, slope)
    page = page.begin(derivative(name, symbol, 2), "The Hessian is").step(
        lambda _: pull_constants(jacobian_of(slope, symbol)),
        "Differentiate each entry of the gradient: the Hessian is the gradient's Jacobian.",
    )
    page = _use_symmetry(simplify_line(page)).conclude()
    return page.keep("hessian", shaped(page.last, *derivative(name, symbol, 2).shape))


def _second_partial(page: Derivation, name: Any, first: Any, second: Any, slope: Any) -> Derivation:
    page = page.begin(Derivative(name, first, second), "Differentiating again,").step(
        lambda _: Derivative(slope, second), "Put in the first derivative."
    )
    return work_out(page).conclude()


def _second_partials(
    page: Derivation, name: Any, variables: Sequence[Variable], slopes: Sequence[Any]
) -> Derivation:
    if any(not v.symbol.is_commutative or v.limits for v in variables):
        raise InputError("a Hessian is taken in one array or in several scalars; name one variable")
    places, entries = range(len(variables)), {}
    for row, column in combinations_with_replacement(places, 2):
        page = _second_partial(
            page, name, variables[row].symbol, variables[column].symbol, slopes[row]
        )
        entries[row, column] = entries[column, row] = page.last
    return page.keep("hessian", Tuple(*(Tuple(*(entries[r, c] for c in places)) for r in places)))


def _along_direction(page: Derivation, variable: Variable, slope: Any) -> Derivation:
    """The Hessian in a matrix has four indices, so it is given by what it does to a direction."""
    symbol, other = variable.symbol, another(variable, slope, page.definitions[-1])
    letters = "vu" if variable.limits else "VUD"
    direction = Array(fresh_name(letters, page.definitions[-1]), *symbol.shape, *symbol.indices)
    change = Sum(dot(direction, slope), *variable.limits)
    page = page.assume(*other.ranges).begin(
        derivative(change, other.symbol),
        f"Applied to a direction ${latex(direction)}$, the Hessian gives",
    )
    page = _use_symmetry(work_out(page))
    return page.conclude().keep("hessian", other.tabulate(page.last))


def _has_kink(loss: Any, symbol: Any) -> bool:
    kinks = loss.atoms(Abs, Max, Min, Piecewise, Indicator, Extreme, sign, floor)
    return any(depends(kink, symbol) for kink in kinks | unsquared_norms(loss))
