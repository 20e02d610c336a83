"""Logarithms, derivatives and averages of a formula in one observation."""

from collections import defaultdict
from collections.abc import Callable, Iterator

import sympy as sp
from sympy import Add, Expr, Mul, Symbol, log

from derivations.algebra.notation import Indicator
from derivations.deriving.likelihood.model import Model

SIZE = sp.Dummy("N", positive=True)
"""The number of observations."""


class Statistic(sp.Function):
    """Statistic(body, x): one number made from the body's values at the observations of x."""

    is_real = True

    @property
    def body(self) -> Expr:
        return self.args[0]

    @property
    def free_symbols(self) -> set[Symbol]:
        return self.body.free_symbols - {self.args[1]}


class Mean(Statistic):
    pass


class Median(Statistic):
    pass


class Least(Statistic):
    pass


class Greatest(Statistic):
    pass


def average(expr: Expr, x: Symbol) -> Expr:
    """The mean of `expr`, term by term, with whatever is constant moved outside."""
    if not expr.has(x):
        return expr
    if expr.is_Add:
        return Add(*(average(term, x) for term in expr.args))
    if isinstance(expr, sp.Piecewise) and all(where.free_symbols <= {x} for _, where in expr.args):
        return _average_cases(expr, x)
    constant, varying = Mul(*_primitive(expr, x)).as_independent(x, as_Add=False)
    is_whole = varying.is_Add or (isinstance(varying, sp.Piecewise) and constant != 1)
    return constant * (average(varying, x) if is_whole else Mean(varying, x))


def _primitive(product: Expr, x: Symbol) -> Iterator[Expr]:
    """The factors, with 2 mu - 2 x as -2 and x - mu, so that like means meet."""
    for factor in Mul.make_args(product):
        if factor.is_Add and factor.has(x):
            content, factor = factor.primitive()
            if factor.as_independent(x)[1].could_extract_minus_sign() and factor.free_symbols != {
                x
            }:
                content, factor = -content, -factor
            yield content
        yield factor


def _average_cases(expr: sp.Piecewise, x: Symbol) -> Expr:
    terms: list[Expr] = []
    earlier: dict[sp.Basic, Expr] = {}
    for value, where in expr.args:
        is_apart = isinstance(where, sp.Eq) and all(isinstance(c, sp.Eq) for c in earlier)
        here = Indicator(where if is_apart else sp.And(where, *(sp.to_nnf(~c) for c in earlier)))
        for term in Add.make_args(value):
            # The last case's share is what the others leave, which saves a statistic.
            is_rest = where == sp.true and not term.has(x)
            terms.append(term * (1 - Add(*earlier.values()) if is_rest else here))
        earlier[where] = here
    return average(Add(*terms), x)


def log_terms(expr: Expr, model: Model) -> Expr:
    """The logarithm of a positive expression, taken apart as far as its factors' signs allow."""
    if isinstance(expr, sp.Piecewise):
        return sp.Piecewise(*((log_terms(value, model), where) for value, where in expr.args))
    numbers, terms, unsure = [], [], []
    for factor in Mul.make_args(expr):
        base, power = factor.as_base_exp()
        sign = model.sign(base)
        if factor.is_number:
            numbers.append(factor)
        elif base == sp.E:
            terms.append(power)
        elif base.is_number:
            terms.append(power * log(base))
        elif sign < 0 and power.is_Integer:
            numbers.append((-1) ** power)
            terms.append(power * log(-base))
        # A base that is raised to a fraction is positive wherever the density is real.
        elif sign > 0 or not power.is_Integer or isinstance(base, sp.binomial | sp.Abs):
            turned = -1 if all(t.could_extract_minus_sign() for t in Add.make_args(power)) else 1
            terms.append(Mul(turned, turned * power, _log_base(base, model)))
        elif power.is_even:
            terms.append(power / 2 * log(base**2))
        else:
            unsure.append(factor)
    number = Mul(*numbers)
    if number.is_negative:
        number, unsure = -number, [-Mul(*unsure)]
    return Add(_log_number(number), *terms, log(Mul(*unsure)))


def _log_base(base: Expr, model: Model) -> Expr:
    if isinstance(base, sp.binomial | sp.beta | sp.factorial) and base.has(*model.parameters):
        gammas = (factor.as_base_exp() for factor in Mul.make_args(base.rewrite(sp.gamma)))
        return Add(*(power * log(gamma) for gamma, power in gammas))
    return log_terms(base, model) if base.is_Mul or base.is_Pow else log(base)


def _log_number(number: Expr) -> Expr:
    """-ln(2 pi)/2, where SymPy would write ln(sqrt(2) / (2 sqrt(pi)))."""
    power = sp.S(2 if any(p.exp.q == 2 for p in number.atoms(sp.Pow) if p.exp.is_Rational) else 1)
    power *= -1 if number < 1 else 1
    return log(number**power) / power


class _Modulus(sp.Function):
    def fdiff(self, argindex: int = 1) -> Expr:
        return _Sign(*self.args)


class _Sign(sp.Function):
    def fdiff(self, argindex: int = 1) -> Expr:
        return sp.S.Zero


def slope(expr: Expr, parameter: Symbol) -> Expr:
    """The derivative away from any kink, free of the delta functions and imaginary parts that
    SymPy would bring in."""
    found = expr.replace(sp.Abs, _Modulus).replace(sp.sign, _Sign).diff(parameter)
    return found.replace(_Modulus, sp.Abs).replace(_Sign, sp.sign)


def _spread(expr: Expr) -> Expr:
    """Multiply out the brackets that hold a mean or stand beside N, and no others."""

    def multiply_out(term: Expr) -> Expr:
        for factor in Mul.make_args(term):
            if factor.is_Add and (factor.has(Mean) or term == SIZE * factor):
                return Add(*(multiply_out(term / factor * part) for part in factor.args))
        return term

    return Add(*map(multiply_out, Add.make_args(expr)))


def sign_of(expr: Expr, model: Model) -> int:
    """The sign of an expression in statistics, for a sample that is not degenerate."""

    def stand_in(statistic: Statistic) -> Expr:
        factors = Mul.make_args(statistic.body)
        sign = sp.prod(1 if f.is_nonnegative or _is_square(f) else model.sign(f) for f in factors)
        return sign * sp.Dummy(positive=True) if sign else sp.Dummy(real=True)

    # The mean of x lies within the support, which may say more than its sign does.
    if expr.atoms(Statistic) == {mean := Mean(model.variable, model.variable)}:
        return model.sign(expr.xreplace({mean: model.variable}))
    return model.sign(expr.xreplace({s: stand_in(s) for s in expr.atoms(Statistic)}))


def _is_square(factor: Expr) -> bool:
    return bool(factor.is_Pow and factor.exp.is_even)


def with_signs(expr: Expr, model: Model, rewrite: Callable[[Expr], Expr]) -> Expr:
    """Apply a rewrite that knows which symbols are positive, and leaves means and cases whole."""
    signed = {
        atom: sp.Dummy(positive=True) if sign_of(atom, model) > 0 else sp.Dummy(real=True)
        for atom in sp.ordered(
            expr.atoms(Statistic, Indicator, sp.Piecewise) | expr.free_symbols - {SIZE}
        )
    }
    return rewrite(expr.xreplace(signed)).xreplace({new: old for old, new in signed.items()})


def factored(expr: Expr, model: Model) -> Expr:
    """In factors, each turned to be positive where that can be told: 1 - p, not -(p - 1)."""
    number, factors = with_signs(expr, model, sp.factor).as_coeff_mul()
    powers = [list(factor.as_base_exp()) for factor in factors]
    sums = [pair for pair in powers if pair[0].is_Add and pair[1].is_Integer]
    signs = [sign_of(base, model) for base, _ in sums]
    for pair, sign in sorted(zip(sums, signs, strict=True), key=lambda found: found[1] == 0):
        if sign < 0 or (sign == 0 and number < 0 and pair[1].is_odd):
            pair[0], number = -pair[0], number * (-1) ** pair[1]
    return Mul(number, *(base**power for base, power in powers))


def compact(expr: Expr, model: Model) -> Expr:
    """A formula in x with its fractions put together, where that is shorter. Brackets such as
    x - mu stay closed."""
    x = model.variable
    names: dict[Expr, Expr] = defaultdict(sp.Dummy)
    gaps = {
        gap: rate * names[gap / rate]
        for gap in sp.ordered(expr.atoms(Add))
        if (rate := gap.as_independent(x)[1] / x).is_Rational
        and rate
        and gap.has(*model.parameters)
    }
    groups: dict[bool, list[Expr]] = {True: [], False: []}
    for term in Add.make_args(expr):
        groups[any(p.exp.is_negative and p.base.has(x) for p in term.atoms(sp.Pow))].append(term)
    fractions = Add(*groups[True])
    joined = sp.factor(fractions.xreplace(gaps))
    joined = joined.xreplace({name: gap for gap, name in names.items()})
    return Add(*groups[False], min(fractions, joined, key=sp.count_ops))


def opened(expr: Expr, parameters: tuple[Symbol, ...], model: Model) -> Expr:
    """Expand each mean that holds one of the parameters, if that moves them outside it."""

    def open_mean(mean: Mean) -> Expr:
        if not mean.has(*parameters):
            return mean
        body = with_signs(mean.body, model, sp.expand)
        found = average(body, model.variable)
        return mean if any(inner.has(*parameters) for inner in found.atoms(Mean)) else found

    found = expr.xreplace({mean: open_mean(mean) for mean in expr.atoms(Mean)})
    return expr if found == expr else _spread(found)
