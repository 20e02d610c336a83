import json
import os
import subprocess
import sys

import pytest

from derivations.catalog import ENTRIES, load
from derivations.cli import COMMANDS
from derivations.cli.check import _Progress

DERIVE = [sys.executable, "-m", "derivations.cli"]
TRUE = "$$(a + b)^2 = a^2 + 2ab + b^2$$\n"
FALSE = "$$(a + b)^2 = a^2 + b^2 + ab$$\n"
UNREADABLE = "$$(a + b)^2 = \\frac{a} = \\mystery{b}$$\n"


@pytest.fixture
def notes(tmp_path):
    def write(text):
        (tmp_path / "notes.md").write_text(text, encoding="utf-8")
        return tmp_path / "notes.md"

    return write


def imported(*words):
    command = [sys.executable, "-X", "importtime", *DERIVE[1:], *map(str, words)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 0, done.stderr[-1000:]
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}


@pytest.mark.parametrize("words", [["--help"], ["list"], *([name, "--help"] for name in COMMANDS)])
def test_help_loads_no_mathematics(words):
    assert not imported(*words) & {"sympy", "numpy", "mpmath"}


def test_plots_and_tables_load_their_libraries_only_when_used(checkout):
    fit = ("fit", "logistic", checkout / "docs/examples/exams.csv", "--target", "tutor")
    assert not imported(*fit) & {"matplotlib", "pandas", "pyarrow", "latex2mathml"}


@pytest.mark.parametrize(
    ("text", "status", "lenient"),
    [(TRUE, 0, 0), (TRUE + FALSE, 1, 1), (TRUE + UNREADABLE, 3, 0), ("No mathematics.", 3, 0)],
)
@pytest.mark.parametrize("format", ["text", "json", "html", "github"])
def test_the_exit_status_of_check(derive, notes, text, status, lenient, format):
    words = ("check", notes(text), "--format", format)
    assert derive(*words).status == status
    assert derive(*words, "--allow-unchecked").status == lenient


def test_an_assumption_changes_the_verdict_and_is_listed(derive, notes):
    path = notes(r"$$\sqrt{x^2} + 1 = 1 + x$$")
    assert derive("check", path).status == 1
    status, out, _ = derive("check", path, "--assume", "x > 0")
    assert status == 0
    assert "x > 0" in out


def test_check_reads_standard_input():
    command = [*DERIVE, "check", "-", "--format", "json"]
    done = subprocess.run(command, input=f"\ufeff{TRUE}\n{FALSE}".encode(), capture_output=True)
    found = [(s["file"], s["line"], s["verdict"]) for s in json.loads(done.stdout)["steps"]]
    assert found == [("<stdin>", 1, "proved"), ("<stdin>", 3, "refuted")]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["check", "absent.md"], "absent.md"),
        (["show", "sigmoid-reflexion"], "sigmoid-reflection"),
        (["docs", "absent.py", "--out", "unused"], "absent.py"),
        (["prove"], "invalid choice"),
    ],
)
def test_a_wrong_call_exits_2_with_the_cause(derive, words, message):
    status, out, err = derive(*words)
    assert (status, out) == (2, "")
    assert message in err


def test_progress_is_silent_at_first_and_then_speaks(monkeypatch, capsys):
    progress = _Progress()
    progress("notes.md", 3, 1)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr("time.monotonic", lambda: float("inf"))
    progress("notes.md", 40, 12)
    assert capsys.readouterr() == ("", "12 steps checked, now at notes.md:40\n")


def test_list_gives_each_entrys_own_title(derive):
    listed = json.loads(derive("list", "--format", "json").out)["derivations"]
    assert listed == [{"name": name, "title": load(name).title} for name in ENTRIES]


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_a_terminal_without_greek_gets_text_and_a_file_gets_utf8(encoding):
    def show(format):
        command = [*DERIVE, "show", "label-forms", "--format", format]
        environment = os.environ | {"PYTHONIOENCODING": encoding}
        return subprocess.run(command, env=environment, capture_output=True, check=True).stdout

    assert "theta(s)" in show("text").decode(encoding)
    assert "±1" in show("markdown").decode("utf-8")


def test_a_closed_pipe_ends_the_command_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*DERIVE, "list"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")
