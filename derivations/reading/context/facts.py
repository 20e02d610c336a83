"""The assumptions that bear on one step, gathered from the scope."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from derivations.algebra import terms
from derivations.algebra.assumptions import (
    COUNT,
    INTEGER,
    POSITIVE,
    REAL,
    SIZE,
    Assumptions,
    Condition,
    Domain,
)
from derivations.algebra.terms import ONE, Family, Term, number
from derivations.reading.context.scope import MEMORY, Fact, Premise
from derivations.reading.grammar.syntax import Head, Node, head, index_of, is_letter, unadorned
from derivations.reading.markup.tokens import Unreadable
from derivations.reading.semantics import ranges
from derivations.reading.semantics.shapes import is_unknown

if TYPE_CHECKING:
    from derivations.reading.semantics.meaning import Meaning

_UNBOUNDED_INDEX = ONE, number(4)


@dataclass(frozen=True)
class Stated:
    premise: Premise
    condition: Condition


def _facts(reading: Meaning, name: Node) -> list[Fact]:
    """What is said of this name; what is said of x holds of x_i, and the other way round."""
    known, (text, bold, marks) = reading.scope.facts, head(name)
    keys: list[Head | Node] = [name, (text, bold, marks)]
    if not any(key in known for key in keys) and text not in reading.scope.sizes:
        keys = [
            (text, b, m)
            for b in (False, True)
            for m in ("", "_", "^")
            if (b, m) != (False, "") or not bold
        ]
    return [fact for key in keys for fact in known.get(key, ())]


def domain_of(reading: Meaning, name: Node) -> Domain:
    domain = REAL
    for fact in _facts(reading, name):
        if not (narrowed := domain.narrowed(fact.domain or REAL)).is_empty:
            domain = narrowed
        if fact.span:
            span = reading.scalar(fact.span[0]), ranges.size(reading, fact.span[1])
            domain = domain.narrowed(Domain(integer=True, span=span))
        if fact.domain != REAL:
            reading.note(fact.said, fact.origin)
    if (
        unadorned(name.text) == r"\sigma"
        and len(name.args) < 2
        and domain.low is None
        and not name.bold
    ):
        reading.note(f"{name.text} > 0")
        domain = domain.narrowed(POSITIVE)
    return domain


def condition(reading: Meaning, node: Node) -> Condition:
    """A stated relation holds for every value of its index letters."""
    letters = dict.fromkeys(
        index_of(arg)
        for part in node.walk()
        if part.kind == "name"
        for arg in part.args
        if is_letter(index_of(arg)) and index_of(arg).text not in reading.scope.sizes
    )
    bound = {part.args[1] for part in node.walk() if part.kind == "big"}
    is_about_indices = any(is_letter(side) and side in letters for side in node.args)
    over = {
        letter: reading.fresh_index(
            letter.text + "'", reading.dimensions.unknown("each", id(node), letter.text)
        )
        for letter in letters
        if letter not in bound
        and not is_about_indices
        and not any(n.args[1:2] == (Node("none"),) for n in node.walk() if n.kind == "big")
    }
    with reading.binding(
        {head(letter): reading.standing_for(index) for letter, index in over.items()}
    ):
        term = reading(node)
    spans = []
    for index in over.values():
        last = reading.dimension_of[index]
        spans.append(
            (
                index,
                *(
                    _UNBOUNDED_INDEX
                    if is_unknown(last) and not _is_used(reading, last)
                    else (ONE, last)
                ),
            )
        )
    return Condition(term, tuple(spans))


def _is_used(reading: Meaning, size: Term) -> bool:
    return any(
        reading.dimensions.find(dimension) == size for dimension, _ in reading.found.unranged
    ) or bool(reading.arrays)


def premises(reading: Meaning, equations: bool) -> list[Stated]:
    """The newest stated inequalities, or equations, that share a name with the step."""
    scope = reading.scope
    texts = [text for text in reading.found.texts if not scope.is_index(text) or not equations]
    found = dict.fromkeys(p for text in texts for p in scope.premises.get(text, ()))
    wanted = [
        p for p in found if (p.node.text == "=") == equations and not scope.is_stale(p.origin)
    ]
    stated = []
    for premise in sorted(wanted, key=lambda p: -p.origin.clock)[
        : MEMORY // 2 if equations else MEMORY
    ]:
        doubts, is_opaque = dict(reading.found.doubts), reading.found.is_opaque
        try:
            stated.append(Stated(premise, condition(reading, premise.node)))
        except Unreadable:
            doubts[f"{premise.said} on {premise.origin.place} could not be used"] = None
        reading.found.doubts, reading.found.is_opaque = doubts, is_opaque
    return stated


def _domain(reading: Meaning, family: Family, name: Node) -> Domain:
    found, scope = reading.found, reading.scope
    domain = domain_of(reading, name) if not (name.args and name.text in scope.sizes) else REAL
    is_count = is_letter(name) and not name.bold and name.text in ("n", "N") and domain.low is None
    if (
        family in found.indices
        and family not in found.sizes
        and not domain.values
        and not domain.span
    ):
        last = reading.dimensions.find(found.indices[family])
        if not is_unknown(last) or _is_used(reading, last):
            return domain.narrowed(
                Domain(integer=True, span=(reading.dimensions.firsts.get(last, ONE), last))
            )
        return domain.narrowed(Domain(integer=True, span=_UNBOUNDED_INDEX))
    if family in found.sizes or (not family[1] and name.text in scope.sizes) or is_count:
        if is_count and family not in found.sizes and name.text not in scope.sizes:
            if any(fact.domain == REAL for fact in _facts(reading, name)):
                return domain
            reading.note(f"{name.text} is a whole number, at least 1")
        return domain.narrowed(SIZE)
    if family in found.counts and name.text in "knmxyr":
        return domain.narrowed(COUNT)
    return domain.narrowed(INTEGER) if family in found.indices else domain


def assumptions(reading: Meaning, parts: list[Term], stated: list[Stated]) -> Assumptions:
    found, scope = reading.found, reading.scope
    domains: dict[Family, Domain] = {}
    while pending := [item for item in found.symbols.items() if item[0] not in domains]:
        domains.update((family, _domain(reading, family, name)) for family, name in pending)
    spans = [end for domain in domains.values() for end in domain.span or ()]
    ends = [end for item in stated for over in item.condition.over for end in over]
    for symbol in terms.free_symbols(
        *parts, *spans, *ends, *(item.condition.term for item in stated)
    ):
        if is_unknown(symbol):
            domains[symbol.value, 0] = SIZE
    for family, domain in domains.items():
        if domain.span and domain.span[0].op == "number" and domain.low is None:
            domains[family] = replace(domain, low=domain.span[0].value)
    structure = {}
    for text in found.texts:
        kinds = scope.structure.get(text, {})
        if (text, 2) in domains and (kinds or text == r"\Sigma"):
            structure[text] = frozenset(kinds or ("definite",))
            for fact in kinds.values():
                reading.note(fact.said, fact.origin)
            if not kinds:
                reading.note(r"\Sigma is symmetric and positive definite")
        if (vague := scope.unclear.get(text)) and (
            not scope.is_stale(vague.origin) or scope.is_defined_only_before(text, vague.origin)
        ):
            reading.doubt(f'"{vague.said}" on {vague.origin.place} could not be used')
    return Assumptions(domains, structure, tuple(item.condition for item in stated))
