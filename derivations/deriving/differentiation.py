"""Derivatives worked out one rule at a time, each step naming the rules that it uses."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from sympy import (
    Abs,
    Add,
    GreaterThan,
    Indexed,
    LessThan,
    Max,
    Min,
    Mul,
    Piecewise,
    S,
    exp,
    fraction,
    log,
)

from derivations.algebra.notation import (
    Determinant,
    Entrywise,
    Inverse,
    Member,
    Norm,
    Sigmoid,
    Span,
    Sum,
    Trace,
    cancel_exponentials,
    depends,
    derivative,
    gradient_of,
    latex,
    pull_constants,
    tidy,
    transform,
)
from derivations.algebra.notation.arrays import Scalar
from derivations.algebra.notation.calculus import partials
from derivations.algebra.notation.nodes import Extreme, Gradient, Product
from derivations.algebra.notation.sums import contract_deltas
from derivations.algebra.notation.trees import apart
from derivations.deriving.derivation import Derivation
from derivations.deriving.rules import put

_LINEARITY = "differentiate term by term, keeping constant factors"
_CHAIN_RULES = {
    log: "apply the chain rule to the logarithm",
    exp: "apply the chain rule to the exponential",
    Sigmoid: "apply the chain rule: the sigmoid's slope is the sigmoid times one minus it",
    Abs: "apply the chain rule: away from zero, an absolute value's slope is the sign",
    Max: "follow the largest argument of the maximum",
    Min: "follow the smallest argument of the minimum",
}
_WHOLE_RULES = {
    Piecewise: "differentiate each case",
    Extreme: "follow the term that attains the extreme",
    Product: "apply the product rule to every factor",
    Determinant: "use Jacobi's formula: the determinant times the transposed inverse",
    Inverse: "use that an inverse changes by minus the change, with the inverse on either side",
    Entrywise: "apply the chain rule entry by entry",
    Trace: "cycle the trace until the variable is last, and transpose what precedes it",
}
_NORM_RULES = {
    2: "use that a norm's gradient is its argument over the norm",
    1: "use that the gradient of the 1-norm is the vector of signs",
    S.Infinity: "follow the entry that is largest in size",
}


def work_out(derivation: Derivation) -> Derivation:
    """Continue a chain until no first derivative is left in it, then simplify."""
    while True:
        reasons: list[str] = []
        line = transform(derivation.last, partial(_unwrap, reasons=reasons))
        if not reasons:
            break
        sentence = _capital("; ".join(dict.fromkeys(reasons)))
        line = pull_constants(within_ranges(line, derivation.assumptions))
        derivation = derivation.step(put({derivation.last: line}), sentence)
    line = within_ranges(contract_deltas(derivation.last), derivation.assumptions)
    reason = "A Kronecker delta picks one term from its sum."
    return simplify_line(derivation.attempt(put({derivation.last: line}), reason))


def within_ranges(line: Any, facts: Sequence[Any]) -> Any:
    """Drop the conditions on an index that its assumed range makes true."""
    spans = [f.args for f in facts if isinstance(f, Member) and isinstance(f.args[1], Span)]
    slacks = [gap for j, span in spans for gap in (j - span.args[0], span.args[1] - j)]

    def settle(node: Any) -> Any:
        if not isinstance(node, GreaterThan | LessThan):
            return None
        return S.true if any((node.gts - node.lts - gap).is_nonnegative for gap in slacks) else None

    return transform(line, settle) if spans else line


def simplify_line(derivation: Derivation) -> Derivation:
    return derivation.attempt(tidy, "Collect terms and simplify.").attempt(
        cancel_exponentials, "Divide the numerator and the denominator by the exponential."
    )


def _capital(sentence: str) -> str:
    return sentence[0].upper() + sentence[1:] + "."


def _unwrap(node: Any, reasons: list[str]) -> Any:
    """One layer of a pending derivative."""
    if not (isinstance(node, Gradient) or node.is_Derivative and node.derivative_count == 1):
        return None
    body = node.args[0]
    variable = node.variables[0] if node.is_Derivative else node.args[1]
    if (spread := _spread(body, variable)) != node:
        reasons.append(_LINEARITY)
        return spread
    links = None if _is_squared_norm(body) or _is_power_of(body, variable) else partials(body)
    if links is None:
        reasons += _whole_rules(body, variable)
        return gradient_of(body, variable)
    top, bottom = fraction(body, exact=True)
    if body.is_Mul and depends(top, variable) and depends(bottom, variable):
        reasons.append("apply the quotient rule")
        return (bottom * _spread(top, variable) - top * _spread(bottom, variable)) / bottom**2
    if body.is_Mul:
        reasons.append("apply the product rule")
    elif body.args == (variable,):
        reasons.append(f"put in the derivative of ${latex(body)}$")
    elif body.is_Pow:
        reasons.append("apply the chain rule to the power")
    else:
        reasons.append(_CHAIN_RULES.get(body.func, "apply the chain rule"))
    return Add(*(slope * _spread(u, variable) for u, slope in links if depends(u, variable)))


def _spread(body: Any, variable: Any) -> Any:
    """The derivative taken inside sums and constant multiples."""
    if not depends(body, variable):
        return S.Zero
    if body.is_Add:
        return Add(*(_spread(term, variable) for term in body.args))
    if isinstance(body, Sum) and not variable.atoms() & body.args[1].free_symbols:
        body = apart(body, variable)
        return Sum(_spread(body.function, variable), *body.limits)
    constants = [part for part in Mul.make_args(body) if not depends(part, variable)]
    if constants:
        rest = Mul(*(part for part in body.args if part not in constants))
        return Mul(*constants, _spread(rest, variable))
    return S.One if body == variable else derivative(body, variable)


def _is_squared_norm(body: Any) -> bool:
    return body.is_Pow and body.exp == 2 and isinstance(body.base, Norm) and body.base.args[1] == 2


def _is_power_of(body: Any, variable: Any) -> bool:
    return body == variable or body.is_Pow and body.base == variable and body.exp.is_number


def _whole_rules(body: Any, variable: Any) -> list[str]:
    """The rules behind a derivative that is taken in one step."""
    rules = [
        rule
        for kind, rule in _WHOLE_RULES.items()
        if any(depends(part, variable) for part in body.atoms(kind))
    ]
    norm = body.base if _is_squared_norm(body) else body
    if isinstance(norm, Norm):
        squared = "use that a squared norm's gradient is twice its argument"
        rules.append(_NORM_RULES[norm.args[1]] if norm is body else squared)
        if norm.args[0].has(Mul) and any(f.is_Mul and f.args_cnc()[1][1:] for f in norm.atoms(Mul)):
            rules.append(
                "by the chain rule, each matrix that multiplies the variable comes back transposed"
            )
    elif isinstance(body, Scalar):
        if sum(depends(part, variable) for part in body.args) > 1:
            rules.append("apply the product rule: each occurrence of the variable gives one term")
        else:
            rules.append("use that an inner product's gradient in one factor is the other factor")
    elif _is_power_of(body, variable):
        rules.append("apply the power rule")
    elif isinstance(body, Indexed):
        rules.append("an entry's slope is 1 in itself and 0 in any other")
    return rules or ["differentiate"]
