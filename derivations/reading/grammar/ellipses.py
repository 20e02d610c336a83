"""The pattern behind "x_1 + x_2 + ... + x_n"."""

from collections.abc import Sequence

from derivations.reading.grammar.syntax import NONE, Node
from derivations.reading.markup.tokens import Unreadable

INDEX = Node("name", "i…")


def _pattern(early: Node, late: Node, ends: set[tuple[int, Node]]) -> Node | None:
    """What two items share, with an index where the first has a number and the last differs."""
    if early == late:
        return early
    if early.kind == "number" and early.text.isdigit():
        ends.add((int(early.text), late.bare))
        return INDEX
    if (early.kind, early.text, len(early.args)) != (late.kind, late.text, len(late.args)):
        return None
    args = [_pattern(a, b, ends) for a, b in zip(early.args, late.args, strict=True)]
    found = tuple(arg for arg in args if arg is not None)
    return (
        Node(early.kind, early.text, found, early.bold, early.tokens)
        if len(found) == len(args)
        else None
    )


def _at(pattern: Node, value: int) -> Node:
    return pattern.map(lambda node: Node("number", str(value)) if node == INDEX else None)


def run(items: Sequence[Node], kind: str) -> tuple[list[Node], Node, list[Node]]:
    """The items before the run, the run as a "big" node, and the items after it."""
    dots = next(k for k, item in enumerate(items) if is_dots(item))
    before, after = list(items[:dots]), list(items[dots + 1 :])

    def joined(part: list[Node]) -> Node:
        return part[0] if len(part) == 1 else Node(kind, args=tuple(part))

    for width in range(1, min(len(before), len(after)) + 1)[::-1]:
        ends: set[tuple[int, Node]] = set()
        pattern = _pattern(joined(before[-width:]), joined(after[:width]), ends)
        if pattern is None or len(ends) != 1:
            continue
        ((first, last),) = ends
        before = before[:-width]
        while len(before) >= width and joined(before[-width:]) == _at(pattern, first - 1):
            before, first = before[:-width], first - 1
        # An earlier item of the same form but another step, as in 1 + 3 + ..., is no run of ones.
        if before and _pattern(joined(before[-width:]), pattern, set()) == pattern:
            break
        big = Node(
            "big",
            "sum" if kind == "add" else kind,
            (pattern, INDEX, Node("number", str(first)), last, NONE),
        )
        return before, big, after[width:]
    raise Unreadable("the pattern behind the dots is not plain", items[dots].tokens)


def is_dots(node: Node) -> bool:
    return node.kind == "dots" or (node.kind == "neg" and node.args[0].kind == "dots")
