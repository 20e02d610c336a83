"""Derivations and verdicts as text, pages and JSON."""

from derivations.exports import lazy_exports

FORMATS = ("text", "markdown", "latex", "html", "ipynb", "json")

__getattr__ = lazy_exports(
    globals(),
    {
        "judge": "derivations.rendering.judgement",
        "render": "derivations.rendering.formats",
    },
)
