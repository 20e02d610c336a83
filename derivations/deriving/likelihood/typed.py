"""Read densities and facts, typed in LaTeX or built in SymPy, into plain real symbols."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef

from derivations.algebra.notation import Array, Converter, Member, latex, text
from derivations.deriving.likelihood.model import ModelError
from derivations.deriving.likelihood.ranges import conjuncts

_TOKEN = re.compile(
    r"(?P<opens>\\begin|[({\[])|(?P<closes>\\end|[)}\]])|\\[,;]"
    r"|(?P<parts>(?:(?:[,;]|\\q?quad|\\text\s*\{\s*(?:for|if|where)\s*\}|\bfor\b)(?:\s|\\[ ,;])*)+)"
)
_UNIT_STEP = re.compile(r"(?<![\\A-Za-z_])(?:[UH]\(([^()]*)\)|u\((\w)\))")
_SIGMA_CALL = re.compile(r"(?:\\sigma|σ)(?:\^(?:\d|\{\d\}))?(?=\s*(?:\\left|\\[bB]ig+l?)?\()")
_SCIENTIFIC = re.compile(r"(?<![\w.^_])\d+(?:\.\d+)?e[-+]?\d{1,3}(?![\w.])")
_SAYS_REAL = re.compile(r"R\b|infty|real|[ℝ∞]")
_PI = re.compile(r"\\?(?<![A-Za-z])pi(?![A-Za-z])|π")
_WORD = re.compile(r"\\(?:math|text|operatorname)[a-z]*\{[^{}]*\}|\\?[A-Za-z]+")
_SIGNS = {"positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<="}


class Typed(NamedTuple):
    formulas: list[Expr]
    conditions: list[Basic]
    integers: set[Symbol]


def read(formulas: Sequence[str | Expr], facts: Sequence[str | Basic], names: list[str]) -> Typed:
    """`names` are those of the parameters and the variable, which a formula may not mention."""
    if any(_PI.fullmatch(name) for name in names):
        return _with_pi_as_symbol(formulas, facts, names)
    formulas, facts, names = (
        [_mark_words(item, names) if isinstance(item, str) else item for item in group]
        for group in (formulas, facts, names)
    )
    exprs, written = [], [fact for fact in facts if isinstance(fact, str)]
    for formula in formulas:
        if isinstance(formula, str):
            source, *rest = _parts(formula)
            formula, written = _read_formula(source, names), written + rest
        if not isinstance(formula, Expr) or not formula.is_commutative:
            raise ModelError(f"a density is a scalar formula, and {formula} is not")
        exprs.append(formula)
    stated = [fact for fact in facts if not isinstance(fact, str)]
    # The reader keeps what bears on the names it is given, and 0 < x < b may come after b = 5.
    for is_last in (False, True):
        known = [*map(latex, _leaves(sp.Tuple(*exprs, *stated))), *names]
        found = {fact: _read_fact(fact, known) for fact in written}
        stated += [condition for conditions in found.values() for condition in conditions]
        written = [fact for fact in found if not found[fact] and not _SAYS_REAL.search(fact)]
        if is_last and written:
            raise ModelError(f"the assumption {written[0]} is about no symbol of the density")
    return _in_plain_symbols(exprs, stated)


def _mark_words(source: str, names: list[str]) -> str:
    """A parameter called "lam" is one symbol, where in LaTeX it would be a product of three."""
    words = [name for name in names if name[1:] and sp.latex(Symbol(name)) == name]
    return _WORD.sub(lambda word: rf"\mathrm{{{word[0]}}}" if word[0] in words else word[0], source)


def _with_pi_as_symbol(*groups: Sequence[Any]) -> Typed:
    """As a parameter, pi is a probability and not the number, so it is read as another letter."""
    formulas, facts, names = (
        [_PI.sub(r"\\varpi ", item) if isinstance(item, str) else item for item in group]
        for group in groups
    )
    found = read(formulas, facts, names)
    back = {Symbol(r"\varpi", real=True): Symbol(r"\pi", real=True)}
    exprs, conditions = ([item.xreplace(back) for item in items] for items in found[:2])
    return Typed(exprs, conditions, found.integers)


def _parts(source: str) -> Iterator[str]:
    r"""The formula, and the conditions that follow it as in "e^{-x}, \quad x > 0"."""
    source, depth = source.strip().strip("$").rstrip(".,"), 0
    for token in _TOKEN.finditer(source):
        depth += bool(token["opens"]) - bool(token["closes"])
        if token["parts"] and not depth:
            return iter([source[: token.start()], source[token.end() :]])
    return iter([source])


def _read_formula(source: str, names: list[str]) -> Expr:
    from derivations.reading import read_formula

    source = _UNIT_STEP.sub(lambda step: rf"\mathbb{{1}}[{step[1] or step[2]} \ge 0]", source)
    # Before a bracket, sigma would be the sigmoid, unless it is a parameter or also stands alone.
    if re.search("sigma|σ", " ".join([*names, _SIGMA_CALL.sub("", source)])):
        source = _SIGMA_CALL.sub(r"\g<0> \\cdot ", source)
    return Converter()(read_formula(source).term)


def _read_fact(fact: str, names: list[str]) -> list[Basic]:
    """A fact is read alone, since the density would add its conventions to what was said."""
    from derivations.reading import read_formula

    # At a prompt 1e-3 is a number, where in LaTeX it would be e - 3.
    fact = _SCIENTIFIC.sub(lambda number: latex(sp.Rational(number[0])), fact)
    # Bare braces, as in x in {0,1}, would be a mere group.
    fact = re.sub(r"((?:\bin|∈)\s*)\{([^{}]*)\}", r"\1\\{\2\\}", fact)
    real = [rf"{name} \in \mathbb{{R}}" for name in "nN" if name in names]  # Not sizes, here.
    found, convert = read_formula(" + ".join(names), [*real, fact]), Converter()
    whole = (Member(Symbol(name, real=True), sp.S.Integers) for name in sorted(found.integers))
    return [*map(convert, found.facts), *whole]


def _leaves(expr: Basic) -> list[Expr]:
    """The symbols, with x_m as one of them."""
    entries = expr.atoms(sp.Indexed)
    rest = expr.xreplace({entry: sp.Dummy() for entry in entries}).free_symbols
    return list(sp.ordered(entries | {s for s in rest if not isinstance(s, sp.Dummy)}))


def _plain(leaf: Expr, leaves: Sequence[Expr]) -> Symbol:
    if not isinstance(leaf, sp.Indexed):
        return Symbol(latex(leaf), real=True)
    stem = latex(leaf.base.label)
    label = ",".join(latex(index).rstrip("'") for index in leaf.indices)
    is_sample = label in ("i", "j", "n") and stem not in map(latex, leaves)
    return Symbol(stem if is_sample else f"{stem}_{{{label}}}", real=True)


def _in_plain_symbols(exprs: list[Expr], stated: list[Basic]) -> Typed:
    """What a symbol declares of itself becomes a condition, which SymPy cannot then act on."""
    formulas = sp.Tuple(*exprs)
    if foreign := formulas.atoms(
        Array, sp.MatrixSymbol, sp.Sum, sp.Product, sp.Integral, sp.Derivative, AppliedUndef
    ):
        raise ModelError(
            f"{text(next(sp.ordered(foreign)))} cannot stand in a density: write out a formula "
            "in one observation, such as x"
        )
    if formulas.has(sp.nan, sp.zoo, sp.I):
        raise ModelError("the formula has no real value")
    entries = sp.Tuple(formulas, *stated).atoms(sp.Indexed)
    indices = {index for entry in entries for index in entry.indices} - set(_leaves(formulas))
    stated = [fact for fact in stated if not indices.issuperset(_leaves(fact)) or fact == sp.false]
    leaves = _leaves(everything := sp.Tuple(formulas, *stated))
    plain = {leaf: _plain(leaf, leaves) for leaf in leaves}
    plain |= {number: sp.Rational(str(number)) for number in everything.atoms(sp.Float)}
    conditions, integers = [], {plain[leaf] for leaf in leaves if leaf.is_integer}
    for fact in stated:
        if isinstance(fact, Member | sp.Contains):
            element, where = fact.args[0].xreplace(plain), fact.args[1]
            integers |= {element} if where.is_subset(sp.S.Integers) else set()
            is_listed = isinstance(where, sp.Interval | sp.FiniteSet | sp.Union)
            fact = (
                where.as_relational(element)
                if is_listed
                else (element >= where.inf) & (element <= where.sup)
            )
        if not (fact.is_Relational or fact.is_Boolean):
            raise ModelError(f"{text(fact)} is not a condition")
        conditions.append(fact.xreplace(plain))
    for leaf in leaves:
        declared = [sign for word, sign in _SIGNS.items() if getattr(leaf, f"is_{word}")]
        conditions += [sp.Rel(plain[leaf], 0, sign) for sign in declared[:1]]
    return Typed(list(formulas.xreplace(plain)), list(conjuncts(conditions)), integers)
