"""The checker on the labelled corpus and on the lecture transcripts."""

import shlex
import subprocess
import sys

import pytest

import derivations


@pytest.mark.parametrize(("folder", "confirmed", "proved"), [("core", 98, 90), (".", 97, 85)])
def test_the_corpus_scores_its_targets(shared, folder, confirmed, proved):
    corpus = shared / "corpus"
    command = shlex.join([sys.executable, "-m", "derivations.cli"])
    targets = ["--confirmed", str(confirmed), "--proved", str(proved), "--caught", "100"]
    call = [
        sys.executable,
        corpus / "score",
        corpus / folder,
        "--command",
        command,
        "--misses",
        *targets,
    ]
    done = subprocess.run(call, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_lectures_have_their_chains_confirmed_and_nothing_refuted(shared):
    report = derivations.check_paths([shared / "lectures"])
    assert not report.counts["refuted"]
    chains = {
        "Gaussian": range(250, 265),
        "exponential": range(286, 303),
        "argmax": range(420, 441),
        "gradient": range(473, 479),
    }
    for name, lines in chains.items():
        steps = [step for step in report.steps if "logistic" in step.file and step.line in lines]
        verdicts = [step.verdict for step in steps if step.verdict != "given"]
        assert len(verdicts) >= 3 and set(verdicts) <= {"proved", "tested"}, name
