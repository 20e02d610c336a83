"""The wording that every form of a report shares."""

from derivations.checking.report import Excerpt, Report, Step, Verdict

FINDINGS = (Verdict.REFUTED, Verdict.UNCHECKED)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def summary(report: Report) -> str:
    """One sentence: "5 claims: 4 proved, 1 refuted (and 2 given)."."""
    counts = report.counts
    given = counts.pop(Verdict.GIVEN)
    aside = f" (and {given} given)" if given else ""
    if not any(counts.values()):
        return f"No claim found to check{aside}."
    tally = ", ".join(f"{count} {verdict}" for verdict, count in counts.items() if count)
    return f"{counted(sum(counts.values()), 'claim')}: {tally}{aside}."


def by_file(report: Report) -> dict[str, list[Step]]:
    files: dict[str, list[Step]] = {}
    for step in report.steps:
        files.setdefault(step.file, []).append(step)
    return files


def assumptions(steps: list[Step]) -> list[str]:
    """What the steps' verdicts rest on, each once, in order of first use."""
    return list(dict.fromkeys(fact for step in steps for fact in step.assumptions))


def claim(step: Step) -> str:
    """Both sides and the sign, as typed, on one line."""
    left, right = (side.text if side else "" for side in (step.left, step.right))
    return " ".join(f"{left} {step.relation} {right}".split())


def culprit(step: Step) -> Excerpt:
    """The text to underline: where reading stopped, or else the side that should follow."""
    sign = Excerpt(step.line, step.column, step.line, step.column + 1, (), "", "")
    return step.fault or step.right or step.left or sign


def remarks(step: Step) -> list[tuple[str, str]]:
    """The labelled lines that explain a finding."""
    found = []
    if step.counterexample:
        found.append(("counterexample", step.counterexample.summary))
    if step.hint:
        found.append(("hint", step.hint))
    if step.correction and step.correction not in (step.hint or ""):
        found.append(("corrected", step.correction))
    if step.assumptions and step.verdict is Verdict.REFUTED:
        found.append(("assuming", "; ".join(step.assumptions)))
    return found
