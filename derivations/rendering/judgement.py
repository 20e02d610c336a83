"""A derivation's verdicts, which the checker gives by reading its Markdown like anyone's notes."""

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from derivations.checking import check
from derivations.checking.report import Report, Step, Verdict
from derivations.rendering import findings

if TYPE_CHECKING:
    from derivations.deriving.derivation import Derivation

_WORST_FIRST = (Verdict.REFUTED, Verdict.UNCHECKED, Verdict.TESTED, Verdict.PROVED, Verdict.GIVEN)


@dataclass(frozen=True)
class Mark:
    number: int
    verdict: Verdict
    note: str = ""
    """Why, if the step is refuted or unchecked."""


@dataclass(frozen=True)
class Judgement:
    marks: tuple[Mark, ...]
    """One for each of the derivation's steps."""
    report: Report
    objections: tuple[str, ...]
    """As prose, the findings on what is not a numbered step, such as the result."""

    @property
    def summary(self) -> list[str]:
        return [f"Read back by the checker. {findings.summary(self.report)}", *self.objections]


def judge(derivation: "Derivation") -> Judgement:
    from derivations.rendering.markdown import unmarked

    return _judge_page(*unmarked(derivation))


@lru_cache(maxsize=256)
def _judge_page(page: str, step_of_line: tuple[int | None, ...]) -> Judgement:
    report = check(page)
    found: dict[int | None, list[Step]] = {number: [] for number in step_of_line}
    for step in report.steps:
        found[step_of_line[step.line - 1]].append(step)
    others = [step for step in found.pop(None) if step.verdict in findings.FINDINGS]
    marks = tuple(_mark(number, steps) for number, steps in found.items() if number)
    return Judgement(marks, report, tuple(map(_objection, others)))


def _mark(number: int, steps: list[Step]) -> Mark:
    if not steps:
        return Mark(number, Verdict.UNCHECKED, "the checker found no claim in this line")
    worst = min(steps, key=lambda step: _WORST_FIRST.index(step.verdict))
    return Mark(number, worst.verdict, _note(worst) if worst.verdict in findings.FINDINGS else "")


def _note(step: Step) -> str:
    example = step.counterexample
    if example is None:
        return step.reason
    # The checker's own sentence cites lines of a page that the reader does not see.
    values = ", ".join(f"{name} = {value}" for name, value in example.values)
    sides = f"the two sides are {example.left} and {example.right}"
    return f"at {values}, {sides}" if values else sides


def _objection(step: Step) -> str:
    return f"{step.verdict.title()}: ${findings.claim(step)}$ ({_note(step)})."
