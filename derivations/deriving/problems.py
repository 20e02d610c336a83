"""A user's formula and facts, from LaTeX or SymPy, and the variables that they name in it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sympy import (
    Expr,
    GreaterThan,
    Indexed,
    IndexedBase,
    Integer,
    Rational,
    Symbol,
    exp,
    nan,
    oo,
    zoo,
)

from derivations.algebra.notation import (
    Array,
    Converter,
    Member,
    Sigmoid,
    Span,
    adopt,
    declarations,
    latex,
    latex_to_text,
    leaves,
    substitute,
    text,
    transform,
)
from derivations.algebra.notation.lifting import index_ranges
from derivations.algebra.notation.trees import name_of
from derivations.errors import InputError


@dataclass(frozen=True)
class Problem:
    expression: Any
    facts: tuple[Any, ...]

    def find(self, wanted: Any) -> Any:
        """A symbol, an array or an entry such as w_j; for a whole indexed family, its base."""
        typed = (
            wanted
            if isinstance(wanted, str)
            else latex(wanted if isinstance(wanted, IndexedBase) else adopt(wanted))
        )
        found = sorted(leaves(self.expression), key=lambda leaf: (leaf.is_Symbol, str(leaf)))
        for leaf in found:
            if _spelling(name_of(leaf)) == _spelling(typed):
                if isinstance(leaf, Indexed):
                    return leaf.base
                return leaf if leaf.is_Symbol else leaf.at()
        stem, _, subscript = typed.rpartition("_")
        marks = subscript.strip("{}")
        for leaf in found:
            if (
                not leaf.is_Symbol
                and marks.isalnum()
                and _spelling(name_of(leaf)) == _spelling(stem)
            ):
                indices = [Integer(marks)] if marks.isdecimal() else list(map(self._index, marks))
                if len(indices) == len(leaf.indices):
                    return leaf.base[tuple(indices)] if leaf.is_commutative else leaf.at(*indices)
                if isinstance(leaf, Array) and len(indices) == sum(n != 1 for n in leaf.shape):
                    return leaf[tuple(indices)]
        names = sorted({_spelling(name_of(leaf)) for leaf in found if not leaf.is_integer})
        listed = ", ".join(names) or "none"
        raise InputError(f"the formula does not depend on {typed}; its variables are {listed}")

    def with_entries_of(self, variable: Any) -> Problem:
        """Beside a sum over z_k, a lone z_c is an entry of z too, and no symbol of its own."""
        problem, name = (
            self,
            variable.name if isinstance(variable, IndexedBase) else name_of(variable),
        )
        for leaf in sorted(leaves(self.expression), key=str):
            label = re.fullmatch(re.escape(name) + r"_\{?([a-z])\}?", name_of(leaf))
            if label and not isinstance(variable, Symbol):
                index = self._index(label[1])
                entry = (
                    IndexedBase(name, real=True)[index]
                    if leaf.is_Symbol
                    else Array(name, *leaf.shape, index)
                )
                loss = substitute(problem.expression, {leaf: entry})
                spans = [span for span in index_ranges(loss, name)[:1] if span]
                problem = Problem(loss, (*problem.facts, *(Member(index, Span(*s)) for s in spans)))
        return problem

    def _index(self, letter: str) -> Symbol:
        mine = (symbol for symbol in leaves(self.expression) if symbol.is_Symbol)
        return next((s for s in mine if s.name == letter), Symbol(letter, integer=True))


def _spelling(name: str) -> str:
    r"""What lambda, \lambda and λ, or w and \mathbf{w}, have in common."""
    return latex_to_text(latex(Symbol(name.strip()))) if name.strip() else ""


def read_problem(
    formula: Any, facts: Sequence[Any] | str = (), variables: Sequence[str] = ()
) -> Problem:
    """The formula and each fact may be LaTeX or SymPy. `variables` help to settle shapes."""
    facts = [facts] if isinstance(facts, str) or hasattr(facts, "args") else list(facts)
    typed = [fact for fact in facts if isinstance(fact, str)]
    given = [adopt(fact) for fact in facts if not isinstance(fact, str)]
    if isinstance(formula, str):
        problem = _read(formula, [*typed, *map(latex, given)], variables)
    else:
        expression = transform(adopt(formula), _as_exact)
        problem = Problem(expression, (*given, *_read_facts(expression, typed)))
    if not isinstance(problem.expression, Expr):
        raise InputError(f"expected a formula with a value, not {text(problem.expression)}")
    if problem.expression.has(nan, zoo) or problem.expression in (oo, -oo):
        raise InputError("the formula has no finite value")
    return problem


def _read(formula: str, facts: Sequence[str], variables: Sequence[str] = ()) -> Problem:
    from derivations.reading import read_formula

    try:
        read = read_formula(formula, facts)
    except InputError:
        read = None
    if read is None or not read.term.is_scalar:
        read = read_formula(formula, facts, arrays=variables)
    convert = Converter(read.facts, read.integers)
    expression = convert(read.term)
    if re.search("sigm|σ", formula) and "σ" not in map(text, leaves(expression)):
        expression = transform(expression, _as_sigmoid)
    return Problem(expression, tuple(f for f in map(convert.fact, read.facts) if not _is_idle(f)))


def _is_idle(fact: Any) -> bool:
    """That a size is at least 1 goes without saying."""
    return bool(
        isinstance(fact, GreaterThan)
        and fact.lhs.is_Symbol
        and fact.lhs.is_integer
        and fact.lhs.is_positive
        and fact.rhs == 1
    )


def _as_exact(node: Any) -> Any:
    """0.1 as a tenth, so that like terms cancel."""
    return Rational(repr(float(node))) if node.is_Float else None


def _as_sigmoid(node: Any) -> Any:
    """The reader writes the sigmoid out; an author who named it wants it back by name."""
    if node.is_Pow and node.exp.is_negative and isinstance(node.base - 1, exp):
        return Sigmoid(-(node.base - 1).exp) ** -node.exp
    return None


def _read_facts(expression: Any, facts: Sequence[str]) -> list[Any]:
    """Facts in LaTeX, put in terms of a SymPy expression's own symbols."""
    if not facts:
        return []
    read = _read(latex(expression), [*map(latex, declarations([expression])), *facts])
    own = {text(leaf): leaf for leaf in leaves(expression)}
    return [
        substitute(fact, {leaf: own.get(text(leaf), leaf) for leaf in leaves(fact)})
        for fact in read.facts
    ]
