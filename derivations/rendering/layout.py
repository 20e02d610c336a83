"""Cutting prose and formulas into the pieces that every format sets in its own way."""

import re
from collections.abc import Callable, Iterator, Sequence

from derivations.algebra.notation import latex, latex_to_text
from derivations.deriving.page import Chain, Statement
from derivations.rendering.breaks import terms

Style = Callable[[str], str]

_SPAN = re.compile(r"(?<!\\)\$([^$]+)\$|`([^`]+)`")
# In characters of the one-line text form, in which a fraction is wider than in print.
_PAGE_WIDTH = 84


def styled(prose: str, *, text: Style, math: Style, code: Style) -> str:
    """Prose with its words, its `$math$` and its code each put through their own function."""
    pieces = _SPAN.split(" ".join(prose.split()))
    styles = (lambda words: text(words.replace(r"\$", "$")), math, code)
    return "".join(styles[n % 3](piece) for n, piece in enumerate(pieces) if piece)


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def sentence(statement: Statement) -> str:
    """A statement as prose, with its formulas in the line."""
    return f"{statement.text} {listed([f'${latex(f)}$' for f in statement.formulas])}."


def aligned(chain: Chain) -> list[list[str]]:
    r"""Rows for an alignment, without their `\\`: those of the start, then of each step."""
    start = latex(chain.start)
    indent = len(latex_to_text(start))
    hangs = bool(chain.steps) and not chain.is_condition and indent <= _PAGE_WIDTH // 4
    width = _PAGE_WIDTH - indent * hangs
    rows = [list(_rows(step.relation, latex(step.expression), width)) for step in chain.steps]
    if hangs:
        rows[0][0] = f"{start} {rows[0][0]}"
    return [[] if hangs else list(_rows("", start, width)), *rows]


def _rows(relation: str, formula: str, width: int) -> Iterator[str]:
    first, *rest = terms(formula)
    row, used = f"&{relation} {first}", len(latex_to_text(first))
    for term in rest:
        needed = len(latex_to_text(term))
        if used + needed > width and not term.startswith("="):
            yield row
            row, used = r"&\qquad", 0
        row, used = f"{row} {term}", used + needed
    yield row
