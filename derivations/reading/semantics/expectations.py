"""E, Var and Cov: under stated distributions, or else as averages over arbitrary outcomes."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from derivations.algebra import terms
from derivations.algebra.terms import HALF, ONE, Family, Term, divide, subtract, symbol
from derivations.reading.context.scope import Distribution
from derivations.reading.grammar.syntax import Node, head, index_of, is_letter
from derivations.reading.markup.tokens import Unreadable
from derivations.reading.semantics import calls
from derivations.reading.semantics.ranks import Restart

if TYPE_CHECKING:
    from derivations.reading.semantics.meaning import Environment, Meaning

OUTCOMES = symbol("size#outcomes")
_USUALLY_RANDOM = frozenset({*"XYZUV", r"\epsilon", r"\varepsilon"})


def _is_random(reading: Meaning, name: Node) -> bool:
    known = reading.scope.distributions.get(name.text)
    if known:
        return known.law == ""
    is_design = name.text == "X" and reading.arrays.get("X") == 2
    is_estimate = name.text.startswith((r"\hat", r"\bar"))
    return (
        name.text in reading.chance
        or is_estimate
        or (name.text in _USUALLY_RANDOM and not is_design)
    )


def outcome_of(reading: Meaning, name: Node) -> Term | None:
    """The index that a random symbol takes on when its distribution is not known."""
    return reading.outcome if reading.outcome and _is_random(reading, name) else None


def _law(reading: Meaning, family: Family, stated: Distribution) -> Term:
    reading.note(stated.said, stated.origin)
    places = [symbol(f"{reading.fresh('place')}.{k}") for k in range(family[1])]
    letters = [index_of(arg) for arg in stated.subject.args]
    bindings: Environment = {
        head(a): reading.standing_for(b)
        for a, b in zip(letters, places, strict=False)
        if is_letter(a)
    }
    with reading.binding(bindings):
        parameters = [reading.scalar(node) for node in stated.parameters]
    law, last = stated.law, stated.parameters[-1]
    if law == "normal" and last.text == r"\sigma" and not reading.ask("the variance", last.text):
        parameters[1] = terms.power(parameters[1], terms.number(2))
    is_rate = last.text == r"\lambda" or last.kind == "divide" or "rate" in reading.scope.topics
    if (
        law in ("exponential", "gamma")
        and not is_rate
        and (last.text == r"\theta") != reading.ask("a rate or a scale", stated.said)
    ):
        parameters[-1] = divide(ONE, parameters[-1])
    if law == "geometric" and reading.ask("counting from zero", stated.said):
        law = "failures"
    if law == "chi":
        law, parameters = "gamma", [terms.scale(HALF, parameters[0]), HALF]
    if law == "moments":
        parameters.append(symbol(f"moment of {family[0]}"))
    return Term("law", (symbol(family[0], *places), *parameters), law)


def _mean(reading: Meaning, body: Callable[[], Term]) -> Term:
    outer, outcome = reading.outcome, reading.fresh_index("outcome", OUTCOMES)
    before, reading.found.random, reading.outcome = reading.found.random, {}, outcome
    try:
        with reading.binding({}):
            inner = body()
    finally:
        used, reading.found.random, reading.outcome = reading.found.random, before, outer
    before.update(used)
    known = reading.scope.distributions
    stated = {
        f: known[name.text]
        for f, name in used.items()
        if name.text in known and known[name.text].law
    }
    if stated:
        laws = (_law(reading, family, distribution) for family, distribution in stated.items())
        inner = Term("expectation", (inner, *laws), shape=inner.shape)
        reading.note("the random variables are independent")
        if len({family[0] for family in stated}) > 1 and "dependent" in reading.scope.topics:
            reading.doubt("the random variables may depend on each other")
        for name in used.values():
            if name.text.swapcase() in known:
                reading.doubt(f"{name.text} has no stated distribution")
    if outcome.value not in inner.names:
        letters = [name.text for name in used.values() if not reading.scope.is_index(name.text)]
        usual = [text for text in letters if text in "xyz"] or letters[-1:]
        if not stated and usual and not set(usual) <= reading.chance:
            reading.chance |= set(usual)
            raise Restart
        return inner
    random = [name for name in used.values() if _is_random(reading, name)] or [Node("name", "it")]
    reading.note(f"{', '.join(dict.fromkeys(n.text for n in random))}: random, of any distribution")
    is_plain = all(name.text in "XYZ" and not name.args for name in random)
    if stated or not is_plain or reading.scope.topics & {"independent", "distribution"}:
        reading.doubt(
            f"no distribution is stated for {random[0].text}, as in X_i \\sim N(\\mu, \\sigma^2)"
        )
    return divide(Term("sum", (inner, outcome, ONE, OUTCOMES), shape=inner.shape), OUTCOMES)


def value(reading: Meaning, node: Node) -> Term:
    name, first = node.text.rstrip("_"), node.args[0]
    if first.kind == "call" and first.args[0].text == "given":
        return calls.opaque(
            reading,
            Node("call", first.text, (Node("name", name), *first.args[1:]), tokens=node.tokens),
        )
    if len(node.args) > 1 + (name == "Cov"):
        raise Unreadable(f"{name} has too many arguments", node.tokens)
    if node.text.endswith("_"):
        reading.doubt("the subscript that says what is averaged over was not read")
    if name == "E":
        return _mean(reading, lambda: reading(first))

    def outer(left: Term, right: Term) -> Term:
        return reading.dimensions.multiply([left, terms.transpose(right)], node.tokens)

    second = node.args[-1]
    means = (_mean(reading, partial(reading, part)) for part in (first, second))
    return subtract(_mean(reading, lambda: outer(reading(first), reading(second))), outer(*means))
