"""Where a long formula may break across lines."""

import re

_BREAKS = {"+", "-", "=", r"\iff", r"\Rightarrow"}
_OPENING = {r"\left", r"\begin", "{", "(", "["}
_CLOSING = {r"\right", r"\end", "}", ")", "]"}
_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|[{}()\[\]]|(?<= )[-+=](?= )")
# Too little to end a line with: a lone sign, or an arrow and the name that is solved for.
_STUB = re.compile(r"[-+=<>]?|\\(le|ge|ne|approx|propto)|\\(iff|Rightarrow)( \S+)?")


def terms(formula: str) -> list[str]:
    """A formula cut before each outermost +, -, = or arrow."""
    depth, cuts = 0, [0]
    for token in _TOKEN.finditer(formula):
        depth += (token[0] in _OPENING) - (token[0] in _CLOSING)
        may_break = depth == 0 and token[0] in _BREAKS
        if may_break and not _STUB.fullmatch(formula[cuts[-1] : token.start()].strip()):
            cuts.append(token.start())
    return [formula[a:b].strip() for a, b in zip(cuts, [*cuts[1:], None], strict=True)]
