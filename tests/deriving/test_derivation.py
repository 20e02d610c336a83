import pytest
import sympy as sp

import numerics
from derivations import Derivation
from derivations.algebra.notation import Array, Norm, derivative, text
from derivations.deriving import rules
from derivations.deriving.derivation import StepError
from derivations.deriving.signal import s, signal_loss, y
from derivations.errors import InputError
from derivations.rendering import judge

x = sp.Symbol("x", real=True)
square = Derivation("A square", start=(x + 1) ** 2)


def test_a_step_returns_a_new_derivation():
    longer = square.step(sp.expand, "Multiply out.")
    assert (square.steps, longer.last) == ((), x**2 + 2 * x + 1)


def test_a_step_that_changes_nothing_is_an_error():
    with pytest.raises(StepError, match="changes nothing"):
        square.step(sp.factor, "Factor.")


def test_chains_that_end_differently_do_not_meet():
    with pytest.raises(StepError, match="one chain ends in"):
        square.begin(x**2).meet()


def test_a_condition_leads_to_an_implication():
    page = Derivation("A root", start=sp.Eq(2 * x + 4, 0)).step(rules.solve_for(x), "Solve.")
    assert text(page.conclusions[0]) == "2 x + 4 = 0 ⇒ x = −2"


def test_solving_refuses_to_lose_a_root():
    with pytest.raises(StepError, match="no single solution"):
        rules.solve_for(x)(sp.Eq(x**2, 4))


def test_what_symbols_know_of_themselves_is_stated():
    rate, w = sp.Symbol("lambda", positive=True), Array("w", sp.Symbol("d"))
    page = Derivation("A penalty", start=derivative(rate * Norm(w) ** 2, w))
    assert list(map(text, page.assumptions)) == ["w ∈ ℝᵈ", "λ > 0"]


def test_a_lemma_applies_at_any_argument():
    f = sp.Function("f")
    odd = Derivation("Odd").define(f(x), x**3).begin(f(-x)).expand_names("Write out.")
    odd = odd.begin(-f(x)).expand_names("Write out.").meet()
    page = Derivation("Use").lemma(odd).begin(f(-2 * y)).step(rules.rewrite(odd), "It is odd.")
    assert page.last == -f(2 * y)
    assert page.keep("value").results["value"] == -8 * y**3


def test_the_checker_refutes_a_false_rule():
    page = square.step(lambda line: x**2 + 1, "A slip.")
    assert [mark.verdict for mark in judge(page).marks] == ["refuted"]


def test_a_derivation_displays_itself_and_gives_a_solver():
    page = square.step(sp.expand, "Multiply out.")
    assert "x^{2} + 2 x + 1" in page._repr_markdown_()
    assert numerics.function(page)([1, 2]).tolist() == [4, 9]


@pytest.mark.parametrize(
    "loss", ["e^s - y s", sp.exp(sp.Symbol("s")) - sp.Symbol("y") * sp.Symbol("s")]
)
def test_a_signal_loss_has_a_slope_and_a_curvature(loss):
    results = signal_loss(loss).results
    assert (results["slope"], results["curvature"]) == (sp.exp(s) - y, sp.exp(s))


@pytest.mark.parametrize(
    ("loss", "message"), [("s^2 + z", "without z"), ("y^2", "does not depend")]
)
def test_a_signal_loss_in_other_symbols_is_refused(loss, message):
    with pytest.raises(InputError, match=message):
        signal_loss(loss)
