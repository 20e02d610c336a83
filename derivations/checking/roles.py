"""What each relation sign is for: a definition, a condition, a consequence or a claim."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace

from derivations.algebra.terms import axes
from derivations.checking import cues
from derivations.checking.claims import Implication, Link
from derivations.checking.definitions import Subject, meaning_of, remember_shapes, subject_of
from derivations.checking.judge import judge
from derivations.checking.outcomes import Outcome, Status
from derivations.checking.report import Excerpt, Verdict
from derivations.checking.rulings import Ruling, excerpt, given, rule, unchecked
from derivations.reading import calls, names
from derivations.reading.cleanup import cleaned
from derivations.reading.declarations import literal
from derivations.reading.meaning import Meaning
from derivations.reading.scope import FRESH_FOR, Definition, Premise, Scope
from derivations.reading.statements import Statement
from derivations.reading.syntax import Node, head, index_of, is_letter, split
from derivations.reading.tokens import Tokens, Unreadable, latex
from derivations.reading.vocabulary import COMPARISONS

ZERO = cleaned("0")
OPEN_FOR = 6
"""How many statements later an imposed equation may still be solved."""
_IN_DOUBT = "it may be a condition or a claim; as a claim it does not hold in general"


@dataclass
class Chain:
    head: Tokens
    last: Tokens
    shown: Excerpt | None = None
    sign: str = "="
    """The relation between the head and the last member."""
    definition: Definition | None = None
    """What the chain defines, for as long as its members rest on undefined names."""
    equation: Equation | None = None
    """What the chain imposes, if it starts with 0."""
    variable: Node | None = None
    """What its derivative is taken with respect to; a "none" node if that is unsaid."""
    has_slip: bool = False
    is_assumed: bool = False
    is_borne_out: bool = False
    clock: int = 0


@dataclass
class Equation:
    """A relation that the text may go on to solve."""

    link: Link
    shown: Excerpt | None
    clock: int
    section: int
    is_imposed: bool
    unknown: Node | None = None
    ignored: frozenset[Definition] = frozenset()
    """The definition that is being solved as an equation."""


@dataclass
class Place:
    """One sign in its statement."""

    statement: Statement
    link: Link
    following: Statement | None
    """The next statement, if this sign is the last of its own."""
    name: str

    @property
    def is_solved_next(self) -> bool:
        return bool(self.following and self.following.arrow)


@dataclass
class Roles:
    scope: Scope
    chain: Chain | None = None
    equations: list[Equation] = field(default_factory=list)
    premise_shown: Excerpt | None = None
    """The equation from which the last ruling followed, if it was a consequence."""

    def tree(self, tokens: Tokens) -> Node:
        return Meaning(self.scope).tree(tokens)

    def _judge(self, claim: Link | Implication, ignored: frozenset[Definition] = frozenset()) -> Outcome:
        outcome = judge(self.scope, claim, ignored)
        if outcome.reading and outcome.status is not Status.UNREADABLE:
            remember_shapes(self.scope, outcome.reading)
            for origin in outcome.reading.found.origins if outcome.holds else ():
                origin.clock = self.scope.clock
        return outcome

    def _open(self, at: Place, link: Link, is_imposed: bool, unknown: Node | None = None) -> Equation:
        shown = excerpt(at.statement.source, (*link.left, *(link.right if link.right is not ZERO else ())))
        equation = Equation(link, shown, self.scope.clock, self.scope.section, is_imposed, unknown)
        self.equations = [*self.equations[-3:], equation]
        return equation

    def _impose(self, at: Place, reason: str, is_imposed: bool = True) -> Ruling:
        self._open(at, at.link, is_imposed, self.chain.variable if self.chain else None)
        if not at.is_solved_next or at.link.sign != "=":
            self._assume(at)
        return given(reason)

    def _assume(self, at: Place) -> None:
        link = at.link
        if link.sign in COMPARISONS and not (at.is_solved_next and link.sign != "="):
            said = f"{latex(link.left)} {link.sign} {latex(link.right)}"
            self.scope.assume(Premise(link.node(Meaning(self.scope)), said, self.scope.origin(at.name)))

    def _define(self, at: Place, subject: Subject, body: Tokens, is_value: bool | None = None) -> Ruling:
        found = meaning_of(self.scope, body)
        if is_value is None:
            is_value = subject.parameters is None and bool(found) and not any(t.kind == "letter" and t.text not in ("e", r"\pi", "T") for t in body)
        is_partial = cues.is_qualified(at.statement) and bool(at.following and at.following.members[0] and latex(at.following.members[0]) == latex(at.link.left) or "otherwise" in at.statement.after)
        definition = subject.define(self.scope, body, at.name, is_value=is_value, is_partial=is_partial)
        definition.is_vague = not found or found[1].found.is_opaque
        if found and len(subject.parameters or ()) == 1 and is_letter(own := (subject.parameters or ())[0]):
            is_number = own.text not in found[1].arrays and not any(h[0] == own.text and h[2] for h in found[1].found.heads)
            definition.is_entrywise = is_number and found[0].is_scalar and not found[1].arrays
        definition.order = len(axes(found[0].shape)) if found else 0
        if self.chain:
            self.chain.definition = definition if not found or found[1].found.is_opaque else None
        return given("it gives a value" if is_value else f"it defines {latex(subject.name.tokens) or subject.name.text}")

    def _lists_entries(self, subject: Subject, body: Tokens) -> bool:
        """x = (x_1, ..., x_n) declares a vector and its length."""
        from derivations.reading.declarations import list_entries

        return subject.parameters is None and list_entries(self.scope, subject.name, self.tree(body))

    def first(self, at: Place) -> Ruling:
        """The first sign of a statement."""
        link, previous = at.link, self.chain
        left = self.tree(link.left)
        derivative = next((n for n in left.walk() if n.kind == "derivative" or (n.kind == "call" and n.args[0].kind == "prime")), None)
        self.chain = Chain(link.left, link.right, sign=link.sign, clock=self.scope.clock)
        self.chain.variable = derivative and derivative.args[1]
        subject = subject_of(left)
        try:
            right = self.tree(link.right)
        except Unreadable:
            if subject and link.right[0].text == r"\{" and link.right[-1].text == r"\}":
                return given("it defines a set")
            if subject and link.sign in ("=", ":=") and not subject.existing(self.scope):
                self.chain.definition = subject.define(self.scope, None, at.name)
            raise
        if subject and right.kind == "list" and right.text == r"\{":
            return given("it defines a set")
        self.chain.variable = self.chain.variable or next((n.args[1] for n in right.walk() if n.kind == "derivative" and literal(left) == 0), None)
        if link.sign in (":=", "=:", r"\gets", "!=", r"\equiv"):
            if ruling := self._marked(at, subject, right):
                return ruling
            at.link = link = replace(link, sign="=")
        if link.sign == r"\propto" and subject and not subject.existing(self.scope):
            return given("it defines a function up to a factor")
        if literal(left) == 0 and link.sign == "=" and not at.statement.arrow:
            if (outcome := self._judge(link)).holds:
                return rule(outcome, self.scope)
            self.chain.equation = self._open(at, Link(link.right, "=", ZERO), True, self.chain.variable)
            return given("a condition")
        self._imply_zero(at, previous)
        if link.sign in COMPARISONS and (ruling := self._consequence(at, subject, previous)):
            return ruling
        if subject and link.sign == "=" and (ruling := self._definition(at, subject, right, previous)):
            return ruling
        return self._lone(at, left, right, previous)

    def _marked(self, at: Place, subject: Subject | None, right: Node) -> Ruling | None:
        """A sign that says itself that it is no claim."""
        link = at.link
        if link.sign == "!=":
            at.link = replace(link, sign="=")
            return self._impose(at, "a condition")
        is_update = subject is not None and any(part == subject.name for part in right.walk())
        if link.sign == r"\gets" or (is_update and link.sign == ":="):
            return given("an update")
        if subject and link.sign != "=:" and (link.sign == ":=" or not subject.existing(self.scope)):
            return self._define(at, subject, link.right)
        if (other := subject_of(right)) and (link.sign != r"\equiv" or not other.existing(self.scope)):
            return self._define(at, other, link.left)
        return None if link.sign == r"\equiv" else given("a definition")

    def _imply_zero(self, at: Place, previous: Chain | None) -> None:
        """"Setting this to zero gives ..." imposes an equation that is never written."""
        is_recent = previous and previous.variable and self.scope.clock - previous.clock <= 2
        if previous and is_recent and cues.sets_to_zero(at.statement) and latex(at.link.right) != "0":
            if not self.equations or self.equations[-1].clock < previous.clock:
                self._open(at, Link(previous.last, "=", ZERO), True, previous.variable).shown = previous.shown

    def _pending(self, subject: Subject | None, has_arrow: bool, previous: Chain | None) -> Equation | None:
        """The equation that this statement would follow from."""
        recent = [e for e in self.equations if self.scope.clock - e.clock <= OPEN_FOR and (e.section == self.scope.section or self.scope.clock - e.clock == 1)]
        if not recent:
            return None
        is_last = previous is None or recent[-1].clock >= previous.clock
        if subject is None or subject.parameters is not None:
            return recent[-1] if is_last else None
        wanted = {names.estimated(subject.name.text), subject.name.text}
        is_estimate = len(wanted) > 1
        for equation in sorted(reversed(recent), key=lambda e: not (e.unknown and {n.text for n in e.unknown.walk()} & wanted)):
            found = meaning_of(self.scope, (*equation.link.left, *cleaned("-("), *equation.link.right, *cleaned(")")))
            texts = set(found[1].found.texts) if found else {t.text for t in (*equation.link.left, *equation.link.right)}
            if texts & wanted and (is_estimate or has_arrow or (is_last and equation is recent[-1])):
                return equation
        return None

    def _consequence(self, at: Place, subject: Subject | None, previous: Chain | None) -> Ruling | None:
        statement, link = at.statement, at.link
        arrow = statement.arrow
        if statement.is_aside and not arrow or (equation := self._pending(subject, bool(arrow), previous)) is None:
            return None
        is_named = subject is not None and subject.parameters is None
        if not arrow and link.sign != "=" and (not statement.display or cues.imposes(statement)):
            return None
        if not arrow and not is_named and not statement.display and statement.before.strip() and cues.offers_another(statement):
            return None
        if not arrow and (equation.link.sign != "=") != (link.sign != "="):
            return None
        if not arrow and (cues.defines(statement) if is_named else cues.imposes(statement)) and not cues.sets_to_zero(statement):
            if not (is_named and subject and names.estimated(subject.name.text) != subject.name.text):
                return None
        if not arrow and (self.chain and self.chain.variable or subject and not is_named and not subject.existing(self.scope)):
            return None
        own = subject.existing(self.scope) if subject else None
        if not is_named and not equation.ignored:
            if (alone := self._judge(link)).holds and not (alone.trial and alone.trial.with_equations):
                return rule(alone, self.scope)
        solved = {*self.scope.defined(subject.name), *self.scope.defined(replace(subject.name, text=names.estimated(subject.name.text)))} if subject and is_named else set()
        ignored = equation.ignored | {d for d in solved if d.is_value}
        if equation.unknown:
            ignored |= {d for d in self.scope.defined(equation.unknown) if d.is_solution}
        both_ways = bool(arrow and arrow.text == r"\iff")
        outcome = self._judge(Implication(equation.link, link, both_ways, equation.unknown), ignored)
        is_next = previous is None or equation.clock >= previous.clock
        is_estimate = bool(subject and names.estimated(subject.name.text) != subject.name.text)
        is_meant = bool(arrow) or (equation.is_imposed and (is_estimate or (is_next and not outcome.new_symbols and not self.chain.variable)))
        if not arrow and not is_estimate:
            is_unknown = bool(subject and equation.unknown and subject.name.text in {n.text for n in equation.unknown.walk()})
            is_repeat = latex(link.left) == latex(equation.link.left)
            is_solved = subject_of(self.tree(equation.link.left)) is not None
            is_constant = not any(token.kind == "letter" for token in link.right)
            is_led = cues.concludes(statement) or (equation.unknown is not None and statement.display)
            is_meant &= (is_repeat or not is_solved) and (is_unknown or is_led or is_named and not is_constant)
        if not outcome.holds and not (is_meant and (is_named or not own and not self.chain.variable or arrow and is_next and not own)):
            return None
        if not outcome.holds and not arrow and not is_named and literal(self.tree(link.right)) == 0 and cues.sets_to_zero(statement):
            return None
        if outcome.code == "lost-root" and not arrow:
            outcome.doubts.append("this is one solution, but the equation has another")
        if not equation.is_imposed or not is_next:
            outcome.doubts += [] if is_estimate or (arrow and is_next) else ["it may rest on more than the equation before it"]
        if link.others == () and statement.more:
            outcome.doubts.append("it lists several values")
        self.premise_shown = equation.shown
        self._open(at, link, equation.is_imposed or bool(arrow), equation.unknown).ignored = equation.ignored
        if subject and is_named and link.sign == "=" and not link.others and not equation.ignored and not any(t.text in (r"\pm", subject.name.text) for t in link.right):
            self._solved(at, subject)
        return rule(outcome, self.scope)

    def _solved(self, at: Place, subject: Subject) -> None:
        plain = replace(subject, name=replace(subject.name, text=names.estimated(subject.name.text), tokens=()))
        if plain.name != subject.name:
            subject.define(self.scope, at.link.right, at.name)
        if not any(not d.is_value for d in self.scope.defined(plain.name)):
            plain.define(self.scope, at.link.right, at.name, is_value=True, is_solution=True)

    def _definition(self, at: Place, subject: Subject, right: Node, previous: Chain | None) -> Ruling | None:
        link, statement = at.link, at.statement
        existing = subject.existing(self.scope)
        if self._lists_entries(subject, link.right):
            return given("it names the entries")
        if subject.parameters is None and right.kind == "add" and right.args[0] == subject.name:
            return None if self._judge(link).holds else given("an update")
        if existing is None or existing.is_value:
            return self._new(at, subject, right, existing)
        outcome = self._judge(link)
        if outcome.holds:
            return rule(outcome, self.scope)
        is_unlike = outcome.is_opaque or any(n.kind == "call" and not self.scope.defined(n.args[0]) and n.args[0].text in calls.PROBABILITIES for n in right.walk()) or outcome.new_symbols or outcome.code == "shape-mismatch" and right.kind in ("list", "group", "transpose")
        is_old = self.scope.clock - existing.origin.made > FRESH_FOR and existing.origin.section != self.scope.section
        if self.scope.is_stale(existing.origin) or is_old or (is_unlike and self.scope.clock - existing.origin.clock > 2):
            is_unlike = right.kind in ("list", "group") or is_unlike
            if all(map(calls.is_parameter, subject.parameters or ())) and (is_unlike or not outcome.is_closed):
                return self._define(at, subject, link.right)
        if outcome.code == "shape-mismatch" and right.kind in ("list", "group"):
            return self._define(at, subject, link.right)
        is_general = all(map(calls.is_parameter, subject.parameters or ())) and subject.parameters in (None, existing.parameters) or existing.parameters is None
        is_elsewhere = existing.origin.section != self.scope.section
        if not is_general and not (is_elsewhere and all(map(calls.is_parameter, subject.parameters or ())) and cues.renames(statement)):
            return None
        if existing.is_partial or (is_elsewhere and cues.renames(statement)):
            return self._define(at, subject, link.right)
        if not any(token.kind == "letter" for token in link.right) and not outcome.is_closed:
            if at.is_solved_next or cues.imposes(statement):
                return self._impose(at, "a condition")
            if subject.parameters is None:
                self._define(at, subject, link.right)
            return unchecked("it gives a number to something that still depends on other names", "in-doubt", outcome)
        if statement.arrow and previous and previous.has_slip and (carried := self._carried(link, previous)):
            return carried
        ruling = rule(outcome, self.scope)
        is_new_meaning = self.scope.is_stale(existing.origin) or cues.renames(statement) or (cues.defines(statement) and (is_elsewhere or not statement.display))
        if ruling.verdict is Verdict.REFUTED and not is_new_meaning and not (is_elsewhere and self._drops_names(outcome)):
            return ruling
        is_vague = existing.body is None or outcome.is_opaque
        if is_new_meaning or is_vague or is_elsewhere:
            self._define(at, subject, link.right)
        if self.scope.is_stale(existing.origin) or (is_new_meaning and outcome.new_symbols):
            return given(f"it defines {subject.name.text} anew")
        if ruling.verdict is Verdict.REFUTED:
            return unchecked(f"it differs from the definition on {existing.origin.place}, and may be a new one", "in-doubt", outcome)
        return ruling

    @staticmethod
    def _drops_names(outcome: Outcome) -> bool:
        search = outcome.search
        return bool(search and len(search.left.names - search.right.names) > 1)

    def _new(self, at: Place, subject: Subject, right: Node, value: Definition | None) -> Ruling | None:
        """A name with no definition, or with only a particular value."""
        link = at.link
        if subject.is_entry_of_defined(self.scope):
            return None
        if value and any(token.kind == "letter" for token in link.right) and (outcome := self._judge(link)).holds:
            return rule(outcome, self.scope)
        found = meaning_of(self.scope, link.right)
        texts = found[1].found.texts if found else {token.text for token in link.right}
        is_standard = subject.name.text.startswith((r"\mathrm", r"\bar")) or (subject.name.text == r"\sigma" and r"\sigma" in self.scope.functions and self.scope.clock > 1)
        is_circular = subject.parameters is None and head(subject.name) in (found[1].found.heads if found else map(head, right.walk()))
        if is_circular and (not subject.name.args or subject.name in right.walk()):
            return None
        if is_circular and not all(literal(index_of(arg)) is not None for arg in subject.name.args):
            return given("a recurrence")
        if subject.parameters is not None and not all(calls.is_parameter(p) or p.kind in ("relation", "dots") or literal(p) is not None for p in subject.parameters):
            return given("an update") if subject.name.text in texts and subject.name.text not in "fgh" else None
        if subject.parameters and subject.name.text == r"\sigma" and not all(map(calls.is_parameter, subject.parameters)):
            return None
        if subject.parameters and is_standard and subject.name.text == r"\sigma" and r"\sigma" in texts:
            return None
        if subject.parameters is not None and subject.name.text in texts and found and found[1].found.is_opaque:
            if subject.name.text not in calls.PROBABILITIES:
                return None
            if any(n.kind == "call" and n.args[0].text == subject.name.text for n in right.walk()):
                defined = self._define(at, subject, link.right)
                if right.kind == "big" or any(token.text == r"\dots" for token in link.right):
                    return defined
                return unchecked("it relates probabilities that the text never defines", "undefined-name")
        if subject.undo == r"\sqrt" and subject.name.text not in (r"\sigma", r"\hat{\sigma}", "s", "S", r"\tau", "R", r"\chi") and not cues.renames(at.statement):
            return None
        if is_letter(right) and is_letter(subject.name) and (other := subject_of(right)) and other.existing(self.scope) is None:
            return self._define(at, subject, link.right, is_value=True)
        ruling = self._define(at, subject, link.right)
        if at.is_solved_next and subject.parameters is None:
            self._open(at, link, False).ignored = frozenset(self.scope.defined(subject.name)[:1])
        return ruling

    def _carried(self, link: Link, previous: Chain) -> Ruling | None:
        """A line that follows from a slip, as it was written, is not a second slip."""
        subject = subject_of(self.tree(previous.head))
        if subject is None:
            outcome = self._judge(Implication(Link(previous.head, "=", previous.last), link))
        else:
            slipped = subject.define(self.scope, previous.last, "the line before")
            outcome = self._judge(link)
            self.scope.definitions[subject.name.text, subject.name.bold].remove(slipped)
        return rule(outcome, self.scope) if outcome.holds else None

    def _lone(self, at: Place, left: Node, right: Node, previous: Chain | None) -> Ruling:
        statement, link = at.statement, at.link
        outcome = self._judge(link)
        if outcome.holds and not (link.sign != "=" and cues.strongly_imposes(statement)) or outcome.status is Status.UNREADABLE:
            if not outcome.holds and link.sign in COMPARISONS and at.is_solved_next:
                self._open(at, link, False)
            return rule(outcome, self.scope)
        if statement.arrow and previous and previous.sign in COMPARISONS and link.sign in COMPARISONS:
            if carried := self._carried(link, previous):
                return carried
        used = outcome.reading.found if outcome.reading else None
        is_worked = any(n.kind in ("derivative", "prime") or n.text in ("integral", "E", "Var") or n.text.startswith("lim") for n in left.walk())
        is_about_defined = bool(used and any(not d.is_value for d in used.definitions))
        is_constant = literal(right) is not None
        is_bare = right.kind == "name" and right.text in outcome.new_symbols
        goes_on = at.following is None and len(statement.signs) > 1 or bool(at.following and not at.following.members[0])
        if outcome.holds:
            self.chain.is_assumed = True
            return rule(outcome, self.scope)
        if link.sign not in COMPARISONS or outcome.is_closed and not (outcome.new_symbols or used and used.sizes and cues.imposes(statement)):
            return self._claimed(at, outcome)
        if left.text in ("E", "Var", "Cov") and link.sign == "=" and self._is_moment(left):
            return self._impose(at, "it states a moment", False)
        if link.sign != "=" and self.chain and (is_constant or literal(left) is not None) and not is_worked and cues.strongly_imposes(statement):
            self.chain.is_assumed = True
            return self._impose(at, "an assumption", False)
        is_numeric = not any(token.kind == "letter" and token.text not in "eT" for token in link.right) and literal(right) != 0
        if is_numeric and is_about_defined and outcome.is_false and not outcome.is_closed and link.sign == "=" and self._can_hold(outcome):
            outcome.doubts.append("it holds at particular values only, which no formula gives")
        if right.kind == "name" and right.text in self.scope.sizes and not (is_worked or is_about_defined or goes_on or statement.display):
            outcome.doubts.append(_IN_DOUBT)
        if not statement.display and not goes_on and not is_worked and cues.imposes(statement):
            outcome.doubts.append("the words before it may confine it to a special case")
        is_zeroed = self.chain and self.chain.variable and literal(right) == 0 and link.sign == "="
        if is_zeroed or (at.is_solved_next and (is_constant or is_bare or not (is_worked or is_about_defined) or outcome.new_symbols or link.sign != "=")):
            if is_zeroed and not (cues.imposes(statement) or at.following):
                return unchecked(_IN_DOUBT, "in-doubt", outcome)
            return self._impose(at, "a condition")
        is_stated = cues.imposes(statement) and not statement.arrow and not goes_on
        if is_bare and link.sign == "=" and is_letter(right) and not is_worked and (other := subject_of(right)) and not self.scope.is_index(right.text):
            if is_about_defined or left.kind == "big":
                return self._define(at, other, link.left)
        if (is_constant or is_bare) and not statement.arrow and not goes_on:
            if not (is_worked or is_about_defined) or (is_stated and not is_worked):
                is_sure = is_stated or is_bare or link.sign != "=" or not outcome.is_false or self._can_hold(outcome)
                if is_sure:
                    return self._impose(at, "a condition", is_stated or cues.sets_to_zero(statement))
            if is_stated or not is_worked and link.sign == "=" and self._can_hold(outcome):
                self._open(at, link, is_stated)
                return unchecked(_IN_DOUBT, "in-doubt", outcome)
        elif is_stated and not (is_worked or is_about_defined):
            ruling = self._impose(at, "an assumption")
            return ruling if outcome.new_symbols or at.following and cues.strongly_imposes(statement) or cues.strongly_imposes(statement) else unchecked(_IN_DOUBT, "in-doubt", outcome)
        return self._claimed(at, outcome)

    def _claimed(self, at: Place, outcome: Outcome) -> Ruling:
        if cues.is_denied(at.statement):
            outcome.doubts.append("the text may be quoting it as false")
        if at.statement.is_cut and not at.following is None or at.statement.is_cut:
            outcome.doubts.append("words interrupt the formula")
        ruling = rule(outcome, self.scope)
        if ruling.verdict is Verdict.UNCHECKED and outcome.is_false and at.link.sign == "=" and (outcome.new_symbols or outcome.is_opaque):
            with suppress(Unreadable):
                self._assume(at)
                self._open(at, at.link, False)
        return ruling

    def _is_moment(self, left: Node) -> bool:
        subjects = [part for arg in left.args for part in arg.walk() if part.kind == "name" and not self.scope.is_index(part.text)]
        known = (self.scope.distributions.get(name.text) for name in subjects)
        is_simple = all(arg.bare.kind in ("name", "power", "product") for arg in left.args)
        is_free = not any(self.scope.defined(name) for name in subjects) and all(k is None or k.law in ("", "moments") and "[" in k.parameters[0].text + k.parameters[-1].text if k and k.parameters else True for k in known)
        return is_simple and is_free and not any(n.text in ("E", "Var", "Cov") for n in self.tree(self.chain.last).walk())

    def _can_hold(self, outcome: Outcome) -> bool:
        """Whether the equation has a solution at all; if not, it is no condition."""
        from derivations.checking.consequence import is_solvable

        return outcome.search is None or is_solvable(outcome.search)

    def later(self, at: Place) -> Ruling:
        """A sign further along a chain."""
        link, chain = at.link, self.chain
        assert chain
        chain.last, chain.clock = link.right, self.scope.clock
        chain.sign = link.sign if chain.sign in ("=", ":=") else chain.sign
        left, right = self.tree(link.left), self.tree(link.right)
        chain.variable = chain.variable or next((n.args[1] for n in left.walk() if n.kind == "derivative"), None)
        other = subject_of(right)
        if link.sign in (":=", "=:", "!=", r"\equiv", r"\gets"):
            if ruling := self._marked(at, None, right):
                return ruling
            at.link = link = replace(link, sign="=")
        if chain.equation and link.sign == "=":
            chain.equation.link, chain.equation.clock = Link(link.right, "=", ZERO), self.scope.clock
            chain.equation.shown = excerpt(at.statement.source, link.right)
        for equation in self.equations[-1:]:
            if equation.link.left is chain.head and link.sign == "=":
                equation.link, equation.clock = replace(equation.link, right=link.right), self.scope.clock
        outcome = self._judge(link)
        self._sharpen(chain, link)
        if outcome.holds or outcome.status is Status.UNREADABLE:
            return rule(outcome, self.scope)
        if chain.is_assumed and link.sign in COMPARISONS and link.sign != "=":
            return self._impose(at, "an assumption", False)
        is_constant = literal(right) is not None
        is_zeroed = literal(right) == 0 and link.sign == "=" and (chain.variable or cues.sets_to_zero(at.statement))
        if not outcome.is_closed and link.sign in COMPARISONS:
            is_wanted = at.is_solved_next or cues.sets_to_zero(at.statement) or self._is_solution(at.following)
            if is_zeroed and (is_wanted or cues.imposes(at.statement)) or (at.is_solved_next and (is_constant and link.sign == "=" or outcome.new_symbols)):
                return self._impose(at, "a condition")
            if is_zeroed or (is_constant and link.sign == "=" and cues.strongly_imposes(at.statement)):
                self._open(at, link, True, chain.variable)
                return unchecked(_IN_DOUBT, "in-doubt", outcome)
        own = subject_of(left)
        if link.sign == "=" and own and not own.undo and own.existing(self.scope) is None and outcome.is_opaque and own.parameters:
            if all(map(calls.is_parameter, own.parameters)) and own.name.text not in (t.text for t in link.right):
                return self._define(at, own, link.right)
        if link.sign == "=" and other and not other.undo and other.existing(self.scope) is None and (other.name.text in outcome.new_symbols or other.parameters is not None and all(map(calls.is_parameter, other.parameters)) and other.name.text not in calls.PROBABILITIES):
            if not self.scope.is_index(other.name.text) and not chain.variable:
                return self._define(at, other, link.left)
        ruling = self._claimed(at, outcome)
        chain.has_slip |= ruling.verdict is Verdict.REFUTED
        return ruling

    def _sharpen(self, chain: Chain, link: Link) -> None:
        """A definition that rests on undefined names gives way to the next member of its chain."""
        if chain.definition and link.sign == "=" and (found := meaning_of(self.scope, link.right)):
            if not found[1].found.is_opaque and (subject := subject_of(self.tree(chain.head))):
                subject.define(self.scope, link.right, chain.definition.origin.place)
                chain.definition = None

    @staticmethod
    def _is_solution(statement: Statement | None) -> bool:
        if statement is None or not statement.members[0] or statement.signs[0].text != "=":
            return False
        return not any(token.text in (r"\partial", r"\nabla", "'") for token in statement.members[0]) and len(split(statement.members[0], ("(",))[0]) == 1
