"""A user's formula and facts, from LaTeX or SymPy, and the variables that they name in it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sympy import (
    Expr,
    GreaterThan,
    IndexedBase,
    Integer,
    LessThan,
    Pow,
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
    Norm,
    Sigmoid,
    Span,
    adopt,
    declarations,
    latex,
    latex_to_text,
    leaves,
    shape,
    substitute,
    text,
    transform,
)
from derivations.algebra.notation.trees import name_of
from derivations.errors import InputError


@dataclass(frozen=True)
class Problem:
    expression: Any
    facts: tuple[Any, ...]

    def find(self, wanted: Any) -> Any:
        """A symbol, an array or an entry such as w_j; for a whole indexed family, its base."""
        if not isinstance(wanted, str):
            wanted = wanted.name if isinstance(wanted, IndexedBase) else latex(adopt(wanted))
        if (leaf := self._named(wanted)) is not None:
            return leaf if leaf.is_Symbol else leaf.base if leaf.is_commutative else leaf.at()
        stem, _, subscript = wanted.rpartition("_")
        leaf, marks = self._named(stem), subscript.strip("{}")
        if leaf is not None and not leaf.is_Symbol and marks.isalnum():
            indices = (Integer(marks),) if marks.isdecimal() else tuple(map(self._index, marks))
            if len(indices) == len(leaf.indices):
                return leaf.base[indices] if leaf.is_commutative else leaf.at(*indices)
            if isinstance(leaf, Array) and len(indices) == sum(n != 1 for n in leaf.shape):
                return leaf[indices]
        names = {_spelling(name_of(u)) for u in leaves(self.expression) if not u.is_integer}
        listed = ", ".join(sorted(names)) or "none"
        raise InputError(f"the formula does not depend on {wanted}; its variables are {listed}")

    def _named(self, name: str) -> Any:
        found = (u for u in leaves(self.expression) if _spelling(name_of(u)) == _spelling(name))
        return min(
            found, key=lambda leaf: (leaf.is_Symbol, leaf.is_commutative, str(leaf)), default=None
        )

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
    has_matrix = all(map(str.isupper, variables or " ")) and re.search(r"\btr\b|\\det", formula)
    if read is None or not read.term.is_scalar or has_matrix:
        read = read_formula(formula, facts, arrays=variables)
    convert = Converter(read.facts, read.integers)
    expression = convert(read.term)
    if not re.search(r"_\W*(\\[a-z]+\W*)?F", formula):
        _refuse_spectral_norms(expression)
    if re.search("sigm|σ", formula) and "σ" not in map(text, leaves(expression)):
        expression = transform(expression, _as_sigmoid)
    return Problem(expression, _as_stated(list(map(convert.fact, read.facts))))


def _refuse_spectral_norms(expression: Any) -> None:
    """A squared matrix norm is by custom Frobenius's; an unsquared one could be either."""
    for norm in unsquared_norms(expression):
        if norm.args[1] == 2 and 1 not in shape(norm.args[0]):
            raise InputError(
                f"the norm of the matrix {text(norm.args[0])} may be the spectral norm, which is"
                r" not supported; write \|A\|_F for Frobenius's"
            )


def unsquared_norms(expression: Any) -> set[Any]:
    """The norms other than squared 2-norms."""
    squared = {power.base for power in expression.atoms(Pow) if power.exp == 2}
    return {norm for norm in expression.atoms(Norm) if norm not in squared or norm.args[1] != 2}


def _as_stated(facts: list[Any]) -> tuple[Any, ...]:
    """A whole number's two bounds as one range. That a size is at least 1 goes without saying."""
    lows = {f.lhs: f for f in facts if isinstance(f, GreaterThan) and f.lhs.is_integer}
    highs = {f.lhs: f for f in facts if isinstance(f, LessThan) and f.lhs in lows}
    spans = [Member(n, Span(lows[n].rhs, high.rhs)) for n, high in highs.items()]
    idle = [low for n, low in lows.items() if n in highs or (n.is_Symbol and low.rhs == 1)]
    return (*(fact for fact in facts if fact not in (*idle, *highs.values())), *spans)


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
