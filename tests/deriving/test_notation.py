import pytest
import sympy as sp
from sympy import exp, log, sqrt

from derivations.algebra.notation import (
    Array,
    Inverse,
    Norm,
    Product,
    Sum,
    differentiate,
    dot,
    expand_logs,
    gradient_of,
    latex,
    latex_to_text,
    split_sums,
    text,
)
from derivations.errors import InputError

N, d, i, k = sp.symbols("N d i k", integer=True, positive=True)
a, b = sp.symbols("a b", real=True)
sigma = sp.Symbol("sigma", positive=True)
x = sp.IndexedBase("x", real=True)
w, X, A = Array("w", d), Array("X", N, d), Array("A", d, d)
total = Sum(x[i], (i, 1, N))


def test_a_derivative_does_not_capture_the_bound_index():
    slope = gradient_of(Sum(x[k] ** 2, (k, 1, d)), x[k])
    assert (slope.subs({k: 2, d: 3}), slope.subs({k: 4, d: 3})) == (2 * x[2], 0)


def test_substitution_does_not_capture_the_bound_index():
    moved = Sum(a * x[i], (i, 1, 2)).subs(a, x[i]).doit()
    assert sp.expand(moved) == x[i] * x[1] + x[i] * x[2]


def test_a_scalar_function_of_a_vector_has_a_gradient():
    assert differentiate(sp.Derivative(exp(a * dot(w, w)), a)) == dot(w, w) * exp(a * dot(w, w))
    assert text(gradient_of(log(dot(w, w)), w)) == "2 w / (wᵀ w)"


def test_only_positive_factors_leave_a_logarithm():
    assert expand_logs(log(sigma * a * b)) == log(sigma) + log(a * b)
    assert expand_logs(log(a**2)) == log(a**2)
    unsigned = log(Product(x[i], (i, 1, N)))
    assert expand_logs(unsigned) == unsigned


def test_a_likelihood_becomes_sums():
    likelihood = Product(sigma * exp(-sigma * x[i]), (i, 1, N))
    assert split_sums(expand_logs(log(likelihood))) == N * log(sigma) - sigma * total


def test_products_keep_their_order_and_check_their_shapes():
    assert Inverse(A) * A * w == w
    assert A * A.T != A.T * A
    with pytest.raises(InputError, match="cannot multiply"):
        X * X


@pytest.mark.parametrize(
    ("expr", "in_latex", "in_text"),
    [
        (total / N, r"\frac{1}{N} \sum_{i=1}^{N} x_i", "(1/N) Σᵢ₌₁ᴺ xᵢ"),
        (total**2, r"\left(\sum_{i=1}^{N} x_i\right)^{2}", "(Σᵢ₌₁ᴺ xᵢ)²"),
        (Sum(x[i] - a, (i, 1, N)), r"\sum_{i=1}^{N} (x_i - a)", "Σᵢ₌₁ᴺ (xᵢ − a)"),
        (1 / (1 + exp(-a)), r"\frac{1}{1 + e^{-a}}", "1 / (1 + e^(−a))"),
        (1 / sqrt(2 * sp.pi), r"\frac{1}{\sqrt{2 \pi}}", "1 / √(2 π)"),
        (a / (2 * b), r"\frac{a}{2 b}", "a / (2 b)"),
        (Norm(X) ** 2, r"\|X\|_F^{2}", "‖X‖_F²"),
        (Inverse(X.T * X), r"(X^\top X)^{-1}", "(Xᵀ X)⁻¹"),
        (2 * 3**a, r"2 \cdot 3^{a}", "2 · 3^a"),
    ],
)
def test_formulas_print_as_a_textbook_has_them(expr, in_latex, in_text):
    assert (latex(expr), text(expr)) == (in_latex, in_text)


def test_sympys_own_printers_show_arrays():
    gram = dot(w, X.T * X * w) + 1
    assert "wᵀ Xᵀ X w" in str(gram)
    assert r"X^\top X" in sp.latex(gram)


@pytest.mark.parametrize("broken", ["\\frac{", "x^", "}}{", "\\", "\\mathbf", "\\begin"])
def test_unfinished_latex_still_gives_text(broken):
    assert "\\" not in latex_to_text(broken)
