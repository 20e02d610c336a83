"""Whether the left side of an equation is something that can be defined, and defining it."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace

from derivations.algebra.budget import OverBudget, allowance
from derivations.algebra.terms import Term
from derivations.reading.context.scope import Definition, Rank, Reach, Scope
from derivations.reading.formula import READING_WORK
from derivations.reading.grammar.syntax import Node, head, index_of, is_letter
from derivations.reading.markup.cleanup import cleaned
from derivations.reading.markup.tokens import Tokens, Unreadable, latex
from derivations.reading.semantics import calls, names
from derivations.reading.semantics.meaning import Meaning

_NEVER_DEFINED = (r"\pi", r"\Gamma")


@dataclass(frozen=True)
class Subject:
    """A name or a call, perhaps squared or under a logarithm."""

    name: Node
    parameters: tuple[Node, ...] | None = None
    separators: str = ""
    undo: str = ""
    """The function that takes the right side to the value of the name itself."""

    @property
    def is_general(self) -> bool:
        """Whether its arguments, if it has any, are all plain names."""
        return all(map(calls.is_parameter, self.parameters or ()))

    @property
    def parameter(self) -> Node:
        """The name of which this is an estimate; otherwise the name itself."""
        return replace(self.name, text=names.estimated(self.name.text), tokens=())

    @property
    def is_estimate(self) -> bool:
        return self.parameter != self.name

    def existing(self, scope: Scope) -> Definition | None:
        reading = Meaning(
            scope, ignored=frozenset(d for d in scope.defined(self.name) if d.is_convention)
        )
        if self.parameters is not None and (
            found := calls.matching(reading, self.name, self.parameters, self.separators)
        ):
            return found
        for definition in reading.usable(self.name):
            pairs = zip(
                map(index_of, definition.name.args), map(index_of, self.name.args), strict=True
            )
            if not all(a == b or is_letter(a) for a, b in pairs):
                continue
            is_function, is_called = definition.parameters is not None, self.parameters is not None
            if is_function == is_called and not is_called:
                return definition
            is_loose = all(map(calls.is_parameter, self.parameters or definition.parameters or ()))
            if is_function != is_called and is_loose and self.name.text not in names.ALSO_VARIABLES:
                return definition
        return None

    def is_entry_of_defined(self, scope: Scope) -> bool:
        for whole, _ in names.wholes(self.name):
            if any(
                head(d.name) == head(whole) and d.order and not scope.is_stale(d.origin)
                for d in scope.defined(whole)[:1]
            ):
                return True
        return False

    def define(self, scope: Scope, body: Tokens | None, place: str) -> Definition:
        said = f"{latex(self.name.tokens) or self.name.text} = {latex(body or ())}"
        if body and self.undo:
            body = (*cleaned(self.undo + "{"), *body, *cleaned("}"))
        definition = Definition(
            self.name, body, scope.origin(place), self.parameters, self.separators, said=said
        )
        scope.define(definition)
        return definition


def subject_of(node: Node) -> Subject | None:
    node = node.bare
    if node.kind == "name":
        return None if is_letter(node) and node.text in _NEVER_DEFINED else Subject(node)
    if (
        node.kind == "prime"
        and node.args[0].kind == "name"
        and (node.args[0].args or node.args[0].bold)
    ):
        return Subject(
            Node("name", node.args[0].text + "'", node.args[0].args, node.args[0].bold, node.tokens)
        )
    if node.kind == "call" and node.args[0].kind == "name" and node.args[0].text != r"\Gamma":
        return Subject(node.args[0], node.args[1:], node.text)
    if (
        node.kind == "function"
        and node.text in ("softmax", "sigmoid", "softplus", "logit", "relu", "sign")
        and all(map(is_letter, node.args))
    ):
        return Subject(Node("name", rf"\mathrm{{{node.text}}}", tokens=node.tokens[:1]), node.args)
    is_square = node.kind == "power" and node.args[1].text == "2" and node.args[0].kind == "name"
    is_log = node.kind == "function" and node.text == "log"
    inner = subject_of(node.args[0]) if is_square or is_log else None
    if (
        inner is None
        or inner.undo
        or (
            is_log
            and inner.parameters is None
            and inner.name.text not in ("L", r"\mathcal{L}", "P")
        )
    ):
        return None
    return Subject(inner.name, inner.parameters, inner.separators, r"\exp" if is_log else r"\sqrt")


def meaning_of(scope: Scope, tokens: Tokens) -> tuple[Term | None, Meaning]:
    """The term under the usual reading, if it has one; the shapes that it shows are remembered."""
    reading = Meaning(scope, reach=Reach.GENERAL)
    with suppress(Unreadable, OverBudget, RecursionError), allowance(READING_WORK):
        term = reading.settle(lambda: reading(reading.tree(tokens)))
        remember_shapes(scope, reading)
        return term, reading
    return None, reading


def remember_shapes(scope: Scope, reading: Meaning) -> None:
    for key, order in reading.guesses.items():
        scope.ranks[key] = Rank(order, scope.origin(""), is_stated=False)
