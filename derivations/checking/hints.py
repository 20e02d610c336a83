"""What would mend a false step. Each guess is judged like any step before it is offered."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import islice, pairwise

from derivations.algebra.assumptions import POSITIVE, Assumptions, one_of
from derivations.algebra.budget import OverBudget, allowance
from derivations.algebra.evaluation.constraints import exact
from derivations.algebra.evaluation.scalars import Undefined
from derivations.algebra.terms import Family
from derivations.checking.claims import Implication, Link
from derivations.checking.judge import Trial
from derivations.checking.outcomes import Outcome
from derivations.reading.grammar.syntax import term_end
from derivations.reading.markup.cleanup import cleaned
from derivations.reading.markup.tokens import Token, Tokens, latex

HINT_WORK = 150_000
MOST_GUESSES = 120
_OPPOSITE = {
    "<": ">",
    ">": "<",
    r"\le": r"\ge",
    r"\ge": r"\le",
    "+": "-",
    "-": "+",
    "argmax": "argmin",
    "argmin": "argmax",
}
Guess = tuple[str, Tokens]


def _terms(tokens: Tokens) -> list[Tokens]:
    cuts = [0]
    while cuts[-1] < len(tokens):
        cuts.append(max(term_end(tokens, cuts[-1]), cuts[-1] + 1))
    return [tokens[a:b] for a, b in pairwise(cuts)]


def _signed(term: Tokens) -> tuple[Tokens, Tokens]:
    return (term[:1], term[1:]) if term[0].text in ("+", "-") else ((), term)


def _joined(terms: list[Tokens]) -> Tokens:
    """The terms in a row, with a space on each side of the signs between them."""
    row: list[Token] = []
    for sign, body in map(_signed, terms):
        is_minus = bool(sign) and sign[0].text == "-"
        row += [Token("-" if is_minus else "+", 0, 0, spaced=bool(row))] if row or is_minus else []
        row += [body[0]._replace(spaced=len(row) > 1), *body[1:]]
    return tuple(row)


def _negated(tokens: Tokens) -> Tokens:
    flipped = [
        body if sign and sign[0].text == "-" else (*cleaned("-"), *body)
        for sign, body in map(_signed, _terms(tokens))
    ]
    return _joined(sorted(flipped, key=lambda term: len(flipped) == 2 and term[0].text == "-"))


def _scaled(tokens: Tokens, factor: str) -> Tokens:
    sign, body = (
        _signed(tokens)
        if len(_terms(tokens)) == 1
        else ((), (*cleaned("("), *tokens, *cleaned(")")))
    )
    return (
        *sign,
        *cleaned(factor + (r" \cdot" if body[0].kind == "digit" else "")),
        body[0]._replace(spaced=True),
        *body[1:],
    )


def _factors(outcome: Outcome) -> Iterator[tuple[str, str]]:
    """Each factor in words and in LaTeX."""
    yield from (("2", "2"), ("1/2", r"\frac{1}{2}"))
    for name, _ in sorted(outcome.found.sizes)[:3]:
        yield from ((name, name), (f"1/{name}", rf"\frac{{1}}{{{name}}}"))
    with suppress(Undefined, ZeroDivisionError, AttributeError):
        assert outcome.witness
        ratio = (exact(outcome.witness.left) / exact(outcome.witness.right)).limit_denominator(100)
        if ratio not in (0, 1, -1, 2, Fraction(1, 2)) and abs(ratio) < 1000:
            yield (
                str(ratio),
                str(ratio)
                if ratio.denominator == 1
                else rf"\frac{{{ratio.numerator}}}{{{ratio.denominator}}}",
            )


def _guesses(right: Tokens, outcome: Outcome) -> Iterator[Guess]:
    if right[0].text in ("argmax", "argmin"):
        other = _OPPOSITE[right[0].text]
        yield f"this should be an {other}", (right[0]._replace(text=other, spelling=""), *right[1:])
    else:
        yield "the sign is reversed", _negated(right)
    factors = list(_factors(outcome)) if outcome.witness else []
    for words, factor in factors:
        yield f"a factor of {words} is missing", _scaled(right, factor)
    arrays = outcome.reading.arrays
    transposed = cleaned("^T")
    if arrays:
        yield (
            "a transpose is missing",
            (*right, *transposed)
            if len(right) == 1
            else (*cleaned("("), *right, *cleaned(")"), *transposed),
        )
    for k, token in enumerate(right):
        if token.text in arrays and token.kind == "letter":
            following = [t.text for t in right[k + 1 : k + 5]]
            width = next(
                (
                    len(mark)
                    for t in ("T", r"\top")
                    for mark in (["^", t], ["^", "{", t, "}"])
                    if following[: len(mark)] == mark
                ),
                0,
            )
            edit = "has a transpose too many" if width else "is missing a transpose"
            yield (
                f"{token.text} {edit}",
                (*right[: k + 1], *(() if width else transposed), *right[k + 1 + width :]),
            )
    parts = _terms(right)
    for k, part in enumerate(parts if len(parts) > 1 else ()):
        before, after, term = parts[:k], parts[k + 1 :], f"the term {latex(_signed(part)[1])}"
        yield f"{term} has the wrong sign", _joined([*before, _negated(part), *after])
        yield f"{term} does not belong", _joined([*before, *after])
        for words, factor in factors:
            yield (
                f"{term} is missing a factor of {words}",
                _joined([*before, _scaled(part, factor), *after]),
            )
    for k, token in enumerate(right):
        if token.text in ("+", "-") and k:
            yield (
                f"the {token.text} before {latex(right[k + 1 : k + 4])}…"
                f" should be {_OPPOSITE[token.text]}",
                (*right[:k], token._replace(text=_OPPOSITE[token.text]), *right[k + 1 :]),
            )
    for name in outcome.found.symbols.values() if outcome.witness else ():
        if name.tokens and not name.args and not name.bold and name.text not in arrays:
            yield f"a factor of {name.text} is missing", _scaled(right, name.text)
            other = name.text.swapcase()
            if len(other) == 1 and any(token.text == other for token in right):
                renamed = tuple(t._replace(text=name.text) if t.text == other else t for t in right)
                yield f"{other} and {name.text} are different names", renamed


def _with(trial: Trial, **changes: Tokens | str) -> Trial:
    claim = trial.claim
    if isinstance(claim, Implication):
        return replace(trial, claim=replace(claim, conclusion=replace(claim.conclusion, **changes)))  # type: ignore[arg-type]
    return replace(trial, claim=replace(claim, **changes))  # type: ignore[arg-type]


def _restrict(families: list[Family], known: Assumptions) -> Assumptions:
    for family in families:
        known = known.restricted(family, POSITIVE)
    return known


def missing_assumption(outcome: Outcome, kinds: tuple[str, ...]) -> str | None:
    """An assumption that would make it hold: "symmetric", "positive" or "label" in kind."""
    if not outcome.search:
        return None
    known, options = outcome.search.assumptions, []
    symbols = outcome.found.symbols
    real = [f for f in symbols if known.domain(f).low is None and not known.domain(f).span]
    adjust: Callable[[Assumptions], Assumptions]
    for name, arity in real:
        if (
            "symmetric" in kinds
            and arity == 2
            and name in outcome.reading.arrays
            and name not in known.structure
        ):
            options.append((f"{name} is symmetric", partial(_symmetric, name)))
        if "positive" in kinds:
            options.append((f"{name} > 0", partial(_restrict, [(name, arity)])))
        for values in ((-1, 1), (0, 1)) if "label" in kinds and name in ("y", "t") else ():
            domain = one_of(tuple(map(Fraction, values)))
            options.append(
                (
                    rf"{name} \in \{{{values[0]}, 1\}}",
                    partial(Assumptions.restricted, family=(name, arity), domain=domain),
                )
            )
    if "positive" in kinds and len(real) > 1:
        options.append((", ".join(name for name, _ in real) + " > 0", partial(_restrict, real)))
    with suppress(OverBudget), allowance(HINT_WORK):
        for said, adjust in options:
            if replace(outcome.trial, adjust=adjust).run().holds:
                return said
    return None


def _symmetric(name: str, known: Assumptions) -> Assumptions:
    return known.structured(name, "symmetric")


def hint(outcome: Outcome) -> tuple[str | None, str | None]:
    """The hint, and LaTeX for the right-hand side that would follow."""
    if outcome.correction:
        return f"the value is about {outcome.correction}", outcome.correction
    trial = outcome.trial
    link: Link = trial.claim.conclusion if isinstance(trial.claim, Implication) else trial.claim
    if outcome.code in ("step-differs", "inequality-fails") and (
        said := missing_assumption(outcome, ("symmetric", "positive"))
    ):
        return f"it is true if {said}", None
    with suppress(OverBudget), allowance(HINT_WORK):
        if link.sign in _OPPOSITE and _with(trial, sign=_OPPOSITE[link.sign]).run().holds:
            return f"the inequality goes the other way: {_OPPOSITE[link.sign]}", None
        guesses = _guesses(link.right, outcome) if link.sign in ("=", r"\propto") else iter(())
        if outcome.code in ("ranking-differs", "not-proportional"):
            guesses = (
                islice(guesses, 1)
                if link.sign == "="
                else (g for g in guesses if "should be" in g[0])
            )
        if outcome.code == "lost-root":
            guesses = iter([("the negative root is lost", (Token(r"\pm", 0, 0), *link.right))])
        for said, right in islice(guesses, MOST_GUESSES):
            guess = _with(trial, right=right)
            if (
                right
                and (not outcome.witness or guess.could_hold_at(outcome.witness.point))
                and guess.run().holds
            ):
                return said, latex(right)
    return None, None
