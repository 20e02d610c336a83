"""Where a long formula may break across lines."""

import re

_TOKEN = re.compile(r"\\(?:left|right|begin|end)(?![a-zA-Z])|\\.|[{}()\[\]]|(?<= )[-+=](?= )")
_OPENING = {r"\left", r"\begin", "{", "(", "["}
_CLOSING = {r"\right", r"\end", "}", ")", "]"}


def terms(formula: str) -> list[str]:
    """A formula cut before each outermost +, - or =, where a line may break."""
    depth, cuts = 0, [0]
    for token in _TOKEN.finditer(formula):
        depth += (token[0] in _OPENING) - (token[0] in _CLOSING)
        follows_sign = len(formula[cuts[-1] : token.start()].strip()) <= 1 and len(cuts) > 1
        if depth == 0 and token[0] in "-+=" and not follows_sign:
            cuts.append(token.start())
    return [formula[a:b].strip() for a, b in zip(cuts, [*cuts[1:], None], strict=True)]
