"""Each kind of claim, as a true step and as a slip in it."""

# ruff: noqa: E501 (the tables read best with one case to a line)

import pytest

import derivations

ARRAYS = (
    r"Let $A, B \in \mathbb{R}^{d \times d}$, $X \in \mathbb{R}^{N \times d}$,"
    r" $u, v, w \in \mathbb{R}^d$ and $y \in \mathbb{R}^N$."
)
NORMAL = r"Let $X_i \sim N(\mu, \sigma^2)$ and $\bar X = \frac1n \sum_{i=1}^n X_i$."
NEURON = r"Let $z = wx + b$, $a = \tanh z$ and $L = (a - y)^2$."

# The context, the left side and its sign, a right side that follows, and one that does not.
CASES = [
    ("", r"\sum_{i=1}^n (x_i - c)^2 =", r"\sum_i x_i^2 - 2c\sum x_i + nc^2", r"\sum_i x_i^2 - 2c\sum x_i + c^2"),
    ("", r"\log \prod_{i=1}^n x_i^2 =", r"2 \sum_{i=1}^n \log |x_i|", r"2 \log \sum_{i=1}^n |x_i|"),
    ("", r"1 + 2 + \dots + n =", r"\frac{n(n+1)}{2}", r"\frac{n(n-1)}{2}"),
    ("", r"\sum_{k=0}^\infty \frac{x^k}{k!} =", "e^x", "e^x - 1"),
    ("", r"\sum_{j=1}^d 1 + \sum_{i=1}^N 1 =", "N + d", "2N"),
    ("", r"\sqrt{(t - 900)^2} =", "|900 - t|", "900 - t"),
    ("", r"\min(t^3 + 77, 10^9) + 0 =", r"77 + \min(t^3, 10^9 - 77)", "77 + t^3"),
    ("", r"\sum_{k=1}^\infty (-1)^{k+1} x^k / k =", r"\ln(1 + x)", r"-\ln(1 + x)"),
    ("", r"\sin(2t) =", r"2 \sin t \cos t", r"2 \sin t"),
    ("", r"\frac{d}{dx} \log\Gamma(x + 1) - \frac1x =", r"\frac{d}{dx} \log\Gamma(x)", r"\log\Gamma(x)"),
    ("", r"\frac{d}{dx} \int_0^x t^2 \, dt =", "x^2", "2x"),
    ("", r"\int x e^{x} dx =", "(x - 1) e^x + C", "(x + 1) e^x + C"),
    ("Let $c > 0$.", r"\int_0^\infty x e^{-cx} \, dx =", "c^{-2}", "c^{-1}"),
    ("", r"\lim_{n \to \infty} (1 + x/n)^n =", "e^x", "e^{-x}"),
    ("", r"\lim_{t \to -\infty} (1 - e^{-e^t}) / e^t =", "1", "0"),
    (ARRAYS, r"\nabla_w \|Xw - y\|^2 =", "2 X^T (Xw - y)", "X^T (Xw - y)"),
    (ARRAYS, r"\nabla_w^2 (w^T A w) =", "A + A^T", "2A"),
    (ARRAYS, r"\nabla_A \log\det A =", "A^{-T}", "A^{-1}"),
    (ARRAYS, r"(AB)^{-1} =", "B^{-1} A^{-1}", "A^{-1} B^{-1}"),
    (ARRAYS, r"\det(2A) =", r"2^d \det A", r"2 \det A"),
    (ARRAYS, r"\operatorname{tr}(X (X^T X)^{-1} X^T) =", "d", "N"),
    (ARRAYS, r"(Xw)^T y =", "w^T X^T y", "w^T X y"),
    (ARRAYS, r"(u^T v)^2 \le", r"\|u\|^2 \|v\|^2", r"\|u\| \|v\|"),
    (NEURON, r"\frac{\partial L}{\partial z} =", r"\frac{\partial L}{\partial a} (1 - a^2)", "2(a - y)"),
    (r"Let $p_k = e^{z_k} / \sum_{c=1}^K e^{z_c}$.", r"\frac{\partial p_i}{\partial z_j} =", r"p_i (\delta_{ij} - p_j)", "p_i (1 - p_j)"),
    (r"Let $\sigma > 0$.", r"\frac{\partial}{\partial \sigma^2} \log \sigma =", r"1/(2\sigma^2)", r"1/\sigma"),
    (r"Let $y \in \{-1, 1\}$.", r"\tanh(yt) =", r"y \tanh t", r"\tanh t"),
    (NORMAL, r"\mathrm{Var}(\bar X) =", r"\sigma^2 / n", r"\sigma^2 / n^2"),
    (NORMAL, r"E[\sum_{i=1}^n (X_i - \bar X)^2] =", r"(n - 1) \sigma^2", r"n \sigma^2"),
    (r"Let $X \sim \mathrm{Poisson}(\lambda)$.", "E[X^2] =", r"\lambda + \lambda^2", r"\lambda^2"),
    ("", r"\mathrm{Var}(3X + 1) =", r"9 \mathrm{Var}(X)", r"3 \mathrm{Var}(X)"),
    ("", r"\arg\max_m \prod_{i=1}^n e^{-(x_i - m)^2} =", r"\arg\min_m \sum_{i=1}^n (x_i - m)^2", r"\arg\max_m \sum_{i=1}^n (x_i - m)^2"),
    ("", r"\arg\min_m \sum_{i=1}^n (x_i - m)^2 =", r"\frac1n \sum_{i=1}^n x_i", r"\sum_{i=1}^n x_i"),
    ("As a function of $m$,", r"e^{-(x - m)^2} \propto", "e^{2xm - m^2}", "e^{xm - m^2}"),
    ("For real $t$,", r"e^t \ge", "1 + t", "1 + 1.01 t"),
    ("", r"\ln 2 \approx", "0.693", "0.695"),
    ("$$x^2 - 4c^2 = 0$$", r"\Rightarrow x =", r"\pm 2c", "2c"),
    (r"Let $\lambda > 0$. Set $$n/\lambda - \sum_{i=1}^n t_i = 0.$$ So", r"\hat\lambda =", r"n / \sum t_i", r"\sum t_i / n"),
    (r"We need $$|1 - 2h| < 1$$", r"\iff 0 < h <", "1", "2"),
    (ARRAYS + " Set $$X^T (Xw - y) = 0$$", r"\Rightarrow w =", "(X^T X)^{-1} X^T y", "(X^T X) X^T y"),
]  # fmt: skip


def claims(text):
    return [step for step in derivations.check(text).steps if step.verdict != "given"]


@pytest.mark.parametrize(
    ("context", "left", "true", "false"), CASES, ids=[case[1] for case in CASES]
)
def test_the_step_is_confirmed_and_its_slip_refuted(context, left, true, false):
    assert [step.verdict for step in claims(f"{context}\n\n$${left} {true}$$")] in (
        ["proved"],
        ["tested"],
    )
    assert [step.verdict for step in claims(f"{context}\n\n$${left} {false}$$")] == ["refuted"]


@pytest.mark.parametrize(
    ("text", "hint", "correction"),
    [
        (r"$$\frac{d}{dx} (1 - x)^2 = 2x - 2 = 2 - 2x$$", "the sign is reversed", "2x - 2"),
        (r"$$\sum_{i=1}^N c x = c x$$", "a factor of N is missing", "N c x"),
        (
            r"$$(a + b)^2 = a^2 + ab + b^2$$",
            "the term ab is missing a factor of 2",
            "a^2 + 2 ab + b^2",
        ),
        (ARRAYS + r" $$\nabla_w (y^T X w) = X y$$", "X is missing a transpose", "X^T y"),
        (ARRAYS + r" $$\nabla_w (w^T A w) = 2Aw$$", "it is true if A is symmetric", None),
        (r"$$\sqrt{4x^2} = 2x$$", "it is true if x > 0", None),
    ],
)
def test_a_slip_gets_its_hint(text, hint, correction):
    step = claims(text)[-1]
    assert (step.verdict, step.hint, step.correction) == ("refuted", hint, correction)


def test_a_counterexample_is_small_and_checks_by_hand():
    (step,) = claims(r"$$\left(\sum_{i=1}^N x_i\right)^2 = \sum_{i=1}^N x_i^2$$")
    values = dict(step.counterexample.values)
    xs = [int(x) for x in values["x"].strip("()").split(",")]
    assert values["N"] == "2"
    assert int(step.counterexample.left) == sum(xs) ** 2
    assert int(step.counterexample.right) == sum(x * x for x in xs)


def test_a_shape_mismatch_gives_the_shapes():
    (step,) = claims(ARRAYS + " $$X^T X w = X w$$")
    assert step.code == "shape-mismatch"
    assert "d × 1" in step.reason and "N × 1" in step.reason


def test_a_verdict_lists_what_it_rests_on():
    (step,) = claims(r"The rate $c$ is positive. $$\sqrt{c^2 \sigma^2} = c \sigma$$")
    assert step.assumptions == ("c: positive (line 1)", r"\sigma > 0 (convention)")


def test_an_added_assumption_counts_and_a_bad_one_is_refused():
    text = r"$$\sqrt{4x^2} = 2x$$"
    assert derivations.check(text, assume=["x > 0"]).ok
    with pytest.raises(derivations.InputError, match="x is purple"):
        derivations.check(text, assume=["x is purple"])


def test_verdicts_are_the_same_from_run_to_run():
    text = "\n\n".join(
        f"# {n}\n{c}\n\n$${left} {false}$$" for n, (c, left, _, false) in enumerate(CASES[:8])
    )
    assert derivations.check(text) == derivations.check(text)
