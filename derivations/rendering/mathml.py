"""LaTeX as MathML, which browsers typeset with no script, font or stylesheet to fetch."""

import re
from functools import lru_cache
from html import escape, unescape
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

from derivations.rendering.breaks import terms

_LONGEST = 4000
_DEFINES_MACRO = re.compile(r"\\(def|(re)?newcommand|newenvironment|DeclareMathOperator)\b")
_ALIGNED = re.compile(r"(\\(?:begin|end))\{aligned\}")
# \href, \style and \class would let a document's text act on our page.
_ACTIVE_ATTRIBUTES = {"href", "style", "class", "id", "src"}


def display(latex: str) -> str:
    """A formula on a line of its own. Browsers never break MathML, so each term is set apart."""
    first, *rest = terms(latex)
    # An empty group before a sign keeps the spacing of an infix operator.
    pieces = [first, *(f"{{}} {term}" for term in rest)]
    return f'<div class="formula">{"".join(mathml(piece, large=True) for piece in pieces)}</div>'


@lru_cache(maxsize=1024)
def mathml(latex: str, *, large: bool = False) -> str:
    """A `<math>` element, in display style if `large`; the source itself where that fails."""
    source = f"<code>{escape(latex)}</code>"
    if len(latex) > _LONGEST or _DEFINES_MACRO.search(latex):
        return source
    try:
        math = convert_to_element(_ALIGNED.sub(r"\1{align*}", latex))
    except Exception:  # The converter's errors have no common base, and some are IndexErrors.
        return source
    for element in math.iter():
        _make_inert(element)
    if large:
        math.set("displaystyle", "true")
    return tostring(math, encoding="unicode", short_empty_elements=False)


def _make_inert(element: Element) -> None:
    # The converter stores entities as text and unescapes the whole page, markup and all.
    element.text = element.text and unescape(element.text)
    for name in _ACTIVE_ATTRIBUTES:
        element.attrib.pop(name, None)
