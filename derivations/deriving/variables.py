"""What to differentiate in: a whole array where the loss allows it, or else its typical entry."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from sympy import Indexed, IndexedBase, Mul, Symbol, default_sort_key

from derivations.algebra.notation import Array, Member, Span, Zeros, leaves, shape, substitute, text
from derivations.algebra.notation.arrays import Basis, Entry
from derivations.algebra.notation.lifting import index_ranges, lift
from derivations.algebra.notation.nodes import ForEach
from derivations.algebra.notation.trees import depends, fresh_name, name_of
from derivations.errors import InputError

_MOST_ENTRIES = 20


@dataclass(frozen=True)
class Variable:
    symbol: Any
    limits: tuple[tuple[Any, Any, Any], ...] = ()
    """For a typical entry such as w_j: each index, with its first and last values."""

    @property
    def ranges(self) -> list[Any]:
        return [Member(index, Span(first, last)) for index, first, last in self.limits]

    def compact(self, loss: Any) -> Any:
        return (
            lift(loss, self.symbol)
            if isinstance(self.symbol, Array) and not self.symbol.indices
            else loss
        )

    def tabulate(self, slope: Any) -> Any:
        """The slope in every entry at once."""
        return ForEach(shaped(slope, *shape(self.symbol)), *reversed(self.limits))


def shaped(value: Any, rows: Any, columns: Any) -> Any:
    """SymPy's zero has no shape, and a solver must return one."""
    if value != 0 or rows == columns == 1:
        return value
    return Mul(Zeros(rows) if rows != 1 else 1, Zeros(columns).T if columns != 1 else 1)


def variables_for(loss: Any, named: Any) -> list[Variable]:
    """`named` is a symbol, an array, one entry, or the base of an indexed family."""
    if isinstance(named, Symbol):
        if named.is_integer:
            raise InputError(f"{text(named)} is a whole number, so the loss has no slope in it")
        return [Variable(named)]
    name = name_of(named)
    spans = index_ranges(loss, name)
    uses = sorted(
        (u for u in leaves(loss) if not u.is_Symbol and name_of(u) == name), key=default_sort_key
    )
    if getattr(named, "indices", ()):
        sizes = [(1, n) for use in uses[:1] if isinstance(use, Array) for n in use.shape if n != 1]
        return [_entry(named, [*spans, *sizes], loss)]
    families = [use for use in uses if isinstance(use, Array) and use.indices]
    if not any(spans) and (families or isinstance(named, IndexedBase)):
        if not families and all(use.indices[0].is_Integer and not use.indices[1:] for use in uses):
            # An entry that the loss skips keeps its place in the gradient.
            numbers = [use.indices[0] for use in uses]
            if 0 <= min(numbers) <= max(numbers) <= _MOST_ENTRIES:
                uses = [named[k] for k in range(min(1, *numbers), max(numbers) + 1)]
        return [Variable(use) for use in uses]
    if isinstance(named, IndexedBase) and len(spans) <= 2 and all(s and s[0] == 1 for s in spans):
        named = Array(name, *(span[1] for span in spans if span))
    if isinstance(named, Array) and not families:
        lifted = lift(loss, named)
        if not any(
            depends(part, named) for part in lifted.atoms(Indexed, Entry)
        ) and not lifted.has(Basis):
            return [Variable(named)]
        spans = [(1, length) for length in named.shape if length != 1]
    indices = _letters(len(spans), loss)
    typical = families[0].at(*indices) if families else named[indices]
    return [_entry(typical, spans, loss)]


def _entry(symbol: Any, spans: Any, loss: Any) -> Variable:
    pairs = zip(symbol.indices, spans, strict=False)
    return Variable(
        symbol,
        tuple((j, *span) for j, span in pairs if span and j.is_Symbol and j not in leaves(loss)),
    )


def _letters(count: int, *exprs: Any) -> tuple[Symbol, ...]:
    letters: list[Symbol] = []
    for _ in range(count):
        letters.append(Symbol(fresh_name("jklmipqr", *exprs, *letters), integer=True))
    return tuple(letters)


def another(variable: Variable, *exprs: Any) -> Variable:
    """A second typical entry, under indices that none of `exprs` uses."""
    old = [index for index, *_ in variable.limits]
    new = _letters(len(old), variable.symbol, *exprs)
    limits = tuple((j, *limit[1:]) for j, limit in zip(new, variable.limits, strict=True))
    return Variable(substitute(variable.symbol, dict(zip(old, new, strict=True))), limits)
