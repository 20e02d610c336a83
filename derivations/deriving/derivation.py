"""A derivation: a starting point that is typed in, and later lines that SymPy computes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any

from sympy import Basic, Eq, Rel

from derivations.algebra.notation import adopt, declarations, latex, leaves, unfold
from derivations.algebra.notation.nodes import Equivalent, Implies
from derivations.algebra.notation.trees import family
from derivations.deriving.page import (
    Block,
    Chain,
    Heading,
    Remark,
    Statement,
    Step,
    formulas_in,
    sections,
)
from derivations.errors import InputError

Rule = Callable[[Any], Any]

_COMPARISONS = {"=": "==", "<": "<", ">": ">", r"\le": "<=", r"\ge": ">="}


class StepError(InputError):
    """A step cannot be taken as written."""


@dataclass(frozen=True)
class Derivation:
    """A titled sequence of definitions, assumptions and chains of steps.

    Each method returns a new derivation, so calls chain:

    >>> from sympy import Symbol, expand
    >>> x = Symbol("x", real=True)
    >>> Derivation("A square", start=(x + 1) ** 2).step(expand, "Multiply out.").last
    x**2 + 2*x + 1
    """

    title: str
    start: Any = None
    summary: str = ""
    body: tuple[Block, ...] = ()
    results: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """Expressions for the solvers, by name, with every defined name written out."""
    parameters: tuple[Basic, ...] = ()
    """The symbols that a solver takes first, in order."""
    stated: tuple[Basic, ...] = ()

    def __post_init__(self) -> None:
        if self.start is not None and not self.body:
            object.__setattr__(self, "body", (Chain("", adopt(self.start)),))

    def section(self, heading: str) -> Derivation:
        return self._then(Heading(heading))

    def remark(self, text: str) -> Derivation:
        return self._then(Remark(text))

    def assume(self, *facts: Basic, text: str = "Assume") -> Derivation:
        """State conditions that hold from here on."""
        statement = Statement("assumption", text, tuple(map(adopt, facts)))
        return self._state(statement) if facts else self

    def define(self, name: Basic, value: Basic, text: str = "Define") -> Derivation:
        """Name an expression: `name` is a symbol, or a function of symbols such as f(x)."""
        definition = Eq(adopt(name), adopt(value), evaluate=False)
        return self._state(Statement("definition", text, (definition,)))

    def quote(self, statement: Basic, text: str) -> Derivation:
        """Cite a result that is not derived here."""
        return self._then(Statement("quoted", text, (adopt(statement),)))

    def lemma(self, other: Derivation) -> Derivation:
        """Include another derivation as a section, less the statements already made."""
        fresh = (b for b in other.body if not isinstance(b, Statement) or b not in self.body)
        return self._then(Heading(other.title), *fresh)

    def begin(self, start: Basic, text: str = "") -> Derivation:
        """Open a new chain, from an expression or from a condition that `text` imposes."""
        return self._then(Chain(text, adopt(start)))

    def step(self, rule: Rule, reason: str, relation: str | None = None) -> Derivation:
        r"""Apply `rule` to the last line. The sign is "=", or "\Rightarrow" after a condition."""
        chain = self.chain
        expression = adopt(rule(chain.end))
        if expression == chain.end:
            raise StepError(f"the step {reason!r} changes nothing in {latex(chain.end)}")
        relation = relation or (r"\Rightarrow" if chain.is_condition else "=")
        longer = replace(chain, steps=(*chain.steps, Step(relation, expression, reason)))
        return replace(self, body=tuple(longer if b is chain else b for b in self.body))

    def attempt(self, rule: Rule, reason: str, relation: str | None = None) -> Derivation:
        """Take a step unless it would change nothing, as a recipe for any input must."""
        line = adopt(rule(self.last))
        return self if line == self.last else self.step(lambda _: line, reason, relation)

    def expand_names(self, reason: str, *names: Basic, relation: str | None = None) -> Derivation:
        """A step that writes out the given defined names, or all of them."""
        heads = {name.func if name.is_Function else name for name in names}
        chosen = [d for d in self.definitions if not names or {d.lhs, d.lhs.func} & heads]
        return self.step(lambda line: unfold(line, *chosen), reason, relation)

    def keep(self, name: str, expression: Basic | None = None) -> Derivation:
        """Hand the last line (of an equation, its right side) to the solvers under `name`."""
        if expression is None:
            expression = self.last.rhs if isinstance(self.last, Eq) else self.last
        value = unfold(adopt(expression), *self.definitions)
        return replace(self, results={**self.results, name: value})

    def conclude(self, *statements: Basic) -> Derivation:
        """Add to the headline results: by default, what the last chain has shown."""
        return replace(self, stated=(*self.stated, *(statements or (self.shown,))))

    def meet(self) -> Derivation:
        """Conclude that the last two chains, which end alike, start from equal expressions."""
        *_, first, second = (block for block in self.body if isinstance(block, Chain))
        if first.end != second.end:
            raise StepError(
                f"one chain ends in {latex(first.end)}, the next in {latex(second.end)}"
            )
        return self.conclude(Eq(first.start, second.start, evaluate=False))

    def taking(self, *parameters: Basic) -> Derivation:
        """Fix the order of a solver's leading arguments."""
        return replace(self, parameters=tuple(map(adopt, parameters)))

    @property
    def chain(self) -> Chain:
        for block in reversed(self.body):
            if isinstance(block, Chain):
                return block
        raise StepError(f"{self.title!r} has no starting point: pass start= or call begin()")

    @property
    def last(self) -> Any:
        return self.chain.end

    @property
    def shown(self) -> Any:
        """The last chain's first line, related to its last."""
        chain = self.chain
        signs = {step.relation for step in chain.steps}
        if chain.is_condition:
            connective = Equivalent if signs == {r"\iff"} else Implies
            return connective(chain.start, chain.end) if signs else chain.start
        sign = min(signs - {"="}, key=len, default="=")
        if sign not in _COMPARISONS:
            return chain.end
        return Rel(chain.start, chain.end, _COMPARISONS[sign], evaluate=False)

    @property
    def conclusions(self) -> tuple[Basic, ...]:
        return self.stated or (self.shown,)

    @property
    def blocks(self) -> tuple[Block, ...]:
        """The whole page: the body, with each symbol declared in the section that first uses it."""
        pending, page = self._declared(), list[Block]()
        for section in sections(self.body):
            here = _about(pending, formulas_in(section))
            pending = [fact for fact in pending if fact not in here]
            opening = isinstance(section[0], Heading)
            declared = [Statement("assumption", "Let", tuple(here))] * bool(here)
            page += [*section[:opening], *declared, *section[opening:]]
        return tuple(page)

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(step for b in self.body if isinstance(b, Chain) for step in b.steps)

    @property
    def assumptions(self) -> tuple[Basic, ...]:
        """What is assumed outright, and what the symbols of the results declare."""
        outright = list(self._statements("assumption"))
        used = [*self.stated, *self.results.values(), *self.definitions, *outright]
        declared = self._declared()
        return (*(_about(declared, used) if self.stated else declared), *outright)

    @property
    def definitions(self) -> tuple[Any, ...]:
        return tuple(self._statements("definition"))

    def _then(self, *blocks: Block) -> Derivation:
        return replace(self, body=(*self.body, *blocks))

    def _state(self, statement: Statement) -> Derivation:
        # What is stated straight after `start=` belongs above that first line.
        if self.start is not None and not self.steps and isinstance(self.body[-1], Chain):
            return replace(self, body=(*self.body[:-1], statement, self.body[-1]))
        return self._then(statement)

    def _statements(self, kind: str) -> Iterator[Basic]:
        for block in self.body:
            if isinstance(block, Statement) and block.kind == kind:
                yield from block.formulas

    def _declared(self) -> list[Any]:
        formulas = formulas_in(self.body)
        facts = declarations(formulas, skip=[definition.lhs for definition in self.definitions])
        return [fact for fact in facts if fact not in formulas]

    def _repr_markdown_(self) -> str:
        return import_module("derivations.rendering").render(self, "jupyter")

    def __str__(self) -> str:
        return import_module("derivations.rendering").render(self, "text")


def _about(facts: list[Any], formulas: list[Any]) -> list[Any]:
    """The declarations of symbols that occur in the formulas."""
    present = {family(leaf) for formula in formulas for leaf in leaves(formula)}
    return [fact for fact in facts if family(fact.args[0]) in present]
