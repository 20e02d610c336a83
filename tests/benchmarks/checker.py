"""Time the checker beside Math-Verify on the same steps, and on documents of growing length.

Run with `python tests/benchmarks/checker.py`, after `pip install -e '.[benchmark]'`.
"""

# ruff: noqa: E501 (the tables read best with one case to a line)

import logging
import statistics
import time
from collections import Counter

from math_verify import parse, verify

import derivations

VECTORS = r"Let $X \in \mathbb{R}^{N \times d}$, $A, B \in \mathbb{R}^{d \times d}$, $w, u \in \mathbb{R}^d$, $y \in \mathbb{R}^N$."
# The context, a left side, a right side that equals it, and one that does not.
STEPS = [
    ("", "(a + b)^2 - (a - b)^2", "4ab", "2ab"),
    ("", r"\frac{1}{p} + \frac{1}{1 - p}", r"\frac{1}{p(1 - p)}", r"\frac{2}{p(1 - p)}"),
    ("", r"1 - \frac{1}{1 + e^{-s}}", r"\frac{1}{1 + e^{s}}", r"\frac{e^s}{1 + e^{s}}"),
    ("", r"\ln(1 + e^{s}) - \ln(1 + e^{-s})", "s", "2s"),
    ("", r"\frac{e^{s} - e^{-s}}{e^{s} + e^{-s}}", r"\frac{2}{1 + e^{-2s}} - 1", r"\frac{2}{1 + e^{-s}} - 1"),
    ("", r"a x^2 + b x", r"a (x + \frac{b}{2a})^2 - \frac{b^2}{4a}", r"a (x + \frac{b}{2a})^2 - \frac{b^2}{4}"),
    ("", r"\frac{d}{dx} \ln(1 + e^{x})", r"\frac{1}{1 + e^{-x}}", r"\frac{1}{1 + e^{x}}"),
    ("", r"\frac{d}{dp} (k \ln p + (n - k) \ln(1 - p))", r"\frac{k}{p} - \frac{n - k}{1 - p}", r"\frac{k}{p} + \frac{n - k}{1 - p}"),
    ("", r"\cos^2 t - \sin^2 t", r"\cos(2t)", r"\sin(2t)"),
    ("", r"\sum_{k=1}^{n} k", r"\frac{n(n + 1)}{2}", r"\frac{n(n - 1)}{2}"),
    ("", r"\sum_{i=1}^{N} (x_i - m)", r"(\sum_{i=1}^{N} x_i) - N m", r"(\sum_{i=1}^{N} x_i) - m"),
    ("", r"\sum_{i=1}^{N} (x_i - m)^2", r"\sum_{i=1}^{N} x_i^2 - 2m \sum_{i=1}^{N} x_i + N m^2", r"\sum_{i=1}^{N} x_i^2 - m \sum_{i=1}^{N} x_i + N m^2"),
    ("", r"\ln \prod_{i=1}^{N} a e^{-a t_i}", r"N \ln a - a \sum_{i=1}^{N} t_i", r"\ln a - a \sum_{i=1}^{N} t_i"),
    ("", r"\frac{d}{dm} \sum_{i=1}^{N} (x_i - m)^2", r"-2 \sum_{i=1}^{N} (x_i - m)", r"2 \sum_{i=1}^{N} (x_i - m)"),
    (VECTORS, "(Xw - y)^T (Xw - y)", "w^T X^T X w - 2 w^T X^T y + y^T y", "w^T X^T X w - w^T X^T y + y^T y"),
    (VECTORS, "(AB)^T", "B^T A^T", "A^T B^T"),
    (VECTORS, r"\|w - u\|^2", r"\|w\|^2 - 2 w^T u + \|u\|^2", r"\|w\|^2 - \|u\|^2"),
    (VECTORS, r"\nabla_w (w^T A w)", "(A + A^T) w", "2 A w"),
    ("", r"\lim_{x \to 0} \frac{e^x - 1}{x}", "1", "0"),
    ("", r"\int_0^1 x (1 - x) dx", r"\frac{1}{6}", r"\frac{1}{3}"),
]  # fmt: skip


def ours(context, left, right):
    return derivations.check(f"{context}\n\n$${left} = {right}$$").steps[-1].verdict


def theirs(context, left, right):
    return "accepted" if verify(parse(f"${left}$"), parse(f"${right}$")) else "rejected"


def timed(tool, *step):
    start = time.perf_counter()
    verdict = tool(*step)
    return time.perf_counter() - start, str(verdict)


def compare():
    """Each step is timed once, as a user would meet it: both tools cache what they have seen."""
    seconds = {tool: {True: [], False: []} for tool in (ours, theirs)}
    verdicts = {tool: {True: Counter(), False: Counter()} for tool in (ours, theirs)}
    for tool in (ours, theirs):
        for warm_up in (r"\int_0^2 q^3 dq", r"\frac{q^2 - 1}{q^2 + 2q + 1} + \sum_{j=1}^r \ln j"):
            tool("", warm_up, "4")
    for context, left, *rights in STEPS:
        for is_true, right in zip((True, False), rights, strict=True):
            for tool in (ours, theirs):
                taken, verdict = timed(tool, context, left, right)
                seconds[tool][is_true].append(taken)
                verdicts[tool][is_true][verdict] += 1
    print("| | median step | median true step | median slip | true steps | slips |")
    print("| --- | --- | --- | --- | --- | --- |")
    for name, tool in (("Chalkproof", ours), ("Math-Verify", theirs)):
        groups = (seconds[tool][True] + seconds[tool][False], *seconds[tool].values())
        medians = [f"{1000 * statistics.median(group):.1f} ms" for group in groups]
        counts = [
            ", ".join(f"{n} {v}" for v, n in c.most_common()) for c in verdicts[tool].values()
        ]
        print(f"| {' | '.join([name, *medians, *counts])} |")


def scaling():
    print("\n| steps | seconds |\n| --- | --- |")
    for sections in (5, 50, 500):
        text = "".join(
            f"# Part {n}\n\nLet $f(x) = (x + {n})^2$. Then $$f'(x) = 2(x + {n}) = 2x + {2 * n}$$\n\n"
            for n in range(1, sections + 1)
        )
        start = time.perf_counter()
        report = derivations.check(text)
        print(f"| {len(report.steps)} | {time.perf_counter() - start:.2f} |")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    compare()
    scaling()
