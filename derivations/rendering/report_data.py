"""A report for programs: JSON, and the annotations that GitHub Actions shows on a diff."""

import json
from dataclasses import asdict
from typing import Any

from derivations.checking.report import Report, Step, Verdict
from derivations.rendering import findings


def report_json(report: Report) -> str:
    steps = [_step_data(step) for step in report.steps]
    data = {"steps": steps, "counts": report.counts, "exit_status": report.exit_status}
    return json.dumps(data, indent=2)


def _step_data(step: Step) -> dict[str, Any]:
    example, fault = step.counterexample, step.fault
    return vars(step) | {
        "left": step.left and step.left.text,
        "right": step.right and step.right.text,
        "fault": fault and {"line": fault.line, "column": fault.column, "text": fault.text},
        "counterexample": example and asdict(example) | {"values": dict(example.values)},
    }


def report_github(report: Report) -> str:
    annotations = [_annotation(s) for s in report.steps if s.verdict in findings.FINDINGS]
    return "\n".join([*annotations, findings.summary(report)])


def _annotation(step: Step) -> str:
    culprit = findings.culprit(step)
    properties: dict[str, object] = {"file": step.file}
    message = [step.reason, *(f"{name}: {remark}" for name, remark in findings.remarks(step))]
    if step.cell:  # Its lines are not lines of the notebook's file.
        message[0] = f"cell {step.cell}, line {culprit.line}: {step.reason}"
    else:
        properties |= {"line": culprit.line, "endLine": culprit.end_line}
        if culprit.line == culprit.end_line:  # GitHub takes columns on one line only.
            properties |= {"col": culprit.column, "endColumn": culprit.end_column}
    properties["title"] = f"{step.verdict} step"
    listed = ",".join(f"{key}={_escaped(str(value), ':,')}" for key, value in properties.items())
    level = "error" if step.verdict is Verdict.REFUTED else "warning"
    return f"::{level} {listed}::" + _escaped("\n".join(message))


def _escaped(text: str, separators: str = "") -> str:
    return text.translate({ord(mark): f"%{ord(mark):02X}" for mark in "%\r\n" + separators})
