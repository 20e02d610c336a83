"""Each page's exhibit, for the catalog or for a user's own file."""

from collections.abc import Iterator
from pathlib import Path

from derivations import catalog
from derivations.deriving.derivation import Derivation
from derivations.deriving.likelihood import Likelihood
from derivations.rendering.collecting import collect
from derivations.rendering.site import Exhibit
from numerics.exhibits import examples
from numerics.exhibits.agreement import agreement

Pages = Iterator[tuple[str, tuple[Derivation, Exhibit]]]


def catalog_pages(*, full: bool) -> Pages:
    """Unless `full`, an exhibit holds only its example, which is the same on every machine."""
    for name in catalog.ENTRIES:
        derivation = catalog.load(name)
        code = examples.catalog_example(name, derivation)
        exhibit = _full(derivation, code, examples.output(code, {}), name) if full else None
        yield name, (derivation, exhibit or Exhibit(example=code))


def file_pages(path: Path, *, full: bool) -> Pages:
    module = path.stem if path.stem.isidentifier() else None
    for name, (derivation, is_function) in collect(path).items():
        by_path = f"from runpy import run_path\n\n{name} = run_path({path.name!r})[{name!r}]"
        import_line = f"from {module} import {name}" if module else by_path
        code = examples.example(derivation, import_line, name + "()" * is_function)
        exhibit = Exhibit(example=code)
        if full:  # The user's file has run once already, and is not run again.
            printed = examples.output(examples.example(derivation, "", "it"), {"it": derivation})
            exhibit = _full(derivation, code, printed)
        yield name.replace("_", "-") + "-page" * (name.lower() == "index"), (derivation, exhibit)


def _full(derivation: Derivation, code: str, printed: str, entry: str = "") -> Exhibit:
    from numerics.exhibits import figures

    figure = figures.FIGURES.get(entry)
    if isinstance(derivation, Likelihood) and code:
        figure = figures.likelihood(derivation)
    drawing, caption = (figures.svg(figure), figure.caption) if figure else ("", "")
    return Exhibit(drawing, caption, code, printed, agreement(derivation))
