"""What symbols declare about themselves, as formulas that a page can state."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from sympy import Indexed, Rel, S, Symbol, preorder_traversal

from derivations.algebra.notation.arrays import Array
from derivations.algebra.notation.nodes import Indexing, Member, Space
from derivations.algebra.notation.trees import leaves, name_of

_SIGNS = {
    "positive": ">",
    "negative": "<",
    "nonnegative": ">=",
    "nonpositive": "<=",
    "nonzero": "!=",
}


def declarations(formulas: Sequence[Any], skip: Iterable[Any] = ()) -> list[Any]:
    """Shapes, signs and integrality, in order of appearance. Sizes and indices need none."""
    nodes = [node for formula in formulas for node in preorder_traversal(formula)]
    free = set().union(*map(leaves, formulas))
    counting = set().union(
        *(leaves(node.args[1]) for node in nodes if isinstance(node, Indexing)),
        *(
            leaves(arg)
            for node in nodes
            if isinstance(node, Array | Indexed)
            for arg in node.args[1:]
        ),
    )
    seen = {name_of(name) for name in skip if isinstance(name, Symbol | Indexed | Array)}
    facts: list[Any] = []
    for node in sorted(nodes, key=lambda node: not isinstance(node, Array)):
        if node not in free or node in counting:
            continue
        key = name_of(node) if not node.is_Symbol else node.name + " "
        if key in seen or name_of(node) in seen and node.is_Symbol and node in skip:
            continue
        seen.add(key)
        if isinstance(node, Array):
            facts.append(Member(node, Space(*node.shape)))
            continue
        if node.is_integer:
            facts.append(Member(node, S.Integers))
        signs = [sign for word, sign in _SIGNS.items() if getattr(node, "is_" + word)]
        facts += [Rel(node, 0, sign, evaluate=False) for sign in signs[:1]]
    return facts
