"""Sort a density's symbols into variable, parameters and constants, and so make a model."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeAlias

import sympy as sp
from sympy import Basic, Expr, Symbol

from derivations.algebra.notation import latex, latex_to_text, text
from derivations.algebra.notation.trees import transform
from derivations.deriving.likelihood.cases import without_zeros
from derivations.deriving.likelihood.domain import meets, with_domain
from derivations.deriving.likelihood.model import Model, ModelError, plain_name
from derivations.deriving.likelihood.ranges import conjuncts, range_of, roots
from derivations.deriving.likelihood.support import with_support
from derivations.deriving.likelihood.typed import read

MAX_SYMBOLS = 8
MAX_NODES = 400

Name: TypeAlias = str | Basic

_SQUARE = re.compile(r"(.+?)\s*(?:\^\s*2|\^\s*\{\s*2\s*\}|\*\*\s*2|²)")


def build_model(
    density: str | Expr,
    parameters: Sequence[Name],
    facts: Sequence[Name],
    variable: Name | None,
    priors: Sequence[str | Expr],
) -> Model:
    names = [_written(name) for name in (*parameters, variable or "x")]
    stems = [square[1] if (square := _SQUARE.fullmatch(name)) else name for name in names]
    (formula, *prior_formulas), conditions, integers = read([density, *priors], facts, stems)
    symbols = sp.Tuple(formula, *prior_formulas, *conditions).free_symbols
    if sum(1 for _ in sp.preorder_traversal(formula)) > MAX_NODES or len(symbols) > MAX_SYMBOLS + 1:
        raise ModelError(
            f"the density is too large: the limits are {MAX_NODES} operations and operands, "
            f"and {MAX_SYMBOLS} parameters and constants"
        )
    unknowns, squares = _parameters(parameters, symbols, formula)
    formula, prior = formula.xreplace(squares), sp.Mul(*prior_formulas).xreplace(squares)
    conditions = [_on_square(c.xreplace(squares)) for c in conditions]
    known, conditions = _known(conditions, unknowns)
    x = _variable(variable, sp.Tuple(formula, *conditions), formula, {*unknowns, *known})
    formula, support = without_zeros(formula, x)
    prior, domain = _prior(prior, x, unknowns) if priors else (prior, ())
    conditions = list(conjuncts([*conditions, *support, *domain]))
    if sp.false in conditions:
        raise ModelError("the assumptions contradict one another")
    points = [values for condition in conditions if (values := _listed(condition, x))]
    if points:
        conditions += [x >= min(points[0]), x <= max(points[0])]
        integers |= {x}
    model = Model(formula, x, unknowns, tuple(conditions), known, frozenset(integers), prior)
    model = _completed(_with_customs(model))
    return replace(model, density=_unsigned(model.density, model), prior=_unsigned(prior, model))


def _completed(model: Model) -> Model:
    """A constant that is too large or small to integrate with is first tried as any number."""
    modest = {symbol: at for symbol, at in model.known.items() if not at or 1e-3 < abs(at) < 1e4}
    with suppress(ModelError):
        if modest != model.known:
            general = with_domain(*with_support(replace(model, known=modest)))
            own = [c for c in general.domain if c.free_symbols <= model.known.keys()]
            whole = [at for symbol, at in model.known.items() if symbol in general.integers]
            if meets(own, model.known) and all(at.is_Integer for at in whole):
                return replace(general, known=model.known)
    return with_domain(*with_support(model))


def _written(name: Name) -> str:
    return name.strip("$ ") if isinstance(name, str) else latex(name)


def _find(name: Name, symbols: Iterable[Symbol]) -> Symbol | None:
    wanted = _written(name)

    def spellings(written: str) -> set[str]:
        return {plain_name(Symbol(written)), latex_to_text(written)}

    return next((s for s in sp.ordered(symbols) if spellings(s.name) & spellings(wanted)), None)


def _parameters(
    names: Sequence[Name], symbols: set[Symbol], density: Expr
) -> tuple[tuple[Symbol, ...], dict[Symbol, Expr]]:
    """The parameters, and the root to put for each symbol whose square is one of them."""
    found, squares = {}, {}
    for name in names:
        square = _SQUARE.fullmatch(written := _written(name))
        symbol = _find(name, symbols) or (square and _find(square[1], symbols))
        if not symbol:
            there = ", ".join(sorted(map(plain_name, density.free_symbols))) or "none"
            raise ModelError(f"the density has no symbol {written}; its symbols are: {there}")
        if symbol in found:
            raise ModelError(f"{written} is named twice as a parameter")
        found[symbol] = symbol
        if square and not _find(name, symbols):
            found[symbol] = Symbol(symbol.name + "^2", real=True)
            squares[symbol] = sp.sqrt(found[symbol])
    if not found:
        raise ModelError("name at least one parameter to estimate")
    return tuple(found.values()), squares


def _on_square(condition: Basic) -> Basic:
    """sqrt(v) > c as a condition on v."""
    sides = condition.args if condition.is_Relational else ()
    is_root = [side.is_Pow and side.exp == sp.S.Half for side in sides]
    if any(is_root) and sides[is_root.index(False) if False in is_root else 0].is_nonnegative:
        return condition.func(*(side**2 for side in sides))
    return condition


def _known(
    conditions: Sequence[Basic], parameters: Sequence[Symbol]
) -> tuple[dict[Symbol, Expr], list[Basic]]:
    """The values that equations such as n = 10 give, and the other conditions."""
    known: dict[Symbol, Expr] = {}
    for equation in (c for c in conditions if isinstance(c, sp.Eq)):
        gap = (equation.lhs - equation.rhs).xreplace(known)
        if equation.has(*parameters):
            raise ModelError(f"{text(equation)} fixes a parameter that is to be estimated")
        values = roots(gap, *gap.free_symbols) if len(gap.free_symbols) == 1 else ()
        if gap != 0 and not (values and all(value.is_real for value in values)):
            raise ModelError(f"{text(equation)} does not give one constant one value")
        known |= {symbol: max(values) for symbol in gap.free_symbols}
    return known, [c for c in conditions if not isinstance(c, sp.Eq)]


def _variable(name: Name | None, everything: Basic, density: Expr, taken: set[Symbol]) -> Symbol:
    free = everything.free_symbols - taken
    if name is not None:
        if found := _find(name, free):
            return found
        raise ModelError(f"{name} cannot be the variable: it is a parameter, or not in the density")
    choices = (density.free_symbols - taken) or free
    if found := _find("x", free) or (len(choices) == 1 and next(iter(choices))):
        return found
    if choices:
        there = ", ".join(sorted(map(plain_name, choices)))
        raise ModelError(f"say which of {there} is the variable (--variable)")
    if _find("x", taken):
        raise ModelError("the density has no variable: x is named as a parameter or a constant")
    return Symbol("x", real=True)


def _prior(prior: Expr, x: Symbol, parameters: Sequence[Symbol]) -> tuple[Expr, tuple[Basic, ...]]:
    """The factors of the prior that matter, and its support."""
    if prior.has(x):
        names = ", ".join(map(plain_name, parameters))
        raise ModelError(f"the prior uses the variable {text(x)}; write it in terms of {names}")
    prior, domain = without_zeros(prior, next((p for p in parameters if prior.has(p)), x))
    if prior.free_symbols and not sp.Tuple(prior, *domain).has(*parameters):
        raise ModelError("the prior mentions none of the parameters")
    return prior.as_independent(*parameters, as_Add=False)[1], domain


def _listed(condition: Basic, x: Symbol) -> list[Expr]:
    """The values in a condition such as x = 0 or x = 1, if they are whole numbers."""
    cases = sp.Or.make_args(condition)
    values = [roots(case.lhs - case.rhs, x) if isinstance(case, sp.Eq) else () for case in cases]
    return [v[0] for v in values] if all(len(v) == 1 and v[0].is_Integer for v in values) else []


def _is_weight(parameter: Symbol, model: Model) -> bool:
    """Whether the density mixes two parts as w f + (1 - w) g, and nothing else bounds w."""
    span = range_of(parameter, model.domain)
    for total in model.density.atoms(sp.Add) if not (span.lower and span.upper) else ():
        factors = {factor for term in total.args for factor in sp.Mul.make_args(term)}
        if {parameter, 1 - parameter} <= factors:
            return True
    return False


def _with_customs(model: Model) -> Model:
    """With what custom says of variances and weights, and without unused constants."""
    weights = [p for p in model.parameters if _is_weight(p, model)]
    shares = [condition for p in weights for condition in (p >= 0, p <= 1)]
    variances = [p > 0 for p in model.parameters if p.name.endswith("^2")]
    known = {symbol: value for symbol, value in model.known.items() if symbol in model.constants}
    return replace(model, conditions=(*model.conditions, *variances, *shares), known=known)


def _unsigned(formula: Expr, model: Model) -> Expr:
    """Take the factors whose signs are known out of each modulus and each root."""

    def resolve(node: Basic) -> Expr | None:
        if not isinstance(node, sp.Abs):
            return None
        inside = node.args[0] if node.args[0].is_Mul else sp.factor_terms(node.args[0])
        factors = sp.Mul.make_args(inside)
        return sp.Mul(*(model.sign(factor) * factor or sp.Abs(factor) for factor in factors))

    return transform(formula, resolve)
