"""The ways in which people write the same thing, and the files that they write it in."""

import json

import pytest

import derivations
from derivations.reading import read_formula

SAME = [
    (r"\frac12 x", "x/2"),
    (r"{a \over b}", r"\dfrac{a}{b}"),
    ("(x−μ)²/2σ²", r"\frac{(x - \mu)^2}{2 \sigma^2}"),
    ("log x + exp(y)", r"\ln(x) + e^y"),
    (r"\sin^2 t", r"(\sin t)^2"),
    (r"\left. x^2 \right|_{x=0}^{x=c}", "c^2"),
    (r"\underbrace{(a + b)}_{\text{both}} \cancel{c}", r"\color{red} ac + \boxed{bc}"),
    (r"||\vec u||^2 + u_1 \cdot 0", r"\langle \vec u, \vec u \rangle"),
    (r"x_1 x_2 \cdots x_n", r"\prod_{i=1}^n x_i"),
    (r"t \cdot \mathbb{1}[t > 0]", r"\max(0, t)"),
    (r"\begin{cases} t & \text{if } t \ge 0 \\ -t & \text{otherwise} \end{cases}", "|t|"),
    (r"\sum_{i \ne j} x_i + x_j", r"\sum_i x_i"),
    (r"\det \begin{pmatrix} a & b \\ c & f \end{pmatrix}", "af - bc"),
    (r"0{,}25 + 1,000", r"1000 + 25\%"),
]


def lines(report):
    return [(step.line, str(step.verdict)) for step in report.steps]


@pytest.mark.parametrize(("left", "right"), SAME)
def test_two_spellings_mean_the_same(left, right):
    assert derivations.check(f"$$0 + {left} = {right}$$").ok


def test_code_prices_and_skipped_blocks_are_not_read():
    text = (
        "It costs $5 and $6 = too much, or `$a + a = 3a$`.\n\n```\n$$b + b = 3b$$\n```\n\n"
        "<!-- derive: skip -->\n$$c + c = 3c$$\n\n```math\nt + t = 2t\n```\n"
    )
    assert lines(derivations.check(text)) == [(11, "proved")]


def test_an_unreadable_formula_gives_its_place_and_the_rest_is_checked():
    bad, good = derivations.check("$$x + \\mystery{x} = 2x$$\n\n$$x + x = 2x$$").steps
    assert (bad.verdict, bad.fault.line, bad.fault.column) == ("unchecked", 1, 7)
    assert r"\mystery" in bad.reason
    assert good.verdict == "proved"


def test_tex_takes_in_files_below_its_folder_only(tmp_path):
    folder = tmp_path / "paper"
    (folder / "parts").mkdir(parents=True)
    (tmp_path / "outside.tex").write_text("$a + a = 3a$")
    (folder / "parts" / "one.tex").write_text(
        "% $b + b = 3b$\n\\[ \\twice{x} = x + x \\]\n\\input{main}"
    )
    (folder / "main.tex").write_text(
        "\\newcommand{\\twice}[1]{2#1}\n\\input{parts/one}\n\\input{../outside}"
    )
    good, loop, outside = derivations.check_paths([folder]).steps
    assert (good.file.endswith("one.tex"), good.line, good.verdict) == (True, 2, "proved")
    assert "takes itself in" in loop.reason
    assert "outside the document's folder" in outside.reason


def test_a_notebook_names_the_cell(tmp_path):
    cells = [
        {"cell_type": "markdown", "source": ["Let $f(x) = x^2$."]},
        {"cell_type": "code", "source": "# $a + a = 3a$"},
        {"cell_type": "markdown", "source": ["Then\n", "$$f'(x) = x$$"]},
    ]
    (path := tmp_path / "notes.ipynb").write_text(json.dumps({"cells": cells}))
    _, slip = derivations.check_paths([path]).steps
    assert (slip.cell, slip.line, slip.verdict) == (3, 2, "refuted")


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-8", "\r")])
def test_a_mark_and_line_ends_change_nothing(tmp_path, encoding, end):
    (path := tmp_path / "NOTES.MD").write_bytes(f"# π{end}{end}$α + α = 2α${end}".encode(encoding))
    assert lines(derivations.check_paths([path])) == [(3, "proved")]


def test_assert_valid_takes_text_or_a_path(tmp_path):
    (path := tmp_path / "notes.md").write_text("$x + x = 3x$")
    assert derivations.assert_valid("$x + x = 2x$").ok
    with pytest.raises(AssertionError, match="notes.md:1"):
        derivations.assert_valid(path)
    with pytest.raises(derivations.InputError, match="missing.md"):
        derivations.assert_valid(tmp_path / "missing.md")


def test_a_decimal_is_a_value_and_not_a_range():
    formula = read_formula("p x", ["p = 0.3"])
    assert not formula.integers
    assert [float(fact.args[1].value) for fact in formula.facts] == [0.3]
