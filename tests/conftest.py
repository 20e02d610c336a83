import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from derivations.cli import main

os.environ.setdefault("MPLBACKEND", "Agg")

# The same examples on every run, and no limit that depends on the machine's speed.
settings.register_profile(
    "repeatable", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("repeatable")


@pytest.fixture(scope="session")
def checkout():
    return Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def shared(checkout):
    """The reference data and corpus, which are not ours to ship."""
    folder = checkout.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the reference data in ../shared, beside the checkout")
    return folder


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def derive(capsys):
    """Run the command in this process: `derive("check", path).status`."""

    def run(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return run
