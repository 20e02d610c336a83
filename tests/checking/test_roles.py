"""Not every "=" is a claim, and only a claim may be refuted."""

import pytest

import derivations

NEVER_REFUTED = [
    r"$$q(t) = t^h t^{a-1}$$ Under a flat prior $q(t) \propto t^h$.",
    r"$$e^{it} = \cos t + i \sin t$$",
    r"Let $y = x^2$. $$dy = 2x\,dx$$",
    r"$$\Delta x = x_2 - x_1$$",
    r"$$\log 100 = 2$$",
    r"$$(t - 2)^2 = 1 \Rightarrow t = 2 \pm 1$$",
    r"The plane is $b + w^T x = 0$.",
    r"We update $w = w - \eta g$.",
    r"Let $b = \beta s / (s + u)$. With no noise, $b = \beta$.",
    r"Let $v = (a + c)/2$. If both agree then $v = a$.",
    r"Bayes' rule says $P(A \mid B) = P(B \mid A) P(A) / P(B)$.",
    r"It is tempting to write $(a + b)^2 = a^2 + b^2$.",
    r"$$\sum_{i=1}^n x_i = k + 1$$",
    r"$$\sum_{i=1}^n x_i - c = \sum_{i=1}^n x_i - nc$$",
    r"$f(x) = x$ for $x > 0$, and $f(x) = 0$ for $x < 0$.",
    r"Let $f(x, y) = xy^2$. There, $$\nabla f(x, y) = (4, 4)$$",
    r"Let $y = X\beta + \epsilon$. $$\nabla_\beta \|y - X\beta\|^2 = -2X^T(y - X\beta)$$",
    r"Let $\hat p = \frac1n \sum x_i$. Assume $\hat p > 0$ and $\hat p < 1$.",
    "# One\nLet $L = x^2$.\n\n# Two\nNow let $L = x^3$, so $dL/dx = 3x^2$.",
]


def verdicts(text):
    return [str(step.verdict) for step in derivations.check(text).steps]


@pytest.mark.parametrize("text", NEVER_REFUTED)
def test_what_may_be_true_in_its_context_is_not_refuted(text):
    found = verdicts(text)
    assert found and "refuted" not in found


def test_a_slip_that_is_carried_on_counts_once():
    assert verdicts("$$(x + 1)^2 = x^2 + 1 = 1 + x^2$$") == ["refuted", "proved"]


def test_a_final_zero_that_is_then_solved_is_a_condition():
    text = r"$$\frac{d}{dm} (m - c)^2 = 2(m - c) = 0$$ $$\Rightarrow m = c$$"
    assert verdicts(text) == ["proved", "given", "given", "proved"]


def test_an_equation_that_is_only_set_in_words_is_still_solved():
    text = r"$$\frac{d}{dm} (m - c)^2 = 2(m - c)$$ Setting this to zero gives $\hat m = {}$."
    assert verdicts(text.replace("{}", "c"))[-1] == "proved"
    assert verdicts(text.replace("{}", "2c"))[-1] == "refuted"


def test_a_particular_value_does_not_excuse_a_general_slip():
    assert verdicts("Take $x = 0$. $$(x + 1)^2 = x^2 + 1$$") == ["given", "unchecked"]


def test_a_constraint_does_not_excuse_a_slip_by_making_both_sides_zero():
    assert verdicts("Suppose $a + b = 0$. $$2a + 2b = 2(a + b) = 3(a + b)$$")[-1] == "unchecked"


def test_a_condition_later_in_the_sentence_counts():
    assert verdicts(r"$\sqrt{c^2} = c$, where $c > 0$.") == ["proved", "given"]


def test_a_step_on_an_undefined_name_says_so():
    (step,) = derivations.check(r"$$\log p(x \mid m) + 1 = 1 - (x - m)^2$$").steps
    assert (step.verdict, step.code) == ("unchecked", "undefined-name")
    assert r"p(x \mid m)" in step.reason


def test_a_gamma_function_at_the_head_does_not_name_the_variable():
    text = r"Drop factors free of $t$: $$\Gamma(a) t^a \propto t^a \propto t^{a + 1}$$"
    assert verdicts(text) == ["proved", "refuted"]


def test_a_moment_of_a_stated_distribution_is_a_claim():
    text = (
        r"Let $X_i$ be i.i.d. with $E[X_i] = m$ and $Var(X_i) = v$. $$Var(\sum_{i=1}^n X_i) = v$$"
    )
    assert verdicts(text) == ["given", "given", "refuted"]
