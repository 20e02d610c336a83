"""One formula and some facts about it, as `derive mle`, `derive grad` and `--assume` take them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from derivations.algebra import terms
from derivations.algebra.budget import OverBudget, allowance
from derivations.algebra.terms import Term, relation
from derivations.errors import InputError
from derivations.reading.context import facts as gathered
from derivations.reading.context.declarations import Declarations, shape_as, written
from derivations.reading.context.prose import Prose
from derivations.reading.context.scope import MATRIX, VECTOR, Premise, Scope
from derivations.reading.grammar.syntax import Node
from derivations.reading.markup.cleanup import clean
from derivations.reading.markup.macros import Macros
from derivations.reading.markup.sources import Source
from derivations.reading.markup.statements import Statement, statements
from derivations.reading.markup.tokens import GREEK, Tokens, Unreadable, tokenize
from derivations.reading.markup.vocabulary import COMPARISONS
from derivations.reading.semantics.meaning import Meaning
from derivations.reading.semantics.ranks import is_capital

READING_WORK = 200_000
_SPELLED = re.compile(
    rf"(?<![\\A-Za-z{{])({'|'.join(name[1:] for name in sorted(GREEK))})(?![A-Za-z])"
)
_IN_WORDS = re.compile(r"(.+?)\s+((?:is|are|has|have)\s.+|[a-z]{4,}(?:[- ][a-z]+)*)")


def _tokens(text: str) -> Tokens:
    """LaTeX as it is typed at a prompt: Greek letters may lack their backslash."""
    text = _SPELLED.sub(r"\\\1 ", text.strip().strip("$").replace("**", "^").replace("!=", r"\ne "))
    return clean(Macros().expand(tokenize(re.sub(r"(?<=\s)in(?=\s)", r"\\in", text))))


def _items(text: str) -> list[Statement | str]:
    return statements(_tokens(text), Source(text, "tex"), display=False)


def assume(scope: Scope, fact: str, place: str = "--assume") -> None:
    """Add a fact, in LaTeX or in words, or raise InputError."""
    before = _extent(scope)
    worded = (
        None if re.search(r"[<>=]|\\[a-z]+ *[\\{(\[]", fact) else _IN_WORDS.fullmatch(fact.strip())
    )
    if worded:
        words = worded[2] if re.match(r"(is|are|has|have)\s", worded[2]) else f"is {worded[2]}"
        Prose(scope, [*_items(worded[1]), words], scope.origin(place)).read()
    for item in () if worded else _items(fact):
        if (
            isinstance(item, Statement)
            and item.signs
            and not Declarations(scope, item, place).read()
        ):
            try:
                trees = [Meaning(scope).tree(member) for member in item.members]
                for left, sign, right in zip(trees, item.signs, trees[1:], strict=False):
                    node = Node("relation", COMPARISONS[sign.text], (left, right))
                    scope.assume(Premise(node, written(item), scope.origin(place)))
            except (Unreadable, KeyError) as error:
                raise InputError(f"cannot read the assumption {fact!r}: {error}") from error
    if scope.unclear or _extent(scope) == before:
        raise InputError(
            f"cannot read the assumption {fact!r}; write it like 'x > 0', "
            "'w \\in \\mathbb{R}^d' or 'A is symmetric'"
        )


def _extent(scope: Scope) -> str:
    known = (
        scope.facts,
        scope.ranks,
        scope.structure,
        scope.premises,
        scope.distributions,
        scope.ranges,
    )
    return repr(known) + repr([id(rank) for rank in scope.ranks.values()])


@dataclass(frozen=True)
class Formula:
    term: Term
    facts: tuple[Term, ...]
    integers: frozenset[str]
    bold: frozenset[str]

    def symbol(self, name: str) -> Term:
        """The symbol of that name, spelled as "lambda", "\\lambda", "λ" or "\\mathbf{w}"."""
        wanted = _name(name)
        found = [s for s in terms.free_symbols(self.term, *self.facts) if s.value == wanted.text]
        if not found:
            raise InputError(f"{name} does not occur in the formula")
        return min(found, key=lambda s: abs(len(s.args) - len(wanted.args)))


def _name(text: str) -> Node:
    try:
        node = Meaning(Scope()).tree(_tokens(text))
    except Unreadable as error:
        raise InputError(f"{text!r} is not a name") from error
    node = node.args[0] if node.kind == "power" else node
    if node.kind != "name":
        raise InputError(f"{text!r} is not a name")
    return node


def read_formula(latex: str, facts: Sequence[str] = (), *, arrays: Sequence[str] = ()) -> Formula:
    """The meaning of one formula. `arrays` names what to read as an array if that fits."""
    scope = Scope()
    for fact in [facts] if isinstance(facts, str) else facts:
        assume(scope, fact)
    found = [item for item in _items(latex) if isinstance(item, Statement)]
    if len(found) != 1 or found[0].also or found[0].more or len(found[0].signs) > 1:
        raise InputError(f"{latex!r} is not one formula; state conditions as assumptions")
    if found[0].signs and found[0].signs[0].text not in ("=", ":=", r"\equiv"):
        raise InputError(f"{latex!r} is a relation, not a formula")
    tokens = found[0].members[-1]
    try:
        with allowance(READING_WORK):
            scope.notice(Meaning(scope).tree(tokens))
            if arrays and (formula := _with_arrays(scope, tokens, arrays)):
                return formula
            return _read(scope, tokens)
    except Unreadable as error:
        where = f" at character {error.tokens[0].start + 1}" if error.tokens else ""
        raise InputError(f"cannot read {latex[:200]!r}{where}: {error}") from error
    except (OverBudget, RecursionError) as error:
        raise InputError("the formula is too large or too deeply nested") from error


def _with_arrays(scope: Scope, tokens: Tokens, arrays: Sequence[str]) -> Formula | None:
    known = dict(scope.ranks)
    for name in map(_name, arrays):
        if not any(key[0] == name.text for key in known if isinstance(key, tuple)):
            shape_as(
                scope, name, MATRIX if is_capital(name.text) else VECTOR, scope.origin("the call")
            )
    try:
        formula = _read(scope, tokens)
    except Unreadable:
        formula = None
    scope.ranks = known
    return formula if formula and formula.term.is_scalar else None


def _read(scope: Scope, tokens: Tokens) -> Formula:
    reading = Meaning(scope)

    def read() -> Formula:
        term = reading(reading.tree(tokens))
        if reading.found.is_opaque:
            raise Unreadable(next(d for d in reading.found.doubts if d.startswith("it rests on")))
        stated = [*gathered.premises(reading, False), *gathered.premises(reading, True)]
        known = gathered.assumptions(reading, [term], stated)
        conditions = [condition.term for condition in known.conditions]
        symbols = {terms.family(s): s for s in terms.free_symbols(term, *conditions)}
        for family, symbol in symbols.items():
            if not known.domain(family).is_size or not symbol.value.startswith("size#"):
                conditions += known.domain(family).conditions(symbol)
            if symbol.value in known.structure and not symbol.args:
                conditions.append(relation("=", symbol, terms.transpose(symbol)))
        return Formula(
            term,
            tuple(conditions),
            frozenset(name for (name, arity) in symbols if known.domain((name, arity)).integer),
            frozenset(name.text for name in reading.found.symbols.values() if name.bold),
        )

    return reading.settle(read)
