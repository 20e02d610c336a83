"""`derive docs`: a site, or a document for each derivation."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from derivations.cli.output import emit
from derivations.rendering import FORMATS

_SUFFIXES = {"text": "txt", "markdown": "md", "latex": "tex"}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    about = "a Python file of your own derivations, which is run (default: the catalog)"
    add("file", nargs="?", type=Path, metavar="FILE", help=about)
    add("--out", required=True, type=Path, metavar="DIR", help="the folder to write into")
    add("--format", choices=FORMATS, default="html", help="html, the default, is a whole site")


def run(arguments: Namespace) -> int:
    from derivations.checking.report import Verdict
    from derivations.rendering import findings, judge, render
    from derivations.rendering.publishing import publish
    from derivations.rendering.site import site
    from numerics.exhibits.pages import catalog_pages, file_pages

    file, format, is_site = arguments.file, arguments.format, arguments.format == "html"
    pages = dict(file_pages(file, full=is_site) if file else catalog_pages(full=is_site))
    if is_site:
        files = site(f"Derivations in {file.name}" if file else "The Chalkproof catalog", pages)
    else:
        suffix = _SUFFIXES.get(format, format)
        files = {
            f"{name}.{suffix}": render(derivation, format, example=exhibit.example)
            for name, (derivation, exhibit) in pages.items()
        }
    publish(arguments.out, files)
    start = f"; open {arguments.out / 'index.html'}" if is_site else ""
    emit(f"Wrote {findings.counted(len(pages), 'page')} to {arguments.out}{start}")
    reports = {name: judge(derivation).report for name, (derivation, _) in pages.items()}
    for name, report in reports.items():
        if not report.ok:
            print(f"{name}: {findings.summary(report)}", file=sys.stderr)
    return int(any(report.counts[Verdict.REFUTED] for report in reports.values()))
