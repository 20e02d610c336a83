"""Operators that stand before their operand, and how far to the right each one reaches."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derivations.reading import constructs
from derivations.reading.syntax import NONE, Node, closing, nesting, split, top_level
from derivations.reading.tokens import Token, Tokens, Unreadable, latex
from derivations.reading.vocabulary import OPERATORS, RELATIONS

if TYPE_CHECKING:
    from derivations.reading.parser import Parser

_BIG = {r"\sum": "sum", r"\prod": "product", r"\Sigma": "sum", r"\Pi": "product"}
_BINDERS = frozenset({r"\sum", r"\prod", "lim", "max", "min", "argmax", "argmin", r"\int"})
_DIFFERENTIALS = ("d", r"\partial")
_INVERSES = {"sin": "asin", "cos": "acos", "tan": "atan", "tanh": "atanh", "sinh": "asinh"}
_OPENERS = ("(", "[", r"\{", "{")


def read(parser: Parser) -> Node | None:
    token, start = parser.peek(), parser.position
    if token.kind == "letter":
        is_ranged = parser.peek(1).text == "_" and parser.peek(4).text == "=" and token.text in _BIG
        if is_ranged:
            return _big(parser)
        if _is_expectation(parser):
            return _function(parser, "E")
        if token.text == "d" and (found := _slashed_derivative(parser)):
            return found
        return constructs.indicator_with_subscript(parser)
    if token.text in _BIG:
        return _big(parser)
    if token.text == r"\int":
        return _integral(parser)
    if token.text == r"\frac":
        return _fraction_derivative(parser)
    if token.text in (r"\nabla", r"\partial"):
        return _slashed_derivative(parser) or _nabla(parser)
    if token.kind != "function" or token.text == "sqrt":
        return None
    if token.text in ("lim", "argmax", "argmin") or (
        token.text in ("max", "min") and parser.peek(1).text == "_"
    ):
        return _big(parser)
    name = Node("name", rf"\mathrm{{{token.text}}}", tokens=(token,))
    if parser.context.is_defined(name):
        parser.tokens = (
            *parser.tokens[:start],
            token._replace(text=name.text, kind="letter"),
            *parser.tokens[start + 1 :],
        )
        return None
    return _function(parser, token.text)


def _is_expectation(parser: Parser) -> bool:
    text = parser.peek().text
    if text != "E":
        return text == r"\mathbb{E}"
    start = parser.position
    parser.take()
    lower = _scripts(parser).get("_", ())
    opener, parser.position = parser.peek().text, start
    is_error = (
        len(lower) > 1
        and all(token.kind == "letter" for token in lower)
        or constructs.is_word(lower)
    )
    return (
        opener in _OPENERS[:3] and not is_error and not parser.context.is_defined(Node("name", "E"))
    )


def _scripts(parser: Parser) -> dict[str, Tokens]:
    found = {}
    while parser.peek().text in ("_", "^") and parser.peek().text not in found:
        mark = parser.take().text
        found[mark] = parser.argument()
    return found


def _function(parser: Parser, name: str) -> Node:
    start = parser.position
    parser.take()
    primes = 0
    while parser.accept("'"):
        primes += 1
    marks = _scripts(parser)
    if "^" in marks and [t.text for t in marks["^"]] == ["-", "1"]:
        if name not in _INVERSES:
            raise Unreadable(f"the inverse of {name} is not known", marks["^"])
        name = _INVERSES[name]
        del marks["^"]
    args = _function_arguments(parser, name)
    if name == "log" and "_" in marks:
        name, args = "logbase", [*args, parser.read(marks["_"])]
    elif name in ("E", "Var", "Cov") and "_" in marks:
        name += "_"
    elif "_" in marks:
        raise Unreadable(f"{name} takes no subscript", marks["_"])
    found = parser.node(start, "function", *args, text=name)
    if primes:
        head = Node("function", name, (Node("name", "t#"),))
        for _ in range(primes):
            head = Node("derivative", "d", (head, Node("name", "t#")))
        found = parser.node(
            start, "at", head, Node("relation", "=", (Node("name", "t#"), args[0])), NONE
        )
    return parser.postfix(start, parser.raised(start, found, marks["^"]) if "^" in marks else found)


def _function_arguments(parser: Parser, name: str) -> list[Node]:
    first = parser.position
    if parser.peek().text in _OPENERS:
        opener, inside = parser.peek().text, parser.bracketed()
        if (
            opener == "{"
            and inside[:1]
            and inside[0].text == "("
            and closing(inside, 0) == len(inside) - 1
        ):
            inside = inside[1:-1]
        args, marks = constructs.arguments(parser, inside)
        if "|" in marks:
            return [Node("call", marks, (Node("name", "given"), *args), tokens=inside)]
        is_raised = parser.peek().text == "^" and parser.peek(1).text not in ("T", r"\top")
        is_compound = args[0].kind in ("add", "divide", "product") and len(args) == 1
        is_inside = parser.peek().text == "!" or (
            is_raised and is_compound and name in ("log", "E") and opener == "("
        )
        could_differ = is_raised and (name in ("log", "Var") or (name == "E" and is_compound))
        if is_inside != (
            could_differ and parser.context.choose("what the power applies to", inside)
        ):
            return [parser.postfix(first, parser.node(first, "group", args[0], text=opener))]
        return args
    if parser.peek().text in ("-", "+"):
        return [parser.signed()]
    factors, ends = [parser.factor()], [parser.position]
    while parser.peek().kind in ("letter", "digit") and factors[0].kind != "function":
        factors.append(parser.factor())
        ends.append(parser.position)
    if len(factors) > 1:
        is_wide = (
            factors[0].kind == "number"
            or name in ("trace", "det", "E", "Var")
            or not factors[1].tokens[0].spaced
        )
        if is_wide == parser.context.choose(
            f"how far {name} reaches", parser.tokens[first : parser.position]
        ):
            factors, parser.position = factors[:1], ends[0]
    found = parser.joined(first, factors)
    if parser.peek().text == "/" and parser.context.choose(
        f"whether {name} takes the quotient", parser.rest[:2], weak=True
    ):
        parser.take()
        found = parser.node(first, "divide", found, parser.factor())
    return [found]


def _mentions(tokens: Tokens, letters: set[str]) -> bool:
    """Whether one of the letters stands here other than under an operator that binds it again."""
    shadowed_to = -1
    for position, token in enumerate(tokens):
        if token.text in _BINDERS and position > shadowed_to:
            head = [t.text for t in tokens[position + 1 : position + 4]]
            if head[:1] != ["_"] or letters & set(head):
                shadowed_to = _term_end(tokens, position)
        elif position > shadowed_to and token.text in letters and token.kind == "letter":
            return True
    return False


def _term_end(tokens: Tokens, start: int) -> int:
    """Where the product that begins at `start` ends: at a plus, a minus or a closing bracket."""
    depth, bars = 0, 0
    for position in range(start, len(tokens)):
        token = tokens[position]
        if (depth := depth + nesting(token)) < 0:
            return position
        if not depth and token.text in ("|", r"\|"):
            bars ^= 1 if token.text == "|" else 2
        follows_operand = position > start and tokens[position - 1].text not in (
            *OPERATORS,
            "^",
            "_",
        )
        if not depth and not bars and token.text in ("+", "-", r"\pm") and follows_operand:
            return position
    return len(tokens)


def _body(parser: Parser, letters: set[str], operator: str) -> Tokens:
    """The next product, and the terms after it as far as the last that uses the variable."""
    rest = parser.rest
    ends = [_term_end(rest, 0)]
    while ends[-1] < len(rest) and nesting(rest[ends[-1]]) >= 0:
        ends.append(_term_end(rest, ends[-1]))
    used = [b for a, b in zip(ends, ends[1:], strict=False) if _mentions(rest[a:b], letters)]
    end, question = ends[0], f"how far the {operator} reaches"
    if operator.startswith("arg"):
        end = ends[-1]
    elif used and not parser.context.choose(question, rest[: used[-1]]):
        end = used[-1]
    if end < ends[-1] and operator == "sum":
        following = ends[ends.index(end) + 1]
        if not any(token.text in _BINDERS for token in rest[end:following]):
            end = following if parser.context.choose(question, rest[:following], weak=True) else end
    for position, token in top_level(rest[: ends[0]]) if end == ends[0] else ():
        if (
            not position
            or _mentions(rest[position:end], letters)
            or not _mentions(rest[:position], letters)
        ):
            continue
        if token.text in (r"\prod", "lim") or (token.text == r"\sum" and operator == "sum"):
            end = position - (rest[position - 1].text in OPERATORS)
            if rest[end - 1].kind != "function" and rest[end - 1].text != "}":
                break
            end = ends[0] if rest[end - 1].kind == "function" else end
            break
        is_apart = token.text in (r"\cdot", r"\times", "/") or token.text in ("p", "P", r"\pi")
        if operator == "product" and is_apart and parser.context.choose(question, rest[:position]):
            end = position
            break
    parser.position += end
    return rest[:end]


def _first_index(parser: Parser) -> set[str]:
    rest = parser.rest[: _term_end(parser.rest, 0)]
    for position, token in enumerate(rest):
        in_script = any(mark.text in ("_", "(") for mark in rest[max(position - 2, 0) : position])
        if in_script and token.kind == "letter" and parser.is_index(token.text):
            return {token.text}
    return set()


def _described_range(parser: Parser, lower: Tokens) -> tuple[Tokens, Node] | None:
    """The index and the condition in "i : y_i = k", "y_i = k" or "i \\in S"."""
    index, *rest = split(lower, (":", "|", r"\mid"))[0]
    if len(rest) == 1:
        return index, constructs.condition(parser, rest[0])
    sides, signs = split(lower, ("=", r"\in"))
    if len(signs) != 1 or not all(sides):
        return None
    if signs[0].text == "=":
        letters = tuple(t for t in sides[0][1:] if t.kind == "letter" and parser.is_index(t.text))
        return (letters[:1], constructs.condition(parser, lower)) if letters else None
    return sides[0], Node("subset", latex(sides[1]), (parser.read(sides[0]),), tokens=lower)


def _big(parser: Parser) -> Node:
    start, token = parser.position, parser.take()
    operator, marks = _BIG.get(token.text, token.text), _scripts(parser)
    lower, upper = marks.get("_", ()), marks.get("^", ())
    variable = first = last = restriction = NONE
    described = _described_range(parser, lower) if operator in ("sum", "product") else None
    if described:
        lower, restriction = described
    members, signs = split(lower, {*RELATIONS, r"\to", r"\downarrow", r"\uparrow"})
    shape = [sign.text for sign in signs]
    subject = members[1] if len(shape) == 2 and set(shape) <= {r"\le", "<"} else members[0]
    names = [parser.read(piece) for piece in split(subject, (",",))[0] if piece]
    names = list(names[0].args) if len(names) == 1 and names[0].kind == "list" else names
    if (
        operator in ("sum", "product")
        and len(subject) == 2
        and all(t.kind == "letter" for t in subject)
    ):
        names = [parser.read((letter,)) for letter in subject]
    if any(name.bare.kind not in ("name", "power") for name in names):
        raise Unreadable(f"the variable of this {operator} cannot be read", lower)
    letters = {name.tokens[0].text for name in names} or _first_index(parser)
    if upper:
        last = parser.read(split(upper, ("=",))[0][-1])
    if operator == "lim":
        if len(members) != 2 or not members[1]:
            raise Unreadable("a limit needs its variable and its point", lower or [token])
        point, side = _sided(members[1], shape[0])
        operator, first = "lim" + side, parser.read(point)
    elif operator not in ("sum", "product"):
        is_space = shape == [r"\in"] and members[1][:1] and members[1][0].text == r"\mathbb{R}"
        restriction = constructs.condition(parser, lower) if shape and not is_space else NONE
    elif shape == ["="] and (upper or len(split(members[1], (",",))[0]) > 1):
        items = split(members[1], (",",))[0]
        first = parser.read(items[0])
        last = last if upper else parser.read(items[-1])
    elif shape == [r"\le", r"\le"]:
        first, last = parser.read(members[0]), parser.read(members[2])
    elif shape == ["="] and members[1][:1] and members[1][0].kind == "digit" and not names[0].args:
        first = parser.read(members[1])
    elif shape == [r"\ne"] or (shape in (["<"], [">"]) and operator == "sum"):
        restriction = constructs.condition(parser.inner(lower, *letters), lower)
        other = members[1][0].text
        if (
            shape != [r"\ne"]
            and len(members[1]) == 1
            and not (other in parser.bound or other.isdigit())
        ):
            names, letters = [*names, parser.read(members[1])], letters | {other}
    elif shape == ["=", r"\ne"] and len(parts := split(lower, (",",))[0]) == 2:
        first = parser.read(split(parts[0], ("=",))[0][1])
        restriction = constructs.condition(parser, parts[1])
    elif shape:
        raise Unreadable(f"the range of this {operator} cannot be read", lower)
    reach = _body(parser, letters, operator.rstrip("+-"))
    is_indexed = operator in ("sum", "product")
    body = parser.read(reach, *(letters if is_indexed else ()))
    if not is_indexed and len(names) > 1:
        names = [Node("list", args=tuple(names), tokens=subject)]
    for variable in reversed(names or [NONE]):
        body = parser.node(start, "big", body, variable, first, last, restriction, text=operator)
        restriction = NONE
    return body


def _sided(point: Tokens, arrow: str) -> tuple[Tokens, str]:
    texts = "".join(token.text for token in point[-4:])
    for side in "+-":
        for spelling, length in ((f"^{{{side}}}", 4), (f"^{side}", 2), (f"_{side}", 2), (side, 1)):
            if texts.endswith(spelling):
                return point[:-length], side
    return point, {r"\downarrow": "+", r"\uparrow": "-"}.get(arrow, "")


def _integral(parser: Parser) -> Node:
    start = parser.position
    parser.take()
    marks, rest = _scripts(parser), parser.rest
    inner, depth = 0, 0
    for position, token in enumerate(rest[:-1]):
        depth += nesting(token)
        inner += token.text == r"\int"
        if token.text != "d" or rest[position + 1].kind != "letter" or (inner := inner - 1) >= 0:
            continue
        reader = parser.inner(
            rest[
                position + 1 : position
                + (4 if rest[position + 2 : position + 3] and rest[position + 2].text == "_" else 2)
            ]
        )
        variable, after = reader.primary(), position + 1 + reader.position
        end = _term_end(rest, 0) if depth or not position else after
        body = (
            *rest[:position],
            *(
                [Token("1", token.start, token.end, "digit")]
                if not position or rest[position - 1].text == "{"
                else []
            ),
            *rest[after:end],
        )
        parser.position += end
        ends = [parser.read(split(marks[m], ("=",))[0][-1]) if m in marks else NONE for m in "_^"]
        if ends[0].text == r"\mathbb{R}":
            ends = [Node("neg", args=(Node("number", r"\infty"),)), Node("number", r"\infty")]
        if body[-1].text == r"\cdot":
            body = body[:-1]
        return parser.node(start, "big", parser.read(body), variable, *ends, NONE, text="integral")
    raise Unreadable("this integral has no differential", parser.tokens[start : start + 1])


def _variables(parser: Parser, bottom: Tokens, order: int) -> list[Node] | None:
    """The variables in the denominator of a derivative, each as often as it is taken."""
    mark = bottom[0].text
    cuts = [k for k, token in top_level(bottom) if token.text == mark and k + 1 < len(bottom)]
    if mark not in _DIFFERENTIALS or not cuts:
        return None
    found = [
        parser.read(bottom[a + 1 : b]).bare
        for a, b in zip(cuts, [*cuts[1:], len(bottom)], strict=True)
    ]
    if len(found) == order:
        return found
    expanded = []
    for variable in found:
        is_power = variable.kind == "power" and variable.args[1].text in ("2", "3", "4")
        expanded += [variable.args[0].bare] * int(variable.args[1].text) if is_power else [variable]
    if len(expanded) != order:
        raise Unreadable("the orders of this derivative do not agree", bottom)
    return expanded


def _order(reader: Parser) -> int:
    if not reader.accept("^"):
        return 1
    digits = reader.argument()
    if len(digits) != 1 or digits[0].text not in "1234":
        raise Unreadable("only derivatives up to the fourth are read", digits)
    return int(digits[0].text)


def _derivative(parser: Parser, start: int, top: Tokens, bottom: Tokens) -> Node | None:
    if (
        not top
        or not bottom
        or top[0].text not in _DIFFERENTIALS
        or bottom[0].text not in _DIFFERENTIALS
    ):
        return None
    if (
        len(bottom) < 2
        or bottom[1].text in (*OPERATORS, "^", "_")
        or top[1:2]
        and top[1].text in OPERATORS
    ):
        return None
    reader = parser.inner(top[1:])
    if (variables := _variables(parser, bottom, _order(reader))) is None:
        return None
    if not reader.rest:
        return _applied(parser, start, "d", variables)
    operand = parser.read(reader.rest)
    if operand.kind == "name" and parser.peek().text == "(":
        end = closing(parser.tokens, parser.position) or parser.position
        inside = parser.tokens[parser.position + 1 : end]
        is_point = not any(token.text in "+-" for token in inside[1:])
        if is_point and (call := constructs.call(parser, start, operand, 0)) is not None:
            return parser.postfix(
                start, parser.node(start, "derivative", call, *variables, text="partial")
            )
    return parser.postfix(start, parser.node(start, "derivative", operand, *variables, text="d"))


def _fraction_derivative(parser: Parser) -> Node | None:
    start = parser.position
    parser.take()
    if (found := _derivative(parser, start, parser.argument(), parser.argument())) is None:
        parser.position = start
    return found


def _slashed_derivative(parser: Parser) -> Node | None:
    start, rest = parser.position, parser.rest[: _term_end(parser.rest, 0)]
    slash = next((k for k, token in top_level(rest) if token.text == "/"), None)
    if (
        slash is None
        or slash + 2 >= len(rest)
        or rest[slash + 1].text != rest[0].text
        or rest[1].text == "_"
    ):
        return None
    reader = parser.inner(rest[slash + 1 :])
    while reader.accept(rest[0].text):
        first = reader.position
        if reader.peek().kind == "letter":
            reader.take()
            _scripts(reader)
        else:
            reader.postfix(first, reader.primary())
    parser.position += slash + 1 + reader.position
    if (
        found := _derivative(parser, start, rest[:slash], reader.tokens[: reader.position])
    ) is None:
        parser.position = start
    return found


def _nabla(parser: Parser) -> Node:
    start, token = parser.position, parser.take()
    marks = _scripts(parser)
    if token.text == r"\partial" and "_" not in marks:
        raise Unreadable("this derivative has no variable", [token])
    order = _order(parser.inner((Token("^", 0, 0), *marks["^"]))) if "^" in marks else 1
    variable = parser.read(marks["_"]).bare if "_" in marks else NONE
    return _applied(parser, start, "nabla", [variable] * order)


def _applied(parser: Parser, start: int, style: str, variables: list[Node]) -> Node:
    """A derivative takes a named function alone, and otherwise the whole product after it."""
    first, question = parser.position, "how far the derivative reaches"
    if parser.peek().text in ("+", "-"):
        operand = parser.signed()
    else:
        operand = parser.factor()
        core = operand.args[0] if operand.kind == "transpose" else operand
        is_named = core.kind == "call" or (core.kind == "name" and parser.context.is_defined(core))
        is_tight = (style == "nabla" and is_named) or core.text == "["
        narrow_end, parser.position = parser.position, first
        whole = parser.term()
        goes_on = parser.position > narrow_end
        is_evaluated = whole.kind == "at" and goes_on
        if is_evaluated:
            inner = parser.node(start, "derivative", whole.args[0], *variables, text=style)
            return parser.node(start, "at", inner, *whole.args[1:])
        if is_tight != (goes_on and parser.context.choose(question, whole.tokens)):
            parser.position = narrow_end
            if core is not operand and is_named:
                found = parser.node(start, "derivative", core, *variables, text=style)
                return parser.node(start, "transpose", found, text=r"\top")
        else:
            operand = whole
    is_open = operand.kind not in ("group", "call", "name") and parser.peek().text in ("+", "-")
    if is_open and not any(t.text in (*_DIFFERENTIALS, r"\nabla") for t in parser.rest):
        if parser.context.choose(question, parser.tokens[first:], weak=True):
            parser.position = first
            operand = parser.sum()
    return parser.node(start, "derivative", operand, *variables, text=style)
