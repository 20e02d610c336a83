"""Files, folders and notebooks as pieces of text whose positions can be reported."""

import json
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from derivations.errors import InputError
from derivations.textfiles import read_text

KINDS = {
    **dict.fromkeys((".md", ".markdown", ".rmd", ".qmd"), "markdown"),
    **dict.fromkeys((".tex", ".ltx"), "tex"),
    ".ipynb": "notebook",
}
LARGEST_FILE = 50_000_000
"""In bytes; a notebook's pictures count."""
LONGEST_TEXT = 5_000_000


@dataclass(frozen=True, eq=False)
class Source:
    text: str
    kind: str
    name: str = "<text>"
    cell: int | None = None
    path: Path | None = None

    def __post_init__(self) -> None:
        if len(self.text) > LONGEST_TEXT:
            raise InputError(f"{self.name} is longer than the limit of {LONGEST_TEXT:,} characters")

    @cached_property
    def line_starts(self) -> list[int]:
        starts = [0]
        for line in self.text.split("\n"):
            starts.append(starts[-1] + len(line) + 1)
        return starts

    def position(self, offset: int) -> tuple[int, int]:
        """The line and the column, counted from 1."""
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1

    def line(self, number: int) -> str:
        return self.text[self.line_starts[number - 1] : self.line_starts[number] - 1]

    def place(self, offset: int) -> str:
        line = f"line {self.position(offset)[0]}"
        return line if self.cell is None else f"cell {self.cell}, {line}"


def from_text(text: str, kind: str | None, name: str, path: Path | None = None) -> list[Source]:
    """The pieces of one document. With no `kind`, the text's first marks decide."""
    text = _unix_lines(text.removeprefix("\ufeff"))
    if kind is None:
        is_tex = any(mark in text for mark in (r"\documentclass", r"\begin{document}"))
        is_notebook = text.lstrip().startswith("{") and '"cells"' in text
        kind = "notebook" if is_notebook else "tex" if is_tex else "markdown"
    if kind not in KINDS.values():
        raise InputError(f'the kind of text is "markdown", "tex" or "notebook", not {kind!r}')
    if kind != "notebook":
        return [Source(text, kind, name, path=path)]
    try:
        return [
            Source(_unix_lines("".join(cell["source"])), "markdown", name, number)
            for number, cell in enumerate(json.loads(text)["cells"], 1)
            if cell["cell_type"] == "markdown"
        ]
    except (json.JSONDecodeError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{name} is not a Jupyter notebook of version 4: {error}") from error


def _unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def from_file(path: Path, kind: str | None = None) -> list[Source]:
    text = read_text(path, LARGEST_FILE)
    return from_text(text, kind or KINDS.get(path.suffix.lower()), str(path), path)


def files_under(path: Path) -> Iterator[Path]:
    """The file itself, or the notes in a folder, leaving out hidden folders."""
    if not path.is_dir():
        yield path
        return
    for found in sorted(path.rglob("*")):
        is_hidden = any(part.startswith(".") for part in found.relative_to(path).parts)
        if found.suffix.lower() in KINDS and found.is_file() and not is_hidden:
            yield found
