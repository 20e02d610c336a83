"""A derivation as JSON, and as a notebook."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from sympy import Basic

from derivations.algebra.notation import latex, text
from derivations.deriving.derivation import Derivation
from derivations.deriving.page import Chain
from derivations.rendering.judgement import Judgement
from derivations.rendering.markdown import markdown, unmarked


def as_json(derivation: Derivation, judgement: Judgement, extra: Mapping[str, Any]) -> str:
    chains = [block for block in derivation.blocks if isinstance(block, Chain)]
    before = [
        line
        for chain in chains
        for line in (chain.start, *(step.expression for step in chain.steps))[:-1]
    ]
    steps = [
        {"number": mark.number, "from": latex(previous), "relation": step.relation}
        | _forms(step.expression)
        | {"reason": step.reason, "verdict": mark.verdict, "note": mark.note}
        for previous, step, mark in zip(before, derivation.steps, judgement.marks, strict=True)
    ]
    data = {
        "title": derivation.title,
        **extra,
        "summary": derivation.summary,
        "conclusions": _each(derivation.conclusions),
        "assumptions": _each(derivation.assumptions),
        "definitions": _each(derivation.definitions),
        "steps": steps,
        "counts": judgement.report.counts,
    }
    return json.dumps(data, indent=2) + "\n"


def _forms(formula: Basic) -> dict[str, Any]:
    return {"latex": latex(formula), "text": text(formula)}


def _each(formulas: Iterable[Basic]) -> list[dict[str, Any]]:
    return [_forms(formula) for formula in formulas]


def as_notebook(derivation: Derivation, judgement: Judgement, example: str) -> str:
    """A cell for each section, then cells that use the solver and judge the page afresh."""
    page, _ = unmarked(derivation)
    literal = repr(page) if '"""' in page else f'r"""\n{page}"""'
    sections = re.split(r"\n(?=## )", markdown(derivation, judgement, jupyter=True))
    cells = [("markdown", section) for section in sections]
    if example:
        cells += [("markdown", "## Use it"), ("code", example)]
    cells += [
        ("markdown", "## Check it\n\nChange any line, run the cell, and see the verdict."),
        ("code", f"import derivations\n\npage = {literal}\nderivations.check(page)"),
    ]
    notebook = {
        "cells": [_cell(number, *cell) for number, cell in enumerate(cells, 1)],
        "metadata": {
            "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1) + "\n"


def _cell(number: int, kind: str, source: str) -> dict[str, Any]:
    lines = source.strip().splitlines(keepends=True)
    cell = {"cell_type": kind, "id": f"cell-{number}", "metadata": {}, "source": lines}
    return {**cell, "execution_count": None, "outputs": []} if kind == "code" else cell
