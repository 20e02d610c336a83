"""The notation of one page: its sample x_1, ..., x_N, and names that the density leaves free."""

import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.core.symbol import Str

from derivations.algebra.notation import Largest, Member, Smallest, Sum, Written, latex
from derivations.algebra.notation.trees import fresh_name, transform
from derivations.deriving.likelihood.model import Model
from derivations.deriving.likelihood.ranges import Range, range_of
from derivations.deriving.likelihood.sample import SIZE, Greatest, Least, Mean, Median


class Notation:
    def __init__(self, model: Model) -> None:
        self.model = model
        self._taken = sp.Tuple(model.variable, *model.symbols)
        x = model.variable
        self.size = Symbol(self.name("N", "n", "M"), integer=True)
        self.index = Symbol(self.name("i", "j", "l"), integer=True, positive=True)
        self.limits = (self.index, 1, self.size)
        self.observation = sp.IndexedBase(x)[self.index]
        self.bar = self.accented(r"\bar", x)
        self.median = self.accented(r"\tilde", x)
        self.hats = {p: self.accented(r"\hat", p) for p in model.parameters}

    def name(self, *candidates: str) -> str:
        found = fresh_name(candidates, self._taken)
        self._taken += (Symbol(found),)
        return found

    @staticmethod
    def accented(accent: str, symbol: Symbol) -> Symbol:
        cut = min((symbol.name + mark).index(mark) for mark in "_^")
        return Symbol(f"{accent}{{{symbol.name[:cut]}}}{symbol.name[cut:]}", real=True)

    def each(self, expr: Basic) -> Basic:
        """A formula in x, for the observation x_i."""
        return transform(expr, lambda e: self.observation if e == self.model.variable else None)

    def sums(self, expr: Basic) -> Basic:
        """With each mean written as a sum over the sample."""

        def write(node: Basic) -> Basic | None:
            if isinstance(node, Mean):
                return Sum(node.body, self.limits) / self.size
            if isinstance(node, Least | Greatest):
                return (Smallest if isinstance(node, Least) else Largest)(node.body, self.limits)
            if node.is_Mul and self.size in node.args:
                return self._into_bracket(node)
            if isinstance(node, Median):
                return self.median
            return {SIZE: self.size, self.model.variable: self.observation}.get(node)

        return transform(expr, write)

    def _into_bracket(self, product: Expr) -> Expr:
        """N (1 - Σ/N) as N - Σ."""
        for bracket in (factor for factor in product.args if factor.is_Add and factor.has(Sum)):
            terms = (self.size * term for term in bracket.args)
            inside = sp.Add(*(self._into_bracket(t) if self.size in t.args else t for t in terms))
            return sp.Mul(inside, *(f for f in product.args if f not in (bracket, self.size)))
        return product

    def means(self, expr: Basic) -> Basic:
        """Likewise, but with a bar for the mean of x itself."""
        x = self.model.variable
        return self.sums(expr.xreplace({Mean(x, x): self.bar}))

    def at_estimate(self, expr: Basic) -> Basic:
        return transform(expr, self.hats.get)

    def estimated(self, expr: Basic) -> Basic:
        return self.at_estimate(self.means(expr))

    @staticmethod
    def matrix(rows: list[list[Basic]]) -> Basic:
        body = r" \\ ".join(" & ".join(map(latex, row)) for row in rows)
        return Written(Str(rf"\begin{{bmatrix}} {body} \end{{bmatrix}}"))

    def support(self) -> list[Basic]:
        """What is assumed of each observation."""
        model, (lower, upper, others) = self.model, self.model.support
        if model.discrete and len(ends := model.support.ends) == 2 and all(e.is_Integer for e in ends):
            whole = range(ends[0], ends[1] + 1)
            values = [v for v in whole[:7] if sp.And(*model.support.conditions(model.variable)).subs(model.variable, v)]
            if len(whole) < 7:
                return [Member(self.observation, sp.FiniteSet(*values))]
        integer = [Member(self.observation, sp.S.Integers)] * model.discrete
        return [*integer, *_between(self.observation, Range(lower, upper)), *map(self.each, others)]

    def domain(self, symbols: tuple[Symbol, ...], *, estimated: bool = False) -> list[Basic]:
        """The symbols' ranges, less any closed end at which the page's logarithms fail."""
        facts, conditions = [], self.model.domain
        for symbol in symbols:
            name = self.hats[symbol] if estimated else symbol
            span = range_of(symbol, conditions)
            conditions = tuple(c for c in conditions if not c.has(symbol))
            if symbol in self.model.known:
                facts.append(sp.Eq(symbol, self.model.known[symbol]))
                continue
            facts += [Member(name, sp.S.Integers)] * (symbol in self.model.integers)
            show = self.at_estimate if estimated else lambda expr: expr
            lower, upper = (tuple(end._replace(value=show(end.value), strict=end.strict or estimated) for end in side) for side in span[:2])
            facts += [*_between(name, Range(lower, upper)), *map(show, span.others)]
        return facts


def _between(name: Expr, span: Range) -> list[Basic]:
    """The limits as conditions, with a lower and an upper one joined as in 0 < p < 1."""
    if not (span.lower and span.upper):
        return [sp.Rel(name, at, sign + "=" * (not strict), evaluate=False) for sign, side in zip("><", span[:2], strict=True) for at, strict in side]
    (low, low_strict), (high, high_strict) = span.lower[0], span.upper[0]
    signs = ["<" if strict else r"\le" for strict in (low_strict, high_strict)]
    joined = Written(Str(f"{latex(low)} {signs[0]} {latex(name)} {signs[1]} {latex(high)}"))
    return [joined, *_between(name, Range(span.lower[1:], span.upper[1:]))]
