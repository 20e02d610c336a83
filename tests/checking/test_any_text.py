"""Any text gives a report, and work past a limit leaves one step unchecked and no more."""

# ruff: noqa: E501 (the tables read best with one case to a line)

from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import derivations

NOTATION = r"""x y n i A X \mathbf{w} \theta \sigma f( p( E[ 0 1 2 0.5 e T d = = = + - / ^ _ ' ! | \| ( ) [ ] { } , ; . & \\
< \le \approx \propto \in \sim := \Rightarrow \iff \frac \frac{1}{2} \sqrt \log \exp \max \det \operatorname{tr} \sum
\sum_{i=1}^n \prod_i \int_0^1 dx \lim_{x\to0} \arg\max_x \partial \frac{\partial}{\partial x} \nabla \dots \infty \pm
^T ^{-1} ^2 _i ^{(i)} \hat \bar \left( \right) \left. \right| \{ \} \cdot \quad \text{if} \text{ $ \begin{cases}
\end{cases} \begin{bmatrix} \end{bmatrix} \begin{aligned} \end{aligned} \mathbb{R}^d N(0,1) \newcommand \def #1 Var(
\underbrace \overset \binom \langle \rangle ² α 令 is\ positive"""
formulas = st.lists(st.sampled_from(NOTATION.split()), max_size=14).map(" ".join)


def assert_reported(text, kind):
    report = derivations.check(text, kind=kind)
    assert not [step.reason for step in report.steps if step.code == "internal-error"]
    assert all(1 <= step.line <= len(text.splitlines()) + 1 for step in report.steps)
    assert str(report)


@settings(max_examples=400)
@given(st.lists(st.tuples(formulas, formulas), max_size=3), st.sampled_from(["markdown", "tex"]))
def test_any_run_of_notation_gives_a_report(equations, kind):
    assert_reported("\n\nso ".join(f"$${left} = {right}$$" for left, right in equations), kind)


@settings(max_examples=200)
@given(
    st.text(st.characters(codec="utf-8") | st.sampled_from("$$\\={}\n")),
    st.sampled_from(["markdown", "tex"]),
)
def test_any_characters_give_a_report(text, kind):
    assert_reported(text, kind)


TOO_MUCH = {
    "tower": r"7^{7^{7^7}} + x = x + 7^{7^{7^7}}",
    "long sum": r"\sum_{i=1}^{10^{12}} \sin(i x) = x",
    "macro": r"\newcommand{\again}{\again\again} x + \again = 2x",
    "braces": "{" * 10_000 + "x" + "}" * 10_000 + "+ 1 = x + 2",
    "fonts": r"\mathbf{" * 3000 + "x" + "}" * 3000 + "+ 1 = x + 2",
    "signs": "-" * 2500 + "x = 2x",
    "factorial": r"(10^{300})! + x = 2x",
    "digits": "9" * 5000 + " + x = 2x",
    "nested sums": "".join(rf"\sum_{{{i}=1}}^{{30}}" for i in "ijklmt") + r"\sin(ijklmt x) = 2x",
}


@pytest.mark.parametrize("formula", TOO_MUCH.values(), ids=TOO_MUCH)
def test_a_step_past_a_limit_is_unchecked_and_the_run_goes_on(formula):
    text = f"$${formula}$$\n\n$$(t + 1)^2 = t^2 + 2t + 1$$"
    with ThreadPoolExecutor() as pool:  # no signal reaches this thread
        report = pool.submit(derivations.check, text).result()
    assert [step.verdict for step in report.steps] == ["unchecked", "proved"]


def test_text_in_a_formula_is_never_run(tmp_path):
    target = tmp_path / "made"
    text = rf"$\int_0^1 \text{{__import__('os').mkdir('{target}')}} \, x \, dx = 1$"
    assert derivations.check(text).exit_status == 3
    assert not target.exists()
