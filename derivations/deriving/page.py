"""The parts of a derivation, in the order that a reader meets them.

Every `text` and `reason` is prose in which LaTeX stands between dollar signs.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sympy import Basic


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Remark:
    text: str


@dataclass(frozen=True)
class Statement:
    """Formulas that are stated and not derived. `text` leads into them: "Assume", "Define"."""

    kind: Literal["assumption", "definition", "quoted"]
    text: str
    formulas: tuple[Basic, ...]


@dataclass(frozen=True)
class Step:
    relation: str
    r"""The sign before `expression`, in LaTeX: "=", "\le", "\Rightarrow", "\iff"."""
    expression: Basic
    reason: str


@dataclass(frozen=True)
class Chain:
    """An expression and what it equals, or an imposed condition and what follows from it."""

    text: str
    start: Basic
    steps: tuple[Step, ...] = ()

    @property
    def end(self) -> Basic:
        return self.steps[-1].expression if self.steps else self.start

    @property
    def is_condition(self) -> bool:
        return bool(self.start.is_Relational or self.start.is_Boolean)


Block = Heading | Remark | Statement | Chain


def sections(blocks: Sequence[Block]) -> list[list[Block]]:
    """The blocks, cut before each heading."""
    cut: list[list[Block]] = []
    for block in blocks:
        if not cut or isinstance(block, Heading):
            cut.append([])
        cut[-1].append(block)
    return cut


def formulas_in(blocks: Sequence[Block]) -> list[Basic]:
    found: list[Basic] = []
    for block in blocks:
        if isinstance(block, Statement):
            found += block.formulas
        elif isinstance(block, Chain):
            found += [block.start, *(step.expression for step in block.steps)]
    return found
