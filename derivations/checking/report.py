"""What the checker found: one Step for each relation sign."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any


class Verdict(StrEnum):
    PROVED = "proved"
    TESTED = "tested"
    REFUTED = "refuted"
    UNCHECKED = "unchecked"
    GIVEN = "given"


@dataclass(frozen=True)
class Excerpt:
    """A stretch of the author's text. Lines and columns count from 1; the end is exclusive."""

    line: int
    column: int
    end_line: int
    end_column: int
    lines: tuple[str, ...]
    """The whole source lines from `line` to `end_line`."""
    text: str
    """The stretch as typed."""
    latex: str
    """The stretch with the author's macros expanded and alignment marks removed."""


@dataclass(frozen=True)
class Counterexample:
    values: tuple[tuple[str, str], ...]
    """Names and their values, as plain text: ("N", "2"), ("x", "(1, -2)")."""
    left: str
    right: str
    summary: str
    """One clause that gives all of the above: "at z = 0, line 13 is -1/2 but line 14 is 1/2"."""


@dataclass(frozen=True)
class Step:
    file: str
    line: int
    column: int
    """Where the relation sign stands; in a notebook, within `cell`."""
    relation: str
    """The sign, in LaTeX."""
    verdict: Verdict
    reason: str
    """Why, in a sentence with no full stop. For `unchecked`, also what would help."""
    left: Excerpt | None = None
    right: Excerpt | None = None
    cell: int | None = None
    """The notebook cell, counted from 1."""
    code: str = ""
    """A stable label for the kind of finding, such as "step-differs" or "unreadable"."""
    fault: Excerpt | None = None
    """The place at which reading stopped, when a formula could not be read."""
    counterexample: Counterexample | None = None
    hint: str | None = None
    correction: str | None = None
    """LaTeX for a right-hand side that would follow."""
    assumptions: tuple[str, ...] = ()
    """What the verdict rests on, each with its origin: "\\sigma > 0 (line 3)"."""


@dataclass(frozen=True)
class Report:
    steps: tuple[Step, ...] = field(default=())

    @property
    def counts(self) -> dict[Verdict, int]:
        found = Counter(step.verdict for step in self.steps)
        return {verdict: found[verdict] for verdict in Verdict}

    @property
    def exit_status(self) -> int:
        """0 if every claim holds, 1 if one is refuted, 3 if one is unchecked or there are none."""
        counts = self.counts
        if counts[Verdict.REFUTED]:
            return 1
        confirmed = counts[Verdict.PROVED] + counts[Verdict.TESTED]
        return 3 if counts[Verdict.UNCHECKED] or not confirmed else 0

    @property
    def ok(self) -> bool:
        return self.exit_status == 0

    def __str__(self) -> str:
        from derivations.rendering.report_text import report_text

        return report_text(self)

    def _repr_html_(self) -> str:
        from derivations.rendering.report_html import report_fragment

        return report_fragment(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))
