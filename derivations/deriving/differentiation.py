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
    Pow,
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
from derivations.algebra.notation.arrays import Scalar, factors
from derivations.algebra.notation.calculus import partials
from derivations.algebra.notation.nodes import Extreme, Gradient, Product
from derivations.algebra.notation.sums import contract_deltas
from derivations.algebra.notation.tidying import size
from derivations.algebra.notation.trees import apart
from derivations.deriving.derivation import Derivation
from derivations.deriving.rules import put
from derivations.errors import InputError

# Lines can grow exponentially with nesting, and past this nobody would read them.
LONGEST_LINE = 2000

_CHAIN_RULES = {
    log: "Apply the chain rule to the logarithm.",
    exp: "Apply the chain rule to the exponential.",
    Pow: "Apply the chain rule to the power.",
    Mul: "Apply the product rule.",
    Sigmoid: "Apply the chain rule: the sigmoid's slope is the sigmoid times one minus it.",
    Abs: "Apply the chain rule: away from zero, an absolute value's slope is the sign.",
    Max: "A maximum changes as its largest argument does.",
    Min: "A minimum changes as its smallest argument does.",
}
_INNER_RULES = {
    Piecewise: "Differentiate each case.",
    Extreme: "An extreme changes as the term that attains it does; ties are averaged.",
    Product: "Apply the product rule to every factor.",
    Trace: "Cycle the trace until the variable is last, and transpose what precedes it.",
    Inverse: "An inverse changes by minus the matrix's change, with the inverse on either side.",
    Entrywise: "Apply the chain rule entry by entry.",
}
_NORM_RULES = {
    2: "A norm's gradient is its argument over the norm.",
    1: "The 1-norm's gradient is the vector of signs.",
    S.Infinity: "The largest entry alone decides this norm; ties are averaged.",
}


def work_out(derivation: Derivation) -> Derivation:
    """Continue a chain until no first derivative is left in it, then simplify."""
    facts = derivation.assumptions
    while True:
        reasons: list[str] = []
        line = transform(derivation.last, partial(_unwrap, reasons=reasons))
        if not reasons:
            break
        _require_readable(line)
        sentence = " ".join(dict.fromkeys(reasons))
        line = pull_constants(within_ranges(line, facts))
        derivation = derivation.step(put({derivation.last: line}), sentence)
    line = within_ranges(contract_deltas(derivation.last), facts)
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


def _require_readable(line: Any) -> None:
    if size(line) > LONGEST_LINE:
        raise InputError(
            f"the derivative is too long: a line may have about {LONGEST_LINE} symbols"
        )


def simplify_line(derivation: Derivation) -> Derivation:
    _require_readable(derivation.last)
    return derivation.attempt(tidy, "Collect terms and simplify.").attempt(
        cancel_exponentials, "Divide the numerator and the denominator by the exponential."
    )


def _unwrap(node: Any, reasons: list[str]) -> Any:
    """One layer of a pending derivative."""
    if not (isinstance(node, Gradient) or (node.is_Derivative and node.derivative_count == 1)):
        return None
    body = node.args[0]
    variable = node.variables[0] if node.is_Derivative else node.args[1]
    if (spread := _spread(body, variable)) != node:
        reasons.append("Differentiate term by term, keeping constant factors.")
        return spread
    outer, links = _outer_rule(body, variable), partials(body)
    if outer or links is None:
        reasons += [outer] * bool(outer) + _inner_rules(body, variable) or ["Differentiate."]
        return gradient_of(body, variable)
    top, bottom = fraction(body, exact=True)
    if body.is_Mul and depends(top, variable) and depends(bottom, variable):
        reasons.append("Apply the quotient rule.")
        return (bottom * _spread(top, variable) - top * _spread(bottom, variable)) / bottom**2
    if body.args == (variable,):
        reasons.append(f"Put in the derivative of ${latex(body)}$.")
    else:
        reasons.append(_CHAIN_RULES.get(body.func, "Apply the chain rule."))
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


def _outer_rule(body: Any, variable: Any) -> str:
    """The rule for a derivative that a textbook takes in one step, if this is one."""
    base, power = body.as_base_exp()
    if isinstance(base, Norm) and power == 2 == base.args[1]:
        return "A squared norm's gradient is twice its argument."
    if isinstance(body, Norm):
        return _NORM_RULES[body.args[1]]
    if isinstance(body, log) and isinstance(body.args[0], Determinant):
        return "By Jacobi's formula, a log-determinant's gradient is the transposed inverse."
    if isinstance(body, Determinant):
        return "By Jacobi's formula, the gradient is the determinant times the transposed inverse."
    if isinstance(body, Scalar) and sum(depends(part, variable) for part in body.args) > 1:
        return "By the product rule, each occurrence of the variable gives one term."
    if isinstance(body, Scalar):
        return "An inner product's gradient in one factor is the other factor."
    if isinstance(body, Indexed):
        return "An entry's slope is 1 in itself and 0 in any other."
    return "Apply the power rule." if base == variable and power.is_number else ""


def _inner_rules(body: Any, variable: Any) -> list[str]:
    """The further rules that such a step uses on its way in to the variable."""
    varying = [part for part in body.atoms(Mul, *_INNER_RULES) if depends(part, variable)]
    rules = [
        rule for kind, rule in _INNER_RULES.items() if any(isinstance(p, kind) for p in varying)
    ]
    is_plain = variable.is_commutative or isinstance(body, Trace)
    if not is_plain and any(part.is_Mul and factors(part)[1][1:] for part in varying):
        rules.append(
            "By the chain rule, a matrix that multiplies the variable comes back transposed."
        )
    return rules
