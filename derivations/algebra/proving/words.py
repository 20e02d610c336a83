"""Products of matrices as words, in which an inverse cancels its neighbours.

Index form cannot see that X^T X (X^T X)^{-1} is the identity; this rewrite runs before it.
"""

from itertools import product

from derivations.algebra.assumptions import Assumptions
from derivations.algebra.budget import spend
from derivations.algebra.terms import (
    HALF,
    MINUS_ONE,
    ONE,
    SCALAR,
    Shape,
    Term,
    add,
    power,
    scale,
    transpose,
)

Word = tuple[Term, ...]
Summand = tuple[tuple[Term, ...], Word]
"""Scalar factors, and the arrays that they multiply."""


class Words:
    def __init__(self, assumptions: Assumptions) -> None:
        self.symmetric = {name for name, kinds in assumptions.structure.items() if kinds}
        self.cancelling: list[Word] = []
        """Words that the assumptions say are the identity, such as Q^T Q."""
        for condition in assumptions.conditions:
            if condition.term.value == "=" and condition.term.args[1].op == "identity":
                summands = self._expand(condition.term.args[0])
                if len(summands) == 1 and not summands[0][0]:
                    word = summands[0][1]
                    is_square = all(a.shape[0] == a.shape[1] for a in word)
                    self.cancelling += [word, word[1:] + word[:1]] if is_square else [word]

    def simplify(self, term: Term) -> Term:
        return term.replace(self._rule)

    def _rule(self, term: Term) -> Term | None:
        if term.op in ("derivative", "let"):
            return term  # symmetry must not be used under a derivative
        if term.op == "trace":
            size = term.args[0].shape[0]
            return add(*(self._trace(*summand, size) for summand in self._expand(term.args[0])))
        if term.op == "det":
            return self._det(term.args[0])
        if term.op == "norm" and term.value == "2" and term.args[0].shape[1] == ONE:
            squared = Term("mul", (transpose(term.args[0]), term.args[0]))
            return power(self.simplify(squared), HALF)
        has_arrays = not all(arg.is_scalar for arg in term.args)
        if term.op in ("mul", "inverse", "transpose", "power") and has_arrays:
            return self._joined(self._expand(term), term.shape)
        return None

    def _joined(self, summands: list[Summand], shape: Shape) -> Term:
        unit = ONE if shape == SCALAR else Term("identity", shape=shape)
        return add(
            *(
                Term("mul", (*scalars, *(word or (unit,))), shape=shape)
                for scalars, word in summands
            )
        )

    def _letters(self, term: Term) -> Summand:
        """A product with its sums left unexpanded, so that they can meet their inverses."""
        if term.is_scalar:
            return (self.simplify(term),), ()
        if term.op == "identity":
            return (), ()
        if term.op == "mul":
            return self._product(term.args)
        if term.op == "power" and term.args[1].op == "number" and 0 < term.args[1].value <= 8:
            return self._product((term.args[0],) * int(term.args[1].value))
        if term.op == "transpose":
            scalars, word = self._letters(term.args[0])
            return scalars, tuple(map(self._transposed, reversed(word)))
        if term.op == "inverse":
            scalars, word = self._letters(term.args[0])
            scalars = tuple(power(scalar, MINUS_ONE) for scalar in scalars)
            if all(letter.shape[0] == letter.shape[1] for letter in word):
                return scalars, tuple(map(self._inverted, reversed(word)))
            return scalars, (self._inverted(Term("mul", word, shape=term.shape)),)
        if term.op == "add":
            parts = (self._joined([self._letters(arg)], term.shape) for arg in term.args)
            return (), (add(*sorted(parts, key=repr)),)
        if term.op in ("derivative", "let"):
            return (), (term,)
        return (), (Term(term.op, tuple(map(self.simplify, term.args)), term.value, term.shape),)

    def _product(self, factors: tuple[Term, ...]) -> Summand:
        parts = [self._letters(factor) for factor in factors]
        word = tuple(letter for _, letters in parts for letter in letters)
        return tuple(scalar for scalars, _ in parts for scalar in scalars), self._cancelled(word)

    def _transposed(self, letter: Term) -> Term:
        if letter.op == "transpose":
            return letter.args[0]
        if letter.op == "symbol" and letter.value in self.symmetric and ONE not in letter.shape:
            return letter
        if letter.op == "add":
            return self._letters(add(*map(transpose, letter.args)))[1][0]
        if letter.op == "inverse":
            word = self._letters(transpose(letter.args[0]))[1]
            return self._inverted(
                word[0] if len(word) == 1 else Term("mul", word, shape=letter.shape)
            )
        return transpose(letter)

    def _inverted(self, letter: Term) -> Term:
        if letter.op == "inverse":
            return letter.args[0]
        for word in self.cancelling:
            if len(word) == 2 and word[0] == letter:
                return word[1]
        return Term("inverse", (letter,), shape=letter.shape)

    def _cancelled(self, word: Word) -> Word:
        spend(len(word))
        patterns = list(self.cancelling)
        for letter in word:
            if letter.op == "inverse":
                inner = letter.args[0].args if letter.args[0].op == "mul" else letter.args
                patterns += [(*inner, letter), (letter, *inner)]
        for pattern in patterns:
            for start in range(len(word) - len(pattern) + 1):
                if word[start : start + len(pattern)] == pattern:
                    return self._cancelled(word[:start] + word[start + len(pattern) :])
        return word

    def _expand(self, term: Term) -> list[Summand]:
        scalars, word = self._product(term.args) if term.op == "mul" else self._letters(term)
        choices = [
            [s for arg in letter.args for s in self._expand(arg)]
            if letter.op == "add"
            else [((), (letter,))]
            for letter in word
        ]
        summands = []
        for picked in product(*choices):
            spend(5)
            letters = tuple(letter for _, part in picked for letter in part)
            summands.append(
                ((*scalars, *(s for part, _ in picked for s in part)), self._cancelled(letters))
            )
        return summands

    def _trace(self, scalars: tuple[Term, ...], word: Word, size: Term) -> Term:
        for turn in range(len(word)):
            turned = word[turn:] + word[:turn]
            if len(shorter := self._cancelled(turned)) < len(word):
                return self._trace(scalars, shorter, turned[0].shape[0])
        inner = self._joined([((), word)], (size, size))
        return Term("mul", (*scalars, inner if inner.is_scalar else Term("trace", (inner,))))

    def _det(self, matrix: Term) -> Term:
        scalars, word = self._letters(matrix)
        if not all(letter.shape[0] == letter.shape[1] for letter in word):
            word = (Term("mul", word, shape=matrix.shape),)
        result = ONE
        for scalar in scalars:
            result = scale(power(scalar, matrix.shape[0]), result)
        for letter in word:
            is_inverse = letter.op == "inverse"
            own = Term("det", letter.args if is_inverse else (letter,))
            result = scale(power(own, MINUS_ONE) if is_inverse else own, result)
        return result
