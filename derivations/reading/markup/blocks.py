"""A document as a run of prose, headings, macro definitions and mathematics."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from derivations.errors import InputError
from derivations.reading.markup.sources import Source, from_file

MOST_INPUTS = 500
DEEPEST_INPUT = 20
LONGEST_INLINE = 4000
MATH_ENVIRONMENTS = (
    "equation|align|alignat|flalign|aligned|gather|multline|eqnarray|displaymath|math|dmath"
    "|IEEEeqnarray"
)
_SKIP = re.compile(r"derive:\s*(skip|off|on)\b")
_COMMON = (
    rf"(?P<environment>\\begin\s*\{{(?P<name>(?:{MATH_ENVIRONMENTS})\*?)\}})"
    r"|(?P<macro>\\(?:(?:re)?newcommand|providecommand|DeclareMathOperator|DeclarePairedDelimiter"
    r"|def|let)(?![A-Za-z]))"
    r"|(?P<display>\$\$|\\\[)|(?P<inline>\$`|\$|\\\()"
)
_MARKDOWN = re.compile(
    rf"(?P<comment><!--)|(?P<code>`+)|(?P<doubled>\\\\[\[(])|{_COMMON}|\\.|(?P<line>\n)"
)
_TEX = re.compile(
    r"(?P<remark>%[^\n]*\n?)"
    r"|(?P<verbatim>\\begin\{(?P<raw>[vV]erbatim\*?|lstlisting|minted|comment|tikzpicture)\})"
    r"|(?P<ignored>\\verb\*?(?P<mark>[^a-zA-Z\s])[^\n]*?(?P=mark)|\\(?:url|href)\{[^}\n]*\})"
    r"|(?P<unused>\\iffalse\b)|(?P<finish>\\end\{document\})"
    r"|(?P<heading>\\(?:chapter|(?:sub)*section|(?:sub)?paragraph|question)\b"
    r"|\\begin\{(?:frame|problem|exercise|example|question)\})"
    r"|(?P<input>\\(?P<how>input|include|subfile|usepackage)\s*\{(?P<file>[^}\n]*)\})"
    rf"|{_COMMON}|(?P<command>\\[A-Za-z]+)|\\."
)
_DEFINITION = re.compile(
    r"\\[A-Za-z]+\*?\s*(\{\s*\\[A-Za-z]+\s*\}|\\[A-Za-z]+)(\s*\[[^\]]*\]|#\d)*\s*"
)
_SHORTHAND = re.compile(
    rf"(\\[A-Za-z]+)\}}?\s*\{{\s*\\(begin|end)\{{(?:{MATH_ENVIRONMENTS})\*?\}}\s*\}}$"
)
_CLOSERS = {"$$": "$$", r"\[": r"\]", r"\(": r"\)", "$`": "`$", r"\\[": r"\\]", r"\\(": r"\\)"}
_PRICE = re.compile(r"\d[\d,.]*[kKMB]?\b.*?(?<![\\A-Za-z])[A-Za-z]{2,}.*[\s(`]$", re.S)


@dataclass(frozen=True)
class Block:
    kind: str
    """One of "prose", "heading", "macros", "inline", "display" and "fault"."""
    source: Source
    start: int
    end: int
    fault: str = ""


def group_end(text: str, start: int) -> int | None:
    """Just past the brace that closes the one at `start`."""
    depth = 0
    for found in re.compile(r"\\.|[{}]", re.S).finditer(text, start, start + LONGEST_INLINE):
        depth += {"{": 1, "}": -1}.get(found[0], 0)
        if depth == 0:
            return found.end()
    return None


@dataclass
class Scanner:
    """Walks one document, and the files that it takes in."""

    included: list[Path] = field(default_factory=list)
    _open: list[Path] = field(default_factory=list)
    _skipping: str = "on"
    _shorthands: dict[str, str] = field(default_factory=dict)
    """The author's own commands for the start and the end of a display."""
    _missing: dict[tuple[Source, str], int] = field(default_factory=dict)

    def blocks(self, source: Source) -> Iterator[Block]:
        is_tex, text = source.kind == "tex", source.text
        regions = {} if is_tex else _markdown_regions(source)
        position = prose = 0
        while position < len(text):
            found = None
            made: Iterable[Block] | None
            if position in regions:
                kind, first, last, end = regions.pop(position)
                start, made = position, self._made(kind, source, first, last)
            elif found := (_TEX if is_tex else _MARKDOWN).search(text, position):
                start, (end, made) = found.start(), self._read(source, found)
            else:
                break
            position = end
            if made is not None:
                yield Block("prose", source, prose, start)
                yield from made
                prose = end
                if found and found.lastgroup == "finish":
                    return
        yield Block("prose", source, prose, len(text))

    def _made(self, kind: str, source: Source, start: int, end: int) -> list[Block]:
        if kind == "display" and self._skipping == "skip":
            self._skipping = "on"
            return []
        if not kind or (kind in ("inline", "display") and self._skipping != "on"):
            return []
        return [Block(kind, source, start, end)]

    def _find(self, source: Source, closer: str, start: int) -> int:
        # Remembering a miss keeps a page of unclosed marks from taking quadratic time.
        if (source, closer) in self._missing or (at := source.text.find(closer, start)) < 0:
            return self._missing.setdefault((source, closer), -1)
        return at

    def _past(self, source: Source, closer: str, start: int) -> int:
        at = self._find(source, closer, start)
        return start if at < 0 else at + len(closer)

    def _read(self, source: Source, found: re.Match[str]) -> tuple[int, Iterable[Block] | None]:
        """Where the marked stretch ends and its blocks; None if it is only prose."""
        kind, mark, after, text = found.lastgroup, found[0], found.end(), source.text
        if kind in ("comment", "remark"):
            end = self._past(source, "-->", after) if kind == "comment" else after
            if order := _SKIP.search(text, found.start(), end):
                self._skipping = order[1]
            return end, []
        if kind == "code":
            closer = re.compile(rf"\n\s*\n|(?<!`){mark}(?!`)").search(
                text, after, after + LONGEST_INLINE
            )
            return (closer.end(), []) if closer and closer[0] == mark else (after, None)
        if kind in ("verbatim", "unused"):
            closer_text = rf"\end{{{found['raw']}}}" if kind == "verbatim" else r"\fi"
            return self._past(source, closer_text, after), []
        if kind in ("ignored", "finish", "heading"):
            return after, self._made("heading" if kind == "heading" else "", source, after, after)
        if kind == "macro":
            return self._macro(source, found.start(), after)
        if kind == "input":
            return after, self._input(source, found)
        if kind == "environment":
            return self._math(source, found, rf"\end{{{found['name']}}}", "display")
        if kind == "command" and self._shorthands.get(mark) == "begin":
            ends = [name for name, role in self._shorthands.items() if role == "end"]
            closer = re.compile(f"(?:{'|'.join(map(re.escape, ends))})\\b").search(text, after)
            return (
                self._math(source, found, closer[0], "display")
                if ends and closer
                else (after, None)
            )
        if mark == "$":
            return self._dollar(source, after)
        if mark in _CLOSERS:
            is_display = mark[-1] in "[$"
            return self._math(source, found, _CLOSERS[mark], "display" if is_display else "inline")
        return after, None

    def _math(
        self, source: Source, found: re.Match[str], closer: str, kind: str
    ) -> tuple[int, list[Block] | None]:
        start = found.end()
        end = self._find(source, closer, start)
        is_sure = source.kind == "tex" or found[0] == "$$" or found.lastgroup == "environment"
        # A heading inside means that the closing mark belongs to a later formula.
        if end < 0 or re.compile(r"\n\n#+ |\\section\b").search(source.text, start, end):
            fault = Block("fault", source, found.start(), start, f"{found[0]} is never closed")
            return start, [fault] if is_sure else None
        if found.lastgroup == "environment":
            return end + len(closer), self._made(kind, source, found.start(), end + len(closer))
        return end + len(closer), self._made(kind, source, start, end)

    def _dollar(self, source: Source, start: int) -> tuple[int, list[Block] | None]:
        text, depth, ends = source.text, 0, []
        for found in re.compile(r"\\.|[{}$]|\n\s*\n").finditer(text, start, start + LONGEST_INLINE):
            depth += {"{": 1, "}": -1}.get(found[0], 0)
            if found[0] == "$":
                ends.append(found.start())
            if found[0].isspace() or (found[0] == "$" and (depth <= 0 or len(ends) > 8)):
                break
        if not ends:
            return start, None
        end = ends[-1] if depth == 0 else ends[0]
        if (
            source.kind != "tex"
            and text[start].isdigit()
            and (text[end + 1 : end + 2].isdigit() or _PRICE.match(text[start:end][:200]))
        ):
            return start, None
        return end + 1, self._made("inline", source, start, end)

    def _macro(self, source: Source, start: int, after: int) -> tuple[int, list[Block] | None]:
        text = source.text
        if not (head := _DEFINITION.match(text, start)):
            return after, None
        if text.startswith(r"\let", start):
            other = re.compile(r"=?\s*\\[A-Za-z]+").match(text, head.end())
            end = other.end() if other else None
        else:
            end = group_end(text, head.end()) if text.startswith("{", head.end()) else None
            if end and text.startswith(r"\DeclarePaired", start):
                end = group_end(text, end)
        if end is None:
            return after, None
        if shorthand := _SHORTHAND.search(text, after, end):
            self._shorthands[shorthand[1]] = shorthand[2]
        return end, [Block("macros", source, start, end)]

    def _input(self, source: Source, found: re.Match[str]) -> Iterator[Block]:
        """The blocks of a file that lies in the main document's folder or below it."""
        is_package, name = found["how"] == "usepackage", found["file"].strip()
        if source.path is None or "\0" in name:
            fault = "text with no folder cannot take in other files"
        else:
            self._open = self._open or [source.path]
            root, suffix = self._open[0].parent, ".sty" if is_package else ".tex"
            options = [
                folder / (name + end)
                for folder in (root, source.path.parent)
                for end in (suffix, "")
            ]
            path = next(filter(os.path.isfile, options), None)
            if path is None:
                fault = "there is no such file"
            elif not path.resolve().is_relative_to(root.resolve()):
                fault = "it lies outside the document's folder"
            elif any(path.samefile(other) for other in self._open):
                fault = "it takes itself in"
            elif len(self._open) > DEEPEST_INPUT or len(self.included) >= MOST_INPUTS:
                fault = f"the limit is {MOST_INPUTS} files, {DEEPEST_INPUT} deep"
            else:
                try:
                    (inner,) = from_file(path, "tex")
                except InputError as error:
                    fault = str(error)
                else:
                    self.included.append(path.resolve())
                    self._open.append(path)
                    yield from (
                        b for b in self.blocks(inner) if b.kind == "macros" or not is_package
                    )
                    self._open.pop()
                    return
        if not is_package:
            yield Block(
                "fault", source, found.start(), found.end(), f"{name} was not read: {fault}"
            )


def _markdown_regions(source: Source) -> dict[int, tuple[str, int, int, int]]:
    """Code, fenced mathematics and headings: by start, their kind, content and end."""
    from markdown_it import MarkdownIt

    regions, starts = {}, source.line_starts
    for token in MarkdownIt().disable(["inline", "html_block"]).parse(source.text):
        if token.map and token.type in ("fence", "code_block", "heading_open"):
            first, last = token.map
            start, end = starts[first], starts[last] - 1
            if token.type == "heading_open":
                regions[start] = ("heading", start, start, start)
            elif token.info.strip().lower() in ("math", "{math}", "katex"):
                inner_end = starts[first + 1 + token.content.count("\n")] - 1
                regions[start] = ("display", min(starts[first + 1], inner_end), inner_end, end)
            else:
                regions[start] = ("", start, start, end)
    if front := re.match(r"---\n(?:.*\n){1,60}?(?:---|\.\.\.)\n", source.text):
        regions[0] = ("", 0, 0, front.end())
    return regions
