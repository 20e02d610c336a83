"""Where a long formula may break across lines."""

import re

_TOKEN = re.compile(r"\\(?:left|right|begin|end)(?![a-zA-Z])|\\.|[{}()\[\]]|(?<= )[-+=](?= )")
_SIGN = re.compile(r"[-+=<>]?|\\(le|ge|ne|approx|propto|iff|Rightarrow)")
_OPENING = {r"\left", r"\begin", "{", "(", "["}
_CLOSING = {r"\right", r"\end", "}", ")", "]"}


def terms(formula: str) -> list[str]:
    """A formula cut before each outermost +, - or =, where a line may break."""
    depth, cuts = 0, [0]
    for token in _TOKEN.finditer(formula):
        depth += (token[0] in _OPENING) - (token[0] in _CLOSING)
        follows_sign = _SIGN.fullmatch(formula[cuts[-1] : token.start()].strip())
        if depth == 0 and token[0] in "-+=" and not follows_sign:
            cuts.append(token.start())
    return [formula[a:b].strip() for a, b in zip(cuts, [*cuts[1:], None], strict=True)]
