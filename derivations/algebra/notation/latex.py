"""LaTeX as a textbook sets it, and with only one way to read it."""

from __future__ import annotations

import re
from typing import Any

from sympy import (
    Abs,
    Indexed,
    Max,
    Min,
    Mul,
    Rational,
    S,
    default_sort_key,
    exp,
    oo,
    tanh,
)
from sympy.core.function import AppliedUndef
from sympy.printing.latex import LatexPrinter

from derivations.algebra.notation import arrays as a
from derivations.algebra.notation.arrangement import (
    as_fraction,
    is_negative,
    ordered_terms,
    reaches_right,
)
from derivations.algebra.notation.nodes import (
    Argmax,
    Argmin,
    Hessian,
    Indexing,
    Sigmoid,
)

_RELATIONS = {"==": "=", "!=": r"\ne", "<": "<", ">": ">", "<=": r"\le", ">=": r"\ge"}
_OPERATORS = {"Sum": r"\sum", "Product": r"\prod", "Largest": r"\max", "Smallest": r"\min"}
_FUNCTIONS = {
    **{name: "\\" + name for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{name: r"\arc" + name[1:] for name in ("asin", "acos", "atan")},
    **{"log": r"\ln", "Max": r"\max", "Min": r"\min", "gamma": r"\Gamma", "Sigmoid": r"\sigma"},
    **{name: rf"\mathrm{{{name}}}" for name in ("sign", "erf", "erfc", "asinh", "atanh")},
    **{"Trace": r"\mathrm{tr}", "Determinant": r"\det", "Diagonal": r"\mathrm{diag}"},
}
_TALL = (r"\frac", r"\sum", r"\prod", r"\begin", r"\left")


def latex(expr: Any) -> str:
    return _Printer().doprint(expr)


def _fenced(text: str, left: str = "(", right: str = ")") -> str:
    tall = any(mark in text for mark in _TALL)
    return rf"\left{left}{text}\right{right}" if tall else f"{left}{text}{right}"


def unbracketed(text: str) -> str:
    """The part of a formula's text that no bracket encloses."""
    depth, kept = 0, ""
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        kept += character * (depth == 0)
    return kept


class _Printer(LatexPrinter):
    printmethod = "_textbook"  # not `_latex`, through which this package's nodes lead back here

    def _print_Basic(self, expr: Any) -> str:
        is_own = isinstance(expr, a.Notation) or not hasattr(expr, "_latex")
        return super()._print_Basic(expr) if is_own else expr._latex(self)

    def _print(self, expr: Any, **options: Any) -> str:
        name = type(expr).__name__
        if isinstance(expr, AppliedUndef) and getattr(expr, "conditional", False):
            outcome, *given = map(self._print, expr.args)
            return name + _fenced(rf"{outcome} \mid {', '.join(given)}")
        if isinstance(expr, AppliedUndef):
            return self._call(self._deal_with_super_sub(name), expr.args)
        if name in _FUNCTIONS:
            return self._call(_FUNCTIONS[name], expr.args)
        return super()._print(expr, **options)

    def _call(self, name: str, args: Any) -> str:
        return name + _fenced(", ".join(map(self._print, args)))

    def _tight(self, expr: Any) -> str:
        """Bracketed unless a superscript would apply to all of it."""
        text = self._print(expr)
        named = expr.is_Symbol or isinstance(expr, Indexed | a.Array | a.Ones | a.Identity)
        closed = isinstance(expr, a.Norm | a.Column | AppliedUndef | Abs)
        simple = (expr.is_Integer and expr >= 0) or expr.is_NumberSymbol
        if isinstance(expr, a.Each | a.Entrywise):
            return self._tight(expr.args[0])
        bare = (
            (named and "^" not in text)
            or closed
            or simple
            or isinstance(expr, Sigmoid | Max | Min | tanh)
        )
        return text if bare else _fenced(text)

    def _operand(self, expr: Any) -> str:
        text = self._print(expr)
        return _fenced(text) if expr.is_Add or text.startswith("-") else text

    def _print_Symbol(self, expr: Any, style: str = "plain") -> str:
        name = expr.name.partition("#")[0]
        if re.fullmatch(r"\w+", name, re.ASCII):  # SymPy's spelling, such as lambda or x_1
            name = self._deal_with_super_sub(name)
            stem, mark, rest = name.partition("_")
            return rf"\mathrm{{{stem}}}{mark}{rest}" if stem.isalpha() and stem[1:] else name
        return name

    _print_Dummy = _print_Symbol

    def _subscripted(self, name: str, indices: Any) -> str:
        if not indices:
            return name
        texts = [self._print(index) for index in indices]
        joined = ("" if all(len(t) == 1 and t.isalpha() for t in texts) else ",").join(texts)
        stem, mark, label = name.rpartition("_")
        if mark and stem.count("{") == stem.count("}"):
            return f"{stem}_{{{label.removeprefix('{').removesuffix('}')},{joined}}}"
        return f"{name}_{joined}" if len(joined) == 1 else f"{name}_{{{joined}}}"

    def _print_Indexed(self, expr: Any) -> str:
        return self._subscripted(self._print(expr.base.label), expr.indices)

    def _print_KroneckerDelta(self, expr: Any, exp: Any = None) -> str:
        return self._subscripted(r"\delta", expr.args)

    def _print_Array(self, expr: a.Array) -> str:
        name = self._print(expr.args[0])
        stem, mark, label = name.partition("_")
        if 1 in expr.shape or stem.islower():
            accent, brace, letter = stem.rpartition("{")
            font = r"\boldsymbol" if letter.startswith("\\") else r"\mathbf"
            if accent != r"\mathrm":
                name = f"{accent}{brace}{font}{{{letter}}}{mark}{label}"
        return self._subscripted(name, expr.indices)

    def _print_Add(self, expr: Any, order: Any = None) -> str:
        # Beside a vector's entries, a scalar is shown as that multiple of a vector of ones.
        rows, columns = next((a.shape(entry.args[0]) for entry in a.entries(expr)), a.SCALAR)
        ones = a.Ones(rows) if rows != 1 == columns else 1
        terms = [
            t if ones == 1 or t.is_Number or a.entries(t) else t * ones for t in ordered_terms(expr)
        ]
        texts = [self._print(term) for term in terms]
        return texts[0] + "".join(f" - {t[1:]}" if t[0] == "-" else f" + {t}" for t in texts[1:])

    def _print_Mul(self, expr: Any) -> str:
        if is_negative(expr):
            number, rest = expr.as_coeff_Mul()
            positive = rest if number == -1 else Mul(-number, *Mul.make_args(rest), evaluate=False)
            return "-" + self._operand(positive)
        above, below, after = as_fraction(expr)
        if not below:
            return self._product(above + after)
        return f"{self._fraction(above, below)} {self._product(after, alone=False)}".strip()

    def _fraction(self, above: list[Any], below: list[Any]) -> str:
        top, bottom = (
            self._print(side[0]) if len(side) == 1 else self._product(side)
            for side in (above, below)
        )
        return rf"\frac{{{top or 1}}}{{{bottom}}}"

    def _product(self, factors: list[Any], alone: bool = True) -> str:
        arrays = [factor for factor in factors if a.entries(factor)]
        if arrays[1:]:
            scalars = self._product([factor for factor in factors if factor not in arrays], False)
            return f"{scalars} " * bool(scalars) + r" \odot ".join(map(self._entrywise, arrays))
        text = ""
        for place, factor in enumerate(factors, 1):
            piece = self._operand(factor)
            runs_on = reaches_right(factor) or isinstance(factor, a.Scalar)
            is_hadamard = r"\odot" in unbracketed(piece)
            if (runs_on and place < len(factors)) or (is_hadamard and (factors[1:] or not alone)):
                piece = _fenced(piece)
            # Side by side, these would read as one number, or as the sigmoid of a bracket.
            is_call = text.endswith(r"\sigma") and piece.startswith(("(", r"\left("))
            text += (r" \cdot " if text and (piece[0].isdigit() or is_call) else " ") + piece
            text = text.lstrip()
        return text

    def _entrywise(self, factor: Any) -> str:
        is_product = isinstance(factor, a.Each) and factor.args[0].is_Mul
        return _fenced(self._print(factor)) if is_product else self._operand(factor)

    def _print_Pow(self, expr: Any) -> str:
        base, power = expr.args
        if base.is_commutative and power.is_number and power.is_negative:
            return self._fraction([], [base**-power])
        if power == S.Half:
            return rf"\sqrt{{{self._print(base)}}}"
        entrywise = r"\odot " * bool(a.entries(base))
        exponent = self._operand(power) if entrywise and power.is_Add else self._exponent(power)
        return f"{self._tight(base)}^{{{entrywise}{exponent}}}"

    def _exponent(self, power: Any) -> str:
        return (
            f"{power.p}/{power.q}"
            if isinstance(power, Rational) and power.q > 1
            else self._print(power)
        )

    def _print_Rational(self, expr: Any) -> str:
        if expr.q == 1:
            return str(expr.p)
        return "-" * (expr.p < 0) + rf"\frac{{{abs(expr.p)}}}{{{expr.q}}}"

    def _print_exp(self, expr: exp, exp: Any = None) -> str:
        power = self._print(expr.args[0])
        if a.entries(expr) or any(mark in power for mark in _TALL):
            return r"\exp" + _fenced(power)
        return f"e^{{{power}}}"

    def _print_Abs(self, expr: Any, exp: Any = None) -> str:
        inner = self._print(expr.args[0])
        if any(1 not in a.shape(entry.args[0]) for entry in a.entries(expr)):
            return r"\mathrm{abs}" + _fenced(inner)  # bars would mean the determinant
        return rf"\left|{inner}\right|" if "|" in inner else _fenced(inner, "|", "|")

    def _print_polygamma(self, expr: Any, exp: Any = None) -> str:
        order, argument = expr.args
        primes = "'" * order if order in (0, 1, 2) else f"^{{({self._print(order)})}}"
        return self._call(r"\psi" + primes, [argument])

    def _print_Sum(self, expr: Any) -> str:
        index, first, last = map(self._print, expr.args[-1])
        body = expr.func(expr.args[0], *expr.args[1:-1]) if expr.args[2:] else expr.args[0]
        operator = _OPERATORS[type(expr).__name__]
        if isinstance(expr, Indexing) and operator in (r"\max", r"\min"):
            return rf"{operator}_{{{first} \le {index} \le {last}}} {self._operand(body)}"
        return f"{operator}_{{{index}={first}}}^{{{last}}} {self._operand(body)}"

    def _print_ForEach(self, expr: Any) -> str:
        index, first, last = map(self._print, expr.args[1])
        return f"{_fenced(self._print(expr.args[0]))}_{{{index}={first}}}^{{{last}}}"

    _print_Product = _print_Extreme = _print_Sum

    def _print_Argmax(self, expr: Argmax) -> str:
        operator = r"\arg\min" if isinstance(expr, Argmin) else r"\arg\max"
        return f"{operator}_{{{self._print(expr.args[1])}}} {self._operand(expr.args[0])}"

    def _differentiated(self, expr: Any) -> str:
        text = self._print(expr)
        is_one_piece = isinstance(expr, Indexing) or not (expr.is_Add or expr.is_Mul)
        is_loose = isinstance(expr, a.Scalar) or text.startswith(r"\frac")
        return text if is_one_piece and not is_loose else _fenced(text)

    def _print_Derivative(self, expr: Any) -> str:
        below = r" \, ".join(
            rf"\partial {self._print(variable) if count == 1 else self._print_Pow(variable**count)}"
            for variable, count in reversed(expr.variable_count)
        )
        order = f"^{{{expr.derivative_count}}}" * (expr.derivative_count != 1)
        return rf"\frac{{\partial{order}}}{{{below}}} {self._differentiated(expr.expr)}"

    def _print_Gradient(self, expr: Any) -> str:
        nabla = r"\nabla^2" if isinstance(expr, Hessian) else r"\nabla"
        return f"{nabla}_{{{self._print(expr.args[1])}}} {self._differentiated(expr.args[0])}"

    _print_Hessian = _print_Gradient

    def _print_Limit(self, expr: Any) -> str:
        body, variable, point, side = expr.args
        mark = "" if point.is_infinite or str(side) == "+-" else f"^{{{side}}}"
        approach = rf"{self._print(variable)} \to {self._print(point)}{mark}"
        return rf"\lim_{{{approach}}} {self._operand(body)}"

    def _print_Transpose(self, expr: Any) -> str:
        return self._tight(expr.args[0]) + r"^\top"

    def _print_Inverse(self, expr: Any) -> str:
        return self._tight(expr.args[0]) + "^{-1}"

    def _print_Norm(self, expr: a.Norm) -> str:
        array, order = expr.args
        kind = {1: "_1", oo: r"_\infty"}.get(order, "" if 1 in a.shape(array) else "_F")
        return _fenced(self._print(array), r"\|", r"\|") + kind

    def _print_Entry(self, expr: a.Entry) -> str:
        places = zip(expr.args[1:], a.shape(expr.args[0]), strict=True)
        indices = ",".join(self._print(place) for place, size in places if size != 1)
        return f"{_fenced(self._print(expr.args[0]))}_{{{indices}}}"

    def _print_Scalar(self, expr: Any) -> str:
        return self._product(list(expr.args))

    def _print_Entrywise(self, expr: Any) -> str:
        return self._print(expr.args[0])

    _print_Each = _print_Entrywise

    def _print_Identity(self, expr: Any) -> str:
        return "I"

    def _print_Ones(self, expr: Any) -> str:
        return r"\mathbf{1}"

    def _print_Zeros(self, expr: Any) -> str:
        return r"\mathbf{0}"

    def _print_Basis(self, expr: Any) -> str:
        return self._subscripted(r"\mathbf{e}", expr.args[1:])

    def _print_Column(self, expr: Any) -> str:
        return r"\begin{bmatrix} " + r" \\ ".join(map(self._print, expr.args)) + r" \end{bmatrix}"

    def _print_Indicator(self, expr: Any) -> str:
        return r"\mathbb{1}" + _fenced(self._print(expr.args[0]), "[", "]")

    def _print_Piecewise(self, expr: Any) -> str:
        def case(value: Any, where: Any) -> str:
            words = (
                r"\text{otherwise}" if where == S.true else rf"\text{{if }} {self._print(where)}"
            )
            return f"{self._print(value)} & {words}"

        return r"\begin{cases} " + r" \\ ".join(case(*pair) for pair in expr.args) + r" \end{cases}"

    def _print_Relational(self, expr: Any) -> str:
        return f"{self._print(expr.lhs)} {_RELATIONS[expr.rel_op]} {self._print(expr.rhs)}"

    def _joined(self, expr: Any, word: str) -> str:
        parts = sorted(expr.args, key=default_sort_key)
        texts = [_fenced(self._print(p)) if p.is_Boolean else self._print(p) for p in parts]
        return rf" \text{{ {word} }} ".join(texts)

    def _print_And(self, expr: Any) -> str:
        return self._joined(expr, "and")

    def _print_Or(self, expr: Any) -> str:
        return self._joined(expr, "or")

    def _print_Implies(self, expr: Any) -> str:
        return r" \Rightarrow ".join(map(self._print, expr.args))

    def _print_Equivalent(self, expr: Any, altchar: Any = None) -> str:
        return r" \iff ".join(map(self._print, expr.args))

    def _print_Member(self, expr: Any) -> str:
        return r" \in ".join(map(self._print, expr.args))

    def _print_FiniteSet(self, expr: Any) -> str:
        return r"\{" + ", ".join(map(self._print, sorted(expr.args, key=default_sort_key))) + r"\}"

    def _print_Space(self, expr: Any) -> str:
        sizes = expr.args[:1] if expr.args[1] == 1 else expr.args
        return r"\mathbb{R}^{" + r" \times ".join(map(self._print, sizes)) + "}"

    def _print_Span(self, expr: Any) -> str:
        return r"\{" + r", \dots, ".join(map(self._print, expr.args)) + r"\}"

    def _print_Written(self, expr: Any) -> str:
        return expr.args[0].name
