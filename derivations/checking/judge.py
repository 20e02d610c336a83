"""Judge a claim under every reasonable reading; it is false only if it fails under all of them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from derivations.algebra import terms
from derivations.algebra.assumptions import Assumptions
from derivations.algebra.budget import OverBudget, allowance
from derivations.checking.claims import Claim, Implication, Link, Problem
from derivations.checking.outcomes import Outcome, Status, undecided
from derivations.checking.sampling import OVER_BUDGET
from derivations.reading import facts
from derivations.reading.meaning import Meaning, Question
from derivations.reading.scope import Definition, Scope
from derivations.reading.shapes import ShapeError, is_unknown
from derivations.reading.tokens import Unreadable

READING_WORK = 600_000
"""The work allowed to one reading of one step, in elementary operations."""
STEP_WORK = 2_000_000
MOST_READINGS = 24


@dataclass(frozen=True)
class Trial:
    """A claim with one choice of how to read it and what to assume."""

    scope: Scope
    claim: Claim
    flipped: frozenset[Question] = frozenset()
    ignored: frozenset[Definition] = frozenset()
    with_equations: bool = False
    adjust: Callable[[Assumptions], Assumptions] | None = None

    def run(self) -> Outcome:
        reading = Meaning(self.scope, self.flipped, self.ignored)
        try:
            with allowance(READING_WORK):
                problem, stated, known = reading.settle(lambda: self._pose(reading))
                outcome = problem.judge(self.adjust(known) if self.adjust else known)
                self._annotate(outcome, problem, stated, known)
        except ShapeError as error:
            is_certain = error.is_certain and not reading.found.is_guessed
            status = Status.FALSE if is_certain else Status.UNREADABLE
            outcome = Outcome(status, f"the shapes do not fit: {error}", "shape-mismatch", fault=error.tokens)
        except Unreadable as error:
            outcome = Outcome(Status.UNREADABLE, str(error), "unreadable", fault=error.tokens)
        except (OverBudget, RecursionError):
            outcome = undecided(OVER_BUDGET)
        outcome.code = "over-budget" if outcome.reason == OVER_BUDGET else outcome.code
        outcome.reading, outcome.trial = reading, self
        outcome.doubts += reading.found.doubts
        outcome.notes += reading.found.notes
        return outcome

    def _pose(self, reading: Meaning) -> tuple[Problem, list[facts.Stated], Assumptions]:
        problem = self.claim.pose(reading)
        stated = facts.premises(reading, equations=False)
        if self.with_equations:
            stated += facts.premises(reading, equations=True)
        return problem, stated, facts.assumptions(reading, [problem.left, problem.right], stated)

    def _annotate(self, outcome: Outcome, problem: Problem, stated: list[facts.Stated], known: Assumptions) -> None:
        outcome.notes += [f"{item.premise.said} ({item.premise.origin.place})" for item in stated]
        familiar = problem.left.names.union(*(term.names for term in problem.known))
        familiar = familiar.union(*(item.condition.term.names for item in stated if item.premise.node.text == "="))
        symbols = terms.free_symbols(problem.left, problem.right)
        outcome.is_closed = all(known.domain(terms.family(s)).is_size for s in symbols)
        for symbol in symbols:
            is_index = known.domain(terms.family(symbol)).span
            # n for N is a slip of the pen, not a new quantity.
            is_typo = symbol.value.swapcase() in familiar - problem.right.names and not symbol.args and symbol.is_scalar
            if symbol.value not in familiar and not (is_unknown(symbol) or is_index or is_typo):
                outcome.new_symbols.append(symbol.value)


def _wants_base(claim: Claim) -> bool:
    return isinstance(claim, Link) and any(token.text == "." for token in claim.right)


def every_reading(trial: Trial) -> Outcome:
    first = trial.run()
    if first.holds or first.code == "over-budget":
        return first
    best, seen, queue = first, {trial.flipped}, [first]
    while queue:
        earlier = queue.pop(0)
        assert earlier.reading and earlier.trial
        is_misfit = earlier.status is Status.UNREADABLE or earlier.code == "shape-mismatch"
        for question in earlier.reading.questions:
            flipped = earlier.trial.flipped | {question}
            is_open = {"last": is_misfit, "base": _wants_base(trial.claim)}.get(question.strength, True)
            if flipped in seen or not is_open:
                continue
            if len(seen) >= MOST_READINGS:
                best.doubts += ["it has too many readings to try"] * (len(earlier.trial.flipped) == 0)
                return best
            seen.add(flipped)
            other = replace(trial, flipped=flipped).run()
            weak = next((q for q in flipped if q.strength == "weak"), None)
            if other.holds and not weak:
                other.notes += [f"the less usual reading of {q.topic}: {q.text}" for q in sorted(flipped, key=repr)]
                return other
            if other.holds and weak:
                best.doubts.insert(0, f"it holds only on a loose reading of {weak.topic}; add brackets to say what is meant")
            elif best.status is Status.UNREADABLE and other.status is not Status.UNREADABLE and other.code != "shape-mismatch":
                other.doubts += [*best.doubts, best.reason]
                best = other
            queue.append(other)
    return best


def _values(outcome: Outcome) -> frozenset[Definition]:
    return frozenset(d for d in outcome.reading.found.definitions if d.is_value) if outcome.reading else frozenset()


def _with_values(trial: Trial) -> Outcome:
    """A particular value, such as x = 2, settles a step only where the author has put it in."""
    outcome = every_reading(trial)
    values = _values(outcome)
    if outcome.holds:
        sides = [{token.text for token in side} for side in (trial.claim.left, trial.claim.right)]
        values = frozenset(d for d in values if d.name.text in sides[0] & sides[1])
    if not values:
        return outcome
    general = every_reading(replace(trial, ignored=trial.ignored | values))
    if general.holds or (not outcome.holds and general.is_false and all(d.is_solution for d in values)):
        return general
    if outcome.holds:
        value = min(values, key=lambda d: d.origin.clock)
        general.doubts.insert(0, f"it holds at {value.said} ({value.origin.place}), but not in general")
        return general
    return outcome


def _has_equations(scope: Scope, outcome: Outcome) -> bool:
    texts = outcome.reading.found.texts if outcome.reading else ()
    return any(p.node.text == "=" and not scope.is_stale(p.origin) for text in texts for p in scope.premises.get(text, ()))


def _is_vacuous(outcome: Outcome, claim: Claim) -> bool:
    """Whether the assumed equations just make both sides zero, which would hide any slip."""
    if isinstance(claim, Implication) or not outcome.search or "0" in ([t.text for t in claim.right][-1], claim.left[-1].text):
        return False
    at = outcome.search.passed[0].point.evaluator()
    return all(abs(x) < 1e-30 for found in outcome.search.passed for x in at.entries(found.left))


def judge(scope: Scope, claim: Claim, ignored: frozenset[Definition] = frozenset()) -> Outcome:
    trial = Trial(scope, claim, ignored=ignored)
    with allowance(STEP_WORK):
        outcome = _with_values(trial)
        if outcome.holds or outcome.code in ("shape-mismatch", "over-budget") or not _has_equations(scope, outcome):
            return outcome
        if outcome.status is Status.UNREADABLE:
            return outcome
        assumed = every_reading(replace(outcome.trial or trial, with_equations=True))
    if assumed.holds and _is_vacuous(assumed, claim):
        outcome.doubts.insert(0, "it holds only where an earlier equation makes both sides zero")
    elif assumed.holds or (assumed.is_false and assumed.witness):
        assumed.doubts += outcome.doubts
        assumed.new_symbols = outcome.new_symbols and assumed.new_symbols
        return assumed
    else:
        outcome.doubts.append("it could not be tested under the equations stated before it")
    return outcome
