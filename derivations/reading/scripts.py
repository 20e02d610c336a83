"""Whether a subscript is a list of indices or a part of the name."""

from collections.abc import Callable

from derivations.reading.syntax import split
from derivations.reading.tokens import Tokens, latex
from derivations.reading.vocabulary import LABELS

_ARITHMETIC = frozenset("+-_^{}(),'")


def label_text(tokens: Tokens) -> str:
    text = latex([token._replace(spaced=False, bold=False) for token in tokens])
    for markup in (r"\mathrm", r"\text", "{", "}", " "):
        text = text.replace(markup, "")
    return text.replace(r"\mid", "|")


def indices(tokens: Tokens, is_index: Callable[[str], bool], in_pairs: bool) -> list[Tokens] | None:
    """The indices in a subscript, or None if it is a label. `in_pairs` reads 12 as 1, 2."""
    if not tokens or tokens[0].text == "(" or label_text(tokens).lower() in LABELS:
        return None
    letters = [t for k, t in enumerate(tokens) if t.kind == "letter"]
    if any(t.kind not in ("letter", "digit") and t.text not in _ARITHMETIC for t in tokens):
        return None
    is_nested = any(token.text in "_^" for token in tokens)
    if not all(is_index(t.text) and not t.bold for t in letters[is_nested:]):
        return None
    pieces = split(tokens, (",",))[0]
    if len(pieces) > 1 or not all(token.kind in ("letter", "digit") for token in tokens):
        return pieces if all(pieces) else None
    if len(tokens) > 3:
        return None if letters else [tokens]
    if letters or (in_pairs and len(tokens) == 2):
        return [(token,) for token in tokens]
    return [tokens]
