"""A set of derivations as files: a browsable offline site, or one document for each."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape

from derivations.algebra.notation import prose_to_text
from derivations.deriving.derivation import Derivation
from derivations.rendering import findings, webpage
from derivations.rendering.html import article, formula, prose
from derivations.rendering.judgement import judge

_FOOTER = '<p class="quiet">Derived by SymPy, and checked line by line by Chalkproof.</p>'


@dataclass(frozen=True)
class Exhibit:
    """What a page shows beside the mathematics. Any part may be missing."""

    figure: str = ""
    """An SVG document."""
    caption: str = ""
    example: str = ""
    """Python that imports the solver and runs it."""
    output: str = ""
    """What the example printed."""
    agreement: str = ""
    """A sentence on how closely the solver follows the symbolic result."""


def site(title: str, pages: Mapping[str, tuple[Derivation, Exhibit]]) -> dict[str, str]:
    """The site's files by name. Each is complete in itself, and so can be mailed alone."""
    links = [f'<a href="{name}.html">{prose(d.title)}</a>' for name, (d, _) in pages.items()]
    files = {"index.html": _index(title, links, [derivation for derivation, _ in pages.values()])}
    for number, (name, (derivation, exhibit)) in enumerate(pages.items()):
        before = f"&larr; {links[number - 1]}" if number else ""
        after = f"{links[number + 1]} &rarr;" if number + 1 < len(links) else ""
        body = [
            f'<nav><a href="index.html">{escape(title)}</a></nav>',
            f"<main>{article(derivation, judge(derivation), _figure(exhibit))}",
            f"{_usage(exhibit)}</main>",
            f'<nav class="pager"><span>{before}</span><span>{after}</span></nav>',
            webpage.legend(),
        ]
        files[f"{name}.html"] = webpage.page(prose_to_text(derivation.title), "\n".join(body))
    return files


def _index(title: str, links: Sequence[str], derivations: Sequence[Derivation]) -> str:
    rows = [
        f'<li><p class="why"><b>{link}</b></p><div>{prose(derivation.summary)}</div>'
        f"{''.join(map(formula, derivation.conclusions[:2]))}"
        f'<div class="quiet">{findings.summary(judge(derivation).report)}</div></li>'
        for link, derivation in zip(links, derivations, strict=True)
    ]
    listing = '<ul class="steps">\n' + "\n".join(rows) + "\n</ul>"
    return webpage.page(title, f"<h1>{escape(title)}</h1>\n{_FOOTER}\n<main>{listing}</main>")


def _figure(exhibit: Exhibit) -> str:
    if not exhibit.figure:
        return ""
    source = "data:image/svg+xml;base64," + b64encode(exhibit.figure.encode()).decode()
    image = f'<img src="{source}" alt="{escape(prose_to_text(exhibit.caption))}">'
    return f"<figure>{image}<figcaption>{prose(exhibit.caption)}</figcaption></figure>"


def _usage(exhibit: Exhibit) -> str:
    parts = [
        exhibit.example and f"<h2>Use it</h2><pre><code>{escape(exhibit.example)}</code></pre>",
        exhibit.output and f'<pre class="output"><samp>{escape(exhibit.output)}</samp></pre>',
        exhibit.agreement and f"<h2>Measured agreement</h2><p>{escape(exhibit.agreement)}</p>",
    ]
    return "\n".join(filter(None, parts))
