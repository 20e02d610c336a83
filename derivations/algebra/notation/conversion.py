"""From the reader's typed tree to SymPy."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import sympy
from sympy import Add, IndexedBase, Mul, S, Symbol

from derivations.algebra.notation import arrays as a
from derivations.algebra.notation import nodes
from derivations.algebra.notation.trees import fresh_index, substitute
from derivations.algebra.terms import ONE, Term, plain, symbol
from derivations.errors import InputError

# SymPy works out numbers as it builds them, which past this size would not end.
_LARGEST_OPERAND = 1000
_CONSTANTS = {"pi": S.Pi, "e": S.Exp1, "inf": S.Infinity}
_FUNCTIONS = {"abs": sympy.Abs, "max": sympy.Max, "min": sympy.Min}
_INDEXING = {
    "sum": nodes.Sum,
    "product": nodes.Product,
    "largest": nodes.Largest,
    "smallest": nodes.Smallest,
}
_DIRECT: dict[str, Any] = {
    "add": Add,
    "mul": a.matmul,
    "transpose": a.Transpose,
    "inverse": a.Inverse,
    "trace": a.Trace,
    "det": a.Determinant,
    "diag": a.Diagonal,
    "entry": a.Entry,
    "all": sympy.And,
    "any": sympy.Or,
    "derivative": nodes.derivative,
}


class Converter:
    """Converts terms that share their symbols. Signs that `facts` state go onto the symbols."""

    def __init__(self, facts: Iterable[Term] = (), integers: Iterable[str] = ()) -> None:
        self.traits: dict[str, dict[str, bool]] = {name: {"integer": True} for name in integers}
        self.spelling: dict[str, str] = {}
        self.families: set[str] = set()
        self.arrays: set[str] = set()
        for fact in facts:
            self._learn(fact)

    def _learn(self, fact: Term) -> None:
        if fact.op == "all":
            for part in fact.args:
                self._learn(part)
        if fact.op != "relation" or fact.value not in ("<", "<="):
            return
        low, high = fact.args
        strict = fact.value == "<"
        if high.op == "symbol" and high.is_scalar and low.op == "number" and low.value >= 0:
            trait = "positive" if strict or low.value > 0 else "nonnegative"
            self.traits.setdefault(high.value, {})[trait] = True

    def __call__(self, term: Term) -> Any:
        for part in term.walk():
            for size in (*part.shape, *part.args[3:] * (part.op in _INDEXING)):
                if size.op == "symbol" and not size.args:
                    self.traits[size.value] = {"integer": True, "positive": True}
        self._name_sizes(term)
        uses = [part for part in term.walk() if part.op == "symbol"]
        self.arrays |= {use.value for use in uses if not use.is_scalar and not use.args}
        self.families |= {use.value for use in uses if any(i.op != "number" for i in use.args)}
        return self._convert(term)

    def fact(self, term: Term) -> Any:
        """A condition as a page states it: y = -1 or y = 1 is membership of a set."""
        equations = [part for part in term.args if part.value == "="] if term.op == "any" else []
        if len(equations) == len(term.args) > 0 and len({e.args[0] for e in equations}) == 1:
            values = sympy.FiniteSet(*(self(equation.args[1]) for equation in equations))
            return nodes.Member(self(equations[0].args[0]), values)
        return self(term)

    def _name_sizes(self, term: Term) -> None:
        """Give the sizes that the author left unnamed their usual letters."""
        parts = list(term.walk())
        taken = {self._name(name).partition("#")[0] for part in parts for name in part.names}
        arrays = sorted((p for p in parts if p.op == "symbol"), key=lambda p: ONE in p.shape)
        wishes = []
        for rows, columns in (array.shape for array in arrays):
            wishes += [(rows, "dKm" if columns in (rows, ONE) else "NnM"), (columns, "dKm")]
        wishes += [(part.args[3], "NKd") for part in parts if part.op in _INDEXING]
        for size, letters in wishes:
            if size.op == "symbol" and "#" in self._name(size.value):
                letter = next(
                    (c for c in letters + "MPQRS" if c not in taken), f"n_{{{len(taken)}}}"
                )
                self.spelling[size.value] = letter
                taken.add(letter)

    def _name(self, name: str) -> str:
        return self.spelling.get(name, name)

    def _convert(self, term: Term) -> Any:
        if term.op in _INDEXING:
            return self._indexing(term)
        if term.op == "tabulate":
            return self._tabulated(term)
        args = [self._convert(arg) for arg in term.args]
        size = tuple(map(self._convert, term.shape)) if not term.is_scalar else a.SCALAR
        if term.op in _DIRECT:
            return _DIRECT[term.op](*args)
        match term.op:
            case "number":
                return sympy.Rational(term.value.numerator, term.value.denominator)
            case "constant":
                return _CONSTANTS[term.value]
            case "symbol":
                return self._symbol(term, args, size)
            case "power":
                return _power(*args)
            case "call":
                return _call(term.value, args)
            case "hadamard":
                return a.Entrywise(Mul(*map(a.each, args)), size)
            case "norm" if term.value == "1" and ONE not in term.args[0].shape:
                rows, columns = a.shape(args[0])
                return a.matmul(a.Ones(rows).T, _call("abs", args), a.Ones(columns))
            case "norm":
                return a.Norm(args[0], S.Infinity if term.value == "inf" else int(term.value))
            case "identity":
                return a.Identity(size[0])
            case "ones":
                return a.ones(*size)
            case "matrix" if 1 in size:
                return a.Column(*args) if size[1] == 1 else a.Transpose(a.Column(*args))
            case "cases" if term.is_scalar:
                return _cases(args)
            case "relation":
                return _relation(term.value, *args)
            case "let" if not term.args[1].args:
                return substitute(args[0], {args[1]: args[2]})
            case "apply":
                raise InputError(f"the function {term.value} is not defined: write out its formula")
        raise InputError(f"a formula to derive from cannot hold this kind of term: {term.op}")

    def _symbol(self, term: Term, indices: list[Any], size: Any) -> Any:
        name, traits = self._name(term.value), self.traits.get(term.value, {})
        # W_1 and W_2 are two arrays, each with its own shape, and w_0 is no entry of a vector w.
        is_numbered = not term.is_scalar and term.value not in self.families
        if indices and (is_numbered or (indices == [0] and term.value in self.arrays)):
            name, indices = f"{name}_{{{','.join(map(str, indices))}}}", []
        if not term.is_scalar:
            return a.Array(name, *size, *indices)
        if indices:
            return IndexedBase(name, real=True, **traits)[tuple(indices)]
        return (
            Symbol(name, real=True, **traits) if "integer" not in traits else Symbol(name, **traits)
        )

    def _tabulated(self, term: Term) -> Any:
        """A scalar formula in the typical entries of arrays."""
        body, *places = term.args
        entries = (
            part for part in body.walk() if part.op == "entry" and [*part.args[1:]] == places
        )
        blanks = {entry: symbol(f"entry#{id(entry)}") for entry in entries}
        formula = self._convert(body.replace(blanks.get))
        typical = {self._convert(b): a.each(self._convert(e.args[0])) for e, b in blanks.items()}
        return a.Entrywise(formula.xreplace(typical), tuple(map(self._convert, term.shape)))

    def _indexing(self, term: Term) -> Any:
        body, index, first, last = term.args
        starts_above_zero = first.op == "number" and first.value > 0
        self.traits[index.value] = {"integer": True} | (
            {"positive": True} if starts_above_zero else {}
        )
        used = {self._name(name) for name in body.names - {index.value}}
        letters = (plain(index.value), *"ijklmnpqr", index.value)
        self.spelling[index.value] = next(letter for letter in letters if letter not in used)
        return _INDEXING[term.op](self._convert(body), tuple(map(self._convert, term.args[1:])))


def _power(base: Any, exponent: Any) -> Any:
    if exponent.is_Number and abs(exponent) > _LARGEST_OPERAND:
        raise InputError(f"an exponent may be at most {_LARGEST_OPERAND}")
    number = base.as_coeff_Mul(rational=True)[0]
    if (
        max(abs(number.p), number.q).bit_length() * abs(exponent if exponent.is_Number else 1)
        > 10_000
    ):
        raise InputError("a number in the formula is too large")
    rows, columns = a.shape(base)
    if base.is_commutative or rows != columns:
        return a.Entrywise(a.each(base) ** a.each(exponent))
    if not exponent.is_Integer or abs(exponent) > 12:
        raise InputError("a matrix can be raised only to a fixed whole power of at most 12")
    return a.matmul(a.Identity(rows), *[base if exponent > 0 else a.Inverse(base)] * abs(exponent))


def _call(name: str, args: list[Any]) -> Any:
    if name in ("max", "min") and len(args) == 1:
        return _extreme(nodes.Largest if name == "max" else nodes.Smallest, args[0])
    rows, columns = a.shape(args[0])
    if name in ("exp", "log") and rows == columns != 1:
        raise InputError(
            f"{name} of a square matrix may mean the matrix function, which is not supported;"
            " to apply it to each entry, write a sum over the entries"
        )
    counts = name in ("gamma", "factorial", "binomial", "polygamma")
    if counts and any(arg.is_Number and abs(arg) > _LARGEST_OPERAND for arg in args):
        raise InputError(f"a number in {name} may be at most {_LARGEST_OPERAND}")
    return a.Entrywise((_FUNCTIONS.get(name) or getattr(sympy, name))(*map(a.each, args)))


def _extreme(kind: Any, vector: Any) -> Any:
    rows, columns = a.shape(vector)
    if columns != 1:
        raise InputError("the largest or smallest entry is taken only of a column vector")
    index = fresh_index(vector)
    return kind(a.Entry(vector, index), (index, 1, rows))


def _cases(args: list[Any]) -> Any:
    if args[1:] == [1, S.true, 0]:
        return nodes.Indicator(args[0])
    return sympy.Piecewise(*zip(args[1::2], args[::2], strict=True))


def _relation(sign: str, left: Any, right: Any) -> Any:
    if left.is_number and not right.is_number:
        left, right, sign = right, left, sign.replace("<", ">")
    return sympy.Rel(left, right, "==" if sign == "=" else sign, evaluate=False)
