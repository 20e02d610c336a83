"""A report for the terminal, with each finding laid out like a compiler's diagnostic."""

import re
import unicodedata

from derivations.checking.report import Excerpt, Report, Step, Verdict
from derivations.rendering import findings

_WIDEST_QUOTE = 110
_MOST_QUOTED_LINES = 8
_COLOURS = {Verdict.REFUTED: "1;31", Verdict.UNCHECKED: "1;33"}
# A document must not be able to steer the terminal that quotes it.
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]")


def report_text(report: Report, *, every_step: bool = False, colour: bool = False) -> str:
    blocks = []
    for file, steps in findings.by_file(report).items():
        if every_step:
            blocks.append(_joined([_one_line(step) for step in steps]))
        blocks += [_diagnostic(s, colour) for s in steps if s.verdict in findings.FINDINGS]
        if facts := findings.assumptions(steps):
            blocks.append(_joined([f"Assumed in {file}:", *(f"  {fact}" for fact in facts)]))
    return "\n\n".join([*blocks, findings.summary(report)])


def _joined(lines: list[str]) -> str:
    return "\n".join(_CONTROL.sub("?", line) for line in lines)


def _place(step: Step, line: int, column: int) -> str:
    cell = f":cell {step.cell}" if step.cell else ""
    return f"{step.file}{cell}:{line}:{column}"


def _one_line(step: Step) -> str:
    return f"{step.verdict:9} {_place(step, step.line, step.column)}  {findings.claim(step)}"


def _diagnostic(step: Step, colour: bool) -> str:
    culprit = findings.culprit(step)
    quoted = _quoted_lines(step, culprit)
    margin = " " * len(str(max(quoted, default=step.line)))
    severity = "error" if step.verdict is Verdict.REFUTED else "unchecked"
    label = f"{severity}[{step.code}]" if step.code else severity
    lines = [f"{label}: {step.reason}", f"{margin}--> {_place(step, culprit.line, culprit.column)}"]
    if quoted:
        lines.append(f"{margin} |")
    for number, source in quoted.items():
        shown, underline = _underlined(source, number, culprit)
        lines.append(f"{number:>{len(margin)}} | {shown}".rstrip())
        if "^" in underline:
            lines.append(f"{margin} | {underline}")
    lines += [f"{margin} = {name}: {remark}" for name, remark in findings.remarks(step)]
    text = _joined(lines)
    if colour:
        paint = f"\x1b[{_COLOURS[step.verdict]}m\\g<0>\x1b[0m"
        text = re.sub(rf"\A{re.escape(label)}|(?m:(?<= )\^+$)", paint, text)
    return text


def _quoted_lines(step: Step, culprit: Excerpt) -> dict[int, str]:
    """Source lines by number; of a long stretch, those nearest to the culprit's start."""
    shown = (step.fault,) if step.fault else (step.left, step.right)
    lines = {
        number: line
        for excerpt in shown
        if excerpt
        for number, line in enumerate(excerpt.lines, excerpt.line)
    }
    nearest = sorted(lines, key=lambda number: abs(number - culprit.line))[:_MOST_QUOTED_LINES]
    return {number: lines[number] for number in sorted(nearest)}


def _underlined(source: str, number: int, culprit: Excerpt) -> tuple[str, str]:
    """The line, cut to a readable width around the culprit, and the carets to go below it."""
    source = source.rstrip().replace("\t", " ")
    start = end = 0
    if culprit.line <= number <= culprit.end_line:
        indent = len(source) - len(source.lstrip())
        start = culprit.column - 1 if number == culprit.line else indent
        end = culprit.end_column - 1 if number == culprit.end_line else len(source)
    first = max(0, min(start - _WIDEST_QUOTE // 3, len(source) - _WIDEST_QUOTE))
    last = first + _WIDEST_QUOTE
    before = ("..." if first else "") + source[first:start]
    shown = before + source[start:last] + ("..." if last < len(source) else "")
    carets = max(_width(source[start : min(end, last)]), number == culprit.line)
    return shown, " " * _width(before) + "^" * carets


def _width(text: str) -> int:
    """Terminal cells: none for an accent, two for a Chinese or Japanese character."""
    letters = (letter for letter in text if not unicodedata.combining(letter))
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in letters)
