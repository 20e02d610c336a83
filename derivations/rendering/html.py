"""A derivation as HTML: the result first, then each numbered step with its reason and verdict."""

from collections.abc import Iterator
from html import escape

from sympy import Basic

from derivations.algebra.notation import latex
from derivations.checking.report import Verdict
from derivations.deriving.derivation import Derivation
from derivations.deriving.page import Block, Chain, Heading, Remark, Statement
from derivations.rendering import layout, webpage
from derivations.rendering.judgement import Judgement, Mark
from derivations.rendering.mathml import display, mathml


def article(derivation: Derivation, judgement: Judgement, figure: str = "") -> str:
    marks = iter(judgement.marks)
    blocks = derivation.blocks
    parts = [
        f"<h1>{prose(derivation.title)}</h1>",
        _paragraph(derivation.summary),
        _result(derivation, judgement),
        figure,
        "" if isinstance(blocks[0], Heading) else "<h2>Derivation</h2>",
        *(_block(block, marks) for block in blocks),
    ]
    return "\n".join(filter(None, parts))


def prose(text: str) -> str:
    return layout.styled(text, text=escape, math=mathml, code=lambda c: f"<code>{escape(c)}</code>")


def formula(expression: Basic) -> str:
    return display(latex(expression))


def _result(derivation: Derivation, judgement: Judgement) -> str:
    facts = layout.listed([mathml(latex(fact)) for fact in derivation.assumptions])
    tone = Verdict.PROVED if judgement.report.ok else Verdict.UNCHECKED
    if judgement.report.counts[Verdict.REFUTED]:
        tone = Verdict.REFUTED
    return "\n".join(
        [
            f'<section class="box {tone}"><b>Result</b>',
            *map(formula, derivation.conclusions),
            f"<p>Assuming {facts}.</p>" if facts else "",
            *(f'<p class="quiet">{prose(line)}</p>' for line in judgement.summary),
            "</section>",
        ]
    )


def _block(block: Block, marks: Iterator[Mark]) -> str:
    match block:
        case Heading(text):
            return f"<h2>{prose(text)}</h2>"
        case Remark(text):
            return _paragraph(text)
        case Statement("assumption"):
            return _paragraph(layout.sentence(block))
        case Statement(kind, text, formulas):
            lead = _paragraph(text + " (quoted, not derived)" * (kind == "quoted"))
            return lead + "".join(map(formula, formulas))
    return _paragraph(block.text) + _chain(block, marks)


def _chain(chain: Chain, marks: Iterator[Mark]) -> str:
    lines = [f"{step.relation} {latex(step.expression)}" for step in chain.steps]
    start = formula(chain.start)
    if layout.hangs(chain):
        start, lines[0] = "", f"{latex(chain.start)} {lines[0]}"
    rows = "".join(
        f'<li class="{mark.verdict}"><p class="why"><span class="place">{mark.number}.</span> '
        f"{prose(step.reason)}</p>{webpage.badge(mark.verdict)}{display(line)}"
        f"{f'<div>{escape(mark.note)}</div>' if mark.note else ''}</li>\n"
        for step, line, mark in zip(chain.steps, lines, marks, strict=False)
    )
    return f'{start}<ol class="steps">\n{rows}</ol>' if rows else start


def _paragraph(text: str) -> str:
    return f"<p>{prose(text)}</p>" if text else ""
