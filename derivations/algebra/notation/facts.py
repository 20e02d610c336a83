"""What symbols declare about themselves, as formulas that a page can state."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from sympy import FiniteSet, Indexed, Rel, S, preorder_traversal

from derivations.algebra.notation.arrays import Array
from derivations.algebra.notation.nodes import Indexing, Member, Space, Span
from derivations.algebra.notation.trees import family, leaves

_SIGNS = {
    "positive": ">",
    "negative": "<",
    "nonnegative": ">=",
    "nonpositive": "<=",
    "nonzero": "!=",
}


def declarations(formulas: Sequence[Any], skip: Iterable[Any] = ()) -> list[Any]:
    """Shapes, then signs and integrality. Sizes, indices and the names in `skip` need none."""
    nodes = [node for formula in formulas for node in preorder_traversal(formula)]
    silent = {family(name) for name in skip if name in leaves(name)}
    for node in nodes:
        if isinstance(node, Indexing | Array | Indexed):
            silent |= {family(leaf) for arg in node.args[1:] for leaf in leaves(arg)}
        elif isinstance(node, Member) and isinstance(node.args[1], FiniteSet | Span):
            silent |= {family(leaf) for leaf in leaves(node)}
    free = set().union(*map(leaves, formulas))
    named = [node for node in nodes if node in free and family(node) not in silent]
    # A family is declared through its plainest member: w_k sooner than w_{y_n}.
    named.sort(key=lambda node: not all(i.is_Symbol for i in getattr(node, "indices", ())))
    named.sort(key=lambda node: not isinstance(node, Array))
    first = {family(node): node for node in reversed(named)}
    return [
        fact
        for node in dict.fromkeys(named)
        if first[family(node)] == node
        for fact in facts_of(node)
    ]


def facts_of(leaf: Any) -> list[Any]:
    """What one symbol or array knows of itself."""
    if isinstance(leaf, Array):
        return [Member(leaf, Space(*leaf.shape))]
    signs = [sign for word, sign in _SIGNS.items() if getattr(leaf, f"is_{word}")]
    whole = [Member(leaf, S.Integers)] if leaf.is_integer else []
    if leaf.is_Symbol and leaf.name.isupper() and not whole and not signs:
        return [Member(leaf, S.Reals)]  # a reader would take a capital for a matrix
    return whole + [Rel(leaf, 0, sign, evaluate=False) for sign in signs[:1]]
