"""Walk a document in the order of reading, and give every relation sign a verdict."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, pairwise

from derivations.algebra.budget import OverBudget, allowance
from derivations.checking import cues
from derivations.checking.claims import Link
from derivations.checking.definitions import subject_of
from derivations.checking.report import Step, Verdict
from derivations.checking.roles import Chain, Place, Roles
from derivations.checking.rulings import Ruling, excerpt, given, step, unchecked
from derivations.checking.sampling import OVER_BUDGET
from derivations.reading.blocks import Block, Scanner
from derivations.reading.declarations import Declarations
from derivations.reading.formula import READING_WORK, assume
from derivations.reading.macros import Macros
from derivations.reading.prose import Prose
from derivations.reading.scope import Scope
from derivations.reading.sentences import Sentence, sentences
from derivations.reading.sources import Source
from derivations.reading.statements import Statement
from derivations.reading.tokens import Token, Unreadable, latex

_NOT_JUDGED = (r"\in", r"\sim", r"\succ", r"\succeq")
_TOO_MUCH = (OverBudget, RecursionError)


class Document:
    def __init__(self, sources: Sequence[Source], facts: Sequence[str] = ()) -> None:
        self.scope, self.scanner = Scope(), Scanner()
        for fact in facts:
            assume(self.scope, fact)
        self.roles = Roles(self.scope)
        blocks = (block for source in sources for block in self.scanner.blocks(source))
        self.sentences = list(sentences(blocks, Macros()))
        stated = [s for sentence in self.sentences for s in sentence.statements if s.signs and not s.is_aside]
        self.following = dict(pairwise(stated))
        self.settled: dict[Statement, list[Step]] = {}

    def steps(self) -> Iterator[Step]:
        for sentence in self.sentences:
            if sentence.fault:
                yield _fault(sentence.fault)
            self.scope.section += sentence.opens_section
            self._read_prose(sentence)
            for item, following in pairwise([*sentence.items, ""]):
                if isinstance(item, str):
                    continue
                if item.signs:
                    if item not in self.settled:
                        self._look_ahead(item, list(islice(self._sentence_after(item), 8)))
                    yield from self.settled.pop(item, None) or self._statement(item)
                elif not item.is_aside and (item.display or isinstance(following, Statement)):
                    self._start_chain(item)

    def _start_chain(self, statement: Statement) -> None:
        """A formula with no relation sign is what a following "= ..." goes on from."""
        (member,), self.scope.clock = statement.members, self.scope.clock + 1
        self.roles.chain = Chain(member, member, excerpt(statement.source, member), clock=self.scope.clock)

    def _read_prose(self, sentence: Sentence) -> None:
        for statement in sentence.statements:
            for member in statement.members:
                with suppress(Unreadable, *_TOO_MUCH), allowance(READING_WORK):
                    self.scope.notice(self.roles.tree(member))
        with suppress(Unreadable, *_TOO_MUCH), allowance(READING_WORK):
            Prose(self.scope, sentence.items, self.scope.origin(sentence.source.place(sentence.start))).read()

    def _look_ahead(self, statement: Statement, rest: list[Statement]) -> None:
        """Take in first what the sentence goes on to supply: "..., where σ > 0 and z = wx"."""
        is_explained = False
        used = {token.text for member in statement.members for token in member}
        for other in rest:
            if other in self.settled or not other.members[0]:
                continue
            is_explained |= cues.explains(other)
            is_listed = other.before.strip() in ("", ",") and other.signs[0].text != "="
            if other.arrow or not (is_explained or is_listed):
                return
            if steps := self._declared(other):
                self.settled[other] = steps
            elif is_explained and other.members[0][0].text in used and self._is_definition(other, statement):
                chain, self.roles.chain = self.roles.chain, None
                equations, self.roles.equations = self.roles.equations, []
                self.settled[other] = self._statement(other)
                self.roles.chain, self.roles.equations = chain, equations
                used |= {token.text for member in other.members for token in member}
            else:
                return

    def _is_definition(self, other: Statement, statement: Statement) -> bool:
        with suppress(Unreadable, *_TOO_MUCH):
            subject = subject_of(self.roles.tree(other.members[0]))
            is_same = latex(other.members[0]) == latex(statement.members[0])
            return bool(subject and not subject.existing(self.scope)) and other.signs[0].text in ("=", ":=", r"\equiv") and not is_same
        return False

    def _declared(self, statement: Statement) -> list[Step] | None:
        source = statement.source
        if statement.arrow and statement.signs[0].text not in _NOT_JUDGED:
            return None
        with suppress(*_TOO_MUCH), allowance(READING_WORK):
            if Declarations(self.scope, statement, source.place(statement.start)).read():
                pairs = zip(statement.signs, pairwise(statement.members), strict=True)
                return [step(source, sign, excerpt(source, a), b, given("an assumption")) for sign, (a, b) in pairs]
        return None

    def _statement(self, statement: Statement) -> list[Step]:
        if steps := self._declared(statement):
            return steps
        self.scope.clock += not statement.is_aside
        roles, source, steps = self.roles, statement.source, []
        kept = roles.chain, roles.equations
        for number, sign in enumerate(statement.signs):
            chain = roles.chain if number or not statement.members[0] else None
            if chain and not number and self.scope.clock - chain.clock > 2:
                chain = None
            left, right = chain.last if chain else statement.members[number], statement.members[number + 1]
            shown = chain.shown if chain else excerpt(source, left)
            is_last = number == len(statement.signs) - 1
            following = self.following.get(statement) if is_last else None
            if [token.text for token in right] == [r"\dots"] and roles.chain and chain:
                steps.append(step(source, sign, shown, right, given("the steps that are left out are judged as one")))
                continue
            link = Link(left, sign.text, right, chain.head if chain else (), bool(chain and chain.is_borne_out))
            roles.premise_shown = None
            ruling = self._ruling(Place(statement, self._with_others(link, statement), following, source.place(sign.start)), chain)
            if chain is None and (roles.chain is None or roles.chain.head is not left):
                roles.chain = Chain(left, right, clock=self.scope.clock)
            assert roles.chain
            roles.chain.last, roles.chain.shown = right, excerpt(source, right)
            roles.chain.is_borne_out = ruling.holds
            roles.chain.has_slip |= ruling.verdict is Verdict.REFUTED
            if roles.premise_shown:
                whole = (*left, sign._replace(spaced=True), *right)
                made = step(source, statement.arrow or sign, roles.premise_shown, whole, ruling)
                steps.append(replace(made, relation=statement.arrow.text if statement.arrow else r"\Rightarrow"))
                if statement.arrow:
                    steps.append(step(source, sign, shown, right, given("part of the line that follows the arrow")))
                    if steps[-1].line != made.line:
                        steps[-1] = replace(steps[-2], line=steps[-1].line, column=steps[-1].column)
                        steps[-2] = step(source, statement.arrow, None, (), given("judged with the line after it"))
            else:
                if statement.arrow and not number:
                    steps.append(step(source, statement.arrow, None, (), given("judged with the line after it")))
                steps.append(step(source, sign, shown, right, ruling))
        if statement.is_aside and statement.members[0]:
            roles.chain, roles.equations = kept
        return steps

    def _with_others(self, link: Link, statement: Statement) -> Link:
        """Gather "x = 0, 1" and "x = 0 or x = 1" into one conclusion."""
        if not statement.arrow or link.sign != "=" or len(statement.signs) > 1:
            return link
        others = list(statement.more)
        for other in self._sentence_after(statement):
            if other.arrow or len(other.signs) > 1 or latex(other.members[0]) != latex(link.left) or not cues.offers_another(other):
                break
            others.append(other.members[1])
            self.settled[other] = [step(other.source, other.signs[0], excerpt(other.source, other.members[0]), other.members[1], given("judged with the value before it"))]
        return replace(link, others=tuple(others))

    def _sentence_after(self, statement: Statement) -> Iterator[Statement]:
        while (following := statement.next) is not None:
            yield (statement := following)

    def _ruling(self, at: Place, chain: Chain | None) -> Ruling:
        link = at.link
        if link.sign == r"\gets" or (link.sign == r"\in" and link.right and link.right[0].text == r"\mathbb{R}"):
            return given("an update" if link.sign == r"\gets" else "it says what kind of thing this is")
        if link.sign in _NOT_JUDGED:
            return unchecked(f"a claim with {link.sign} is not judged", "not-judged")
        if not link.left and not link.right:
            return given("the sign is only mentioned")
        if not link.left or not link.right:
            if link.sign in (":=", r"\equiv") or at.statement.after.strip(" ,.") and link.left and at.statement.display and link.sign == "=" and chain is None:
                return given("it gives a name in words")
            return unchecked(f"nothing that can be read stands {'after' if link.left else 'before'} this sign", "unreadable")
        try:
            return self.roles.later(at) if chain else self.roles.first(at)
        except Unreadable as error:
            return unchecked(str(error), "unreadable", fault=error.tokens)
        except _TOO_MUCH:
            return unchecked(OVER_BUDGET, "over-budget")


def _fault(block: Block) -> Step:
    mark = Token(block.source.text[block.start : block.end], block.start, block.end)
    return step(block.source, mark._replace(text=""), None, (), unchecked(block.fault, "unreadable", fault=(mark,)))
