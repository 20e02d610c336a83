"""The notation that the entries share."""

from sympy import Function, IndexedBase, Symbol, symbols

from derivations.algebra.notation import Array

N, d, n = symbols("N d n", integer=True, positive=True)
samples = (n, 1, N)

b = Symbol("b", real=True)
w, x, v = Array("w", d), Array("x", d), Array("v", d)
x_n, y_n = x.at(n), IndexedBase("y", real=True)[n]

theta = Function("theta", positive=True)
in_sample_error = Function(r"E_{\mathrm{in}}", real=True)(w)
