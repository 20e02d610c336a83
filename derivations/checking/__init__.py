"""Which lines are claims, and whether they hold."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from derivations.checking.report import Report, Step, Verdict
from derivations.errors import InputError

Progress = Callable[[str, int, int], None]
"""Called after each step with the file, the line and the number of steps so far."""


def _facts(assume: Sequence[str]) -> Sequence[str]:
    return [assume] if isinstance(assume, str) else assume


def check(text: str, *, assume: Sequence[str] = (), kind: str | None = None) -> Report:
    """Judge every step in Markdown, LaTeX or a notebook's JSON.

    `assume` adds facts such as "x > 0". `kind` is "markdown", "tex" or "notebook"; without it,
    text that has a LaTeX preamble is "tex".
    """
    from derivations.checking.document import Document
    from derivations.reading.markup.sources import from_text

    if not isinstance(text, str):
        raise InputError(f"check takes text, not {type(text).__name__}; for files, use check_paths")
    return Report(tuple(Document(from_text(text, kind, "<text>"), _facts(assume)).steps()))


def check_paths(
    paths: Iterable[str | os.PathLike[str]],
    *,
    assume: Sequence[str] = (),
    progress: Progress | None = None,
) -> Report:
    """Judge files and folders. A file that another takes in is judged there, and not again."""
    from derivations.checking.document import Document
    from derivations.reading.markup.sources import files_under, from_file

    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    files = {file.resolve(): file for path in listed for file in files_under(Path(path))}
    documents = {key: Document(from_file(file), _facts(assume)) for key, file in files.items()}
    for key in files:
        for included in documents[key].scanner.included if key in documents else ():
            documents.pop(included, None)
    steps: list[Step] = []
    for document in documents.values():
        for step in document.steps():
            steps.append(step)
            if progress:
                progress(step.file, step.line, len(steps))
    return Report(tuple(steps))


def assert_valid(
    path_or_text: str | os.PathLike[str],
    *,
    assume: Sequence[str] = (),
    allow_unchecked: bool = False,
) -> Report:
    """Raise AssertionError, with the findings, unless every claim holds."""
    __tracebackhide__ = True
    if (
        isinstance(path_or_text, str)
        and any(mark in path_or_text for mark in ("$", "\n", "="))
        and not os.path.exists(path_or_text)
    ):
        report = check(path_or_text, assume=assume)
    else:
        report = check_paths([path_or_text], assume=assume)
    if report.counts[Verdict.REFUTED] or not (report.ok or allow_unchecked):
        raise AssertionError(f"\n{report}")
    return report
