"""Generated steps: a true one is never refuted, and a false one never passes.

The oracle is a plain float evaluation of the generator's own trees, which the checker never sees.
"""

# ruff: noqa: E501 (the tables read best with one case to a line)

import math
import random

import numpy as np
import pytest

import derivations

BATCHES, STEPS = 20, 100
PREAMBLE = (
    r"Let $a > 0$, $u, v \in \mathbb{R}^d$ and $A, B \in \mathbb{R}^{d \times d}$."
    "\n\n"
)
FORMS = {
    "+": (r"\left({} + {}\right)", lambda p, q: p + q),
    "-": (r"\left({} - {}\right)", lambda p, q: p - q),
    "*": (r"\left({} \cdot {}\right)", lambda p, q: p * q),
    "@": (r"\left({} {}\right)", lambda p, q: p @ q),
    "/": (r"\frac{{{}}}{{{}}}", lambda p, q: p / q),
    "square": (r"\left({}\right)^2", lambda p: p * p),
    "exp": (r"\exp\left({}\right)", math.exp),
    "log": (r"\ln\left({}\right)", math.log),
    "sqrt": (r"\sqrt{{{}}}", math.sqrt),
    "abs": (r"\left|{}\right|", abs),
    "tanh": (r"\tanh\left({}\right)", math.tanh),
    "max": (r"\max\left({}, {}\right)", max),
    "T": (r"\left({}\right)^T", lambda p: p.T),
    "dot": (r"\left({}\right)^T \left({}\right)", lambda p, q: float(p @ q)),
    "norm": (r"\left\|{}\right\|", lambda p: math.sqrt(p @ p)),
    "trace": (r"\operatorname{{tr}}\left({}\right)", lambda p: float(np.trace(p))),
}
SWAPS = {"+": "-", "-": "+", "*": "+", "/": "*", "1": "2", "2": "3", "s": "t", "t": "s", "N": "1"}
SWAPS |= {"u": "v", "v": "u", "A": "B", "B": "A", "square": "abs", "exp": "tanh", "x_i": "y_i"}


def written(tree):
    if isinstance(tree, str):
        return tree
    op, *args = tree
    form = {"sum": r"\left(\sum_{{i=1}}^N {}\right)", "d": r"\left(\frac{{d}}{{ds}} {}\right)"}
    return (form.get(op) or FORMS[op][0]).format(*map(written, args))


def value(tree, at):
    if isinstance(tree, str):
        return at[tree] if tree in at else int(tree)
    op, *args = tree
    if op == "sum":
        rows = zip(at["x"], at["y"], strict=True)
        return sum(value(args[0], at | {"x_i": x, "y_i": y}) for x, y in rows)
    if op == "d":
        above, below = (value(args[0], at | {"s": at["s"] + h}) for h in (1e-5, -1e-5))
        return (above - below) / 2e-5
    return FORMS[op][1](*(value(arg, at) for arg in args))


def number(chance, depth, leaves=("s", "t", "a", "1", "2")):
    if depth == 0 or chance.random() < 0.25:
        return chance.choice(leaves)
    op = chance.choice(["+", "-", "*", "*", "square", "tanh", "abs", "max", "/"])
    p, q = (number(chance, depth - 1, leaves) for _ in range(2))
    if op == "/":
        return op, p, positive(q)
    return (op, p) if op in ("square", "tanh", "abs") else (op, p, q)


def positive(tree):
    return "+", "1", ("square", tree)


def true_step(chance):
    """Both sides of an identity, with random formulas in place of its variables."""
    p, q, r = (number(chance, 2) for _ in range(3))
    f, g = (("*", leaf, number(chance, 1, ("x_i", "s", "2"))) for leaf in ("x_i", "y_i"))
    h = ("*", "s", number(chance, 1, ("s", "t")))
    u, v = (chance.choice([name, ("+", "u", "v"), ("@", "A", name)]) for name in "uv")
    m, n = (chance.choice([name, ("-", "A", "B"), ("T", name)]) for name in "AB")
    return chance.choice([
        (("*", p, ("+", q, r)), ("+", ("*", p, q), ("*", r, p))),
        (("square", ("-", p, q)), ("+", ("-", ("square", p), ("*", "2", ("*", p, q))), ("square", q))),
        (("exp", ("-", p, q)), ("/", ("exp", p), ("exp", q))),
        (("log", ("*", "a", positive(p))), ("+", ("log", "a"), ("log", positive(p)))),
        (("log", positive(("exp", p))), ("+", ("*", "2", p), ("log", positive(("exp", ("-", "0", p)))))),
        (("sqrt", ("square", p)), ("abs", p)),
        (("max", p, q), ("/", ("+", ("+", p, q), ("abs", ("-", p, q))), "2")),
        (("sum", ("+", f, ("*", p, g))), ("+", ("sum", f), ("*", p, ("sum", g)))),
        (("sum", ("-", f, p)), ("-", ("sum", f), ("*", "N", p))),
        (("d", ("*", h, p)), ("+", ("*", ("d", h), p), ("*", h, ("d", ("+", p, ("*", "0", "s")))))),
        (("d", ("log", positive(h))), ("/", ("*", "2", ("*", h, ("d", h))), positive(h))),
        (("d", ("sum", ("square", ("-", f, "s")))), ("sum", ("*", "2", ("*", ("-", f, "s"), ("d", ("-", f, "s")))))),
        (("dot", u, ("@", m, v)), ("dot", ("@", ("T", m), u), v)),
        (("square", ("norm", ("-", u, v))), ("+", ("-", ("dot", u, u), ("*", "2", ("dot", u, v))), ("dot", v, v))),
        (("trace", ("@", m, ("T", n))), ("trace", ("@", ("T", m), n))),
    ])  # fmt: skip


def mutant(tree, chance):
    if isinstance(tree, str):
        return SWAPS.get(tree, tree)
    op, *args = tree
    if chance.random() < 0.3:
        return args[0] if op in ("T", "abs") else (SWAPS.get(op, op), *args)
    k = chance.randrange(len(args))
    return op, *args[:k], mutant(args[k], chance), *args[k + 1 :]


def is_clearly_false(left, right):
    draw = np.random.default_rng(1)
    for size in (1, 2, 3) * 4:
        at = dict(zip("st", draw.normal(0, 1.5, 2), strict=True))
        at |= {"a": draw.uniform(0.2, 3), "N": size, "x": draw.normal(size=size)}
        at |= {"y": draw.normal(size=size), "u": draw.normal(size=3), "v": draw.normal(size=3)}
        at |= {"A": draw.normal(size=(3, 3)), "B": draw.normal(size=(3, 3))}
        try:
            with np.errstate(all="raise"):
                a, b = value(left, at), value(right, at)
        except (ArithmeticError, ValueError):
            continue
        if abs(a - b) > 1e-3 * (1 + abs(a) + abs(b)):
            return True
    return False


def verdict(left, right):
    # "+ 0" keeps a mutant from reading as a condition, such as "... = 2".
    text = f"{PREAMBLE}$${written(left)} = {written(right)} + 0$$"
    return derivations.check(text).steps[-1].verdict


@pytest.mark.parametrize("seed", range(BATCHES))
def test_true_steps_are_confirmed_and_their_false_mutants_never_pass(seed):
    chance, confirmed, false = random.Random(seed), 0, 0
    for count in range(STEPS):
        left, right = true_step(chance)
        found = verdict(left, right)
        assert found != "refuted", f"{written(left)} = {written(right)}"
        confirmed += found in ("proved", "tested")
        if count % 4 == 0 and is_clearly_false(left, wrong := mutant(right, chance)):
            false += 1
            assert verdict(left, wrong) in ("refuted", "unchecked"), (
                f"{written(left)} = {written(wrong)}"
            )
    assert confirmed >= 0.9 * STEPS
    assert false >= STEPS // 10
