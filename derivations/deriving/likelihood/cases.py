"""Separate a density that is written with cases or indicators into a formula and its support."""

from functools import reduce

import sympy as sp
from sympy import Basic, Expr, Symbol

from derivations.algebra.notation import Indicator
from derivations.deriving.likelihood.model import ModelError
from derivations.deriving.likelihood.ranges import Range, conjuncts, range_of


def without_zeros(formula: Expr, x: Symbol) -> tuple[Expr, tuple[Basic, ...]]:
    """The formula where it is not zero, and the conditions that say where that is."""
    formula = formula.replace(sp.Heaviside, lambda u, *_: Indicator(u >= 0))
    formula = formula.replace(
        lambda node: isinstance(node, sp.Max) and len(node.args) == 2 and 0 in node.args,
        lambda node: sum(node.args) * Indicator(sum(node.args) > 0),
    )
    formula = formula.replace(Indicator, lambda where: sp.Piecewise((1, where), (0, True)))
    formula = formula.replace(
        lambda node: isinstance(node, sp.Max | sp.Min), lambda node: node.rewrite(sp.Piecewise)
    )
    folded = sp.piecewise_fold(formula)
    if not isinstance(folded, sp.Piecewise):
        return folded, ()
    pieces, regions, excluded = [], [], []
    for value, where in folded.args:
        if value == 0:
            excluded.append(sp.to_nnf(~where))
        else:
            pieces.append((value, where))
            regions.append(conjuncts([where, *excluded]))
    if not pieces:
        raise ModelError("the formula is zero everywhere")
    inside = sp.Piecewise(*pieces[:-1], (pieces[-1][0], True))
    return inside, _union(regions, x)


def _union(regions: list[tuple[Basic, ...]], x: Symbol) -> tuple[Basic, ...]:
    """One range if the regions join end to end, as the sides of a triangle do."""
    if len(regions) == 1:
        return regions[0]
    spans = [range_of(x, region) for region in regions]
    for order in (spans, spans[::-1]):
        if all(_joins(*pair) for pair in zip(order, order[1:], strict=False)):
            return Range(order[0].lower, order[-1].upper).conditions(x)
    return conjuncts([reduce(sp.Or, (sp.And(*region) for region in regions))])


def _joins(left: Range, right: Range) -> bool:
    if left.others or right.others or len(left.upper) != 1:
        return False
    return [at for at, _ in right.lower] == [left.upper[0].value]
