"""The slope and curvature of a loss in the signal, from which Newton's method is built."""

from __future__ import annotations

from typing import Any

from sympy import Derivative, Expr, Function, Symbol

from derivations.algebra.notation import (
    adopt,
    cancel_exponentials,
    differentiate,
    latex,
    leaves,
    substitute,
)
from derivations.deriving.derivation import Derivation
from derivations.deriving.rules import in_turn
from derivations.errors import InputError

s, y = Symbol("s", real=True), Symbol("y", real=True)
pointwise_loss = Function("ell", real=True)(s, y)


def signal_loss(
    loss: Expr | str, title: str = "A loss of the signal", summary: str = ""
) -> Derivation:
    """Derive "slope" and "curvature" from a "loss" of the signal s and the label y.

    `loss` is a SymPy expression or LaTeX. All three are in the returned derivation's `results`.
    """
    if isinstance(loss, str):
        from derivations.deriving.problems import read_problem

        loss = read_problem(loss).expression
    page = Derivation(title, summary=summary)
    return with_derivatives(
        page.define(pointwise_loss, _in_s_and_y(adopt(loss)), "Define the loss")
    )


def with_derivatives(derivation: Derivation) -> Derivation:
    """Continue a derivation that has defined `pointwise_loss`."""
    once = in_turn(differentiate, cancel_exponentials)
    derivation = (
        derivation.keep("loss", pointwise_loss)
        .begin(Derivative(pointwise_loss, s), "The slope in the signal is")
        .expand_names("Write out the loss.")
        .step(once, "Differentiate by the chain rule.")
        .keep("slope")
        .conclude()
    )
    slope = derivation.last
    return (
        derivation.begin(Derivative(pointwise_loss, s, 2), "The curvature is")
        .step(lambda _: Derivative(slope, s), "It is the derivative of the slope.")
        .step(differentiate, "Differentiate again.")
        .keep("curvature")
        .conclude()
        .taking(s, y)
    )


def _in_s_and_y(loss: Any) -> Expr:
    """Whatever the caller assumed of their own s and y, the results use these."""
    known = {"s": s, "y": y}
    found = leaves(loss)
    strangers = sorted(
        latex(leaf) for leaf in found if not leaf.is_Symbol or leaf.name not in known
    )
    if strangers or not isinstance(loss, Expr):
        named = ", ".join(strangers) or latex(loss)
        raise InputError(f"write the loss in the signal s and the label y alone, without {named}")
    loss = substitute(loss, {leaf: known[leaf.name] for leaf in found})
    if not loss.has(s):
        raise InputError(f"the loss {latex(loss)} does not depend on the signal s")
    return loss
