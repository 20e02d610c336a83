"""Rules for `Derivation.step`. A rule is any function from one line to the next."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from sympy import Add, Dummy, Eq, Mul, Piecewise, S, Wild, gcd_list, log, solve
from sympy.core.function import AppliedUndef

from derivations.algebra.notation import (
    Argmax,
    Argmin,
    Identity,
    Inverse,
    Sum,
    absorb_factors,
    cancel_exponentials,
    depends,
    differentiate,
    expand_logs,
    latex,
    matmul,
    merge_sums,
    multiply_out,
    pull_constants,
    split_sums,
    substitute,
    tidy,
    transform,
)
from derivations.algebra.notation.arrays import ScalarOf, factors
from derivations.algebra.notation.trees import rebuild
from derivations.deriving.derivation import Derivation, Rule, StepError

__all__ = [
    "absorb_factors",
    "both_sides",
    "by_cases",
    "cancel_exponentials",
    "differentiate",
    "drop_constants",
    "evaluate",
    "expand_logs",
    "in_turn",
    "merge_sums",
    "multiply_out",
    "pull_constants",
    "put",
    "rescale",
    "rewrite",
    "separate",
    "sign_of",
    "solve_for",
    "split_sums",
    "take_logarithm",
    "tidy",
]


def in_turn(*rules: Rule) -> Rule:
    """Several rules as one step."""

    def apply(line: Any) -> Any:
        for rule in rules:
            line = rule(line)
        return line

    return apply


def put(values: Mapping[Any, Any]) -> Rule:
    """Replace each key by its value."""
    return lambda line: substitute(line, values)


def both_sides(rule: Rule) -> Rule:
    """Do the same to each side of an equation or inequality."""
    return lambda line: rebuild(line, map(rule, line.args))


def rewrite(lemma: Derivation | Eq, *, backwards: bool = False) -> Rule:
    """Replace a lemma's left side by its right. The arguments of its functions match anything."""
    identity = lemma.conclusions[-1] if isinstance(lemma, Derivation) else lemma
    old, new = identity.args[::-1] if backwards else identity.args
    arguments = set().union(*(call.free_symbols for call in old.atoms(AppliedUndef)))
    blanks = {symbol: Wild(symbol.name) for symbol in arguments}
    pattern, template = old.xreplace(blanks), new.xreplace(blanks)

    def replace(node: Any) -> Any:
        found = node.match(pattern) if node.func == old.func else None
        return template.xreplace(found) if found is not None and len(found) == len(blanks) else None

    return lambda line: transform(line, replace)


def by_cases(symbol: Any, *values: Any) -> Rule:
    """Split a line by the values that a symbol can take."""
    return lambda line: Piecewise(*((substitute(line, {symbol: v}), Eq(symbol, v)) for v in values))


def evaluate(line: Any) -> Any:
    """Work out limits, integrals and sums that have a closed form."""
    return line.doit()


def sign_of(line: Any) -> Any:
    """Zero, once the line's form shows its sign. Give the step the relation that goes with it."""

    def is_signed(part: Any) -> bool:
        if isinstance(part, Sum):
            return is_signed(part.function)
        if part.is_nonnegative or part.is_nonpositive:
            return True
        return bool(part.is_Mul and all(map(is_signed, part.args)))

    if not is_signed(line):
        raise StepError(f"the form of {latex(line)} does not show its sign")
    return S.Zero


def take_logarithm(line: Any) -> Any:
    """Replace the positive objective of an argmax or argmin by its logarithm."""
    return line.func(log(line.args[0], evaluate=False), line.args[1])


def rescale(factor: Any) -> Rule:
    """Multiply an objective by a constant. A negative one swaps argmax and argmin."""

    def apply(line: Any) -> Any:
        if not (factor.is_positive or factor.is_negative):
            raise StepError(f"the sign of {latex(factor)} is not known")
        opposite = Argmax if isinstance(line, Argmin) else Argmin
        return (opposite if factor.is_negative else line.func)(factor * line.args[0], line.args[1])

    return apply


def drop_constants(line: Any) -> Any:
    """Strip an objective of the terms and factors that do not involve its variable."""
    objective, variable = line.args
    varying = Add(*(term for term in Add.make_args(objective) if depends(term, variable)))
    constant = Mul(*(part for part in Mul.make_args(varying) if not depends(part, variable)))
    return rescale(1 / constant)(line.func(varying, variable))


def separate(unknown: Any) -> Rule:
    """Write a linear equation with the unknown on the left and the rest on the right."""

    def apply(equation: Any) -> Any:
        slope, rest = _linear_form(equation, unknown)
        return Eq(matmul(slope, unknown), rest, evaluate=False)

    return apply


def solve_for(unknown: Any) -> Rule:
    """Solve for a vector that an equation is linear in, or for a scalar with one real value."""

    def apply(equation: Any) -> Any:
        if not unknown.is_commutative:
            slope, rest = _linear_form(equation, unknown)
            return Eq(unknown, matmul(Inverse(slope), rest), evaluate=False)
        stand_in = Dummy(real=True, positive=unknown.is_positive)
        gap = split_sums(substitute(equation.lhs - equation.rhs, {unknown: stand_in}))
        fixed = {
            part: Dummy(real=True) for part in gap.atoms(Sum, ScalarOf) if not part.has(stand_in)
        }
        roots = solve(gap.xreplace(fixed), stand_in, simplify=False)
        if len(roots) != 1:
            raise StepError(f"{latex(equation)} has no single solution for {latex(unknown)}")
        root = roots[0].xreplace({dummy: part for part, dummy in fixed.items()})
        return Eq(unknown, tidy(root), evaluate=False)

    return apply


def _linear_form(equation: Any, unknown: Any) -> tuple[Any, Any]:
    slope, rest = S.Zero, S.Zero
    terms = Add.make_args(split_sums(multiply_out(equation.lhs - equation.rhs)))
    for term in terms:
        scalar, chain = factors(term)
        if not depends(term, unknown):
            rest -= term
        elif chain[-1:] == [unknown]:
            slope += matmul(scalar, *chain[:-1], Identity(unknown.shape[0]))
        else:
            slope += term / unknown if unknown.is_commutative else term
    if slope == 0 or depends(slope, unknown):
        raise StepError(f"{latex(equation)} is not linear in {latex(unknown)}")
    common = gcd_list([factors(term)[0] for term in Add.make_args(slope)])
    return multiply_out(slope / common), multiply_out(rest / common)
