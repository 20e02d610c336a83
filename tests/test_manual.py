"""Every example in the README and the manual runs, and prints what the page shows."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import derivations
import numerics
from derivations.cli import COMMANDS

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_python(source, namespace, place):
    if ">>>" not in source:
        exec(compile(source, place, "exec"), namespace)
        return
    test = doctest.DocTestParser().get_doctest(source, namespace, place, place, 0)
    result = doctest.DocTestRunner(optionflags=LOOSELY).run(test, clear_globs=False)
    namespace.update(test.globs)
    assert not result.failed, f"{place}: see the captured output"


def run_console(source, place):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", source, re.M):
        done = subprocess.run(
            ["bash", "-c", command],
            env=os.environ | {"PATH": path, "PYTHONUTF8": "1"},
            capture_output=True,
            encoding="utf-8",
        )
        printed = done.stdout + done.stderr
        failure = f"{place}: {command}\n{printed}"
        assert "Traceback" not in printed, failure
        if shown.strip():
            assert doctest.OutputChecker().check_output(shown, printed, LOOSELY), failure
        if "error" not in shown and "refuted" not in shown:
            assert done.returncode in (0, 3), failure


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch, request):
    for folder in (tmp_path, tmp_path / "docs" / "examples"):
        shutil.copytree(ROOT / "docs" / "examples", folder, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for token in MarkdownIt().parse(page.read_text(encoding="utf-8")):
        place = f"{page.name}:{token.map[0] + 1}" if token.map else page.name
        if token.type == "html_block" and (needs := re.match(r"<!-- needs: (\S+)", token.content)):
            shutil.copy(request.getfixturevalue("shared") / "data" / needs[1], tmp_path)
        elif token.info == "python":
            run_python(token.content, namespace, place)
        elif token.info == "console":
            run_console(token.content, place)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    tokens = MarkdownIt("gfm-like", {"linkify": False}).parse(page.read_text(encoding="utf-8"))
    links = [child.attrs.get("href", "") for token in tokens for child in token.children or ()]
    files = {link.partition("#")[0] for link in links if "://" not in link}
    assert [file for file in files if not (page.parent / file).exists()] == []


def test_the_reference_names_every_command_and_public_name():
    reference = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    names = [*derivations.__all__, *numerics.__all__, *(f"derive {name}" for name in COMMANDS)]
    assert [name for name in names if not re.search(rf"`{name}\b", reference)] == []
